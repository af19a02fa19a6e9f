import { isUtf8 } from "node:buffer";
import { isAmbiguousDate, parseDateTime } from "../data/dates.js";
import { parseBoolean } from "../data/value-formats.js";
import { fromColumn, isStoredAsJson } from "../query/codec.js";
import type { SqlValue } from "../query/database.js";
import { normalizeDecimal, withScale } from "../values/decimal.js";
import type { Family } from "../values/field-types.js";
import { familyOf, type Field, isBinary, isFreeText } from "../values/field.js";
import { wireType } from "../values/json-schema.js";
import { type Json, parseJsonKeepingDigits, textOf } from "../values/json.js";
import { parseScalar } from "../values/scalars.js";
import { normalizeDatetime } from "../values/time.js";

export type StoredValue = NonNullable<SqlValue>;
export type ValueType = Pick<Field, "type" | "zone" | "scale" | "dateOrder" | "timeFormat">;

/**
 * Converts another program's value to this type. Returns undefined if the value is invalid or
 * ambiguous.
 */
export function coerce(kind: ValueType, stored: StoredValue): Json | undefined {
  if (stored instanceof Uint8Array) {
    if (isBinary(kind)) return Buffer.from(stored).toString("base64");
    if (kind.type === "uuid" && stored.length === uuidBytes) return uuidOf(stored);
    return isUtf8(stored) ? coerce(kind, Buffer.from(stored).toString()) : undefined;
  }
  return coercions[familyOf(kind)](kind, String(stored));
}

export const uuidBytes = 16;

function uuidOf(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString("hex")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export function bytesOfUuid(uuid: Json): Uint8Array {
  return Buffer.from(textOf(uuid).replaceAll("-", ""), "hex");
}

const coercions: Record<Family, (kind: ValueType, text: string) => Json | undefined> = {
  text: (_, text) => text,
  enum: (_, text) => text,
  uuid: parseScalar,
  number: (kind, text) => coerceNumber(kind, text.trim()),
  boolean: (_, text) => [true, false].find((it) => it === parseBoolean(text)),
  calendar: (kind, text) => coerceTime(kind, text.trim()),
  binary: (_, text) => Buffer.from(text).toString("base64"),
  document: (_, text) => text,
};

function coerceNumber({ type, scale }: ValueType, text: string): Json | undefined {
  const plain = normalizeDecimal(text);
  if (plain === undefined) return undefined;
  if (type === "decimal")
    return (scale === undefined ? undefined : withScale(plain, scale)) ?? plain;
  return parseScalar({ type }, type === "number" ? Number(plain) : withScale(plain, 0));
}

/** A fast path for the most common format, on the days that every month has. */
const commonTimePattern =
  /^((?!0000)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8]))[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:(\.\d{0,5}[1-9])0{0,8}|\.0{1,9})?(?:Z|\+00:00)?$/;

function coerceTime(kind: ValueType, text: string): string | undefined {
  const { type, zone, dateOrder } = kind;
  const [, day, time, fraction = ""] = commonTimePattern.exec(text) ?? [];
  if (day !== undefined)
    return type === "date" ? day : `${day}T${time}${fraction}${zone === false ? "" : "Z"}`;
  const timeText = epochToIso(text, kind) ?? text;
  const isAmbiguous = !dateOrder && isAmbiguousDate(timeText) && !/^\d+\./.test(timeText);
  const order = dateOrder === "mdy" ? "month first" : "day first";
  const moment = isAmbiguous || timeText.length > 100 ? undefined : parseDateTime(timeText, order);
  if (!moment) return undefined;
  const wallTime = `${moment.day}T${moment.time.replace(/(?<=\.\d{6})\d+/, "")}`;
  // As in SQLite's own functions, a time without an offset is in UTC.
  if (type === "datetime" && zone !== false)
    return normalizeDatetime(wallTime + (moment.offset || "Z"), true);
  return normalizeDatetime(wallTime, false)?.slice(0, type === "date" ? 10 : undefined);
}

/**
 * The numeric time formats. Each has a range of values in which only that format gives a plausible
 * date.
 */
const epochFormats: readonly EpochFormat[] = [
  { from: 1_721_426, to: 5_373_484, unitMs: 86_400_000, epoch: 2_440_587.5 },
  { from: 1e8, to: 1e11, unitMs: 1000, epoch: 0 },
  { from: 1e11, to: 1e14, unitMs: 1, epoch: 0 },
];

/** Where the unit is known, a number may be any time from the year 1 to 9999. */
export const milliseconds = {
  from: -62_135_596_800_000,
  to: 253_402_300_800_000,
  unitMs: 1,
  epoch: 0,
};

export interface EpochFormat {
  readonly from: number;
  readonly to: number;
  readonly unitMs: number;
  /** The count at the start of 1970. */
  readonly epoch: number;
}

export function epochFormatOf(
  text: string,
  { timeFormat }: Pick<Field, "timeFormat"> = {},
): EpochFormat | undefined {
  return /^-?\d+(?:\.\d+)?$/.test(text)
    ? (timeFormat ? [milliseconds] : epochFormats).find(
        ({ from, to }) => Number(text) >= from && Number(text) < to,
      )
    : undefined;
}

/** Converts a Julian day, or Unix time in seconds or milliseconds, to ISO text. */
function epochToIso(text: string, kind: ValueType): string | undefined {
  const format = epochFormatOf(text, kind);
  return (
    format && new Date(Math.round((Number(text) - format.epoch) * format.unitMs)).toISOString()
  );
}

/**
 * Decodes a value for a result. An unreadable value is returned as stored, so that nothing is
 * hidden.
 */
export function decodeUnmanaged(field: Field, stored: StoredValue): Json | undefined {
  if (!field.list && isNormalized(field, stored))
    return isFreeText(field) ? String(stored) : Number(stored) + 0;
  if (typeof stored === "string" && stored.trim() === "" && (field.list || !isFreeText(field)))
    return undefined;
  if (!isStoredAsJson(field)) return coerce(field, stored) ?? asStored(field, stored);
  const text = textOf(coerce({ type: "string" }, stored) ?? asStored(field, stored));
  const parsed = parseJsonKeepingDigits(text);
  if (parsed === undefined) return text;
  if (!field.list || field.fields || field.type === "json" || !Array.isArray(parsed))
    return fromColumn(field, JSON.stringify(parsed));
  return parsed.map((item) => (item === null ? item : (coerce(field, textOf(item)) ?? item)));
}

/** A database server sends numbers as text. A JavaScript number keeps the digits of these. */
const shortNumerals: Partial<Record<Field["type"], RegExp>> = {
  integer: /^-?\d{1,15}$/,
  number: /^-?\d{1,9}(?:\.\d{1,6})?$/,
};

/** Most values are already normalized, and need no parsing. */
function isNormalized(field: Field, stored: StoredValue): boolean {
  if (typeof stored === "string")
    return isFreeText(field) || (shortNumerals[field.type]?.test(stored) ?? false);
  if (typeof stored === "number") return field.type === "number" && Number.isFinite(stored);
  return (
    typeof stored === "bigint" && field.type === "integer" && Number.isSafeInteger(Number(stored))
  );
}

function asStored(field: Field, stored: StoredValue): Json {
  if (stored instanceof Uint8Array) return Buffer.from(stored).toString("base64");
  return typeof stored === "number" && Number.isFinite(stored) && wireType(field) !== "string"
    ? stored
    : String(stored);
}
