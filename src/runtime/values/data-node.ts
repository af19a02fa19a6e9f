import type { Table } from "./table.js";

/** Where something stands in a file's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Node = Scalar | List | Mapping;

/** Scalars stay as they were written, so that a long number or `007` loses nothing. */
export interface Scalar extends Span {
  /** A `cell` comes from a table, which does not tell texts from numbers or lists. */
  readonly kind: "null" | "boolean" | "number" | "string" | "cell";
  readonly text: string;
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
  /** Where the list of the records starts, if they are in one. */
  readonly listStart?: number;
  /** The property that holds that list, and all that hold one. */
  readonly listName?: string;
  readonly listNames?: readonly string[];
  /** The whole of a JSON document. */
  readonly root?: Node;
  /** Set where the format hints that `1.234` may mean a thousand and more. */
  readonly mayUseDecimalCommas?: boolean;
}

/** Finds the records in the text of one file format. */
export type Reader = (text: string, table: Table, report: Report) => Parsed;

export function isScalar(node: Node): node is Scalar {
  return node.kind !== "list" && node.kind !== "mapping";
}
