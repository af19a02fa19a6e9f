import { type Field, mapFields } from "./field.js";
import { isValues, type Json } from "./json.js";

/** Rebuilds a value with each scalar changed. Parts that the field does not declare are dropped. */
export function mapScalars(
  field: Field,
  value: Json,
  change: (field: Field, scalar: Json) => Json,
): Json {
  const mapItem = (item: Json): Json => {
    if (!field.fields || !isValues(item)) return change(field, item);
    return mapFields(field.fields, (part, name) => {
      const inner = item[name];
      return inner === undefined ? undefined : mapScalars(part, inner, change);
    });
  };
  return field.list && Array.isArray(value) ? value.map(mapItem) : mapItem(value);
}
