import { snakeCase } from "change-case";
import { code } from "../../diagnostics/diagnostic.js";
import { defaultPlural } from "../../model/entity.js";
import { splitSheet } from "../../runtime/data/workbook/address.js";
import { areAlike } from "./column-renames.js";
import type { Context } from "./context.js";
import { fieldsIn } from "./field-forms.js";
import { linkFields } from "./link-fields.js";
import {
  earlier,
  inEach,
  isNewInSource,
  join,
  type Link,
  linkMembers,
  type Member,
  membersOf,
  uniqueMatches,
  type Versions,
} from "./links.js";
import { decideStatuses } from "./statuses.js";
import { keysOf, textOf, type Tree, treeOf } from "./tree.js";

/** Columns that many unrelated tables have. */
const commonColumn = /^(?:id|uuid|name|title|description|(?:created|updated)_?(?:at|on)?)$/;

export function pluralOf(name: string, entity: Tree): string {
  return snakeCase(textOf(entity["plural"]) ?? defaultPlural(name));
}

/** Returns what the source calls an entity. */
export function storedNameOf(name: string, entity: Tree): string {
  return sheetOf(entity) ?? textOf(entity["table"]) ?? pluralOf(name, entity);
}

export function sheetOf(entity: Tree): string | undefined {
  return splitSheet(textOf(entity["data"]) ?? "").sheet;
}

/** Links the entities and their fields, and decides what becomes of each. */
export async function linkEntities(specs: Versions<Tree>, context: Context): Promise<Link[]> {
  const members = inEach((version) =>
    membersOf(specs[version]["entities"], (name, written) => {
      const value = treeOf(written);
      const stored = storedNameOf(name, value);
      return version !== "ours" || context.isFromSource(name) ? { stored, value } : undefined;
    }),
  );
  const links = linkMembers(members);
  const [first, ...others] = links;
  // A file with one list of records stores no name for it.
  if (context.isData && first && Object.values(members).every(({ length }) => length <= 1))
    for (const other of others) join(links, first, other);
  guessRenames(links);

  for (const link of links) link.label = (link.theirs ?? earlier(link))?.stored ?? link.name;
  decideStatuses(links, { path: ["entities"], taken: keysOf(specs.ours["entities"]) }, context);
  for (const link of links) {
    const { base, theirs, status, label, name } = link;
    if (base && theirs && base.stored !== theirs.stored && status === "out")
      context.notes.push(
        `${code(label)} is taken for ${code(base.stored)}, which you removed, and stays out.`,
      );
    const path = ["entities", name];
    link.parts = await linkFields({ owner: link, path, section: "fields", key: "column" }, context);
  }
  return links;
}

function columnsOf(entity: Member | undefined): string[] {
  return fieldsIn(entity?.value["fields"], "column").map(({ stored }) => stored.toLowerCase());
}

/** Joins each table that has gone to the fresh one that it likely is, by their columns. */
function guessRenames(links: Link[]): void {
  const lost = links.filter((it) => !it.theirs);
  const fresh = links.filter(isNewInSource);
  const columns = new Map(
    [...lost, ...fresh].map((it) => [it, columnsOf(earlier(it) ?? it.theirs)]),
  );
  const shared = (old: Link, it: Link) =>
    (columns.get(old) ?? []).filter((name) => columns.get(it)?.includes(name));
  const resembles = (old: Link, it: Link) =>
    2 * shared(old, it).length >=
    Math.min(...[old, it].map((one) => columns.get(one)?.length ?? 0));
  const referrers = (link: Link, side: "base" | "theirs") =>
    links.flatMap((it, at) =>
      fieldsIn(it.base && it.theirs && it[side]?.value["fields"], "column")
        .filter(({ value }) => value["ref"] === link[side]?.name)
        .map(({ stored }) => `${at} ${stored}`),
    );
  const isLikely = (old: Link, it: Link) => {
    if (!resembles(old, it)) return false;
    const distinctive = shared(old, it).filter((name) => !commonColumn.test(name));
    const most = Math.max(...[old, it].map((one) => columns.get(one)?.length ?? 0));
    return (
      areAlike(old.base, it.theirs) ||
      (distinctive.length > 1 && 3 * shared(old, it).length >= 2 * most) ||
      (distinctive.length > 0 && shared(old, it).length === most) ||
      referrers(old, "base").some((one) => referrers(it, "theirs").includes(one))
    );
  };
  const recorded = lost.filter(({ base }) => base);
  // Two tables that share only an id tell nothing about each other.
  const isSuspect = (old: Link, it: Link) =>
    isLikely(old, it) || (resembles(old, it) && shared(old, it).some((name) => name !== "id"));
  const pairs = uniqueMatches(recorded, fresh, isLikely);
  for (const link of fresh) {
    const [old] = pairs.find((pair) => pair[1] === link) ?? [];
    const removed = recorded.find(
      (it) => !it.ours && !pairs.flat().includes(it) && isSuspect(it, link),
    );
    if (old && (!removed || !old.ours)) join(links, old, link);
    else if (removed?.base) {
      link.suspectedOldName = removed.base.stored;
      if (old) old.riskySuccessor = link;
    }
  }
  for (const old of lost.filter((it) => !it.theirs))
    old.lookalikes = links
      .filter((it) => isNewInSource(it) && isSuspect(old, it))
      .map((it) => it.theirs?.stored ?? "");
}
