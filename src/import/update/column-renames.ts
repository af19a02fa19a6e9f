import { impliedType } from "../../model/field-rules.js";
import { asciiSnakeCase } from "../../naming/words.js";
import { nearest } from "../../runtime/text/nearest.js";
import { scalarTypes } from "../../runtime/values/field-types.js";
import { autoKinds, isNumeric, isTemporal } from "../../runtime/values/field.js";
import { earlier, isFresh, join, type Link, type Member, onlyFits } from "./links.js";
import { same, type Tree, without } from "./tree.js";

export interface Evidence {
  /** Whether a field's position says anything. It does in a table, and not in a request. */
  readonly isOrdered: boolean;
  /** Whether a fresh column holds any value, where that is known. */
  readonly filled: ReadonlyMap<Link, boolean | undefined>;
  /** Whether callers must not see the field's values, or some callers must not. */
  readonly isGuarded: (link: Link) => boolean;
}

type Pair = [old: Link, fresh: Link];

/** Whether one name is the other with a word more, or nearly the same. */
export function areAlike(one: Member | undefined, other: Member | undefined): boolean {
  if (!one || !other) return false;
  const [a, b] = [asciiSnakeCase(one.stored), asciiSnakeCase(other.stored)];
  if (one.name === other.name || a.replaceAll("_", "") === b.replaceAll("_", "")) return true;
  // `address1` and `address2` are two columns.
  if (a.replace(/\d+/g, "0") === b.replace(/\d+/g, "0")) return false;
  const holds = (long: string, short: string) => `_${long}`.includes(`_${short}`);
  const isNear = Math.abs(a.length - b.length) <= 1 && a.slice(0, 3) === b.slice(0, 3);
  return holds(a, b) || holds(b, a) || (isNear && nearest(a, [b]).length > 0);
}

function familyOf({ type: name, auto, ref, list, fields }: Tree): string {
  const automatic = autoKinds.find((it) => it === auto);
  const type = scalarTypes.find((it) => it === name) ?? (automatic && impliedType(automatic));
  if (list || fields) return list ? "list" : "object";
  if (ref !== undefined) return "ref";
  if (type === "boolean") return type;
  return type && isNumeric({ type }) ? "number" : type && isTemporal({ type }) ? "time" : "text";
}

function haveOneFamily(old: Link, { theirs }: Link): boolean {
  return familyOf(earlier(old)?.value ?? {}) === familyOf(theirs?.value ?? {});
}

/**
 * Joins each column that has gone to the fresh one that it likely is. A fresh column that may be a
 * guarded one is never joined to a field that callers see, and is marked instead.
 */
export function guessRenames(links: Link[], { isOrdered, filled, isGuarded }: Evidence): void {
  const lost = links.filter((it) => it.base && !it.theirs);
  const fresh = links.filter(isFresh);
  const survivors = links.filter((it) => it.base && it.theirs);
  // A database keeps a renamed column between the same neighbours, and puts a new one last.
  const slots = new Map(
    [...lost, ...fresh].map((link) => {
      const side = link.theirs ? "theirs" : "base";
      const indexOf = (it: Link) => it[side]?.index ?? 0;
      const before = survivors.filter((it) => indexOf(it) < indexOf(link));
      const previous = before.sort((a, b) => indexOf(a) - indexOf(b)).at(-1);
      return [link, { previous, isLast: before.length === survivors.length }];
    }),
  );
  const shareSlot = (old: Link, it: Link) => slots.get(old)?.previous === slots.get(it)?.previous;
  const isPossible = (old: Link, it: Link) =>
    haveOneFamily(old, it) && (isGuarded(old) || !it.theirs?.value["hidden"] || !old.ours);
  const isAlike = (old: Link, it: Link) => isPossible(old, it) && areAlike(old.base, it.theirs);
  const declared = (it?: Member) => without(it?.value ?? {}, ["column", "hidden", "ref"]);
  const isInPlace = (old: Link, it: Link) => {
    if (!isOrdered || !shareSlot(old, it) || !isPossible(old, it)) return false;
    if (!slots.get(it)?.isLast) return true;
    // The last column could as well have been dropped, and another added.
    const { optional, default: fallback } = it.theirs?.value ?? {};
    const hasValues = filled.get(it) ?? !optional;
    return hasValues && fallback === undefined && same(declared(old.base), declared(it.theirs));
  };

  const pairs: Pair[] = [];
  const unpaired = (all: readonly Link[]) => all.filter((it) => !pairs.flat().includes(it));
  const pairBy = (fits: (old: Link, fresh: Link) => boolean) =>
    pairs.push(...onlyFits(unpaired(lost), unpaired(fresh), fits));
  pairBy((old, it) => isAlike(old, it) && shareSlot(old, it));
  const certain = pairs.flat();
  pairBy((old, it) => isAlike(old, it) && filled.get(it) !== false);
  pairBy(isInPlace);
  for (const first of unpaired(lost).sort(byIndex)) {
    const run = unpaired(lost).filter((it) => shareSlot(first, it));
    const successors = unpaired(fresh).filter((it) => run.some((old) => isInPlace(old, it)));
    const inOrder = run.sort(byIndex).flatMap((old, at): Pair[] => {
      const it = successors[at];
      return it && isInPlace(old, it) ? [[old, it]] : [];
    });
    if (inOrder.length === run.length && run.length === successors.length) pairs.push(...inOrder);
  }

  const guarded = lost.filter((it) => isGuarded(it) && !certain.includes(it));
  const suspect = (link: Link) =>
    guarded.find((old) =>
      shareSlot(old, link)
        ? true
        : haveOneFamily(old, link) && filled.get(link) !== false && !certain.includes(link),
    );
  for (const link of fresh) {
    const [old] = pairs.find((pair) => pair[1] === link) ?? [];
    const source = suspect(link)?.base?.stored;
    const isSealed = old && (!old.ours || old.ours.value["hidden"]);
    const isOnlySuspect = old && guarded.length === 1 && guarded[0] === old;
    if (old && (source === undefined || isSealed || isOnlySuspect)) join(links, old, link);
    else if (source !== undefined) {
      link.mayBe = source;
      if (old) old.riskySuccessor = link;
    }
  }
  for (const old of links.filter((it) => it.ours && !it.theirs))
    old.lookalikes = links
      .filter((it) => isFresh(it) && haveOneFamily(old, it))
      .map((it) => it.theirs?.stored ?? "");
}

function byIndex(one: Link, other: Link): number {
  return (one.base?.index ?? 0) - (other.base?.index ?? 0);
}
