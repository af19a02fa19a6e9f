import { decimalKey } from "./decimal.js";
import { type Field, type Fields, isInstant, isNumeric } from "./field.js";
import { type Json, textOf, type Values } from "./json.js";
import { paddedInstant } from "./time.js";

/**
 * Returns a string that is equal for equal values of a field, and sorts as the store sorts them.
 */
function orderKey(field: Field, value: Json): string {
  const text = textOf(value);
  if (isNumeric(field)) return decimalKey(text) ?? text;
  return isInstant(field) ? paddedInstant(text) : text;
}

export function compare(field: Field, a: Json, b: Json): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  // UTF-8 bytes sort by code point, as the database does; JavaScript strings do not.
  return Buffer.compare(Buffer.from(orderKey(field, a)), Buffer.from(orderKey(field, b)));
}

/**
 * Returns a key that is equal for records with equal values in the named fields, or undefined if
 * one of those is empty.
 */
export function uniqueKeyOf(
  fields: Fields,
  names: readonly string[],
  record: Values,
): string | undefined {
  const keys = names.map((name) => {
    const [field, value] = [fields[name], record[name]];
    return field && value !== undefined ? orderKey(field, value) : undefined;
  });
  return keys.includes(undefined) ? undefined : JSON.stringify([names, keys]);
}
