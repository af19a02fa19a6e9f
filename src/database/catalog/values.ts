import { ordersShownBy } from "../../runtime/data/dates.js";
import { quote } from "../../runtime/text/wording.js";
import { type ValueType, coerce, type StoredValue } from "../../runtime/unmanaged/coerce.js";
import type { FieldType } from "../../runtime/values/field-types.js";
import { type Field, isFreeText, isJsonDocument } from "../../runtime/values/field.js";
import type { Column, ColumnShape } from "./catalog.js";

export function isBlank(value: StoredValue): boolean {
  return typeof value === "string" && value.trim() === "";
}

/**
 * Whether the column has blank strings, which count as missing values unless the field is free
 * text.
 */
export function holdsBlanks({ values = [] }: Column, type: FieldType): boolean {
  return !isFreeText({ type }) && values.some(isBlank);
}

export function isValueOf(
  kind: ValueType & Pick<Field, "values" | "list">,
  value: StoredValue,
): boolean {
  if (kind.list || isJsonDocument(kind)) return isJsonText(value);
  const coerced = coerce(kind, value);
  return coerced !== undefined && (kind.values?.some((it) => it === coerced) ?? true);
}

function isJsonText(value: StoredValue): boolean {
  try {
    JSON.parse(String(value));
    return true;
  } catch {
    return false;
  }
}

export function describeValue(value: StoredValue): string {
  if (value instanceof Uint8Array) return "a blob";
  return typeof value === "string" ? quote(value) : String(value);
}

/**
 * Infers the order of day and month from a column's values, unless they show both orders or need
 * none.
 */
export function dateOrderOf(values: readonly StoredValue[]): Pick<Field, "dateOrder"> {
  const texts = values.filter((it) => typeof it === "string").filter((it) => it.length <= 100);
  const [order, conflicting] = ordersShownBy(texts);
  if (!order || conflicting) return {};
  if (order === "month first") return { dateOrder: "mdy" };
  // Dotted dates are read day first anyway, so they say nothing about dates with slashes in the
  // same column.
  return ordersShownBy(texts.filter((it) => !/^\s*\d+\./.test(it))).length > 0
    ? { dateOrder: "dmy" }
    : {};
}

/** Whether reading a value as a date drops no time of day. */
export function keepsTime(kind: ValueType, value: StoredValue): boolean {
  const day = coerce({ ...kind, type: "date" }, value);
  return (
    typeof day === "string" &&
    coerce({ ...kind, type: "datetime" }, value) === coerce({ type: "datetime" }, day)
  );
}

/**
 * Returns the shape of a text column that holds only dates such as 13/03/2026, which would sort
 * wrongly as text.
 */
export function orderedDateShape({ values = [], shape }: Column): ColumnShape | undefined {
  const filled = values.filter((it) => !isBlank(it));
  const kind = { type: "datetime" as const, ...dateOrderOf(filled) };
  if (
    !kind.dateOrder ||
    shape.choices ||
    shape.lossReason ||
    !filled.every((it) => isValueOf(kind, it))
  )
    return undefined;
  return filled.every((it) => keepsTime(kind, it)) ? { ...kind, type: "date" } : kind;
}
