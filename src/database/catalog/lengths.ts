import { asciiSnakeCase } from "../../naming/words.js";
import type { Column } from "./catalog.js";

/** A key that counts up to this could pass 2⁵³ soon. */
const largestInteger = 2 ** 50;

const maxStringLength = 255;
const longTextName = /(?:^|_)(?:body|content|description|notes?|comments?|bio|html|markdown)$/;

/**
 * Lists omit `text` fields, so `text` is chosen only for long values, or for an empty column whose
 * name suggests them.
 */
export function textTypeOf(
  column: string,
  longest: number | undefined,
  maxLength = Infinity,
): "string" | "text" {
  const guess = longTextName.test(asciiSnakeCase(column)) ? maxLength : 0;
  return (longest ?? guess) > maxStringLength ? "text" : "string";
}

/** Chooses the type of a 64-bit column from its largest magnitude, which an empty column lacks. */
export function integerTypeOf(
  { defaultValue }: Column,
  largest: string | bigint | undefined,
): "integer" | "bigint" {
  // An id that a function generates, for example from the time, tends to use all 64 bits.
  const isLarge =
    largest === undefined ? defaultValue?.by === "expression" : Number(largest) > largestInteger;
  return isLarge ? "bigint" : "integer";
}
