import { leadingText, joinList } from "../text/wording.js";
import { mapFields } from "../values/field.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { recordsIn, type ShownField, type ShownFields, withRecords } from "./child-list.js";

/**
 * No value is truncated below this, so that numbers, dates and the truncation marker stay readable.
 */
const minValueChars = 64;

export function jsonLength(value: Json | undefined): number {
  return JSON.stringify(value ?? null).length;
}

/** Most results are far below the limit, which an upper bound shows without serializing them. */
export function fitsIn(value: Json, maxChars: number): boolean {
  return longestJson(value) <= maxChars || jsonLength(value) <= maxChars;
}

/** An escaped character takes six characters, and a number at most 25. */
function longestJson(value: Json | undefined): number {
  if (typeof value === "string") return 6 * value.length + 2;
  if (typeof value !== "object" || value === null) return 25;
  let length = 2;
  if (Array.isArray(value)) for (const item of value) length += longestJson(item) + 1;
  else for (const name in value) length += longestJson(name) + longestJson(value[name]) + 2;
  return length;
}

/** Truncates a record's longest values to fit `maxChars`, and returns a hint that names them. */
export function truncateRecord(
  fields: ShownFields,
  record: Values,
  maxChars: number,
): { record: Values; hint?: string } {
  if (jsonLength(record) <= maxChars) return { record };
  const explain = (names: string[]) =>
    `Too long to show whole, so cut short: ${joinList(names, "and")}. Do not write a cut value back.`;
  const long = Object.keys(record).filter((name) => jsonLength(record[name]) > minValueChars);
  const shorter = truncateFields(fields, record, maxChars - jsonLength({ _hint: explain(long) }));
  const changed = long.filter((name) => jsonLength(shorter[name]) < jsonLength(record[name]));
  return changed.length === 0 ? { record } : { record: shorter, hint: explain(changed) };
}

/** Short values stay whole, and the long ones share the remaining space. */
function truncateFields(fields: ShownFields, record: Values, maxChars: number): Values {
  const sized = Object.entries(record).map(([name, value]) => ({
    name,
    value,
    size: jsonLength(value),
  }));
  let remaining = maxChars - (jsonLength(record) - sized.reduce((sum, { size }) => sum + size, 0));
  const result = { ...record };
  for (const [index, { name, value }] of sized.sort((a, b) => a.size - b.size).entries()) {
    const field = fields[name];
    const share = Math.max(minValueChars, Math.floor(remaining / (sized.length - index)));
    if (field && value !== undefined) result[name] = truncateValue(field, value, share);
    remaining -= jsonLength(result[name]);
  }
  return result;
}

function truncateValue(field: ShownField, value: Json, maxChars: number): Json {
  if (jsonLength(value) <= maxChars) return value;
  if (field.children && isValues(value)) return truncateChildren(field.children, value, maxChars);
  if (field.list && Array.isArray(value)) {
    const count = countThatFits(value, maxChars);
    const item = { ...field, list: false };
    return count > 0
      ? value.slice(0, count)
      : value.slice(0, 1).map((it) => truncateValue(item, it, maxChars - 2));
  }
  if (field.fields && isValues(value)) return truncateFields(field.fields, value, maxChars);
  // Untyped JSON keeps its shape if it can be made to fit.
  const inner = Array.isArray(value)
    ? truncateValue({ type: "json", list: true }, value, maxChars)
    : isValues(value) &&
      truncateFields(
        mapFields(value, () => field),
        value,
        maxChars,
      );
  if (inner && jsonLength(inner) <= maxChars) return inner;
  const text = textOf(value);
  const withMarker = (length: number) =>
    `${leadingText(text, length)}…[cut from ${text.length} characters]`;
  // An escaped character takes up to six characters, so a binary search finds the length.
  let [fits, fails] = [0, maxChars];
  while (fails - fits > 1) {
    const middle = Math.floor((fits + fails) / 2);
    if (jsonLength(withMarker(middle)) <= maxChars) fits = middle;
    else fails = middle;
  }
  return withMarker(fits);
}

/** Keeps as many whole children as fit, or else a part of the first. Their `total` stays. */
function truncateChildren(fields: ShownFields, list: Values, maxChars: number): Values {
  const empty = withRecords(list, []);
  const room = maxChars - jsonLength(empty);
  const count = countThatFits([list["items"] ?? list["rows"] ?? []].flat(), room);
  const records = recordsIn(list);
  if (count > 0) return withRecords(list, records.slice(0, count));
  const cut = withRecords(
    list,
    records.slice(0, 1).map((it) => truncateFields(fields, it, room)),
  );
  return jsonLength(cut) <= maxChars ? cut : empty;
}

/** Counts the leading items that fit in a JSON list of at most `maxChars` characters. */
export function countThatFits(items: readonly Json[], maxChars: number): number {
  let used = 1;
  const overflow = items.findIndex((item) => (used += jsonLength(item) + 1) > maxChars);
  return overflow === -1 ? items.length : overflow;
}
