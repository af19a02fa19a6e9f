import type { Json } from "../values/json.js";
import type { Sql, SqlValue } from "./database.js";

/** A column whose values may be of any type and spelling. */
export interface UnmanagedColumn {
  readonly isNullable: boolean;
  /** Those of its values that have a meaning compare as they are, so its indexes can serve. */
  readonly isDirect: boolean;
  /** For each index that has it, the fields before it. Absent if one may serve at times: a partial one, or one behind a view. */
  readonly indexes: readonly (readonly string[])[] | undefined;
  /** Present where it is not direct, but leads an index that keeps most of its values in order. */
  readonly ranges?: IndexRanges | undefined;
  /** Its values as mcpgen would have stored them, and null for those that have no meaning. */
  normalize(column: Sql): Sql;
  /** What is selected for `decode`. */
  selected(column: Sql): Sql;
  /** Whether a value counts as empty. Absent where only null does. */
  readonly isEmpty?: ((column: Sql) => Sql) | undefined;
  /** Whether a value is not blank and yet has no meaning. Absent where there can be no such value. */
  readonly isUnreadable?: ((column: Sql) => Sql) | undefined;
  /** For a direct column: the range of its index in which unreadable values gather. */
  readonly isOutlier?: ((column: Sql) => Sql) | undefined;
  /** For a direct column: the range of its index that has all values with a meaning. */
  readonly extent?: ((column: Sql) => Sql) | undefined;
  /** Its values as they are, in a form that compares just as it sorts. */
  readonly collated?: ((column: Sql) => Sql) | undefined;
  /** A bound value for comparing, where the field's own type would compare in another way. */
  readonly operand?: ((bound: Sql) => Sql) | undefined;

  encode(value: Json): Sql;
}

/** The least and the greatest meaning of interest, both included. */
export interface Bounds {
  readonly low?: Json | undefined;
  readonly high?: Json | undefined;
}

/**
 * How an index finds values by their meaning. A regular value lies near where its meaning belongs, and
 * a stray lies anywhere. Every value within some bounds is in their `window` or among their `strays`.
 */
export interface IndexRanges {
  /** Conditions for the index. Values outside the bounds may meet them too. */
  window(column: Sql, bounds: Bounds): Sql[];
  /** The part of the index that holds all regular values. SQLite would prefer a `between` to tighter bounds. */
  extent(column: Sql): Sql;
  /** Whether a value inside the extent is regular. */
  regular(column: Sql): Sql;
  isRegular(stored: NonNullable<SqlValue>): boolean;
  coerce(stored: NonNullable<SqlValue>): Json | undefined;
  /** A select of the strays that pass a test. It reads the index as it is now, and skips the rest. */
  strays(bounds: Bounds, test: (value: Sql) => Sql): Sql;
  /** Whether a value is one of those, in a form that the index serves. */
  isAmong(column: Sql, strays: Sql): Sql;
}
