import { joinList, quote } from "../../text/wording.js";
import type { Content, Reader } from "../../values/data-node.js";
import { unreadable } from "../content.js";
import { WorkbookError } from "./error.js";
import { type Grid, hasColumns } from "./grid.js";
import { sheetRecords } from "./sheet-table.js";
import { type Sheet, Workbook } from "./workbook.js";

/** Reads a sheet of an .xlsx file. Without a name, the workbook must show only one table. */
export function workbookSheet(name?: string): Reader {
  return {
    open(bytes) {
      try {
        const workbook = Workbook.of(bytes);
        const sheet = name === undefined ? onlySheet(workbook) : sheetNamed(workbook, name);
        return sheetContent(workbook, sheet, workbook.gridOf(sheet));
      } catch (error) {
        if (!(error instanceof WorkbookError)) throw error;
        return unreadable(error.message);
      }
    },
  };
}

export function sheetContent({ sheets }: Workbook, { name }: Sheet, grid: Grid): Content {
  // Each sheet has its own list in the workbook's id file.
  const names = { listName: name, listNames: sheets.map((it) => it.name) };
  return {
    text: grid.text,
    sheet: name,
    parse: (table, report) => ({ ...sheetRecords(grid, table, report), ...names }),
  };
}

function sheetNamed({ sheets }: Workbook, name: string): Sheet {
  // No two sheets differ only in case, and nobody sees a space at the end of a tab.
  const folded = (text: string) => text.normalize("NFC").trim().toLowerCase();
  const sheet =
    sheets.find((it) => it.name === name) ?? sheets.find((it) => folded(it.name) === folded(name));
  if (sheet) return sheet;
  throw new WorkbookError(`the workbook has no sheet ${quote(name)}; it has ${namesOf(sheets)}`);
}

function onlySheet(workbook: Workbook): Sheet {
  const shown = workbook.sheets.filter(({ isHidden }) => !isHidden);
  const filled = shown.length > 1 ? shown.filter((it) => workbook.gridOf(it).text !== "") : shown;
  // A list of one column may be the records too, but not beside a table.
  const tables = filled.length > 1 ? filled.filter((it) => hasColumns(workbook.gridOf(it))) : [];
  const candidates = tables.length > 0 ? tables : filled;
  const [sheet, other] = candidates;
  if (!sheet) throw new WorkbookError("every sheet of the workbook is empty or hidden");
  if (!other) return sheet;
  throw new WorkbookError(
    `the workbook has the sheets ${namesOf(candidates)}; name one after the file, as in \`.xlsx#${sheet.name}\``,
  );
}

function namesOf(sheets: readonly Sheet[]): string {
  return joinList(
    sheets.map(({ name }) => quote(name)),
    "and",
  );
}
