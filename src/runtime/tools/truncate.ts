import { leadingText, joinList } from "../text/wording.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";

/** No value is cut below this, so that numbers, dates and the mark of a cut stay readable. */
const minValueChars = 64;

export function jsonLength(value: Json | undefined): number {
  return JSON.stringify(value ?? null).length;
}

/** A record with its longest values cut to fit `room`, and a hint that names them. */
export function truncateRecord(
  fields: Fields,
  record: Values,
  room: number,
): { record: Values; hint?: string } {
  if (jsonLength(record) <= room) return { record };
  const explain = (names: string[]) =>
    `Too long to show whole, so cut short: ${joinList(names, "and")}. Do not write a cut value back.`;
  const long = Object.keys(record).filter((name) => jsonLength(record[name]) > minValueChars);
  const shorter = truncateFields(fields, record, room - jsonLength({ _hint: explain(long) }));
  const changed = long.filter((name) => jsonLength(shorter[name]) < jsonLength(record[name]));
  return changed.length === 0 ? { record } : { record: shorter, hint: explain(changed) };
}

/** Short values stay whole, and the long ones share what room is left. */
function truncateFields(fields: Fields, record: Values, room: number): Values {
  const sized = Object.entries(record).map(([name, value]) => ({
    name,
    value,
    size: jsonLength(value),
  }));
  let remaining = room - (jsonLength(record) - sized.reduce((sum, { size }) => sum + size, 0));
  const result = { ...record };
  for (const [index, { name, value }] of sized.sort((a, b) => a.size - b.size).entries()) {
    const field = fields[name];
    const share = Math.max(minValueChars, Math.floor(remaining / (sized.length - index)));
    if (field && value !== undefined) result[name] = truncateValue(field, value, share);
    remaining -= jsonLength(result[name]);
  }
  return result;
}

function truncateValue(field: Field, value: Json, room: number): Json {
  if (jsonLength(value) <= room) return value;
  if (field.list && Array.isArray(value)) {
    const count = countThatFits(value, room);
    const item = { ...field, list: false };
    return count > 0
      ? value.slice(0, count)
      : value.slice(0, 1).map((it) => truncateValue(item, it, room - 2));
  }
  if (field.fields && isValues(value)) return truncateFields(field.fields, value, room);
  // Free JSON keeps its shape where that can be made to fit.
  const inner = Array.isArray(value)
    ? truncateValue({ type: "json", list: true }, value, room)
    : isValues(value) &&
      truncateFields(
        mapFields(value, () => field),
        value,
        room,
      );
  if (inner && jsonLength(inner) <= room) return inner;
  const text = textOf(value);
  const withMarker = (length: number) =>
    `${leadingText(text, length)}…[cut from ${text.length} characters]`;
  // Escapes make a character up to six long, so the length is found by halving.
  let [fits, fails] = [0, room];
  while (fails - fits > 1) {
    const middle = Math.floor((fits + fails) / 2);
    if (jsonLength(withMarker(middle)) <= room) fits = middle;
    else fails = middle;
  }
  return withMarker(fits);
}

/** How many leading items make a JSON list of at most `room` characters. */
export function countThatFits(items: readonly Json[], room: number): number {
  let used = 1;
  const overflow = items.findIndex((item) => (used += jsonLength(item) + 1) > room);
  return overflow === -1 ? items.length : overflow;
}
