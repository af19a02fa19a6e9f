import type { ColumnDefault, ColumnShape } from "../../../database/catalog/catalog.js";
import { textTypeOf } from "../../../database/catalog/lengths.js";
import {
  dateOrderOf,
  isBlank,
  isValueOf,
  keepsTime,
  describeValue,
} from "../../../database/catalog/values.js";
import { looksSecret } from "../../../naming/secrets.js";
import { asciiSnakeCase } from "../../../naming/words.js";
import {
  epochFormatOf,
  type ValueType,
  coerce,
  type StoredValue,
  uuidBytes,
} from "../../../runtime/unmanaged/coerce.js";
import { fitsDouble, normalizeDecimal, withScale } from "../../../runtime/values/decimal.js";
import type { ScalarType } from "../../../runtime/values/field-types.js";
import { isTemporal } from "../../../runtime/values/field.js";
import { type PrismaEvidence, timeUnitOf } from "./time-unit.js";

interface Evidence {
  readonly name: string;
  readonly declared: string;
  readonly values: readonly StoredValue[];
  readonly defaultValue: ColumnDefault | undefined;
  /** The values that a check constraint lists. */
  readonly choices: readonly string[] | undefined;
  /** Whether the column is in a key, a unique index or a foreign key. */
  readonly isIdentifying: boolean;
  readonly prismaEvidence: PrismaEvidence;
}

const numbers: ScalarType[] = ["integer", "bigint", "number", "decimal"];

/** The candidate types for each declared type, narrowest first. A text type has none. */
const typesByDeclaration: [RegExp, ScalarType[]][] = [
  [/char|clob|text|string|uuid|guid|interval|point/i, []],
  [/bool|^bit$|^tinyint\(1\)/i, ["boolean", ...numbers]],
  [/datetime|timestamp/i, ["datetime"]],
  [/date/i, ["date", "datetime"]],
  [/int|serial|^year|^(?:dec|num)\w* ?\(\d+(?:, ?0)?\)/i, numbers],
  [/^dec|money|^num\w* ?\(/i, ["decimal"]],
  [/real|floa|doub|^num/i, ["number", "decimal"]],
  [/json/i, ["json"]],
];

const flagName = /^(?:is|has|can)_|(?:^|_)(?:active|enabled|disabled|deleted|flag)$/;
const timeName = /_at$|(?:^|_)(?:date|datetime|timestamp|created|updated|modified)$/;
const labelName =
  /(?:^|_)(?:id|key|code|zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|number|no|num|pin|version|sku|isbn|ean|upc|barcode|account|name|title|extension)(?:_|$)/;

const unknownUnit =
  "holds numbers that could be seconds or milliseconds, so it is read as text; write `type: datetime`, and for milliseconds also `timeFormat: unixepoch-ms`";

/** SQLite does not enforce declared types, so the values decide. */
export function shapeOf(evidence: Evidence): ColumnShape {
  const { declared, values, choices } = evidence;
  const filled = values.filter((it) => !isBlank(it));
  const declaredTypes = typesByDeclaration.find(([pattern]) => pattern.test(declared))?.[1] ?? [];
  const isNumbered = choices?.every((it) => /^\d/.test(it));
  if (/^(?:0,1|1,0)$/.test(choices?.join() ?? "")) return { type: "boolean" };
  if (choices && declaredTypes.length === 0 && !(isNumbered && declared === "")) {
    const isKept = values.every((it) => typeof it === "string" && choices.includes(it));
    if (isKept) return { type: "string", choices };
  }
  if (holdsBinaryIds(evidence)) return { type: "uuid" };
  if (holdsBytes(evidence)) return { type: "bytes" };
  const unit = timeUnitOf(declared, filled, evidence.prismaEvidence);
  const format = { ...dateOrderOf(filled), ...(unit !== "ambiguous" && unit) };
  const type = [...hintedTypes(evidence, filled, declaredTypes), ...declaredTypes].find((it) => {
    const kind = { type: it, ...format };
    return filled.every((value) => isLossless(kind, value)) && staysDistinct(kind, evidence);
  });
  if (unit === "ambiguous" && isTemporal({ type: type ?? declaredTypes[0] ?? "string" }))
    return { type: "string", lossReason: unknownUnit };
  if (type && isTemporal({ type })) return { type, ...format };
  if (type === "decimal") return { type, scale: scaleOf(declared, filled) };
  return type ? { type } : textShape(evidence, filled, declaredTypes.at(-1));
}

/** Bytes cannot be a key, but 16 of them can be written as a UUID. */
function holdsBinaryIds({ declared, values, defaultValue, isIdentifying }: Evidence): boolean {
  if (!isIdentifying) return false;
  return values.length > 0
    ? values.every((it) => it instanceof Uint8Array && it.length === uuidBytes)
    : /^(?:blob|binary) ?\(16\)$/i.test(declared) ||
        (/^blob$/i.test(declared) && defaultValue?.by === "uuid");
}

function holdsBytes({ declared, values }: Evidence): boolean {
  const isBinary = (it: StoredValue) => coerce({ type: "string" }, it) === undefined;
  if (!/^(?:\w*blob|\w*binary.*|bytea|image)$/i.test(declared))
    return values.some(isBinary) && values.every((it) => it instanceof Uint8Array);
  return values.length === 0 || values.some((it) => it instanceof Uint8Array);
}

/** Returns the types that only the values or the name suggest. */
function hintedTypes(
  { name, declared, defaultValue, isIdentifying }: Evidence,
  values: readonly StoredValue[],
  declaredTypes: readonly ScalarType[],
): ScalarType[] {
  const words = asciiSnakeCase(name);
  // A secret that is typed as a number or a date would not be hidden.
  if (looksSecret(words, { type: "string" }) || declaredTypes.includes("datetime")) return [];
  if (values.length === 0) return defaultValue?.by === "now" ? ["datetime"] : [];
  const isNumeral = (it: StoredValue) => normalizeDecimal(String(it).trim()) !== undefined;
  const truths = new Set(values.map((it) => coerce({ type: "boolean" }, it)));
  // `NO` alone may be Norway, and 0 and 1 may be counts.
  const isFlag =
    flagName.test(words) ||
    (truths.size === 2 && !values.every(isNumeral)) ||
    values.every((it) => /^(?:true|false)$/i.test(String(it)));
  const isTime = timeName.test(words)
    ? declaredTypes.length === 0 || values.every((it) => epochFormatOf(String(it)))
    : !values.some(isNumeral);
  // A length, as in `varchar(10)`, shows that text was meant.
  const isNumber =
    declaredTypes.length === 0 &&
    (values.every((it) => typeof it === "number" || typeof it === "bigint") ||
      !(isIdentifying || labelName.test(words) || declared.includes("(")));
  return [
    ...(isFlag && !isIdentifying ? (["boolean"] as const) : []),
    ...(isTime && !/(?:_at|time|timestamp)$/.test(words) ? (["date"] as const) : []),
    ...(isTime ? (["datetime"] as const) : []),
    ...(isNumber ? numbers : []),
  ];
}

/** Whether the type can represent the value without loss. */
function isLossless(kind: ValueType & { type: ScalarType }, value: StoredValue): boolean {
  const { type } = kind;
  if (!isValueOf(kind, value)) return false;
  if (type === "date") return keepsTime(kind, value);
  if (!numbers.includes(type) || typeof value === "number")
    return type !== "bigint" || Number.isSafeInteger(value);
  const text = String(value);
  return !/^(?:-?0\d|\+)|[e\s]/i.test(text) && (type !== "number" || fitsDouble(text));
}

/**
 * Two formats of the same date are different keys in the database, so coercing must not merge them.
 */
function staysDistinct(kind: ValueType, { values, isIdentifying }: Evidence): boolean {
  if (!isIdentifying || !isTemporal(kind)) return true;
  return new Set(values.map((it) => coerce(kind, it))).size === values.length;
}

function scaleOf(declared: string, values: readonly StoredValue[]): number | undefined {
  const scale = Number(/, ?(\d\d?) ?\)/.exec(declared)?.[1]);
  const fits = (it: StoredValue) =>
    withScale(normalizeDecimal(String(it)) ?? "", scale) !== undefined;
  return scale >= 0 && values.every(fits) ? scale : undefined;
}

function textShape(
  { name, declared, isIdentifying }: Evidence,
  values: readonly StoredValue[],
  declaredType: ScalarType | undefined,
): ColumnShape {
  const limit = Number(/char\w* ?\( ?(\d+) ?\)/i.exec(declared)?.[1]) || undefined;
  const longest = values.reduce<number | undefined>(
    (max = 0, it) => Math.max(max, String(it).length),
    undefined,
  );
  const kind = { type: declaredType ?? "string", ...dateOrderOf(values) };
  const misfit = values.find((it) => !isLossless(kind, it));
  const cause = misfit === undefined ? "one value in two formats" : describeValue(misfit);
  return {
    type: isIdentifying ? "string" : textTypeOf(name, longest, limit),
    // SQLite does not enforce a length, so a limit that the values already exceed is ignored.
    maxLength: limit !== undefined && (longest ?? 0) <= limit ? limit : undefined,
    lossReason:
      declaredType || misfit !== undefined
        ? `is ${declared || "untyped"} but holds ${cause}, so it is read as text`
        : undefined,
  };
}
