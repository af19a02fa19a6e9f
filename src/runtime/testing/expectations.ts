import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { withItems } from "../client/calls.js";
import { mapFields } from "../values/field.js";
import { imageTypeOf } from "../values/image.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { isDotted, isWithin, valueAt } from "../values/paths.js";

export interface Masks {
  /** The parts of objects that are omitted. */
  readonly hidden?: readonly string[];
  /**
   * For each path across a reference: the referring field, and the path's value for each of its
   * keys.
   */
  readonly linked?: { readonly [path: string]: { readonly by: string; readonly values: Values } };
  /** The `bytes` paths that are shown as their size. */
  readonly sized?: readonly string[];
  /** The `image` paths, which are shown as their type and size. */
  readonly pictures?: readonly string[];
}

/**
 * Returns a function that gives the expected result of a tool that returns these paths of a record.
 */
export function projection(
  paths: readonly string[],
  { hidden = [], sized = [], pictures = [], linked = {} }: Masks = {},
): (record: Values) => Values {
  const mask = (value: Json | undefined, path: string): Json | undefined => {
    if (value === undefined || hidden.includes(path)) return undefined;
    const masked = [...hidden, ...sized, ...pictures].some((it) => isWithin(it, path));
    if (!masked) return value;
    if (Array.isArray(value)) return value.map((item) => mask(item, path) ?? null);
    if (!isValues(value)) {
      const bytes = Buffer.from(textOf(value), "base64").length;
      return pictures.includes(path) ? { type: imageTypeOf(textOf(value)), bytes } : { bytes };
    }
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

/** Returns a function that gives the expected result of a tool that returns a whole record. */
export function fullProjection(masks: Masks): (record: Values) => Values {
  return (record) => projection(Object.keys(record), masks)(record);
}

/** Returns a copy of a record without the named fields. */
export function without(record: Values, ...names: string[]): Values {
  return Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));
}

/** Turns each table in a result into `items`, at any depth. */
export function withNestedItems(record: Values): Values {
  const isTable = ["columns", "rows", "total"].every((name) => name in record);
  return mapFields(isTable ? withItems(record) : record, (value, name) => {
    if (isValues(value)) return withNestedItems(value);
    if (name !== "items" || !Array.isArray(value)) return value;
    return value.map((item) => (isValues(item) ? withNestedItems(item) : item));
  });
}

/**
 * Returns the part of a result that an example mentions, to be compared with the example. The
 * example's list items must occur in order, with any others between them. An empty list matches
 * only an empty list, and `null` matches an absent value.
 */
export function matchingPart(result: Json | undefined, example: Json): Json {
  if (isValues(example) && isValues(result)) {
    const own = (name: string) => (Object.hasOwn(result, name) ? result[name] : undefined);
    return Object.fromEntries(
      Object.entries(example).map(([name, part]) => [name, matchingPart(own(name), part ?? null)]),
    );
  }
  if (!Array.isArray(example) || !Array.isArray(result) || example.length === 0)
    return result ?? null;
  const found: Json[] = [];
  for (const item of result) {
    const expected = example[found.length];
    if (expected !== undefined && isDeepStrictEqual(matchingPart(item, expected), expected))
      found.push(expected);
  }
  return found.length === example.length ? found : result;
}

/** Returns these properties of a record, with its children as `items`. */
export function pickedFrom(record: Json, columns: readonly string[] | undefined): Json {
  if (!isValues(record) || !columns) return record;
  return withNestedItems(
    mapFields(record, (value, name) => (columns.includes(name) ? value : undefined)),
  );
}

/** Returns the arguments that an `invalid_input` error names after this prefix. */
export function argumentsNamedIn(error: string, prefix = ""): string[] {
  expect(error).toMatch(/^invalid_input: /);
  const names = error
    .slice("invalid_input: ".length)
    .split("\n")
    .flatMap((line) =>
      line.startsWith(prefix)
        ? (/^(\w+)[\w.[\]]*: /.exec(line.slice(prefix.length))?.[1] ?? [])
        : [],
    );
  return [...new Set(names)];
}

/** Whether a decimal is the expected one without the zeros at its end. */
export function lacksOnlyFinalZeros(received: unknown, expected: unknown): boolean {
  const hasZeros = typeof expected === "string" && /^-?\d+\.\d*0$/.test(expected);
  return hasZeros && received === expected.replace(/\.?0+$/, "");
}
