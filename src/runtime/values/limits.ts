import { formatCount } from "../text/wording.js";
import { compare } from "./compare.js";
import type { Field } from "./field.js";
import type { Json } from "./json.js";

const compiledPatterns = new Map<string, RegExp>();

function matches(pattern: string, text: string): boolean {
  const compiled = compiledPatterns.get(pattern) ?? new RegExp(pattern, "u");
  compiledPatterns.set(pattern, compiled);
  return compiled.test(text);
}

/** Counts characters as JSON Schema does: an emoji is one, not two. */
export function codePointLength(text: string): number {
  return text.replace(/[\udc00-\udfff]/g, "").length;
}

export function isBetween(count: number, min = 0, max = Infinity): boolean {
  return count >= min && count <= max;
}

export function isWithinLimits(field: Field, value: Json): boolean {
  if (field.minimum !== undefined && compare(field, value, field.minimum) < 0) return false;
  if (field.maximum !== undefined && compare(field, value, field.maximum) > 0) return false;
  if (typeof value !== "string") return true;
  if (!isBetween(codePointLength(value), field.minLength, field.maxLength)) return false;
  return field.pattern === undefined || matches(field.pattern, value);
}

type Bound = number | string | undefined;

function range(min: Bound, max: Bound, noun?: string): string[] {
  const last = max ?? min;
  if (last === undefined) return [];
  const end = noun === undefined ? last : formatCount(Number(last), noun);
  if (min === undefined) return [`at most ${end}`];
  if (max === undefined) return [`at least ${end}`];
  return [min === max ? `exactly ${end}` : `${min} to ${end}`];
}

/** Describes the limits on one value, for both descriptions and errors. */
export function valueLimits(field: Field): string[] {
  return [
    ...range(field.minimum, field.maximum),
    ...range(undefined, field.scale, "decimal place"),
    ...range(field.minLength, field.maxLength, "character"),
    ...(field.pattern === undefined ? [] : [`matching ${field.pattern}`]),
  ];
}

export function listLimits(field: Field): string[] {
  return range(field.minItems, field.maxItems, "item");
}
