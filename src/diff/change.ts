import { type ChangeRule, changeRules, type Impact } from "../diagnostics/rules.js";
import { groupBy } from "../model/group-by.js";
import type { Described, Schema } from "./document.js";

export interface Change {
  readonly rule: ChangeRule;
  readonly on: "server" | "field" | "toolset" | "tool" | "resource" | "prompt";
  /** A dotted name that starts with what changed: `search_hotels.city`. */
  readonly at: string;
  readonly message: string;
}

/** A change without its `on`, which the caller adds. */
export type Difference = Omit<Change, "on">;

export function impactOf({ rule }: Difference): Impact {
  return changeRules[rule].impact;
}

export interface Matched<T> {
  readonly kept: (readonly [name: string, before: T, after: T])[];
  readonly added: (readonly [name: string, value: T])[];
  /**
   * `renamedTo` is the only new entry with the same fingerprint. That entry is left out of `added`.
   */
  readonly removed: { readonly name: string; readonly renamedTo: string | undefined }[];
}

/** Pairs two collections by name. `fingerprint` returns a value that a rename leaves unchanged. */
export function matchByName<T>(
  before: readonly (readonly [string, T])[],
  after: readonly (readonly [string, T])[],
  fingerprint?: (value: T) => unknown,
): Matched<T> {
  const [old, next] = [new Map(before), new Map(after)];
  const gone = before.filter(([name]) => !next.has(name));
  const fresh = after.filter(([name]) => !old.has(name));
  const keyOf = ([, value]: readonly [string, T]) => JSON.stringify(fingerprint?.(value));
  const [goneAlike, freshAlike] = [groupBy(gone, keyOf), groupBy(fingerprint ? fresh : [], keyOf)];
  const removed = gone.map((entry) => {
    const key = keyOf(entry);
    const [match, another] = freshAlike.get(key) ?? [];
    const isOnly = another === undefined && goneAlike.get(key)?.length === 1;
    return { name: entry[0], renamedTo: isOnly ? match?.[0] : undefined };
  });
  const renameTargets = new Set(removed.map(({ renamedTo }) => renamedTo));
  return {
    kept: before.flatMap(([name, value]) => {
      const now = next.get(name);
      return now === undefined ? [] : [[name, value, now] as const];
    }),
    added: fresh.filter(([name]) => !renameTargets.has(name)),
    removed,
  };
}

/** Pairs the properties of two object schemas. One of the same type may be a rename. */
export function matchProperties(
  before: Schema,
  after: Schema,
  typeOf: (schema: Schema) => string,
): Matched<Schema> {
  return matchByName(
    Object.entries(before.properties ?? {}),
    Object.entries(after.properties ?? {}),
    typeOf,
  );
}

export function entriesByName<T extends Described>(all: readonly T[]): (readonly [string, T])[] {
  return all.map((it) => [it.name, it]);
}

export function removalMessage(noun: string, renamedTo: string | undefined): string {
  return renamedTo === undefined
    ? `the ${noun} is removed`
    : `the ${noun} is renamed to ${renamedTo}`;
}

export function* textChanges(
  at: string,
  before: Omit<Described, "name">,
  after: Omit<Described, "name">,
): Generator<Difference> {
  for (const key of ["title", "description"] as const)
    if (before[key] !== after[key]) yield { rule: "reworded", at, message: `the ${key} changes` };
}
