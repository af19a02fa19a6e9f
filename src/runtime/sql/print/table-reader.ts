import type { Sign } from "../tree.js";
import type { Value } from "../types.js";
import type { Sql } from "./spelling.js";

/** A column compared with constants. Several values mean `in`. */
export interface Filter {
  readonly path: string;
  readonly sign: Sign;
  readonly values: readonly Value[];
}

/** A text in a collation that takes several texts for equal. */
export interface Joined<Form = Sql> {
  readonly value: Form;
  readonly collation: string;
  /** The table whose key it is, or refers to. Two such values mean one record if the collation says so. */
  readonly keyOf: string | undefined;
}

/** One table, as a caller sees it. */
export interface TableReader {
  /** Empty if there is none, or if the caller does not always see it. */
  readonly key: readonly string[];
  /** Some row or field is hidden from the caller. */
  readonly hidesAnything: boolean;
  /** An expression could meet a hidden row, or could meet rows in the order of a hidden field. */
  readonly needsBarrier: boolean;
  /** Whether reading a value cannot fail. */
  isTotal(path: string): boolean;
  /** Whether every row has a value in a column that compares as it is stored. */
  isNeverNull(path: string): boolean;
  value(path: string): Sql;
  joined(path: string): Joined | undefined;
  /** The form that an index holds, where that is not the value. It compares alike if both are readable. */
  indexed(path: string): Sql | undefined;
  /** Present where `indexed` is bytes, which compare only with a value that this has converted. */
  toBytes(path: string): ((value: Sql) => Sql) | undefined;
  /** Whether `conditions` can make an index serve a filter, where a plain comparison could not. */
  prefers(filter: Filter): boolean;
  conditions(filters: readonly Filter[]): Sql[];
  /** The `from` and `where` of the caller's rows, with the joins that these paths need. */
  rows(conditions: readonly Sql[], paths: readonly string[]): Sql;
}
