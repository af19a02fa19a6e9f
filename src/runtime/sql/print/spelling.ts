import type { RawBuilder } from "kysely";
import type { Field } from "../../values/field.js";
import type { DataErrorKind } from "../data-error.js";
import type { AggregateFunction, Environment, ScalarFunction } from "../functions/define.js";
import type { SqlType, Value } from "../types.js";

export type Sql = RawBuilder<unknown>;

type SqlValue = string | number | bigint | Uint8Array | null;

/** `unsupported` means that the engine cannot plan the query. */
export type Fault = DataErrorKind | "unsupported" | "memory";

/** A part of standard SQL that the printer can do without. */
export type Feature =
  | "aggregate filter"
  /** A subquery in `from` that reads a row of an outer query. */
  | "correlated source"
  | "full join"
  | "lag default"
  /** `limit` in the subquery of an `in`. */
  | "limited in"
  /** `nulls first` and `nulls last`. Nulls then sort before all values. */
  | "nulls order"
  | "values source";

/** What is known of a call apart from its arguments' SQL. */
export interface CallSite {
  readonly environment: Environment;
  /** The value of each argument that is a constant. */
  readonly literals: readonly (Value | null | undefined)[];
}

export interface AggregateClauses {
  readonly literals?: CallSite["literals"];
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
  readonly lacks?: ReadonlySet<Feature>;
  /** The engine's own operator for `is not distinct from`. */
  readonly nullSafeEquals?: string;
  /**
   * Present if hidden rows could change a plan behind barriers, and with it which visible rows an
   * expression fails on. `joins` follows `select`, and `afterJoins` is a truth that is tested last.
   */
  readonly fixedOrder?: { readonly joins: Sql; readonly afterJoins: Sql };
  /** A first key for each window's partition, which is the same in all rows and keeps the windows apart. */
  readonly windowSeparator?: Sql;
  /** Whether `column` hides a managed column from its index, though both forms compare alike. */
  changesColumn?(field: Field): boolean;
  /** Converts a value of a result, if the engine holds its type in a form of its own. */
  result?(type: SqlType, value: NonNullable<SqlValue>): SqlValue;
  /** Converts what a function such as `percent_rank` gives, if that is not of its type. */
  windowResult?(type: SqlType, value: Sql): Sql;
  /** A bound value. If it `isCompared` with a column, the column's own kind of equality applies. */
  constant(type: SqlType, value: Value | null, isCompared: boolean): Sql;
  call(entry: ScalarFunction, args: readonly Sql[], site: CallSite): Sql;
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
