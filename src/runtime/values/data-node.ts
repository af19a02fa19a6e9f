import type { Table } from "./table.js";

/** A range of positions in a file's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Node = Scalar | List | Mapping;

/** A scalar keeps its source text, so that a long number or `007` loses nothing. */
export interface Scalar extends Span {
  /** A `cell` comes from a table format, which does not distinguish strings, numbers and lists. */
  readonly kind: "null" | "boolean" | "number" | "string" | "cell";
  readonly text: string;
  /** Set for a cell that a workbook stores as a number, whose dot is always a decimal point. */
  readonly isNumber?: boolean;
}

export interface List extends Span {
  readonly kind: "list";
  readonly items: readonly Node[];
}

export interface Mapping extends Span {
  readonly kind: "mapping";
  readonly entries: readonly Entry[];
}

export interface Entry {
  readonly key: Scalar;
  readonly value: Node;
}

export type Report = (at: Span, message: string) => void;

export interface Finding {
  readonly at: Span;
  readonly message: string;
}

export interface Parsed {
  readonly records: readonly Node[];
  /** The position of the list of records, if they are in a list. */
  readonly listStart?: number;
  /**
   * The name of the property that holds that list, and the names of all properties that hold a
   * list.
   */
  readonly listName?: string;
  readonly listNames?: readonly string[];
  /** The root of a JSON document. */
  readonly root?: Node;
  /** True if the format suggests that the dot in `1.234` may be a thousands separator. */
  readonly mayUseDecimalCommas?: boolean;
  readonly warnings?: readonly Finding[];
}

/** Finds the records in the text of one file format. */
export type TextReader = (text: string, table: Table, report: Report) => Parsed;

/** A file's text, to which all positions refer, and the way to find its records. */
export interface Content {
  readonly text: string;
  /** The sheet that the text shows, if the file is a workbook. */
  readonly sheet?: string | undefined;
  parse(table: Table, report: Report): Parsed;
}

/** Reads a file: as UTF-8 text, or in a way of its own. */
export type Reader = TextReader | { open(bytes: Uint8Array): Content };

export function isScalar(node: Node): node is Scalar {
  return node.kind !== "list" && node.kind !== "mapping";
}
