import { normalizeDecimal } from "../../values/decimal.js";
import { DataError } from "../data-error.js";
import { inRange } from "./float.js";
import { int64 } from "./integer.js";
import { trim } from "./text.js";

const trimmed = (text: string) => trim(text, " \t\n\r\v\f", "both");

function matching(text: string, form: RegExp): string {
  if (!form.test(text)) throw new DataError("invalidNumber");
  return text;
}

const numeral = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export function parseInteger(text: string): bigint {
  const digits = matching(trimmed(text), /^[+-]?\d+$/);
  if (Math.abs(Number(digits)) > 2 ** 64) throw new DataError("outOfRange");
  return int64(BigInt(digits));
}

export function parseNumeric(text: string): string {
  const plain = normalizeDecimal(matching(trimmed(text), numeral));
  if (plain === undefined) throw new DataError("outOfRange");
  return plain;
}

export function parseDouble(text: string): number {
  const digits = matching(trimmed(text), numeral);
  return inRange(Number(digits), !/^[^e1-9]*[1-9]/i.test(digits));
}

export function parseBoolean(text: string): boolean {
  const word = trimmed(text);
  if (/^(?:t|tr|tru|true|y|ye|yes|on|1)$/i.test(word)) return true;
  matching(word, /^(?:f|fa|fal|fals|false|n|no|of|off|0)$/i);
  return false;
}

export function parseUuid(text: string): string {
  return matching(text.replace(/^\{(.*)\}$/, "$1"), /^(?:[\da-f]{4}-?){7}[\da-f]{4}$/i)
    .toLowerCase()
    .replaceAll("-", "")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
