import { isDeepStrictEqual } from "node:util";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { isDotted, isWithin, valueAt } from "../values/paths.js";
import type { Caller } from "./caller.js";

export interface Masks {
  /** Parts of objects that are left out. */
  readonly hidden?: readonly string[];
  /** For each path across a reference: the field that refers, and what each of its values leads to. */
  readonly linked?: { readonly [path: string]: { readonly by: string; readonly values: Values } };
  /** Bytes that are shown as their size. */
  readonly sized?: readonly string[];
}

/** What a tool that returns these paths should show of a record. */
export function showing(
  paths: readonly string[],
  { hidden = [], sized = [], linked = {} }: Masks = {},
): (record: Values) => Values {
  const mask = (value: Json | undefined, path: string): Json | undefined => {
    if (value === undefined || hidden.includes(path)) return undefined;
    const masked = [...hidden, ...sized].some((it) => isWithin(it, path));
    if (!masked) return value;
    if (Array.isArray(value)) return value.map((item) => mask(item, path) ?? null);
    if (!isValues(value)) return { bytes: Buffer.from(textOf(value), "base64").length };
    return Object.fromEntries(
      Object.entries(value).map(([name, part]) => [name, mask(part, `${path}.${name}`)]),
    );
  };
  const read = (record: Values, path: string) => {
    const link = isDotted(path) ? linked[path] : undefined;
    return link ? link.values[textOf(record[link.by] ?? null)] : valueAt(record, path);
  };
  return (record) =>
    Object.fromEntries(paths.map((path) => [path, mask(read(record, path), path)]));
}

/** What a tool that returns whole records should show of one. */
export function showingAll(masks: Masks): (record: Values) => Values {
  return (record) => showing(Object.keys(record), masks)(record);
}

/** A copy of a record that lacks some fields. */
export function without(record: Values, ...names: string[]): Values {
  return Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));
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
    const expected = example[found.length];
    if (expected !== undefined && isDeepStrictEqual(partLike(item, expected), expected))
      found.push(expected);
  }
  return found.length === example.length ? found : result;
}

/** For each tool, whether a caller is let through to the checking of its arguments. */
export async function permissions(
  caller: Caller,
  tools: readonly string[],
): Promise<Record<string, string | undefined>> {
  const row: Record<string, string | undefined> = {};
  for (const tool of tools) {
    const code = await caller.codeOf(tool, { no_such_argument_: 1 });
    row[tool] = code === "invalid_input" ? "allowed" : code;
  }
  return row;
}
