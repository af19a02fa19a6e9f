import { isDeepStrictEqual } from "node:util";
import { type Fields, mapFields } from "../values/field.js";
import { isValues, type Json, type Values } from "../values/json.js";

// What passes between a write and its `before` hook.

/** A copy in which what was left out is absent, so that spreading it erases nothing. */
export function withoutUndefined(values: Values): Values {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, deepCopy(value)]],
    ),
  );
}

function deepCopy(value: Json): Json {
  if (Array.isArray(value)) return value.map(deepCopy);
  // An instance, such as a `Date`, is left for the checks to name.
  const isPlain = isValues(value) && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? withoutUndefined(value) : value;
}

/**
 * What a hook returned, less the values that it only carried over from the stored record. Those
 * would be checked and written anew, and would contradict `clear`.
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
