import { fitsDouble } from "./decimal.js";

export type Json = string | number | boolean | null | Json[] | Values;

/** A record or a set of arguments. An absent value and `undefined` mean the same. */
export type Values = { [name: string]: Json | undefined };

export const deepestJson = 64;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isValues(value: Json | undefined): value is Values {
  return isObject(value);
}

export function isJson(value: unknown, depth = 0): value is Json {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value !== "object" || depth >= deepestJson) return false;
  const plain = Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
  return (
    plain && Object.values(value).every((part) => part === undefined || isJson(part, depth + 1))
  );
}

const stringsAndNumbers = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The value that a text encodes, unless it is not JSON or holds a number that would be rounded. */
export function parseExactJson(text: string): Json | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  for (const [token] of text.matchAll(stringsAndNumbers)) {
    if (!token.startsWith('"') && !fitsDouble(token)) return undefined;
  }
  return isJson(value) ? value : undefined;
}

/** The value that a text encodes, with each number that would be rounded as a string. */
export function parseJsonKeepingDigits(text: string): Json | undefined {
  const isExact = (token: string) =>
    token.startsWith('"') || /^[-\d.]{1,15}$/.test(token) || fitsDouble(token);
  return parseExactJson(
    text.replace(stringsAndNumbers, (token) => (isExact(token) ? token : `"${token}"`)),
  );
}

/** A scalar as plain text, and anything else as JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
