import { sql } from "kysely";
import type { Sql } from "../../query/database.js";
import { storedType, textLiteral } from "../../schema/layout.js";
import { dateReorderings, isoTimePattern } from "../../unmanaged/text-patterns.js";
import type { Family, StoredType } from "../../values/field-types.js";
import { familyOf, type Field, isInteger, isNumeric, isTemporal } from "../../values/field.js";
import { castTo } from "./ddl.js";

export const exactNumericTypes = ["int2", "int4", "int8", "numeric"];
export const timeTypes = ["date", "timestamp", "timestamptz"];

/** For each stored type, the PostgreSQL types that compare with it without conversion. */
const comparableTypes: Record<StoredType, string[]> = {
  text: ["text", "varchar", "citext"],
  uuid: ["uuid"],
  integer: exactNumericTypes,
  bigint: exactNumericTypes,
  decimal: exactNumericTypes,
  number: [...exactNumericTypes, "float8"],
  boolean: ["bool"],
  date: ["date"],
  datetime: ["timestamptz"],
  "local datetime": ["timestamp"],
  bytes: ["bytea"],
  json: [],
  object: [],
};

export function comparesAsStored(field: Field, type: string): boolean {
  return !field.list && comparableTypes[storedType(field)].includes(type);
}

// A failed cast would fail the whole query, so a text is cast only where its form makes that safe.
const forms = {
  time: isoTimePattern,
  whole: String.raw`^[+-]?\d{1,100}(?:\.0*)?$`,
  number: String.raw`^[+-]?(?:\d{1,100}\.?\d{0,100}|\.\d{1,100})(?:e[+-]?\d\d?)?$`,
  uuid: String.raw`^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$`,
};

const isJsonType = (type: string) => type === "json" || type === "jsonb";
const literal = (text: string) => sql.raw(textLiteral(text));

function castIf(text: Sql, form: keyof typeof forms, cast: string): Sql {
  return sql`(case when ${text} ~* ${literal(forms[form])} then ${text}${sql.raw(cast)} end)`;
}

/** Returns null for NaN and the infinities, the only values for which `x - x` is not 0. */
export function finite(number: Sql): Sql {
  return sql`(case when ${number} - ${number} = 0 then ${number} end)`;
}

/**
 * Returns a conversion from the base type `type` to the field's stored form, or undefined if there
 * is none.
 */
export function normalizerOf(field: Field, type: string): ((column: Sql) => Sql) | undefined {
  const isArray = type.startsWith("_");
  if (comparesAsStored(field, type)) return (column) => column;
  if (field.list && isArray && storedType(field) === "datetime") {
    const format = literal('YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
    const item = type === "_timestamptz" ? inUtc(sql`item`) : sql`item::timestamp`;
    return (column) =>
      sql`(select jsonb_agg(to_char(${item}, ${format})) from unnest(${column}) as item)`;
  }
  if (field.list && type === "_timestamptz" && isTemporal(field))
    return (column) =>
      sql`(select jsonb_agg(${timeAs(field, "timestamptz", sql`item`)}) from unnest(${column}) as item)`;
  if (field.list && type === "_money" && isNumeric(field))
    return (column) => sql`to_jsonb(${column}::numeric[]::text[])`;
  if (field.list)
    return isArray || isJsonType(type)
      ? (column) =>
          sql`(case when jsonb_typeof(to_jsonb(${column})) = 'array' then to_jsonb(${column}) end)`
      : undefined;
  return (column) => conversions[familyOf(field)](field, type, column);
}

/** Converts a column of the base type `type` to a field's own type. */
type Conversion = (field: Field, type: string, column: Sql) => Sql;

// PostgreSQL refuses pattern matching on text whose collation ignores case or accents.
const trimmed = (column: Sql) => sql`trim(${column}::text collate "C")`;

const toText: Conversion = (_, type, column) => {
  if (timeTypes.includes(type)) return timeAsText(type, column);
  // A cast would add /32 to a single address.
  return type === "inet" ? sql`abbrev(${column})` : sql`${column}::text`;
};

const conversions: Record<Family, Conversion> = {
  text: toText,
  enum: toText,
  uuid: (_field, type, column) =>
    type === "bytea"
      ? sql`(case when length(${column}) = 16 then encode(${column}, 'hex')::uuid end)`
      : castIf(trimmed(column), "uuid", castTo({ type: "uuid" })),
  number(field, type, column) {
    if (type === "money") return sql`${column}::numeric`;
    const cast = field.type === "number" ? castTo({ type: "number" }) : "::numeric";
    return castIf(trimmed(column), isInteger(field) ? "whole" : "number", cast);
  },
  boolean(_field, _type, column) {
    const text = trimmed(column);
    return sql`(case when ${text} ~* '^(true|t|yes|y|1|on)$' then true when ${text} ~* '^(false|f|no|n|0|off)$' then false end)`;
  },
  calendar(field, type, column) {
    if (timeTypes.includes(type)) return timeAs(field, type, column);
    if (!exactNumericTypes.includes(type)) return timeInText(field, trimmed(column));
    const seconds = sql`case when ${column} >= 1e8 and ${column} < 1e11 then ${column} when ${column} >= 1e11 and ${column} < 1e14 then ${column} / 1e3 end`;
    return timeAs(field, "timestamptz", sql`to_timestamp(${seconds})`);
  },
  binary: (_field, _type, column) => sql`convert_to(${column}::text, 'UTF8')`,
  document: (_, type, column) => (isJsonType(type) ? column : sql`to_jsonb(${column})`),
};

/** A plain cast between the types with and without a zone would use the session's time zone. */
const inUtc = (time: Sql) => sql`(${time} at time zone 'UTC')`;

/** Converts a time of the type `type` to the field's type. */
function timeAs(field: Field, type: string, time: Sql): Sql {
  const targetType = storedType(field);
  if (targetType === "datetime")
    return type === "timestamptz" ? time : inUtc(sql`${time}::timestamp`);
  return sql`${type === "timestamptz" ? inUtc(time) : time}${sql.raw(castTo({ type: targetType }))}`;
}

/** Goes through JSON, which uses the ISO format whatever the session's date style is. */
function timeAsText(type: string, time: Sql): Sql {
  const wallTime = sql`replace(to_json(${type === "timestamptz" ? inUtc(time) : time}) #>> '{}', 'T', ' ')`;
  return type === "timestamptz"
    ? sql`(${wallTime} || case when isfinite(${time}) then '+00' else '' end)`
    : wallTime;
}

function timeInText(field: Field, text: Sql): Sql {
  const replaced = (inner: Sql, pattern: string, replacement: string) =>
    sql`regexp_replace(${inner}, ${literal(pattern)}, ${literal(replacement)}, 'i')`;
  const reordered = dateReorderings(field).reduce(
    (inner, [pattern, replacement]) => replaced(inner, pattern, replacement),
    text,
  );
  const withoutOffset = String.raw`^[\d-]+(?:[T ][\d:.]+(?: ?[ap]m)?)?$`;
  const cases = [text, reordered].map((it) => {
    const whole =
      storedType(field) === "datetime" ? replaced(it, withoutOffset, String.raw`\& UTC`) : it;
    return sql`when ${it} ~* ${literal(forms.time)} then ${whole}${sql.raw(castTo({ type: storedType(field) }))}`;
  });
  return sql`(case ${sql.join(cases, sql` `)} end)`;
}
