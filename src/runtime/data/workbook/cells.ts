import type { Archive } from "./archive.js";
import { damaged, tooLarge } from "./error.js";
import {
  type DateSystem,
  formattedText,
  type NumberFormat,
  numberText,
  plain,
} from "./number-formats.js";
import { type Attributes, cellText, isTrue, RichText, visitPart } from "./xml.js";

export const maxCells = 3_000_000;
const [maxRow, maxColumn] = [2 ** 20, 2 ** 14];

/** What the sheets of a workbook share. */
export interface CellContext {
  readonly texts: readonly string[];
  readonly formats: readonly NumberFormat[];
  readonly dateSystem: DateSystem;
  /** Whether the program that wrote the workbook asks for its formulas to be computed. */
  readonly awaitsCalculation: boolean;
}

/** A cell that is not empty. Rows and columns count from 1. */
export interface Value {
  readonly column: number;
  readonly text: string;
  /** An `error` is such as `#DIV/0!`. An `unsaved` formula has never been computed. */
  readonly type: "text" | "number" | "percent" | "error" | "unsaved";
  /** A `total` adds up the cells above it. */
  readonly formula: "total" | "other" | undefined;
}

export interface Range {
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
}

export interface Cells {
  /** The rows that have a value, by number. */
  readonly rows: ReadonlyMap<number, Value[]>;
  readonly merged: readonly Range[];
  readonly hiddenRows: ReadonlySet<number>;
  readonly hiddenColumns: readonly Pick<Range, "left" | "right">[];
}

export function columnName(column: number): string {
  const letter = String.fromCharCode(65 + ((column - 1) % 26));
  return column > 26 ? columnName(Math.floor((column - 1) / 26)) + letter : letter;
}

function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++)
    column = column * 26 + (address.charCodeAt(at) & 31);
  return column;
}

export function tooManyCells(): Error {
  return tooLarge(`the sheet has more than ${maxCells / 1e6} million cells`);
}

/** What has been read of the cell that is open. */
interface OpenCell {
  readonly attributes: Attributes;
  stored?: string;
  formula?: string;
}

export function readCells(archive: Archive, part: string, context: CellContext): Cells {
  const [rows, hiddenRows, inline] = [
    new Map<number, Value[]>(),
    new Set<number>(),
    new RichText(),
  ];
  const [merged, hiddenColumns]: [Range[], Pick<Range, "left" | "right">[]] = [[], []];
  let [row, column, count] = [0, 0, 0];
  let cell: OpenCell | undefined;
  const add = (value: Value) => {
    if (!(Number.isInteger(row) && row >= 1 && row <= maxRow && column >= 1 && column <= maxColumn))
      throw damaged("a cell lies outside its sheet");
    if (++count > maxCells) throw tooManyCells();
    if (!rows.get(row)?.push(value)) rows.set(row, [value]);
  };
  visitPart(archive, part, {
    open(name, attributes) {
      if (cell) inline.open(name);
      else if (name === "c") {
        cell = { attributes: attributes() };
        const address = cell.attributes["r"];
        column = address === undefined ? column + 1 : columnOf(address);
      } else if (name === "row") {
        const { r: number = row + 1, hidden } = attributes();
        [row, column] = [Number(number), 0];
        if (isTrue(hidden)) hiddenRows.add(row);
      } else if (name === "mergeCell") merged.push(rangeOf(attributes()["ref"] ?? ""));
      else if (name === "col" && isTrue(attributes()["hidden"]))
        hiddenColumns.push({
          left: Number(attributes()["min"]),
          right: Number(attributes()["max"]),
        });
    },
    close(name, text) {
      if (!cell) return;
      if (name === "v") cell.stored = text;
      else if (name === "f") cell.formula = text;
      else if (name === "is") cell.stored = inline.take();
      else if (name !== "c") inline.close(name, text);
      else {
        const value = valueOf(cell, row, column, context);
        if (value.text !== "") add(value);
        cell = undefined;
      }
    },
  });
  if (context.awaitsCalculation) keepComputedZeros(rows);
  return { rows, merged, hiddenRows, hiddenColumns };
}

function rangeOf(text: string): Range {
  const [from = "", to = from] = text.split(":");
  const rowOf = (address: string) => Number(address.replace(/^\D+/, ""));
  return { top: rowOf(from), left: columnOf(from), bottom: rowOf(to), right: columnOf(to) };
}

const unsavedText = "=?";

function valueOf(cell: OpenCell, row: number, column: number, context: CellContext): Value {
  const { t: type = "n", s: style = 0 } = cell.attributes;
  const stored = cell.stored?.trim() ?? "";
  const formula =
    cell.formula === undefined ? undefined : isTotal(cell.formula, row, column) ? "total" : "other";
  const as = (kind: Value["type"], text: string): Value => ({ column, text, type: kind, formula });
  // Only a formula that gives a text can have an empty result.
  if (stored === "")
    return formula && (cell.stored === undefined || !/str$/i.test(type))
      ? as("unsaved", unsavedText)
      : as("text", "");
  if (type === "s") {
    const text = context.texts[Number(stored)];
    if (text === undefined) throw damaged(`the text of ${columnName(column)}${row} is missing`);
    return as("text", text);
  }
  if (type === "b") return as("text", isTrue(stored) ? "TRUE" : "FALSE");
  if (type === "e") return as("error", stored);
  if (type !== "n") return as("text", type === "str" ? cellText(stored) : stored);
  const format = context.formats[Number(style)] ?? plain;
  if (formula && stored === "0" && context.awaitsCalculation)
    return as("unsaved", formattedText(stored, format, context.dateSystem) ?? stored);
  const formatted = formattedText(stored, format, context.dateSystem);
  if (formatted !== undefined) return as("text", formatted);
  return as(format.kind === "percent" ? "percent" : "number", numberText(stored));
}

function isTotal(formula: string, row: number, column: number): boolean {
  if (/^SUBTOTAL\(\d+,[^()[]*\[[^@#[\]]+\]\)$/i.test(formula)) return true;
  const [, range] = /^(?:SUM\(|SUBTOTAL\(\d+,)([$A-Z\d]+:[$A-Z\d]+)\)$/i.exec(formula) ?? [];
  if (range === undefined) return false;
  const { left, right, bottom } = rangeOf(range.replaceAll("$", ""));
  return left === column && right === column && bottom < row;
}

/**
 * Some libraries save 0 for each formula, and ask for it to be computed. A 0 in such a workbook is
 * a result only if another formula in its column has one.
 */
function keepComputedZeros(rows: ReadonlyMap<number, Value[]>): void {
  const computed = new Set<number>();
  for (const values of rows.values())
    for (const { column, type, formula } of values)
      if (formula && type !== "unsaved") computed.add(column);
  for (const values of rows.values())
    for (const [at, value] of values.entries())
      if (value.type === "unsaved" && value.text !== unsavedText && computed.has(value.column))
        values[at] = { ...value, type: value.text === "0" ? "number" : "text" };
}
