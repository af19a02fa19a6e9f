import { isDeepStrictEqual } from "node:util";
import { type Fields, mapFields } from "../values/field.js";
import { isValues, type Json, type Values } from "../values/json.js";

// These functions prepare the values that pass between a write and its `before` hook.

/** Returns a deep copy without `undefined` properties, so that spreading it erases nothing. */
export function withoutUndefined(values: Values): Values {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, deepCopy(value)]],
    ),
  );
}

function deepCopy(value: Json): Json {
  if (Array.isArray(value)) return value.map(deepCopy);
  // An instance, such as a `Date`, is left for validation to report.
  const isPlain = isValues(value) && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? withoutUndefined(value) : value;
}

/**
 * Returns a hook's result without the values that it only copied from the stored record. Those
 * would be validated and written again, and would contradict `clear`.
 */
export function intendedChanges(
  fields: Fields,
  stored: Values,
  requested: Values,
  returned: Values,
): Values {
  return mapFields(returned, (value, name) => {
    const [old, given, parts] = [stored[name], requested[name], fields[name]?.fields];
    if (given === undefined && isDeepStrictEqual(value, old)) return undefined;
    return parts && isValues(old) && isValues(value)
      ? intendedChanges(parts, old, isValues(given) ? given : {}, value)
      : value;
  });
}
