import type { RawBuilder } from "kysely";
import type { Field } from "../../values/field.js";
import type { DataErrorKind } from "../data-error.js";
import type { AggregateFunction, ScalarFunction } from "../functions/define.js";
import type { SqlType, Value } from "../types.js";

export type Sql = RawBuilder<unknown>;

/** `unsupported` means that the engine cannot plan the query. */
export type Fault = DataErrorKind | "unsupported" | "memory";

export interface AggregateClauses {
  readonly isDistinct?: boolean | undefined;
  /** The keys of an `order by` among the arguments. */
  readonly orderBy?: Sql | undefined;
  /** Its `filter (…)` and `over (…)`. */
  readonly after?: Sql | undefined;
  readonly isWindow?: boolean | undefined;
}

/** Where a stored value comes from. */
export interface Storage {
  readonly isInsideJson: boolean;
  /** The database's name for the column's type, if the table is unmanaged. */
  readonly columnType?: string | undefined;
}

/** What an engine's SQL needs for a query to give PostgreSQL's results. */
export interface Spelling {
  /** A bound value. If it `isCompared` with a column, the column's own kind of equality applies. */
  constant(type: SqlType, value: Value | null, isCompared: boolean): Sql;
  call(entry: ScalarFunction, args: readonly Sql[]): Sql;
  aggregate(entry: AggregateFunction, args: readonly Sql[], clauses: AggregateClauses): Sql;
  /** Returns a form that compares and sorts as the type does, or undefined if the value itself does. */
  key(type: SqlType, value: Sql): Sql | undefined;
  /** The value in column `c0` of the only row of a select. Several rows are an error. */
  single(select: Sql): Sql;
  /** The time of the statement, for one that is compiled once and runs many times. */
  readonly now: Sql;
  /** Marks an expression in a store's statement that depends on the connection's time zone. */
  inTimeZone(value: Sql): Sql;
  /** Gives a column the same type in both parts of a recursive query. */
  recursiveColumn(type: SqlType, value: Sql): Sql;
  /** Converts a field's stored form to its type in a query. */
  column(field: Field, stored: Sql, storage: Storage): Sql;
  /** A source with a row for each item of a list, in the column `value`. */
  items(list: Sql, alias: Sql): Sql;
  /**
   * Returns a condition that is true until the values that it has met would fill a query's memory,
   * and then fails. An engine whose process is watched instead has none.
   */
  readonly charge?: (values: readonly Sql[]) => Sql;
  /** Whether PostgreSQL would sum a column of this type as a `bigint`. */
  isBigint(columnType: string): boolean;
  /** Recognizes an error that the query caused. */
  faultIn(error: unknown): Fault | undefined;
}
