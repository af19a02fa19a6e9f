import { sql } from "kysely";
import type { Sql } from "../../query/database.js";
import type { StoredType } from "../../values/field-types.js";
import { compile, literal } from "./compiler.js";
import type { Server } from "./server.js";
import { maxScale } from "./wire-values.js";

// Expressions for values, which the store, the queries and the migrations share.

/** It leaves room for a sum: an intermediate table cuts a number past 65 digits without a warning. */
export const maxWholeDigits = 27;

export const decimalType = `decimal(${maxWholeDigits + maxScale}, ${maxScale})`;

/** Applies a function on SQL texts to a part of a statement that has no holes. */
export function withText(value: Sql, change: (text: string) => string): Sql {
  return sql.raw(change(compile(value)));
}

/** Any value as a text that compares by code point. */
export function exactText({ collation }: Server, value: Sql): Sql {
  return sql`(convert(${value} using utf8mb4) collate ${sql.raw(collation)})`;
}

/** MySQL changes the case in the buffer of its argument, which another part of the statement may share. */
export const recased = (name: "lower" | "upper", text: string) => `${name}(concat(${text}))`;

export function jsonPath(keys: readonly string[]): string {
  return literal(`$${keys.map((it) => `.${JSON.stringify(it)}`).join("")}`);
}

/** A source with a row for each item of a JSON list. An object has no text there, so JSON has its own type. */
export function itemsOf(list: string, alias: string, type: "json" | "text"): string {
  const column = type === "json" ? "json" : "longtext character set utf8mb4";
  return `json_table(${list}, '$[*]' columns (place for ordinality, value ${column} path '$')) as ${alias}`;
}

const castTargets: Partial<Record<StoredType, string>> = {
  integer: "signed",
  bigint: "signed",
  number: "double",
  decimal: `decimal(65, ${maxScale})`,
  date: "date",
  datetime: "datetime(6)",
  "local datetime": "datetime(6)",
};

/** Converts a value's text to its type. MySQL would compare a text and a number as two doubles. */
export function fromText(type: StoredType, text: Sql): Sql {
  if (type === "boolean") return sql`(${text} = 'true')`;
  const target = castTargets[type];
  if (target === undefined) return text;
  return sql`cast(${type === "datetime" ? sql`replace(${text}, 'Z', '')` : text} as ${sql.raw(target)})`;
}

/** The digits of a decimal, without the zeros that the widest scale adds. */
export function decimalText(value: string): string {
  const text = `cast(${value} as char)`;
  return `if(${text} like '%.${"_".repeat(maxScale)}%', trim(trailing '.' from trim(trailing '0' from ${text})), ${text})`;
}
