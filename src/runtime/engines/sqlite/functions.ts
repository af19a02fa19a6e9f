import { toColumn } from "../../query/codec.js";
import type { SqlValue } from "../../query/database.js";
import { readMoment, writeTimestamp } from "../../sql/values/moment.js";
import { zoneNamed } from "../../sql/values/zone.js";
import { fold } from "../../text/fold.js";
import { coerce } from "../../unmanaged/coerce.js";
import { decimalKey, normalizeDecimal, quotientKey } from "../../values/decimal.js";
import { scalarTypes } from "../../values/field-types.js";
import { dateOrders, timeFormats, type Field } from "../../values/field.js";
import { Sum } from "../../values/sum.js";
import type { NativeDatabase, Operand } from "./native/driver.js";

/** Only queries and migrations call these. An index or trigger that did would lock other programs out. */
export function addFunctions(database: NativeDatabase): void {
  const options = { deterministic: true };
  database.function("coerce", options, memoizeLast(normalizeValue));
  database.function("fold", options, (text: unknown) =>
    typeof text === "string" ? fold(text) : null,
  );
  database.function("decimal_key", options, (value: Operand) => decimalKey(String(value)) ?? null);
  database.function(
    "decimal_text",
    options,
    (value: Operand) => normalizeDecimal(String(value)) ?? null,
  );
  database.function("quotient_key", options, (sum: Operand, count: Operand) =>
    sum === null ? null : quotientKey(String(sum), BigInt(String(count))),
  );
  database.function("local_day", options, (timeZone: string, instant: Operand) =>
    instant === null ? null : localDay(timeZone, String(instant)),
  );
  database.function("has_words", options, (text: string, words: string) => {
    const folded = fold(text);
    return Number(words.split(" ").every((word) => folded.includes(word)));
  });
  const isLess = (a: string, b: string) => (decimalKey(a) ?? "") < (decimalKey(b) ?? "");
  const reducers = {
    min: (a: string, b: string) => (isLess(b, a) ? b : a),
    max: (a: string, b: string) => (isLess(a, b) ? b : a),
  };
  for (const [name, combine] of Object.entries(reducers)) {
    const step = (accumulated: Operand, value: Operand = null) =>
      value === null
        ? accumulated
        : accumulated === null
          ? String(value)
          : combine(String(accumulated), String(value));
    database.aggregate<Operand>(`decimal_${name}`, {
      ...options,
      start: () => null,
      step,
      result: (it) => it,
    });
  }
  database.aggregate("decimal_sum", {
    ...options,
    start: () => new Sum(),
    step: (sum, value = null) => {
      if (value !== null) sum.add(value);
      return sum;
    },
    result: (sum) => sum.numeral() ?? null,
  });
}

function localDay(timeZone: string, instant: string): string {
  return writeTimestamp(zoneNamed(timeZone).toLocal(readMoment(instant))).slice(0, 10);
}

/**
 * Implements the SQL function `coerce`, which returns a value in mcpgen's stored form, or null if
 * it is unreadable. `hints` is the scale of a decimal, or names the formats of a time.
 */
function normalizeValue(kind: SqlValue, hints: SqlValue, stored: SqlValue): SqlValue {
  if (stored === null) return null;
  const type = scalarTypes.find((it) => it === kind);
  const dateOrder = dateOrders.find((it) => String(hints).includes(it));
  const timeFormat = timeFormats.find((it) => String(hints).includes(it));
  const field: Field = {
    type: type ?? "datetime",
    zone: type !== undefined,
    ...(typeof hints === "bigint" && { scale: Number(hints) }),
    ...(dateOrder && { dateOrder }),
    ...(timeFormat && { timeFormat }),
  };
  return toColumn(field, coerce(field, stored));
}

/** A statement normalizes each row's value several times, so the last result is cached. */
function memoizeLast(compute: typeof normalizeValue): typeof normalizeValue {
  let last: [kind: SqlValue, hints: SqlValue, stored: SqlValue, result: SqlValue] | undefined;
  return (kind, hints, stored) => {
    if (last?.[2] !== stored || last[0] !== kind || last[1] !== hints)
      last = [kind, hints, stored, compute(kind, hints, stored)];
    return last[3];
  };
}
