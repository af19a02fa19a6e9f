import type Sqlite from "better-sqlite3";
import { meaningOf } from "../foreign/meaning.js";
import { toColumn } from "../store/codec.js";
import type { SqlValue } from "../store/database.js";
import { fold } from "../text/fold.js";
import { decimalKey, plainDecimal, sumOf } from "../values/decimal.js";
import { type Field, scalarTypes } from "../values/field.js";

type Operand = string | number | bigint | null;

/** Only queries and migrations call these. An index or trigger that did would lock other programs out. */
export function addFunctions(database: Sqlite.Database): void {
  const options = { deterministic: true };
  database.function("meaning", options, meaning);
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

/** In SQL: a stored value as mcpgen would have stored it, or null. */
function meaning(kind: SqlValue, stored: SqlValue): SqlValue {
  const type = scalarTypes.find((it) => it === kind);
  const field: Field = type ? { type } : { type: "datetime", zone: false };
  return stored === null ? null : toColumn(field, meaningOf(field, stored));
}
