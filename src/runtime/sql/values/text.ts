import { DataError } from "../data-error.js";
import { maxTextLength } from "../types.js";

const surrogate = /[\ud800-\udfff]/;

/** The offset of the next code point. */
export const after = (text: string, at: number): number =>
  at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** The offset of the previous code point. */
export const before = (text: string, at: number): number =>
  at - ((text.codePointAt(at - 2) ?? 0) > 0xffff ? 2 : 1);

export function lengthOf(text: string): number {
  if (!surrogate.test(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at = after(text, at)) count++;
  return count;
}

/** As `String.slice`, in code points. */
export function slice(text: string, start: number, end?: number): string {
  return surrogate.test(text)
    ? Array.from(text).slice(start, end).join("")
    : text.slice(start, end);
}

export function bounded(text: string, limit = maxTextLength): string {
  if (text.length > limit && (text.length > 2 * limit || lengthOf(text) > limit))
    throw new DataError("textTooLong");
  return text;
}

export function join(parts: readonly string[], separator: string): string {
  const size = parts.reduce((sum, it) => sum + it.length + separator.length, -separator.length);
  if (size > 2 * maxTextLength) throw new DataError("textTooLong");
  return bounded(parts.join(separator));
}

/** Positions count from 1, and those before the text use up the count. */
export function substring(text: string, start: number, count = Infinity): string {
  if (count < 0) throw new DataError("invalidArgument");
  return slice(text, Math.max(start - 1, 0), Math.max(start - 1 + count, 0));
}

export function trim(text: string, characters: string, side: "start" | "end" | "both"): string {
  let [start, end] = [0, text.length];
  if (side !== "end")
    while (start < end && characters.includes(text.slice(start, after(text, start))))
      start = after(text, start);
  if (side !== "start")
    while (start < end && characters.includes(text.slice(before(text, end), end)))
      end = before(text, end);
  return text.slice(start, end);
}

export function pad(text: string, length: number, fill: string, side: "start" | "end"): string {
  const wanted = Math.min(Math.max(length, 0), maxTextLength + 1);
  const missing = wanted - lengthOf(text);
  if (missing <= 0 || fill === "") return bounded(slice(text, 0, wanted));
  const each = lengthOf(fill);
  const padding = fill.repeat(Math.floor(missing / each)) + slice(fill, 0, missing % each);
  return bounded(side === "start" ? padding + text : text + padding);
}

export function translate(text: string, from: string, to: string): string {
  const targets = Array.from(to);
  const pairs = Array.from(from, (it, at) => [it, targets[at] ?? ""] as const);
  const replacements = new Map(pairs.reverse());
  return Array.from(text, (it) => replacements.get(it) ?? it).join("");
}

export function splitPart(text: string, separator: string, position: number): string {
  if (position === 0) throw new DataError("invalidArgument");
  const parts = separator === "" ? [text] : text.split(separator);
  return parts.at(position > 0 ? position - 1 : position) ?? "";
}

export function overlay(text: string, placed: string, start: number, count: number): string {
  if (start <= 0) throw new DataError("invalidArgument");
  if (start + count >= 2 ** 31) throw new DataError("outOfRange");
  return bounded(slice(text, 0, start - 1) + placed + substring(text, start + count));
}

export function characterOf(code: number): string {
  if (code <= 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    throw new DataError("invalidArgument");
  return String.fromCodePoint(code);
}
