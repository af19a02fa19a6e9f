import { looksSecret } from "../../naming/secrets.js";
import { isBlank } from "../../runtime/data/cells.js";
import { parseDateTime } from "../../runtime/data/dates.js";
import {
  type FileNumberFormat,
  parserFor,
  parseBoolean,
} from "../../runtime/data/value-formats.js";
import type { Scalar } from "../../runtime/values/data-node.js";
import { fitsDouble } from "../../runtime/values/decimal.js";
import { type Field, isNumeric } from "../../runtime/values/field.js";
import { parseScalar } from "../../runtime/values/scalars.js";
import { areDateSerials, areVersions, findOutlier, onlyLooksNumeric } from "./lookalikes.js";

/** The values of one field, without the nulls and the empty cells. */
export interface Column {
  readonly name: string;
  readonly scalars: readonly Scalar[];
  /** Whether the values are list items, which cannot be blank. */
  readonly areItems: boolean;
}

export interface InferredType {
  readonly field: Field;
  /** The cells that this type reads as empty, such as `N/A`. */
  readonly blanks: readonly Scalar[];
  /** Why the column stays text, though it looks like numbers or dates. */
  readonly doubt?: { readonly at: Scalar; readonly message: string } | undefined;
  /** A number that is likely a date, as a spreadsheet counts them. */
  readonly serial?: Scalar | undefined;
}

export const maxChoices = 12;
export const maxStringLength = 500;
const maxChoiceLength = 40;

/**
 * Returns the narrowest type in which the server's readers accept every value without changing its
 * meaning.
 */
export function typeOf(column: Column, numberFormat: FileNumberFormat): InferredType {
  const { name, scalars, areItems } = column;
  const isEmpty = (it: Scalar) => !areItems && isBlank({ type: "number", optional: true }, it);
  const given = scalars.filter((it) => !isEmpty(it));
  let doubt: InferredType["doubt"];
  for (const field of given.length > 0 ? candidates(name, given) : []) {
    const parse = parserFor(field, given, numberFormat);
    let firstDoubt: InferredType["doubt"];
    const fits = given.every((at) => {
      const reading = parse(at);
      if ("value" in reading) return parseScalar(field, reading.value) !== undefined;
      firstDoubt ??= { at, message: reading.ambiguity };
      return true;
    });
    if (fits && !firstDoubt) {
      const serial = isNumeric(field) && areDateSerials(name, given) ? given[0] : undefined;
      return { field, blanks: scalars.filter(isEmpty), serial };
    }
    if (fits) doubt ??= firstDoubt;
  }
  doubt ??= findOutlier(name, given);
  return { field: doubt ? { type: "string" } : textField(column), blanks: [], doubt };
}

function* candidates(name: string, scalars: readonly Scalar[]): Generator<Field> {
  const texts = scalars.map(({ text }) => text);
  const all = (pattern: RegExp) => texts.every((it) => pattern.test(it));
  // A quoted value in JSON or YAML is meant as text.
  const areQuoted = scalars.every(({ kind }) => kind === "string");
  if (!areQuoted && areBooleans(name, texts)) yield { type: "boolean" };
  if (!areQuoted && all(/^[\d\s.,'’eE+−-]+$/) && !onlyLooksNumeric(name, scalars)) {
    // 5.0 is a measurement that happens to be whole, unless it is an id that passed through a
    // float.
    const areWhole = !texts.some((it) => /[.,](?!\d{3}(?!\d))|e/i.test(it));
    if (areWhole || (/(?:^|_)id$/.test(name) && all(/^\d+(?:\.0)?$/))) yield { type: "integer" };
    if (!texts.some(exceedsDouble)) yield { type: "number" };
    else if (all(/^[^eE]+$/)) yield { type: "decimal" };
  }
  if (all(/^(?!\d+$).{6,60}$/) && !areVersions(name, texts)) {
    const hasOffset = (it: string) => Boolean(parseDateTime(it, "day first")?.offset);
    if (!texts.some((it) => it.includes(":") && hasOffset(it))) yield { type: "date" };
    else yield { type: "datetime" };
    yield { type: "datetime", zone: false };
  }
  if (looksSecret(name, { type: "string" })) return;
  if (all(/^[\da-f-]{36}$/)) yield { type: "uuid" };
  if (all(/^[^\s@:/,;]+@[^\s/,;]+$/)) yield { type: "email" };
  if (all(/^https?:\/\/\S+$/)) yield { type: "url" };
}

/** `F`, `N` and `NO` can be codes too, so a short word counts only if its opposite also occurs. */
function areBooleans(name: string, texts: readonly string[]): boolean {
  if (!texts.every((it) => typeof parseBoolean(it) === "boolean")) return false;
  const words = [...new Set(texts.map((it) => it.toLowerCase()))];
  if (words.some((it) => /\d/.test(it))) return /^(?:is|has|can)_/.test(name);
  const isPair = words.length === 2 && new Set(words.map(parseBoolean)).size === 2;
  return isPair || words.filter((it) => it.length <= 2).length < words.length / 2;
}

/** A double prints with at most 17 digits, so any more are intentional. */
function exceedsDouble(text: string): boolean {
  const digits = text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  return digits.length > 17 || (/e[+-]?\d{3}/i.test(text) && !fitsDouble(text));
}

function textField({ name, scalars, areItems }: Column): Field {
  const texts = scalars.map(({ text }) => text);
  const total = texts.reduce((sum, { length }) => sum + length, 0);
  if (
    !areItems &&
    (total > 100 * texts.length || texts.some(({ length }) => length > maxStringLength))
  )
    return { type: "text" };
  const values = [...new Set(texts)];
  const isEnum =
    values.length > 1 &&
    values.length <= maxChoices &&
    texts.length >= Math.max(10, 3 * values.length) &&
    !looksSecret(name, { type: "string" }) &&
    values.every(isChoice) &&
    new Set(values.map((it) => it.toLowerCase())).size === values.length;
  return isEnum ? { type: "enum", values: values.sort() } : { type: "string" };
}

function isChoice(text: string): boolean {
  return (
    text.length <= maxChoiceLength && text === text.trim() && /^(?=.*\p{L})\P{C}+$/u.test(text)
  );
}
