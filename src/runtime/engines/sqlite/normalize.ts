import { sql } from "kysely";
import { isStoredAsJson } from "../../query/codec.js";
import type { Sql } from "../../query/database.js";
import { storedType } from "../../schema/layout.js";
import { isTextual } from "../../unmanaged/emptiness.js";
import type { StoredType } from "../../values/field-types.js";
import { type Field, isFreeText, isInteger } from "../../values/field.js";

export type Affinity = "text" | "numeric" | "none";

/** Returns the affinity of a declared type, by the rules in SQLite's manual. */
export function affinityOf(type: string): Affinity {
  if (/int/i.test(type)) return "numeric";
  if (/char|clob|text/i.test(type)) return "text";
  return /blob|^$|^any$/i.test(type) ? "none" : "numeric";
}

/** Whether the column's readable values compare correctly without conversion. */
export function comparesAsStored(field: Field, affinity: Affinity): boolean {
  if (field.list || affinity === "none") return false;
  return affinity === "text" ? isTextual(field) : isInteger(field) || field.type === "number";
}

/** Converts a column's values to mcpgen's stored form. Common values need no call out of SQLite. */
export function normalized(field: Field, affinity: Affinity, column: Sql): Sql {
  if (isStoredAsJson(field)) return sql`case when json_valid(${column}) then ${column} end`;
  const kind = isTextual(field) ? "string" : field.zone === false ? "local" : field.type;
  const hints = field.scale ?? ([field.dateOrder, field.timeFormat].filter(Boolean).join() || null);
  const coerced = sql`coerce(${sql.lit(kind)}, ${sql.lit(hints)}, ${column})`;
  const isDirect = comparesAsStored(field, affinity);
  if (isTextual(field)) {
    const text = isDirect ? column : coerced;
    return isFreeText(field) ? text : sql`nullif(${text}, '')`;
  }
  // Only a number equals its own cast, as a numeric column has converted every numeral.
  if (isDirect && isInteger(field))
    return sql`case when ${column} = ${asInteger(column)} then ${asInteger(column)} end`;
  const fastPath = fastPaths[storedType(field)]?.(column, field);
  if (!fastPath) return coerced;
  // A numeric column has already converted every numeral, so any other value in it is unreadable.
  return sql`case ${fastPath} ${isDirect ? sql`` : sql`when ${column} is not null then ${coerced}`} end`;
}

const asInteger = (column: Sql) => sql`cast(${column} as integer)`;
const isNumber = (column: Sql) => sql`typeof(${column}) in ('integer', 'real')`;
const wholeNumbers = (column: Sql) =>
  sql`when ${isNumber(column)} and ${column} = ${asInteger(column)} then ${asInteger(column)}`;

/** A number of at most 14 digits that fits the scale prints exactly. The added zero drops the sign of -0. */
function scaledNumbers(column: Sql, { scale }: Field): Sql | undefined {
  if (scale === undefined || scale > 8) return undefined;
  const [unit, limit] = [sql.raw(`1e${scale}`), sql.raw(`1e${14 - scale}`)];
  return sql`when ${isNumber(column)} and ${column} > -${limit} and ${column} < ${limit} and round(${column} * ${unit}) / ${unit} = ${column}
    then printf(${sql.lit(`%.${scale}f`)}, ${column} + 0.0)`;
}

const isWholeSecond = (column: Sql) =>
  sql`typeof(${column}) = 'text' and datetime(${column}, '+0 days') = replace(rtrim(${column}, 'Z'), 'T', ' ') and ${column} >= '0001-'`;
const isoSecond = (column: Sql) => sql`replace(substr(${column}, 1, 19), ' ', 'T')`;

/** The `when` clause for values that SQLite can read by itself, for the types that have such values. */
const fastPaths: Record<StoredType, ((column: Sql, field: Field) => Sql | undefined) | undefined> =
  {
    text: undefined,
    uuid: undefined,
    integer: wholeNumbers,
    bigint: wholeNumbers,
    number: (column) =>
      sql`when ${isNumber(column)} and ${column} > -9e999 and ${column} < 9e999 then ${column}`,
    decimal: scaledNumbers,
    boolean: (column) =>
      sql`when ${isNumber(column)} and ${column} in (0, 1) then ${asInteger(column)}`,
    date: (column) =>
      sql`when date(${column}, '+0 days') = ${column} collate binary and ${column} >= '0001-' then ${column}`,
    datetime: (column) => sql`
    when ${isWholeSecond(column)} then ${isoSecond(column)} || '.000000Z'
    when strftime('%Y-%m-%dT%H:%M:%fZ', ${column}, '+0 days') = ${column} collate binary and ${column} >= '0001-'
    then substr(${column}, 1, 23) || '000Z'`,
    "local datetime": (column) => sql`when ${isWholeSecond(column)} then ${isoSecond(column)}`,
    bytes: undefined,
    json: undefined,
    object: undefined,
  };
