import { numeralKey } from "../../values/decimal.js";
import type { Sign } from "../tree.js";
import type { SqlType, Value } from "../types.js";
import { intervalMicroseconds } from "./interval.js";
import { decimalOf, subtract } from "./numeric.js";

const natural = (a: Value, b: Value) => (a < b ? -1 : a > b ? 1 : 0);

function compareNumerals(a: string, b: string): number {
  if (a === b) return 0;
  // Rounding keeps the order, so only numerals that round to one double need all their digits.
  return natural(+a, +b) || natural(subtract(decimalOf(a), decimalOf(b)).units, 0n);
}

const highUnit = /[\ud800-\uffff]/;

/** The order of UTF-16 differs from that of code points only where both texts have a high unit. */
function compareTexts(a: string, b: string): number {
  if (!highUnit.test(a) || !highUnit.test(b)) return natural(a, b);
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return natural(a.codePointAt(at) ?? -1, b.codePointAt(at) ?? -1);
}

/** Gives -1, 0 or 1, in PostgreSQL's order. Text is ordered by code point. */
export function compareValues(type: SqlType, a: Value, b: Value): number {
  if (type === "numeric") return compareNumerals(String(a), String(b));
  if (type === "text") return compareTexts(String(a), String(b));
  if (type !== "interval") return natural(a, b);
  return natural(intervalMicroseconds(String(a)), intervalMicroseconds(String(b)));
}

/** A text that sorts and equals as a numeric or an interval does. Other values are their own keys. */
export function sortKey<Held extends Value>(type: SqlType, value: Held): Held | string {
  if (type === "numeric") return numeralKey(String(value));
  return type === "interval" ? numeralKey(String(intervalMicroseconds(String(value)))) : value;
}

/** Whether an order, as `compareValues` gives it, meets a sign. */
export const passes: Record<Sign, (order: number) => boolean> = {
  "=": (order) => order === 0,
  "is not distinct from": (order) => order === 0,
  "<>": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};
