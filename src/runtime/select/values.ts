import { fromColumn, isStoredAsJson } from "../query/codec.js";
import type { SqlValue } from "../query/database.js";
import { DataError } from "../sql/data-error.js";
import { scalars } from "../sql/functions/index.js";
import type { OutputColumn } from "../sql/output.js";
import { isUtc } from "../sql/values/zone.js";
import { decodeUnmanaged } from "../unmanaged/coerce.js";
import { paddedToScale, withoutQuotientZeros } from "../values/decimal.js";
import { type Field, isBinary } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { paddedInstant, storedInstant } from "../values/time.js";
import { mapScalars } from "../values/walk.js";

// Converts the values of queries to those of tools.

interface Reading {
  readonly timeZone: string;
  readonly isUnmanaged: boolean;
}

const withSizes = (field: Field, value: Json): Json =>
  isBinary(field) ? { bytes: Buffer.byteLength(textOf(value), "base64") } : value;

export function resultValue(
  { type, field, origin }: OutputColumn,
  stored: SqlValue,
  reading: Reading,
): Json {
  if (stored === null) return null;
  if (origin && isStoredAsJson(origin.field)) {
    const document = (reading.isUnmanaged ? decodeUnmanaged : fromColumn)(origin.field, stored);
    return document === undefined ? null : mapScalars(origin.field, document, withSizes);
  }
  if (origin && isBinary(origin.field)) return { bytes: Number(stored) };
  if (type === "boolean") return Number(stored) !== 0;
  const text = String(stored);
  if (type === "float") return Number.isFinite(Number(text)) ? Number(text) + 0 : outOfRange();
  // An integer that a JSON number would round keeps its digits as a string.
  if (field.type === "integer") return Number.isSafeInteger(Number(text)) ? Number(text) : text;
  if (type === "numeric" && (!origin || (origin.field.computed && field.scale === undefined)))
    return withoutQuotientZeros(text);
  if (type === "numeric") return paddedToScale(text, field.scale);
  if (type !== "timestamptz") return text;
  const instant = storedInstant(text);
  if (instant === undefined) return text;
  return origin || isUtc(reading.timeZone) ? instant : inZone(instant, reading);
}

function outOfRange(): never {
  throw new DataError("outOfRange");
}

/** The start of a month in Oslo would look like the day before in UTC. */
function inZone(instant: string, environment: Reading): string {
  const local = String(
    scalars.get("timestamptz::text").evaluate(environment, [paddedInstant(instant)]),
  );
  const [, time, hours, minutes = ":00"] = /^(.*)([+-]\d\d)(:\d\d)?$/.exec(local) ?? [];
  return time === undefined ? instant : time.replace(" ", "T") + hours + minutes;
}
