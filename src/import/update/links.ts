import { entriesOf, type Tree } from "./tree.js";

/** An entity, field, relation or tool, as one version of the spec declares it. */
export interface Member {
  readonly name: string;
  /** What the source calls it. */
  readonly stored: string;
  /** Its position among its siblings. */
  readonly index: number;
  /** The declaration as it is written. */
  readonly written: unknown;
  /** The declaration in its long form. */
  value: Tree;
}

/** `base` is the last import's draft, `ours` the user's spec, and `theirs` the source's draft now. */
export type Version = "base" | "ours" | "theirs";

export type Side = Version | "merged";

export type Versions<T> = Readonly<Record<Version, T>>;

/** The members that stand for the same table, column or operation in each version, under any name. */
export interface Link extends Partial<Record<Side, Member | undefined>> {
  /** Its name in the merged spec. */
  name: string;
  /** Its name in the source, after its owners': `orders.note`. */
  label: string;
  /** `own` is the user's alone, `gone` has left the source, and `out` is not in the spec. */
  status: "kept" | "own" | "gone" | "new" | "out";
  /** Its fields. */
  parts: Link[];
  relations: Link[];
  /** For a new link: the hidden or removed member that it may be a rename of. */
  suspectedOldName?: string;
  /** For a link that has gone: the new names that it may have, although none is likely. */
  lookalikes?: string[];
  /** For a link that has gone: its likely successor, which may also be a hidden or removed member. */
  riskySuccessor?: Link;
}

export function inEach<T>(make: (version: Version) => T): Versions<T> {
  return { base: make("base"), ours: make("ours"), theirs: make("theirs") };
}

/** `read` returns undefined for an entry that does not come from the source. */
export function membersOf(
  section: unknown,
  read: (name: string, written: unknown) => Pick<Member, "stored" | "value"> | undefined,
): Member[] {
  return entriesOf(section).flatMap(([name, written], index) => {
    const member = read(name, written);
    return member ? [{ name, written, index, ...member }] : [];
  });
}

export function linkOf(member: Member, side: Version): Link {
  const { name, stored: label } = member;
  return { name, label, status: "own", parts: [], relations: [], [side]: member };
}

export function isIncluded({ status }: Link): boolean {
  return status !== "gone" && status !== "out";
}

/** Whether the source has it for the first time. */
export function isNewInSource({ base, ours }: Link): boolean {
  return !base && !ours;
}

/** Returns what the last import or else the user declared. */
export function earlier({ base, ours }: Link): Member | undefined {
  return base ?? ours;
}

export function find(links: readonly Link[], side: Side, name: unknown): Link | undefined {
  return name === undefined ? undefined : links.find((it) => it[side]?.name === name);
}

const stored = (member?: Member) => member?.stored.toLowerCase();
const storedAndName = (member?: Member) => member && `${member.name} ${member.stored}`;

/** Links the members that have the same stored name. The user's own names may be anything. */
export function linkMembers(members: Versions<readonly Member[]>): Link[] {
  const links = members.ours.map((it) => linkOf(it, "ours"));
  const free = { base: new Set(members.base), theirs: new Set(members.theirs) };
  const attach = (
    side: "base" | "theirs",
    keyOf: (member?: Member) => string | undefined,
    wanted: (link: Link) => Member | undefined,
  ) => {
    const byKey = new Map([...free[side]].reverse().map((it) => [keyOf(it), it]));
    for (const link of links.filter((it) => !it[side] && wanted(it))) {
      const member = byKey.get(keyOf(wanted(link)));
      if (member && free[side].delete(member)) link[side] = member;
    }
  };
  for (const side of ["base", "theirs"] as const)
    for (const key of [storedAndName, stored]) attach(side, key, (it) => it.ours);
  // The user may have followed a rename by hand.
  const current = new Set(members.theirs.map(stored));
  attach(
    "base",
    (it) => it?.name,
    (link) => {
      const namesake = members.base.find(({ name }) => name === link.name);
      return link.theirs && current.has(stored(namesake)) ? undefined : link.ours;
    },
  );
  links.push(...[...free.base].map((it) => linkOf(it, "base")));
  for (const key of [storedAndName, stored]) attach("theirs", key, (it) => it.base);
  return [...links, ...[...free.theirs].map((it) => linkOf(it, "theirs"))];
}

/** Makes one link of two that stand for the same thing. */
export function join(links: Link[], link: Link, other: Link): void {
  link.base ??= other.base;
  link.theirs ??= other.theirs;
  links.splice(links.indexOf(other), 1);
}

/** Returns the matching pairs in which neither side matches anything else. */
export function uniqueMatches(
  old: readonly Link[],
  fresh: readonly Link[],
  fits: (old: Link, fresh: Link) => boolean,
): [Link, Link][] {
  const pairs = old.flatMap((one) =>
    fresh.filter((it) => fits(one, it)).map((it): [Link, Link] => [one, it]),
  );
  const counts = new Map<Link, number>();
  for (const link of pairs.flat()) counts.set(link, (counts.get(link) ?? 0) + 1);
  return pairs.filter((pair) => pair.every((it) => counts.get(it) === 1));
}

/** Joins each link that the source has lost to the only new one that matches it. */
export function joinMatching(links: Link[], fits: (old: Link, fresh: Link) => boolean): void {
  const lost = links.filter((it) => !it.theirs);
  for (const [old, fresh] of uniqueMatches(lost, links.filter(isNewInSource), fits))
    join(links, old, fresh);
}
