import { DataError } from "../sql/data-error.js";
import { paddedToScale, withoutQuotientZeros } from "../values/decimal.js";
import { typeTraits } from "../values/field-types.js";
import { type Field, isBinary, isInstant, isInteger, isJsonDocument } from "../values/field.js";
import { isJson, isValues, type Json, textOf } from "../values/json.js";
import { memberOf } from "../values/path-parser.js";
import { paddedInstant, storedInstant } from "../values/time.js";
import type { SqlValue } from "./database.js";

export function isStoredAsJson(field: Field): boolean {
  return field.list === true || isJsonDocument(field);
}

export function toColumn(field: Field, value: Json | undefined): SqlValue {
  if (value === undefined) return null;
  if (isStoredAsJson(field)) return JSON.stringify(toStoredJson(field, value));
  if (typeof value === "boolean") return BigInt(value);
  if (isInteger(field)) return BigInt(textOf(value));
  if (isBinary(field)) return Buffer.from(textOf(value), "base64");
  return typeof value === "number" ? value : textOf(toStoredJson(field, value));
}

/**
 * Converts a value to its form inside a JSON column, with parts under their stored names and times
 * padded.
 */
export function toStoredJson(field: Field, value: Json): Json {
  if (field.list && Array.isArray(value)) {
    return value.map((item) => toStoredJson({ ...field, list: false }, item));
  }
  if (field.fields && isValues(value)) {
    const parts = Object.entries(field.fields).flatMap(([name, part]): [string, Json][] =>
      value[name] === undefined ? [] : [[part.column ?? name, toStoredJson(part, value[name])]],
    );
    return Object.fromEntries(parts);
  }
  return isInstant(field) ? paddedInstant(textOf(value)) : value;
}

function fromStoredJson(field: Field, stored: Json): Json {
  if (field.list && Array.isArray(stored)) {
    return stored.map((item) => fromStoredJson({ ...field, list: false }, item));
  }
  if (field.fields && isValues(stored)) {
    const parts = Object.entries(field.fields).flatMap(([name, part]): [string, Json][] => {
      const value = memberOf(stored, part.column ?? name);
      const isAbsent =
        value === undefined || (value === null && (part.optional || part.type !== "json"));
      return isAbsent ? [] : [[name, fromStoredJson(part, value)]];
    });
    return Object.fromEntries(parts);
  }
  return isInstant(field) ? (storedInstant(textOf(stored)) ?? stored) : stored;
}

export function fromColumn(field: Field, stored: NonNullable<SqlValue>): Json {
  if (stored instanceof Uint8Array) return Buffer.from(stored).toString("base64");
  if (isStoredAsJson(field)) {
    const parsed: unknown = JSON.parse(String(stored));
    if (!isJson(parsed, -Infinity)) throw new Error("A stored JSON value is out of range");
    return fromStoredJson(field, parsed);
  }
  const { jsonType } = typeTraits[field.type];
  if (jsonType === "boolean") return Number(stored) !== 0;
  if (jsonType === "integer" || jsonType === "number") return Number(stored);
  if (field.type === "decimal") return paddedToScale(String(stored), field.scale);
  return fromStoredJson(field, String(stored));
}

export function fromComputed(field: Field, stored: NonNullable<SqlValue>): Json {
  const value = fromColumn(field, stored);
  if (field.type === "integer" && !Number.isSafeInteger(value)) throw new DataError("outOfRange");
  if (typeof value === "number" && !Number.isFinite(value)) throw new DataError("outOfRange");
  const isUnscaled = field.type === "decimal" && field.scale === undefined;
  return isUnscaled ? withoutQuotientZeros(textOf(value)) : value;
}
