import { code } from "../diagnostics/diagnostic.js";
import type { Place } from "../spec/place.js";

/** A field or an entity of the spec. */
export interface Successor {
  readonly name: string;
  readonly place: Place;
  readonly storedName: string;
  readonly renamedFrom: string | undefined;
}

/**
 * A place where the spec does not make clear which stored values belong to which field or entity.
 */
export interface Ambiguity {
  readonly place: Place;
  readonly message: string;
  readonly hint: string;
}

type PreviousEntries = {
  readonly [name: string]: { readonly name: string; readonly renamedFrom?: string | undefined };
};

/**
 * Finds the previous name of each successor. It tries a new `renamedFrom` first, then the same
 * name, then the same stored name.
 */
export function matchPredecessors(
  successors: readonly Successor[],
  old: PreviousEntries,
  isFormat1: boolean,
): { taken: Map<string, string>; ambiguities: Ambiguity[] } {
  const { pending, ambiguities } = pendingRenames(successors, old, isFormat1);
  const taken = new Map<string, string>();
  const free = new Set(Object.keys(old));
  const guesses = [
    (it: Successor) => (pending.includes(it) ? it.renamedFrom : undefined),
    (it: Successor) => it.name,
    (it: Successor) => [...free].find((name) => old[name]?.name === it.storedName),
  ];
  for (const guess of guesses) {
    for (const successor of successors.filter(({ name }) => !taken.has(name))) {
      const name = guess(successor);
      if (name !== undefined && free.delete(name)) taken.set(successor.name, name);
    }
  }
  for (const { name, place, renamedFrom = "" } of pending.filter(
    (it) => taken.get(it.name) !== it.renamedFrom,
  ))
    ambiguities.push({
      place: place.at("renamedFrom"),
      message: `${code(name)} is not the only one that is renamed from ${code(renamedFrom)}`,
      hint: "the values can move to only one",
    });
  for (const { name, place, storedName } of successors.filter((it) => !taken.has(it.name))) {
    const holder = successors.find(
      (it) => taken.get(it.name) === it.name && old[it.name]?.name === storedName,
    );
    const option = ["column", "table"].find((it) => place.has(it));
    if (holder && option !== undefined)
      ambiguities.push({
        place: place.at(option),
        message: `${code(name)} takes the ${option} that ${code(holder.name)} used before, so it is unclear which one should keep the values`,
        hint: `give ${code(name)} \`renamedFrom: ${holder.name}\`, or add it in a later migration`,
      });
  }
  return { taken, ambiguities };
}

/** Returns the successors whose `renamedFrom` has not been applied yet. */
function pendingRenames(
  successors: readonly Successor[],
  old: PreviousEntries,
  isFormat1: boolean,
): { pending: Successor[]; ambiguities: Ambiguity[] } {
  const existed = (name: string | undefined) => name !== undefined && Object.hasOwn(old, name);
  const requested = successors.filter(
    ({ name, renamedFrom }) =>
      existed(renamedFrom) && renamedFrom !== name && old[name]?.renamedFrom !== renamedFrom,
  );
  if (!isFormat1) return { pending: requested, ambiguities: [] };

  // Format 1 does not record applied renames. A rename is new if it, or the next in its chain, adds
  // or removes a name.
  const isNew = (successor: Successor, seen: readonly Successor[] = []): boolean | "cycle" => {
    if (seen.includes(successor)) return "cycle";
    if (!existed(successor.name) || !successors.some(({ name }) => name === successor.renamedFrom))
      return true;
    const next = requested.find(({ renamedFrom }) => renamedFrom === successor.name);
    return next ? isNew(next, [...seen, successor]) : false;
  };
  const ambiguities = requested
    .filter((it) => isNew(it) === "cycle")
    .map(({ name, place }) => ({
      place: place.at("renamedFrom"),
      message: `the snapshot is from a release that ignored swaps, so it cannot tell whether ${code(name)} is to be swapped now`,
      hint: "generate once without the swap's `renamedFrom`; bring them back afterwards if the values should move",
    }));
  return { pending: requested.filter((it) => isNew(it) === true), ambiguities };
}
