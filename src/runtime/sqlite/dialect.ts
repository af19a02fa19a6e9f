import type Sqlite from "better-sqlite3";
import { sql } from "kysely";
import type { Dialect } from "../store/database.js";
import { fold } from "../text/fold.js";
import { decimalKey } from "../values/decimal.js";

export const sqliteDialect: Dialect = {
  part: (json, keys) => {
    const path = ["$", ...keys.map((key) => JSON.stringify(key))].join(".");
    return sql`json_extract(${json}, ${sql.lit(path)})`;
  },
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
  insertionOrder: sql`_rowid_`,
};

/** Only queries call these. An index or trigger that did would lock other programs out. */
export function addFunctions(database: Sqlite.Database): void {
  const options = { deterministic: true };
  database.function("fold", options, (text: unknown) =>
    typeof text === "string" ? fold(text) : null,
  );
  database.function("decimal_key", options, (text: unknown) =>
    typeof text === "string" ? (decimalKey(text) ?? null) : null,
  );
  database.function("has_words", options, (text: string, words: string) => {
    const folded = fold(text);
    return Number(words.split(" ").every((word) => folded.includes(word)));
  });
}
