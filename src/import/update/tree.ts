import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../runtime/values/json.js";
import { Commented } from "../draft.js";

/** A mapping of a spec or a draft. In a draft, a value may be `Commented` or `undefined`. */
export type Tree = Record<string, unknown>;

export function bare(value: unknown): unknown {
  return value instanceof Commented ? value.value : value;
}

export function commentOf(value: unknown): readonly string[] {
  return value instanceof Commented ? value.lines : [];
}

/** Gives a value the comment that `model` has. */
export function commentedLike(model: unknown, value: unknown): unknown {
  return model instanceof Commented ? new Commented(bare(value), ...model.lines) : value;
}

export function isTree(value: unknown): boolean {
  return isObject(bare(value));
}

/** Anything but a mapping counts as an empty one. */
export function treeOf(value: unknown): Tree {
  const inner = bare(value);
  return isObject(inner) ? inner : {};
}

export function entriesOf(value: unknown): [string, unknown][] {
  return Object.entries(treeOf(value)).filter(([, it]) => it !== undefined);
}

export function keysOf(value: unknown): string[] {
  return entriesOf(value).map(([key]) => key);
}

export function valueIn(tree: unknown, key: string): unknown {
  return Object.hasOwn(treeOf(tree), key) ? treeOf(tree)[key] : undefined;
}

export function listOf(value: unknown): readonly unknown[] {
  const inner = bare(value);
  return Array.isArray(inner) ? inner : [];
}

export function textOf(value: unknown): string | undefined {
  const inner = bare(value);
  return typeof inner === "string" ? inner : undefined;
}

/** Returns the texts of a list, or the one text that stands for such a list. */
export function textsOf(value: unknown): string[] {
  return [bare(value)].flat().filter((it) => typeof it === "string");
}

export function without(tree: Tree, keys: readonly string[]): Tree {
  return Object.fromEntries(entriesOf(tree).filter(([key]) => !keys.includes(key)));
}

export function only(tree: Tree, keys: readonly string[]): Tree {
  return Object.fromEntries(entriesOf(tree).filter(([key]) => keys.includes(key)));
}

/** Returns a value as it would be read back from the printed spec. */
export function plain(value: unknown): unknown {
  const inner = bare(value);
  if (Array.isArray(inner)) return inner.map(plain);
  if (!isObject(inner)) return inner;
  return Object.fromEntries(entriesOf(inner).map(([key, part]) => [key, plain(part)]));
}

/** Neither comments nor the order of keys make a difference. */
export function same(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(plain(one), plain(other));
}

/** Whether `ours` adds or changes anything in `base`. A removal does not count. */
export function addsTo(ours: unknown, base: unknown): boolean {
  if (isTree(ours)) return entriesOf(ours).some(([key, it]) => addsTo(it, valueIn(base, key)));
  if (Array.isArray(ours)) return ours.some((it) => listOf(base).every((old) => addsTo(it, old)));
  return !same(ours, base);
}

/** Adds the wanted items of `theirs` to `ours`, each after the one that it follows in `theirs`. */
export function interleave<Item>(
  ours: readonly Item[],
  theirs: readonly Item[],
  isWanted: (item: Item) => boolean,
): Item[] {
  const present = new Set(ours);
  const followers = new Map<Item | undefined, Item[]>();
  let previous: Item | undefined;
  for (const item of theirs) {
    if (present.has(item)) previous = item;
    else if (isWanted(item)) followers.set(previous, [...(followers.get(previous) ?? []), item]);
  }
  const after = (item: Item | undefined) => followers.get(item) ?? [];
  return [...after(undefined), ...ours.flatMap((it) => [it, ...after(it)])];
}
