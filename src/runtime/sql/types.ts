/**
 * The types of the query language, and how a value of each is held in JavaScript. The texts are
 * canonical, and are also how an engine without these types holds them.
 */
export interface Representation {
  boolean: boolean;
  /** It has 64 bits like `bigint`. As in PostgreSQL, they differ in the type of their sum. */
  integer: bigint;
  bigint: bigint;
  /** `-12.50`: no exponent, and as many decimal places as the value's scale. */
  numeric: string;
  /** Always finite. */
  float: number;
  text: string;
  /** In lower case. */
  uuid: string;
  /** `2026-03-01`, in the years 1 to 9999. */
  date: string;
  /** `09:30:00` or `09:30:00.25`. */
  time: string;
  /** `2026-03-01T09:30:00` or `2026-03-01T09:30:00.25`. */
  timestamp: string;
  /** `2026-03-01T09:30:00.250000Z`: in UTC, with all six decimal places. */
  timestamptz: string;
  /** `1 year 2 mons -3 days +04:00:00`, as PostgreSQL writes it by default. */
  interval: string;
}

export type SqlType = keyof Representation;

export type Value = Representation[SqlType];

/** Gives a value of each type its representation, whether it comes from JSON or from a driver. */
export const readers: { readonly [Type in SqlType]: (value: Value) => Representation[Type] } = {
  boolean: Boolean,
  integer: BigInt,
  bigint: BigInt,
  numeric: String,
  float: Number,
  text: String,
  uuid: String,
  date: String,
  time: String,
  timestamp: String,
  timestamptz: String,
  interval: String,
};

export function isSqlType(name: string): name is SqlType {
  return Object.hasOwn(readers, name);
}

export function isDateOrTimestamp(type: SqlType): boolean {
  return type === "date" || type === "timestamp" || type === "timestamptz";
}

export const sqlTypes: readonly SqlType[] = Object.keys(readers).filter(isSqlType);

/** No function makes a longer text, so that a query cannot exhaust the database's memory. */
export const maxTextLength = 100_000;
