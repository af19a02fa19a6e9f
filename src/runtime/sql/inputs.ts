import { type Field, type Fields, isInstant, mapFields } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { memberOf } from "../values/path-parser.js";
import { paddedInstant } from "../values/time.js";
import type { Bindings } from "./plan/fold.js";
import { readers, type SqlType, type Value } from "./types.js";

// Converts the values of tools and records to those of the query language.

export function inputValue(field: Field, value: Json): Value {
  if (isInstant(field)) return paddedInstant(textOf(value));
  if (field.type === "integer") return BigInt(textOf(value));
  return typeof value === "number" || typeof value === "boolean" ? value : textOf(value);
}

export function inputValues(fields: Fields, values: Values): NonNullable<Bindings["inputs"]> {
  return mapFields(fields, (field, name) => {
    const value = memberOf(values, name);
    if (value === undefined || value === null) return undefined;
    return Array.isArray(value)
      ? value.map((it) => inputValue(field, it))
      : inputValue(field, value);
  });
}

/** Converts a value that is known to be of this type. */
export function valueOfType(type: SqlType, value: Json | undefined): Value | null {
  if (value === undefined || value === null) return null;
  if (type === "timestamptz") return paddedInstant(textOf(value));
  return readers[type](typeof value === "object" ? textOf(value) : value);
}
