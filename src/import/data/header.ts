import {
  delimiters,
  isFilled,
  type Row,
  rowsSearchedForHeader,
  split,
} from "../../runtime/data/csv.js";
import { quote } from "../../runtime/text/wording.js";
import { kindOf } from "./lookalikes.js";
import type { DataText } from "./text.js";

/**
 * The server finds the header by the field names. The import has none yet, so it uses the table's
 * shape.
 */
export function findHeader(file: DataText): Row {
  const [table] = delimiters
    .map((it) => tableOf(split(file.text, 0, it, () => undefined, 2 * rowsSearchedForHeader)))
    .sort((a, b) => b.score - a.score || b.width - a.width);
  const header = table && headerAmong(table.rows, table.width);
  if (!header) {
    split(file.text, 0, ",", file.report);
    return file.refuse({ start: 0 }, "the file has no header row");
  }
  return validated(header, table.rows, file);
}

/** A sheet's rows all have every column, so the table's width is what most of them fill. */
export function findSheetHeader<Kind extends Row>(file: DataText, all: readonly Kind[]): Kind {
  const rows = all.slice(0, 2 * rowsSearchedForHeader);
  const counts = rows.map(filledCount);
  const wide = counts.filter((it) => it > 1).sort((a, b) => a - b);
  const width = wide[wide.length >> 1] ?? 1;
  const candidates = rows.filter((it) => filledCount(it) > width / 2);
  // A note such as "Printed | 2026-03-01" is narrower than the header, and stands apart from it.
  const header = candidates.find((row, at) => {
    const next = candidates[at + 1];
    const isApart = next && next.start > row.end + 1 && filledCount(row) < filledCount(next);
    return !(isApart && next.cells.every(({ text }) => text === "" || kindOf(text) === "text"));
  });
  return header
    ? validated(header, rows, file)
    : file.refuse({ start: 0 }, "the sheet has no header row");
}

function validated<Kind extends Row>(header: Kind, rows: readonly Row[], file: DataText): Kind {
  const below = rows.filter((it) => it.start > header.start);
  if (isRecord(header, below))
    file.refuse(header, "this row holds values, not names", "add a header row above it");
  const [second, ...records] = below.filter((it) => filledCount(it) > 0);
  if (second && isUnits(second, records))
    file.refuse(
      second,
      "this row seems to hold units, not a record",
      "remove it, or move them into the header",
    );
  const names = new Set<string>();
  for (const cell of header.cells.filter(isFilled)) {
    if (names.has(cell.text))
      file.refuse(cell, `two columns are called ${quote(cell.text)}`, "rename one");
    names.add(cell.text);
  }
  return header;
}

function filledCount({ cells }: Row): number {
  return cells.filter(isFilled).length;
}

function extentOf({ cells }: Row): number {
  return cells.map(isFilled).lastIndexOf(true) + 1;
}

/** The right delimiter gives most rows the same number of cells, and more than one. */
function tableOf(rows: Row[]): { rows: Row[]; width: number; score: number } {
  const filled = rows.filter((it) => filledCount(it) > 0);
  const [commonRows = []] = filled
    .map(({ cells }) => filled.filter((it) => it.cells.length === cells.length))
    .sort((a, b) => b.length - a.length || (b[0]?.cells.length ?? 0) - (a[0]?.cells.length ?? 0));
  const width = Math.max(0, ...commonRows.map(extentOf));
  // A few ragged rows are an error for the reader to report. They do not mean that the table has
  // one column.
  const isSplit = (filled[0]?.cells.length ?? 0) > 1;
  return { rows, width, score: width > 1 ? commonRows.length : Number(isSplit) / 2 };
}

function headerAmong(rows: Row[], width: number): Row | undefined {
  const isTitle = (row: Row) =>
    filledCount(row) <= width / 2 && !(width === 2 && extentOf(row) === 2);
  const [first, ...later] = rows.filter((it) => !isTitle(it));
  const full = later.find((it) => extentOf(it) >= width);
  if (!first || !full || extentOf(first) >= width) return first;
  // A narrower row is either a note, or a header above rows that have too many cells.
  const after = rows.filter((it) => it.start > full.start);
  const followsBlankRow = rows.some((it) => it.end === full.start && filledCount(it) === 0);
  const namesValues = typedColumns(full, after).some(({ name }) => kindOf(name) === "text");
  return followsBlankRow || namesValues ? full : first;
}

/** Returns the columns that hold only numbers or only dates below a row. */
function typedColumns(row: Row, below: Row[]): { name: string; kind: string }[] {
  return row.cells.flatMap(({ text: name }, at) => {
    const texts = below.flatMap(({ cells }) => cells[at]?.text || []);
    const [kind = "text", other] = new Set(texts.map(kindOf));
    return kind === "text" || other ? [] : [{ name, kind }];
  });
}

/** A row of units has words above columns of numbers, and nothing above the others. */
function isUnits(row: Row, records: Row[]): boolean {
  const units = typedColumns(row, records).filter(
    ({ name, kind }) => kind === "number" && name !== "" && kindOf(name) === "text",
  );
  const hasOthers = records.length > 1 && records.every((it) => filledCount(it) > units.length);
  return hasOthers && units.length === filledCount(row);
}

/** Years and sequences, as in `Country,1990,2000` and `Item,1,2,3`, still count as column names. */
function isRecord(row: Row, below: Row[]): boolean {
  const typed = typedColumns(row, below).filter(({ name }) => name !== "");
  const areYears = typed.every(({ name }) => /^(?:19|20)\d\d$/.test(name));
  const areCounted =
    typed.length > 1 && typed.every(({ name }, at) => Number(name) === Number(typed[0]?.name) + at);
  return !areYears && !areCounted && typed.every(({ name, kind }) => kindOf(name) === kind);
}
