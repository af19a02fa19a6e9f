import { type Kind, meaningOf, type Stored } from "../../runtime/foreign/meaning.js";
import { quote } from "../../runtime/text/wording.js";
import { type Field, isFreeText } from "../../runtime/values/field.js";
import type { Column } from "./catalog.js";

export function isBlank(value: Stored): boolean {
  return typeof value === "string" && value.trim() === "";
}

/** Blank text counts as no value in a field that is not of text. */
export function holdsBlanks({ values = [] }: Column, type: Field["type"]): boolean {
  return !isFreeText({ type }) && values.some(isBlank);
}

export function isValueOf(kind: Kind & Pick<Field, "values" | "list">, value: Stored): boolean {
  if (kind.list || kind.type === "json" || kind.type === "object") return isJsonText(value);
  const meaning = meaningOf(kind, value);
  return meaning !== undefined && (kind.values?.some((it) => it === meaning) ?? true);
}

function isJsonText(value: Stored): boolean {
  try {
    JSON.parse(String(value));
    return true;
  } catch {
    return false;
  }
}

export function shown(value: Stored): string {
  if (value instanceof Uint8Array) return "a blob";
  return typeof value === "string" ? quote(value) : String(value);
}
