import { impliedType } from "../../model/field-rules.js";
import { asciiSnakeCase } from "../../naming/words.js";
import { nearest } from "../../runtime/text/nearest.js";
import { scalarTypes } from "../../runtime/values/field-types.js";
import { autoKinds, isNumeric, isTemporal } from "../../runtime/values/field.js";
import { earlier, isNewInSource, join, type Link, type Member, uniqueMatches } from "./links.js";
import { Slots } from "./slots.js";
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
export function guessRenames(links: Link[], evidence: Evidence): void {
  const { filled, isGuarded } = evidence;
  const lost = links.filter((it) => it.base && !it.theirs);
  const fresh = links.filter(isNewInSource);
  const slots = new Slots(links);
  const pairs = likelyPairs(lost, fresh, slots, evidence);
  const certain = pairs
    .filter(([old, it]) => areAlike(old.base, it.theirs) && slots.isOnlyPlace(old, it))
    .flat();
  const guarded = lost.filter((it) => isGuarded(it) && !certain.includes(it));
  // An empty column that stands after the guarded one's place was added.
  const mayBe = (old: Link, it: Link) =>
    slots.areShared(old, it)
      ? filled.get(it) !== false || slots.positionOf(it) <= slots.positionOf(old)
      : filled.get(it) !== false && haveOneFamily(old, it) && !certain.includes(it);
  for (const link of fresh) {
    const [old] = pairs.find((pair) => pair[1] === link) ?? [];
    const source = guarded.find((it) => it !== old && mayBe(it, link))?.base?.stored;
    const isHiddenOrRemoved = old && (!old.ours || old.ours.value["hidden"]);
    if (old && (source === undefined || isHiddenOrRemoved)) join(links, old, link);
    else if (source !== undefined) {
      link.suspectedOldName = source;
      if (old) old.riskySuccessor = link;
    }
  }
  for (const old of links.filter((it) => it.ours && !it.theirs))
    old.lookalikes = links
      .filter((it) => isNewInSource(it) && haveOneFamily(old, it))
      .map((it) => it.theirs?.stored ?? "");
}

function likelyPairs(
  lost: readonly Link[],
  fresh: readonly Link[],
  slots: Slots,
  { isOrdered, filled, isGuarded }: Evidence,
): Pair[] {
  const isPossible = (old: Link, it: Link) =>
    haveOneFamily(old, it) &&
    (isGuarded(old) || !it.theirs?.value["hidden"]) &&
    (filled.get(it) !== false || old.base?.value["optional"] === true);
  const isAlike = (old: Link, it: Link) => isPossible(old, it) && areAlike(old.base, it.theirs);
  const declared = (it?: Member) => without(it?.value ?? {}, ["column", "hidden", "ref"]);
  const isInPlace = (old: Link, it: Link) => {
    if (!isOrdered || !slots.areShared(old, it) || !isPossible(old, it)) return false;
    if (!slots.isLast(it)) return true;
    // The last column could as well have been dropped, and another added.
    const { optional, default: fallback } = it.theirs?.value ?? {};
    const hasValues = filled.get(it) ?? !optional;
    return hasValues && fallback === undefined && same(declared(old.base), declared(it.theirs));
  };

  const pairs: Pair[] = [];
  const unpaired = (all: readonly Link[]) => {
    const paired = new Set(pairs.flat());
    return all.filter((it) => !paired.has(it));
  };
  const pairBy = (fits: (old: Link, fresh: Link) => boolean) =>
    pairs.push(...uniqueMatches(unpaired(lost), unpaired(fresh), fits));
  pairBy((old, it) => isAlike(old, it) && slots.areShared(old, it));
  pairBy((old, it) => isInPlace(old, it) || (isAlike(old, it) && filled.get(it) !== false));
  // Neighbours that were all renamed keep their order.
  for (const run of [...new Set(lost.map((it) => slots.runOf(it)))].map(unpaired)) {
    const successors = unpaired(fresh).filter((it) => run.some((old) => isInPlace(old, it)));
    const inOrder = run.flatMap((old, at): Pair[] => {
      const it = successors[at];
      return it && isInPlace(old, it) ? [[old, it]] : [];
    });
    const isWhole = inOrder.length === run.length && run.length === successors.length;
    if (isWhole && run.length > 1) pairs.push(...inOrder);
  }
  return pairs;
}
