import { basename, parse } from "node:path";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { maxDataFileBytes } from "../../runtime/data/records.js";
import { withSheet } from "../../runtime/data/workbook/address.js";
import { WorkbookError } from "../../runtime/data/workbook/error.js";
import { type Grid, type GridRow, hasColumns } from "../../runtime/data/workbook/grid.js";
import { sheetContent } from "../../runtime/data/workbook/reader.js";
import { addressOf, type SheetTable, tableUnder } from "../../runtime/data/workbook/sheet-table.js";
import { type Sheet, Workbook } from "../../runtime/data/workbook/workbook.js";
import { formatCount, joinList } from "../../runtime/text/wording.js";
import type { ImportRequest } from "../draft.js";
import { applySelection } from "../selection.js";
import { type Collection, mappings, tableOfTexts } from "./collections.js";
import { findSheetHeader } from "./header.js";
import { DataText } from "./text.js";

/** What spreadsheets call a new sheet, which says nothing about its records. */
const defaultName =
  /^(?:(?:work)?sheet|tabelle|feuil(?:le)?|hoja|foglio|planilha|folha|blad|ark|arkusz|list|taul|munka|sayfa|лист|аркуш|工作表|シート|시트) ?\d*$/iu;

/** Returns the records of each sheet that holds a table. */
export function sheetsOf(request: ImportRequest, omissions: string[]): Collection[] {
  const { source, sources, encoding } = request;
  const name = basename(source);
  if (encoding !== undefined)
    throw new CannotRunError("a workbook states its own encoding", "leave out `--encoding`");
  const bytes = sources.read(source, maxDataFileBytes);
  if (!(bytes instanceof Uint8Array))
    throw new CannotRunError(
      `${code(name)} ${bytes.reason}`,
      bytes.code === "too-large" ? "save the sheet as CSV, which can have any size" : undefined,
    );
  try {
    return tablesIn(Workbook.of(bytes), name, request, omissions);
  } catch (error) {
    throw error instanceof WorkbookError ? new CannotRunError(`${name}: ${error.message}`) : error;
  }
}

function tablesIn(
  workbook: Workbook,
  name: string,
  { selection }: ImportRequest,
  omissions: string[],
): Collection[] {
  const selected = applySelection(workbook.sheets, selection, "sheet", (it) => [it.name.trim()]);
  const named = selection.only.map((it) => it.toLowerCase());
  const isNamed = (sheet: Sheet) => named.includes(sheet.name.trim().toLowerCase());
  const leaveOut = (sheet: Sheet, reason: string) => {
    omissions.push(`The sheet ${code(sheet.name)} is left out, because ${reason}.`);
    return [];
  };
  const filled = selected.flatMap((sheet) => {
    if (sheet.isHidden && !isNamed(sheet))
      return leaveOut(sheet, "it is hidden. To serve it, name it with `--only`");
    const grid = workbook.gridOf(sheet);
    if (grid.rows.length > 1) return [{ sheet, grid }];
    return grid.rows.length === 0 ? [] : leaveOut(sheet, "it has only one row");
  });
  const hasTable = filled.some(({ grid }) => hasColumns(grid));
  const tables = filled.flatMap((it) =>
    !hasTable || hasColumns(it.grid) || isNamed(it.sheet)
      ? [it]
      : leaveOut(it.sheet, "it holds no table. To serve it as a list, name it with `--only`"),
  );
  if (tables.length === 0 && selected.length > 0)
    throw new CannotRunError(
      `${name}: no sheet has records to infer the fields from`,
      omissions.join(" ").replace(/\.$/, "") || undefined,
    );
  return tables.map(({ sheet, grid }) => {
    const isUnnamed = tables.length === 1 && defaultName.test(sheet.name.trim());
    const file = new DataText(withSheet(name, sheet.name), grid.text, "row");
    const header = findSheetHeader(file, grid.rows);
    const table = tableUnder(header, grid, file.report);
    const content = sheetContent(workbook, sheet, grid);
    const names = table.keys.flatMap((key) => key?.text ?? []);
    const { records } = content.parse(tableOfTexts(names), file.report);
    omissions.push(...notesOn(sheet, grid, header, table));
    return {
      title: isUnnamed ? parse(name).name : sheet.name.trim(),
      file,
      content,
      records: mappings(records, file),
      ...columnTraits(grid, table),
    };
  });
}

function columnTraits(
  { columns, hiddenColumns }: Grid,
  { keys, rows }: SheetTable,
): Pick<Collection, "hidden" | "percentages"> {
  const where = (test: (at: number) => boolean) =>
    keys.flatMap((key, at) => (key && test(at) ? [key.text] : []));
  const has = (at: number, type: string) =>
    rows.some(({ cells }) => cells[at]?.value?.type === type);
  return {
    hidden: where((at) => hiddenColumns.has(columns[at] ?? 0)),
    percentages: where((at) => has(at, "percent") && !has(at, "number")),
  };
}

function notesOn(sheet: Sheet, grid: Grid, header: GridRow, table: SheetTable): string[] {
  const { keys, rows, totals, notes } = table;
  const listed = (all: readonly GridRow[]) => {
    const numbers = all.slice(0, 5).map(({ number }) => String(number));
    const more = all.length > 5 ? [formatCount(all.length - 5, "other")] : [];
    return `${all.length > 1 ? "rows" : "row"} ${joinList([...numbers, ...more], "and")}`;
  };
  const hidden = rows.filter(({ isHidden }) => isHidden);
  const errors = keys.flatMap((key, at) => {
    const found = rows.filter(({ cells }) => cells[at]?.value?.type === "error");
    const [row, cell] = [found[0], found[0]?.cells[at]];
    return key && row && cell
      ? `${code(key.text)} has no value for ${formatCount(found.length, "cell")} with an error, such as ${cell.text} in ${addressOf(cell, row)}`
      : [];
  });
  return [
    grid.rows[0] !== header && `the text above the header on row ${header.number} is not served`,
    totals.length > 0 && `the totals on ${listed(totals)} are not served`,
    notes.length > 0 && `the text on ${listed(notes)} is not a record, and is not served`,
    hidden.length > 0 && `the records on the hidden ${listed(hidden)} are served like the others`,
    ...errors,
  ].flatMap((note) => (note ? `In the sheet ${code(sheet.name)}, ${note}.` : []));
}
