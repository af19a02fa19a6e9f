import { code } from "../diagnostics/diagnostic.js";
import type { Place } from "../spec/place.js";

/** A field or an entity of the spec. */
export interface Heir {
  readonly name: string;
  readonly place: Place;
  readonly stored: string;
  readonly renamedFrom: string | undefined;
}

/** A spec that does not say whose values are whose. */
export interface Doubt {
  readonly place: Place;
  readonly message: string;
  readonly hint: string;
}

type Old = {
  readonly [name: string]: { readonly name: string; readonly renamedFrom?: string | undefined };
};

/** What each used to be called. A new `renamedFrom` counts first, then its own name, then its stored name. */
export function predecessors(
  heirs: readonly Heir[],
  old: Old,
  isFormat1: boolean,
): { taken: Map<string, string>; doubts: Doubt[] } {
  const { movers, doubts } = moversAmong(heirs, old, isFormat1);
  const taken = new Map<string, string>();
  const free = new Set(Object.keys(old));
  const guesses = [
    (it: Heir) => (movers.includes(it) ? it.renamedFrom : undefined),
    (it: Heir) => it.name,
    (it: Heir) => [...free].find((name) => old[name]?.name === it.stored),
  ];
  for (const guess of guesses) {
    for (const heir of heirs.filter(({ name }) => !taken.has(name))) {
      const name = guess(heir);
      if (name !== undefined && free.delete(name)) taken.set(heir.name, name);
    }
  }
  for (const { name, place, renamedFrom = "" } of movers.filter(
    (it) => taken.get(it.name) !== it.renamedFrom,
  ))
    doubts.push({
      place: place.at("renamedFrom"),
      message: `${code(name)} is not the only one that is renamed from ${code(renamedFrom)}`,
      hint: "the values can move to only one",
    });
  for (const { name, place, stored } of heirs.filter((it) => !taken.has(it.name))) {
    const holder = heirs.find(
      (it) => taken.get(it.name) === it.name && old[it.name]?.name === stored,
    );
    const option = ["column", "table"].find((it) => place.at(it) !== place);
    if (holder && option !== undefined)
      doubts.push({
        place: place.at(option),
        message: `${code(name)} takes the ${option} that ${code(holder.name)} has had, so either could be meant to have its values`,
        hint: `give ${code(name)} \`renamedFrom: ${holder.name}\`, or add it in a later migration`,
      });
  }
  return { taken, doubts };
}

/** Those whose `renamedFrom` has not done its work yet. */
function moversAmong(
  heirs: readonly Heir[],
  old: Old,
  isFormat1: boolean,
): { movers: Heir[]; doubts: Doubt[] } {
  const existed = (name: string | undefined) => name !== undefined && Object.hasOwn(old, name);
  const asking = heirs.filter(
    ({ name, renamedFrom }) =>
      existed(renamedFrom) && renamedFrom !== name && old[name]?.renamedFrom !== renamedFrom,
  );
  if (!isFormat1) return { movers: asking, doubts: [] };

  // Format 1 does not say which renames are past. One is new if a name comes or goes with it, or with the next in its chain.
  const isNew = (heir: Heir, seen: readonly Heir[] = []): boolean | "cycle" => {
    if (seen.includes(heir)) return "cycle";
    if (!existed(heir.name) || !heirs.some(({ name }) => name === heir.renamedFrom)) return true;
    const next = asking.find(({ renamedFrom }) => renamedFrom === heir.name);
    return next ? isNew(next, [...seen, heir]) : false;
  };
  const doubts = asking
    .filter((it) => isNew(it) === "cycle")
    .map(({ name, place }) => ({
      place: place.at("renamedFrom"),
      message: `the snapshot is from a release that ignored swaps, so it cannot tell whether ${code(name)} is to be swapped now`,
      hint: "generate once without the swap's `renamedFrom`; bring them back afterwards if the values should move",
    }));
  return { movers: asking.filter((it) => isNew(it) === true), doubts };
}
