import { fitsDouble } from "./decimal.js";

export type Json = string | number | boolean | null | Json[] | Values;

/** A record or a set of arguments. An absent value and `undefined` mean the same. */
export type Values = { [name: string]: Json | undefined };

export const maxJsonDepth = 64;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isValues(value: Json | undefined): value is Values {
  return isObject(value);
}

export function isJson(value: unknown, depth = 0): value is Json {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value !== "object" || depth >= maxJsonDepth) return false;
  const plain = Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
  return (
    plain && Object.values(value).every((part) => part === undefined || isJson(part, depth + 1))
  );
}

/**
 * Quotes the numbers that would be rounded. It scans token by token, because a regular expression
 * for a whole string overflows the stack on many escapes.
 */
function quoteImpreciseNumbers(text: string): string {
  let isInString = false;
  return text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    const isUnchanged = isInString || /^(?:"|\\.|[-\d.]{1,15})$/.test(token) || fitsDouble(token);
    return isUnchanged ? token : `"${token}"`;
  });
}

/**
 * Parses JSON. Returns undefined if the text is invalid or holds a number that would be rounded.
 */
export function parseExactJson(text: string): Json | undefined {
  const value = parseJson(text);
  return value !== undefined && quoteImpreciseNumbers(text) === text ? value : undefined;
}

/** Parses JSON, and returns each number that would be rounded as a string. */
export function parseJsonKeepingDigits(text: string): Json | undefined {
  return parseJson(quoteImpreciseNumbers(text));
}

function parseJson(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJson(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Returns a string unchanged, and anything else as JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
