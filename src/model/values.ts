import { code } from "../diagnostics/diagnostic.js";
import { Checker } from "../runtime/values/check.js";
import { fitsDouble } from "../runtime/values/decimal.js";
import { typeTraits } from "../runtime/values/field-types.js";
import { type Field, isJsonDocument, isTemporal } from "../runtime/values/field.js";
import type { Json } from "../runtime/values/json.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";

/**
 * Reads a YAML value as its field's type. For example, `00501` for a string and `1.10` for a
 * decimal both stay text.
 */
export function readValue(field: Field | undefined, place: Place): Json {
  const { node } = place;
  if (node.kind === "list") return node.items.map((_, index) => readValue(field, place.at(index)));
  if (node.kind === "mapping") {
    const parts = field?.fields ?? {};
    return Object.fromEntries(
      node.entries.map(({ key: { text } }) => [
        text,
        readValue(Object.hasOwn(parts, text) ? parts[text] : undefined, place.at(text)),
      ]),
    );
  }
  if (node.kind === "null") return null;
  const isNative =
    !field ||
    field.type === "json" ||
    (!isJsonDocument(field) && typeTraits[field.type].jsonType !== "string");
  if (isNative && node.kind === "boolean") return node.text.toLowerCase() === "true";
  return isNative && node.kind === "number" && fitsDouble(node.text)
    ? Number(node.text)
    : node.text;
}

/**
 * Reads the value at a place, or reports why its field rejects it. `label` names the value in
 * messages.
 */
export function readCheckedValue(
  field: Field,
  place: Place,
  label: string,
  problems: Problems,
): Json | undefined {
  const { default: _default, auto: _auto, ...rules } = field;
  const checker = new Checker("new");
  const value = checker.value({ ...rules, optional: false }, readValue(field, place), label);
  const hint =
    isTemporal(field) && /^(?:now|today)/i.test(place.text)
      ? "for the time of the write, use `auto: created` on the field, or `{ auto: now }` in `set`"
      : undefined;
  for (const { path, message } of checker.problems)
    problems.report("invalid-value", place, `${code(path)}: ${message}`, hint);
  return checker.problems.length === 0 ? value : undefined;
}
