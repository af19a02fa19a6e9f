import { sql } from "kysely";
import { storedType, textLiteral } from "../schema/layout.js";
import type { Sql } from "../store/database.js";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import { castTo } from "./ddl.js";

const exact = ["int2", "int4", "int8", "numeric"];
const times = ["date", "timestamp", "timestamptz"];

/** By the type that mcpgen would give a column, those that compare with it as they are. */
const alike: Record<string, string[]> = {
  text: ["text", "varchar"],
  uuid: ["uuid"],
  integer: exact,
  bigint: exact,
  decimal: exact,
  number: [...exact, "float8"],
  boolean: ["bool"],
  date: ["date"],
  datetime: ["timestamptz"],
  "local datetime": ["timestamp"],
  bytes: ["bytea"],
};

export function isAlike(field: Field, type: string): boolean {
  return !field.list && (alike[storedType(field)]?.includes(type) ?? false);
}

// A failed cast would fail the whole query, so a text is cast only where its form makes that safe.
const leapYear = String.raw`\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][48]|[2468]0|[13579][26])00`;
const monthAndDay = String.raw`(?:0?[1-9]|1[0-2])-(?:0?[1-9]|1\d|2[0-8])|(?:0?[13-9]|1[0-2])-(?:29|30)|(?:0?[13578]|1[02])-31`;
const clock = String.raw`[T ](?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)? ?(?:Z|UTC|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?`;
const forms = {
  time: String.raw`^(?:(?!0000)\d{4}-(?:${monthAndDay})|(?:${leapYear})-0?2-29)(?:${clock})?$`,
  whole: String.raw`^[+-]?\d{1,100}(?:\.0*)?$`,
  number: String.raw`^[+-]?(?:\d{1,100}\.?\d{0,100}|\.\d{1,100})(?:e[+-]?\d\d?)?$`,
  uuid: String.raw`^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$`,
};

const literal = (text: string) => sql.raw(textLiteral(text));

function castIf(text: Sql, form: keyof typeof forms, cast: string): Sql {
  return sql`(case when ${text} ~* ${literal(forms[form])} then ${text}${sql.raw(cast)} end)`;
}

/** Null for NaN and the infinities, which alone give something else when taken from themselves. */
export function finite(number: Sql): Sql {
  return sql`(case when ${number} - ${number} = 0 then ${number} end)`;
}

/** A column of the base type `type`, as mcpgen would have stored the field. Nothing where it cannot be. */
export function tidying(field: Field, type: string): ((column: Sql) => Sql) | undefined {
  const [isArray, isJson] = [type.startsWith("_"), type === "json" || type === "jsonb"];
  if (isAlike(field, type)) return (column) => column;
  if (field.list && isArray && storedType(field) === "datetime") {
    const format = literal('YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
    return (column) =>
      sql`(select jsonb_agg(to_char(item, ${format})) from unnest(${column}) as item)`;
  }
  if (field.list)
    return isArray || isJson
      ? (column) =>
          sql`(case when jsonb_typeof(to_jsonb(${column})) = 'array' then to_jsonb(${column}) end)`
      : undefined;
  if (field.type === "json" || field.type === "object")
    return (column) => (isJson ? column : sql`to_jsonb(${column})`);
  return (column) => scalar(field, type, column);
}

function scalar(field: Field, type: string, column: Sql): Sql {
  const target = castTo({ type: storedType(field) });
  const text = sql`trim(${column}::text)`;
  if (isTemporal(field)) {
    if (times.includes(type)) return sql`${column}${sql.raw(target)}`;
    if (exact.includes(type))
      return sql`to_timestamp(case when ${column} between 1e8 and 1e11 then ${column} when ${column} between 1e11 and 1e14 then ${column} / 1e3 end)${sql.raw(target)}`;
    const dayFirst = sql`regexp_replace(${text}, ${literal(String.raw`^(\d\d?)\.(\d\d?)\.(\d{4})`)}, ${literal(String.raw`\3-\2-\1`)})`;
    return castIf(
      sql`regexp_replace(${dayFirst}, ${literal(String.raw`^(\d{4})[/.](\d\d?)[/.]`)}, ${literal(String.raw`\1-\2-`)})`,
      "time",
      target,
    );
  }
  if (isNumeric(field)) {
    if (type === "money") return sql`${column}::numeric`;
    return castIf(
      text,
      field.type === "integer" || field.type === "bigint" ? "whole" : "number",
      field.type === "number" ? target : "::numeric",
    );
  }
  if (field.type === "boolean")
    return sql`(case when ${text} ~* '^(true|t|yes|y|1|on)$' then true when ${text} ~* '^(false|f|no|n|0|off)$' then false end)`;
  if (field.type === "uuid") return castIf(text, "uuid", target);
  if (field.type === "bytes") return sql`convert_to(${column}::text, 'UTF8')`;
  // A cast would add /32 to a single address.
  return type === "inet" ? sql`abbrev(${column})` : sql`${column}::text`;
}
