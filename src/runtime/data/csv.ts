import { CsvError, parse } from "csv-parse/sync";
import { formatCount, quote, joinList } from "../text/wording.js";
import type { Mapping, Parsed, Report, Scalar, Span, TextReader } from "../values/data-node.js";
import type { Table } from "../values/table.js";
import { positionAt } from "./decode.js";
import { matcherFor } from "./names.js";
import { fenceIn } from "./pasted-text.js";

export interface Row extends Span {
  readonly cells: Scalar[];
}

export const delimiters = [",", ";", "\t", "|"];
/** Titles and notes may appear above the header. */
export const rowsSearchedForHeader = 50;
/** Notes may appear below the totals. */
const footerRows = 3;
const totalsLabel = /^(?:(?:grand |sub)?totals?|sum|summe|gesamt|итого|всего|合計|合计):?$/iu;

/** Reads CSV and TSV, whichever delimiter the file has. */
export function csv(text: string, table: Table, report: Report): Parsed {
  return readCsv(text, table, report, { headerLength: undefined, isLast: true });
}

interface PartPosition {
  /** How much of the text holds the header, if an earlier part has shown that. */
  readonly headerLength: number | undefined;
  /** Only the last rows of the last part can be totals. */
  readonly isLast: boolean;
}

/** Reads a file's header and some of its rows. */
export function csvPart(position: PartPosition): TextReader {
  return (text, table, report) => readCsv(text, table, report, position);
}

function readCsv(
  text: string,
  table: Table,
  report: Report,
  { headerLength, isLast }: PartPosition,
): Parsed {
  const header = findHeader(text.slice(0, headerLength), table);
  if (!header) {
    report({ start: 0, end: 0 }, missingHeader(table));
    return { records: [] };
  }
  const { delimiter, row } = header;
  const above = split(text.slice(0, row.start), 0, delimiter, () => undefined);
  reportOtherHeader(above, row, text, table, report);
  const rows = recordRows(
    row,
    split(text, row.end, delimiter, report),
    isLast ? report : () => undefined,
  );
  return {
    records: rows.flatMap((it) => record(row.cells, it, delimiter, report)),
    mayUseDecimalCommas: delimiter === ";",
  };
}

export function missingHeader({ fields }: Table): string {
  const names = Object.entries(fields).map(([name, field]) => field.column ?? name);
  return `no header row names a field; expected ${joinList(names, "or")}`;
}

export function reportOtherHeader(
  above: readonly Row[],
  row: Row,
  text: string,
  table: Table,
  report: Report,
): void {
  const otherHeader = above.find(
    (it) =>
      it.cells.filter(isFilled).length > 1 &&
      scoreOf(it, table) > 0 &&
      it.cells.length === row.cells.length,
  );
  if (otherHeader)
    report(
      otherHeader,
      `this row and line ${positionAt(text, row.start).line} both look like the header; keep one table in the file`,
    );
}

/** Returns the rows below a header that hold records, and reports a row of totals among them. */
export function recordRows<Kind extends Row>(
  header: Row,
  below: readonly Kind[],
  report: Report,
): Kind[] {
  // Concatenated exports repeat their header.
  const isHeader = ({ cells }: Row) =>
    cells.length > 1 && cells.every((cell, at) => cell.text === header.cells[at]?.text);
  const rows = below.filter((it) => it.cells.some(isFilled) && !isHeader(it));
  const totals = rows.slice(1).slice(-footerRows).find(isTotals);
  if (totals)
    report(totals, "this row seems to hold totals; remove it, or move it up if it is a record");
  return rows;
}

/** Returns the offset at which the record rows start. */
export function headerEnd(text: string, table: Table): number {
  return findHeader(text, table)?.row.end ?? 0;
}

export function isFilled(cell: Scalar): boolean {
  return cell.text !== "";
}

export function scoreOf({ cells }: Row, table: Table): number {
  const match = matcherFor(table.fields);
  return new Set(cells.flatMap((cell) => match(cell.text)?.path ?? [])).size;
}

/** Returns the row and the delimiter that name the most fields. */
function findHeader(text: string, table: Table): { row: Row; delimiter: string } | undefined {
  let best: { row: Row; delimiter: string; score: number } | undefined;
  for (const delimiter of delimiters) {
    for (const row of split(text, 0, delimiter, () => undefined, rowsSearchedForHeader)) {
      const score = scoreOf(row, table);
      if (score > (best?.score ?? 0)) best = { row, delimiter, score };
    }
  }
  return best;
}

export function split(
  text: string,
  from: number,
  delimiter: string,
  report: Report,
  maxRows = -1,
): Row[] {
  const rows: Row[] = [];
  const bytes = Buffer.from(text.slice(from));
  let [start, bytesRead] = [from, 0];
  const keep = (values: string[], context: { bytes: number }): null => {
    const raw = bytes.toString("utf8", bytesRead, context.bytes);
    bytesRead = context.bytes;
    let column = 0;
    const cells = values.map((value): Scalar => {
      // A cell with doubled quotes does not appear verbatim in the raw text, so it gets the
      // position where the previous cell ended.
      const found = value.includes('"') ? -1 : raw.indexOf(value, column);
      const at = start + (found === -1 ? column : found);
      if (found !== -1) column = found + value.length;
      return { kind: "cell", text: value, start: at, end: at + value.length };
    });
    rows.push({ cells, start, end: start + raw.length });
    start += raw.length;
    return null;
  };
  try {
    parse(bytes, {
      delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      quote: delimiter === "\t" && isPlainTsv(text) ? false : '"',
      relax_quotes: true,
      trim: true,
      to: maxRows,
      on_record: keep,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unclosed = error.code === "CSV_QUOTE_NOT_CLOSED";
    const cause = unclosed
      ? "a quote opens in this row and never closes"
      : "text follows a closing quote";
    report({ start, end: start }, `${cause}; write a quote inside a value as ""`);
  }
  return rows;
}

/**
 * Plain TSV has no quoting. It is recognized by a cell in which text continues after a quoted word.
 */
function isPlainTsv(text: string): boolean {
  // Whole quoted cells are skipped, because a line inside one may start with a quote.
  const starts = /(?<=^|\t)(?:"[^"]*(?:""[^"]*)*"(?= *(?:\t|$))|("[^"\t\n]*" *[^"\s]))/gm;
  for (const [, word] of text.matchAll(starts)) if (word !== undefined) return true;
  return false;
}

function record(header: Scalar[], row: Row, delimiter: string, report: Report): Mapping[] {
  const { cells, start, end } = row;
  const width = header.length - [...header].reverse().findIndex(isFilled);
  if (cells.length < width || cells.slice(width).some(isFilled)) {
    const advice =
      cells.length > width ? `; put quotes around a value that holds ${quote(delimiter)}` : "";
    report(
      row,
      fenceIn(cells[0]?.text.slice(0, 3) ?? "")?.message ??
        `this row has ${formatCount(cells.length, "cell")}, but the header has ${width}${advice}`,
    );
    return [];
  }
  const entries = header.slice(0, width).flatMap((key, at) => {
    const value = cells[at];
    return value && (isFilled(key) || isFilled(value)) ? [{ key, value }] : [];
  });
  return [{ kind: "mapping", entries, start, end: end - 1 }];
}

/** Detects a spreadsheet's totals row: a label such as "Total", and otherwise only numbers. */
function isTotals(row: Row): boolean {
  const [label, ...others] = row.cells.filter(
    (cell) => isFilled(cell) && !/^[-\d\s.,']+$/.test(cell.text),
  );
  return label !== undefined && others.length === 0 && totalsLabel.test(label.text);
}
