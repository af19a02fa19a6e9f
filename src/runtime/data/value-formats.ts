import { quote } from "../text/wording.js";
import type { Scalar } from "../values/data-node.js";
import { fitsDouble, normalizeDecimal } from "../values/decimal.js";
import type { Family } from "../values/field-types.js";
import {
  familyOf,
  type Field,
  isBinary,
  isFreeText,
  isInteger,
  isNumberInString,
} from "../values/field.js";
import type { Json } from "../values/json.js";
import { isAmbiguousDate, ordersShownBy, parseDateTime } from "./dates.js";
import { type DecimalMark, isAmbiguousNumber, marksShownBy, canonicalNumber } from "./numbers.js";

/** A value in the format that tools accept, or the reason why it is ambiguous. */
export type ParseResult = { readonly value: Json } | { readonly ambiguity: string };

export interface FileNumberFormat {
  readonly marks: readonly DecimalMark[];
  readonly mayUseDecimalCommas: boolean;
}

type ScalarParser = (scalar: Scalar) => ParseResult;

const maxParsedLength = 2000;

/**
 * Returns the parser for one field. The whole column is evidence: `13/04/2026` shows how to read
 * `03/04/2026`.
 */
export function parserFor(
  field: Field,
  column: readonly Scalar[],
  file: FileNumberFormat,
): ScalarParser {
  if (isFreeText(field) || isBinary(field)) return ({ text }) => ({ value: text });
  const parse = parsers[familyOf(field)](field, formattedTexts(column), file);
  return (scalar) =>
    scalar.text.length > maxParsedLength ? { value: scalar.text } : parse(scalar);
}

/**
 * Returns the texts that are evidence of a format. A number in JSON, YAML or a workbook always uses a decimal
 * point, so it is left out.
 */
export function formattedTexts(column: readonly Scalar[]): string[] {
  return column.flatMap((it) =>
    isStoredNumber(it) || it.text.length > maxParsedLength ? [] : [it.text],
  );
}

function isStoredNumber({ kind, isNumber }: Scalar): boolean {
  return kind === "number" || isNumber === true;
}

const trimmed: ScalarParser = ({ text }) => ({ value: text.trim() });

const parsers: Record<
  Family,
  (field: Field, texts: string[], file: FileNumberFormat) => ScalarParser
> = {
  text: () => trimmed,
  enum: enumParser,
  uuid: () => trimmed,
  number: numberParser,
  boolean:
    () =>
    ({ text }) => ({ value: parseBoolean(text) }),
  calendar: dateTimeParser,
  binary: () => trimmed,
  document: () => trimmed,
};

function enumParser(field: Field): ScalarParser {
  return ({ text }) => {
    const alike = field.values?.filter(
      (value) => value.toLowerCase() === text.trim().toLowerCase(),
    );
    return { value: alike?.[0] !== undefined && alike.length === 1 ? alike[0] : text.trim() };
  };
}

export function parseBoolean(text: string): Json {
  if (/^(?:true|t|yes|y|1|on|да|истина|wahr|vrai)$/i.test(text.trim())) return true;
  return /^(?:false|f|no|n|0|off|нет|ложь|falsch|faux)$/i.test(text.trim()) ? false : text;
}

function numberParser(field: Field, texts: string[], file: FileNumberFormat): ScalarParser {
  const isWhole = isInteger(field);
  const own = marksShownBy(texts);
  // A decimal comma is unusual outside a semicolon-delimited file, so one column's use of it proves
  // nothing about another.
  const others: readonly DecimalMark[] =
    file.marks.includes(",") && !file.mayUseDecimalCommas ? [",", "."] : file.marks;
  const shown = own.length > 0 ? own : others;
  const assumed = (text: string): DecimalMark | undefined => {
    if (shown.length > 0) return shown.length === 1 ? shown[0] : undefined;
    return !file.mayUseDecimalCommas && isWhole === text.includes(",") ? "." : undefined;
  };
  return (scalar) => {
    const { text } = scalar;
    const mark = isStoredNumber(scalar)
      ? "."
      : isAmbiguousNumber(text)
        ? assumed(text)
        : (marksShownBy([text])[0] ?? ".");
    if (!mark) {
      const readings = `${text.replace(/[.,]/, "")} or ${text.replace(",", ".")}`;
      return {
        ambiguity: `${quote(text)} could be ${readings}; write it without grouping, or with another number of decimal places`,
      };
    }
    const plain = normalizeDecimal(canonicalNumber(text, mark) ?? "");
    if (plain === undefined) return { value: text };
    if (isNumberInString(field)) return { value: isWhole ? plain.replace(/\.0+$/, "") : plain };
    // A fraction may be rounded to the nearest double, as JSON readers do; a whole number may not.
    return {
      value: fitsDouble(plain) || (!isWhole && plain.includes(".")) ? Number(plain) : plain,
    };
  };
}

function dateTimeParser(field: Field, texts: string[]): ScalarParser {
  const [order, contrary] = ordersShownBy(texts);
  return ({ text }) => {
    if (isAmbiguousDate(text) && (!order || contrary)) {
      return {
        ambiguity: `${quote(text)} could have the day or the month first; write it as YYYY-MM-DD`,
      };
    }
    const moment = parseDateTime(text, order ?? "day first");
    if (!moment) return { value: text };
    const { day, time, offset } = moment;
    if (field.type === "date") return { value: /[1-9]/.test(time) ? text : day };
    if (offset !== "" || field.zone === false) return { value: `${day}T${time}${offset}` };
    return {
      ambiguity: `${quote(text)} has no time zone; add one, such as Z, or give the field \`zone: false\``,
    };
  };
}
