import type Sqlite from "better-sqlite3";
import { sql } from "kysely";
import type { Dialect } from "../store/database.js";
import { fold } from "../text/fold.js";
import { decimalKey, plainDecimal, sumOf } from "../values/decimal.js";
import { jsonPath } from "./ddl.js";
import { narrowByWords } from "./words.js";

export const sqliteDialect: Dialect = {
  name: "sqlite",
  part: (json, keys) => sql`json_extract(${json}, ${sql.raw(jsonPath(keys))})`,
  parameter: (_, bound) => bound,
  comparable: (field, value, insideJson) => {
    if (field.type === "decimal") return sql`decimal_key(${value})`;
    return field.type === "bigint" && insideJson ? sql`cast(${value} as integer)` : value;
  },
  someItem: (list, test) =>
    sql`exists (select 1 from json_each(${list}) as _mcpgen where ${test(sql`_mcpgen.value`)})`,
  joinedItems: (list) =>
    sql`(select group_concat(_mcpgen.value, ' ') from json_each(${list}) as _mcpgen)`,
  foldedPosition: (text, folded) => sql`instr(fold(${text}), ${folded})`,
  hasWords: (texts, words) =>
    sql`has_words(concat_ws(' ', ${sql.join(texts)}), ${words.join(" ")})`,
  narrowByWords,
  summary: (kind, { type }, value, comparable) => {
    // SQLite's own sum rounds decimals, and fails past 64 bits.
    const isOwn = kind === "sum" ? type === "number" : type !== "decimal";
    return isOwn
      ? sql`${sql.raw(kind)}(${comparable})`
      : sql`${sql.raw(`decimal_${kind}`)}(${value})`;
  },
  nextKey: sql`null`,
  lock: () => sql``,
  insertionOrder: (table) => sql`${table}._rowid_`,
  tableNames: sql`select name from sqlite_schema where type = 'table'`,
};

type Operand = string | number | bigint | null;

/** Only queries and migrations call these. An index or trigger that did would lock other programs out. */
export function addFunctions(database: Sqlite.Database): void {
  const options = { deterministic: true };
  database.function("fold", options, (text: unknown) =>
    typeof text === "string" ? fold(text) : null,
  );
  database.function("decimal_key", options, (value: Operand) => decimalKey(String(value)) ?? null);
  database.function(
    "decimal_text",
    options,
    (value: Operand) => plainDecimal(String(value)) ?? null,
  );
  database.function("has_words", options, (text: string, words: string) => {
    const folded = fold(text);
    return Number(words.split(" ").every((word) => folded.includes(word)));
  });
  const isLess = (a: string, b: string) => (decimalKey(a) ?? "") < (decimalKey(b) ?? "");
  const summaries = {
    sum: sumOf,
    min: (a: string, b: string) => (isLess(b, a) ? b : a),
    max: (a: string, b: string) => (isLess(a, b) ? b : a),
  };
  for (const [name, combine] of Object.entries(summaries)) {
    const step = (soFar: Operand, value: Operand) =>
      value === null
        ? soFar
        : soFar === null
          ? String(value)
          : combine(String(soFar), String(value));
    database.aggregate<Operand>(`decimal_${name}`, { ...options, start: null, step });
  }
}
