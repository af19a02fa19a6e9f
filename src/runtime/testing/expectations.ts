import { isDeepStrictEqual } from "node:util";
import { isValues, type Json, type Values } from "../values/json.js";
import { valueAt } from "../values/paths.js";

/** What a tool that returns these paths shows of a record. */
export function pick(record: Values, paths: readonly string[]): Values {
  return Object.fromEntries(paths.map((path) => [path, valueAt(record, path) ?? undefined]));
}

/**
 * As much of a result as an example speaks of, to be compared with it. Its list items must occur
 * in its order, with any others between; an empty list and `null` stand for nothing at all.
 */
export function partLike(result: Json | undefined, example: Json): Json {
  if (isValues(example) && isValues(result)) {
    const own = (name: string) => (Object.hasOwn(result, name) ? result[name] : undefined);
    return Object.fromEntries(
      Object.entries(example).map(([name, part]) => [name, partLike(own(name), part ?? null)]),
    );
  }
  if (!Array.isArray(example) || !Array.isArray(result) || example.length === 0)
    return result ?? null;
  const found: Json[] = [];
  for (const item of result) {
    const wanted = example[found.length];
    if (wanted !== undefined && isDeepStrictEqual(partLike(item, wanted), wanted))
      found.push(wanted);
  }
  return found.length === example.length ? found : result;
}
