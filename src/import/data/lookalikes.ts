import { parseDateTime } from "../../runtime/data/dates.js";
import { canonicalNumber } from "../../runtime/data/numbers.js";
import { quote } from "../../runtime/text/wording.js";
import type { Scalar } from "../../runtime/values/data-node.js";

const codeName =
  /(?:^|_)(?:(?:zip|post|postal|area|bar|pass|pin)_?code|zip|plz|isbn(?:_?1[03])?|issn|ean|upc|gtin|sku|fips|iban|imei|ssn|pin|otp|cv[vc]|password|(?:account|card|serial|passport|tracking)_(?:number|no))$/;
const phoneName = /(?:^|_)(?:(?:tele)?phone|telefon|tel|mobile|cell|fax|whatsapp)(?:_|\d|$)/;
const versionName = /(?:^|_)(?:version|ver|release|revision|firmware)(?:_(?:number|no))?$/;
const idName = /(?:^|_)(?:id|key|code|no|number)$/;
const dateName =
  /(?:^|_)(?:date|datum|day|birthday|dob|deadline|created|updated|modified|timestamp|born|hired|joined|started|ended|ordered|shipped|delivered|due|expires|expiry)(?:_|$)|_(?:at|on)$/;

const leadingZero = /^[+-]?0\d/;
const international = /^\+\d[\d ]{6,}$/;
const byte = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";
const address = new RegExp(`^${byte}(?:\\.${byte}){3}$`);

export function kindOf(text: string): "number" | "date" | "text" {
  if (text.length > 100) return "text";
  if ((canonicalNumber(text, ".") ?? canonicalNumber(text, ",")) !== undefined) return "number";
  return parseDateTime(text, "day first") ? "date" : "text";
}

/**
 * Whether a column's digits are an identifier, which a number type would reformat or nobody would
 * sum.
 */
export function onlyLooksNumeric(name: string, scalars: readonly Scalar[]): boolean {
  const texts = scalars.map(({ text }) => text.trim());
  // A number in JSON or YAML is its author's choice, and takes precedence over the column's name.
  const areCells = scalars.some(({ kind }) => kind !== "number");
  return (
    texts.some((it) => leadingZero.test(it) || international.test(it) || isTooLong(it)) ||
    texts.every((it) => address.test(it)) ||
    areVersions(name, texts) ||
    (areCells && codeName.test(name)) ||
    (areCells && phoneName.test(name) && texts.every((it) => it.replace(/\D/g, "").length >= 7))
  );
}

function isTooLong(text: string): boolean {
  return /^-?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/**
 * Unless the name says so, 1.10 counts as a version only if 1.1 also occurs and nothing like 1.50
 * does.
 */
export function areVersions(name: string, texts: readonly string[]): boolean {
  if (versionName.test(name)) return texts.some((it) => it.includes("."));
  const all = new Set(texts);
  return (
    texts.some((it) => it.endsWith(".10") && all.has(it.slice(0, -1))) &&
    texts.every((it) => /^\d+(?:\.(?:\d|[12]\d))?$/.test(it))
  );
}

/** Quotes make text of a number, which then sorts and compares as text. */
function findQuotedNumber(name: string, scalars: readonly Scalar[]) {
  const numbers = scalars.filter(({ text }) => kindOf(text) === "number");
  const [at] = numbers;
  return at &&
    numbers.length > scalars.length / 2 &&
    !idName.test(name) &&
    !onlyLooksNumeric(name, numbers)
    ? { at, message: `the number ${quote(at.text)} is in quotes` }
    : undefined;
}

/** Whether numbers are likely a spreadsheet's count of days, from 1954 to 2064. */
export function areDateSerials(name: string, scalars: readonly Scalar[]): boolean {
  return dateName.test(name) && scalars.every(({ text }) => /^[2-5]\d{4}(?:[.,]\d+)?$/.test(text));
}

/** Finds the value that stops a column from being numbers or dates, such as `#DIV/0!` or `$5`. */
export function findOutlier(
  name: string,
  scalars: readonly Scalar[],
): { at: Scalar; message: string } | undefined {
  const [first] = scalars;
  if (!first) return undefined;
  if (scalars.every(({ kind }) => kind === "string")) return findQuotedNumber(name, scalars);
  const others = scalars.filter(({ kind }) => kind !== "number");
  if (others[0] && others.length <= scalars.length / 2 && !onlyLooksNumeric(name, scalars))
    return {
      at: others[0],
      message: `${quote(others[0].text)} is not written as a number, though others are`,
    };
  const unit = /^-?\p{Sc}|[\p{Sc}%]$/u;
  if (scalars.every(({ text }) => unit.test(text) && kindOf(text.replace(unit, "")) === "number"))
    return { at: first, message: `${quote(first.text)} has a unit; move it to the header` };
  const outliers: Scalar[] = [];
  for (const scalar of scalars)
    if (kindOf(scalar.text) === "text" && outliers.push(scalar) > scalars.length / 4)
      return undefined;
  const [at] = outliers;
  return at && !onlyLooksNumeric(name, scalars)
    ? {
        at,
        message: `${quote(at.text)} is not a number or date, though most of the other values are`,
      }
    : undefined;
}
