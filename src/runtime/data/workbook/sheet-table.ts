import type { Entry, Finding, Mapping, Parsed, Report, Scalar } from "../../values/data-node.js";
import type { Table } from "../../values/table.js";
import {
  isFilled,
  missingHeader,
  recordRows,
  reportOtherHeader,
  rowsSearchedForHeader,
  scoreOf,
} from "../csv.js";
import { matcherFor } from "../names.js";
import { columnName } from "./cells.js";
import type { Cell, Grid, GridRow } from "./grid.js";

/** The parts of a sheet under one header row. */
export interface SheetTable {
  /** The name of each column, or undefined if it has neither a header nor a record's value. */
  readonly keys: readonly (Scalar | undefined)[];
  readonly rows: readonly GridRow[];
  /** The rows that add up the ones above them. */
  readonly totals: readonly GridRow[];
  /** The rows that hold one text: merged across the table, or set off below it. */
  readonly notes: readonly GridRow[];
}

/** Returns the records under the row that names the most fields. */
export function sheetRecords(grid: Grid, table: Table, report: Report): Parsed {
  const candidates = grid.rows.slice(0, rowsSearchedForHeader);
  const scores = candidates.map((row) => scoreOf(row, table));
  const best = Math.max(1, ...scores);
  const header = candidates[scores.indexOf(best)];
  if (!header) {
    report({ start: 0, end: 0 }, grid.text === "" ? "the sheet is empty" : missingHeader(table));
    return { records: [] };
  }
  reportOtherHeader(candidates.slice(0, scores.indexOf(best)), header, grid.text, table, report);
  const { keys, rows, notes } = tableUnder(header, grid, report);
  const match = matcherFor(table.fields);
  const fields = keys.map((key) => key && match(key.text)?.field);
  const records = rows.map((row): Mapping => {
    const entries = row.cells.flatMap((cell, at): Entry[] => {
      const [key, field, type] = [keys[at], fields[at], cell.value?.type];
      if (!key) return [];
      if (!field || (type !== "error" && type !== "unsaved")) return [{ key, value: cell }];
      const address = addressOf(cell, row);
      if (type === "unsaved")
        report(
          cell,
          `the formula in ${address} has no saved value; open the workbook in a spreadsheet program, recalculate it and save it`,
        );
      // A default would stand in for a result that is not known.
      else if (!field.optional || field.default !== undefined)
        report(
          cell,
          `${address} holds the error ${cell.text}; correct it, or make its field optional, with no default`,
        );
      return [{ key, value: { ...cell, text: "" } }];
    });
    return { kind: "mapping", entries, start: row.start, end: row.end };
  });
  const warnings = notes
    .filter(({ mergedRanges }) => mergedRanges.length === 0)
    .map((at): Finding => ({ at, message: "this row seems to be a note, so it is not loaded" }));
  return { records, warnings };
}

export function addressOf({ value }: Cell, { number }: GridRow): string {
  return `${columnName(value?.column ?? 1)}${number}`;
}

export function tableUnder(header: GridRow, grid: Grid, report: Report): SheetTable {
  const below = grid.rows.filter(({ number }) => number > header.number);
  const named = grid.columns.filter((_, at) => header.cells[at]?.text);
  const totals = below.filter(isTotals);
  const notes = [...below.filter((it) => isHeading(it, named)), ...notesAfter(below, named)];
  const skipped = new Set([...totals, ...notes]);
  const rows = recordRows(
    header,
    below.filter((it) => !skipped.has(it)),
    report,
  );
  const keys = header.cells.map((cell, at) => {
    if (isFilled(cell)) return cell;
    const text = `Column ${columnName(grid.columns[at] ?? 1)}`;
    return rows.some(({ cells }) => cells[at]?.text) ? { ...cell, text } : undefined;
  });
  return { keys, rows, totals, notes: [...new Set(notes)].sort((a, b) => a.start - b.start) };
}

/** A row of totals has formulas that sum their columns, and otherwise at most a label. */
function isTotals({ cells }: GridRow): boolean {
  if (!cells.some(({ value }) => value?.formula === "total")) return false;
  const [label, other] = cells.filter(({ value }) => value && !value.formula);
  return other === undefined && !label?.isNumber;
}

function onlyCellOf({ cells }: GridRow): Cell | undefined {
  const [only, other] = cells.filter(isFilled);
  return other ? undefined : only;
}

function isHeading(row: GridRow, named: readonly number[]): boolean {
  const [first = 0, last = 0] = [named[0], named.at(-1)];
  const spansTable = row.mergedRanges.some(({ left, right }) => left <= first && right >= last);
  return named.length > 1 && spansTable && onlyCellOf(row) !== undefined;
}

/** Returns the lone phrases that follow the table after an empty row, if no record is so sparse. */
function notesAfter(rows: readonly GridRow[], named: readonly number[]): GridRow[] {
  const isPhrase = (row?: GridRow) => /\p{L}[.:,]?\s/u.test((row && onlyCellOf(row))?.text ?? "");
  let first = rows.length;
  while (isPhrase(rows[first - 1])) first--;
  const [last, note] = [rows[first - 1], rows[first]];
  if (named.length < 2 || !last || !note || note.number === last.number + 1) return [];
  const isSparse = (row: GridRow) =>
    row.mergedRanges.length === 0 && !isTotals(row) && onlyCellOf(row);
  return rows.slice(0, first).some(isSparse) ? [] : rows.slice(first);
}
