import { code } from "../../diagnostics/diagnostic.js";
import { defaultPlural } from "../../model/entity.js";
import { splitSheet, withSheet } from "../../runtime/data/workbook/address.js";
import { NameAllocator } from "../names.js";
import { pluralOf, sheetOf } from "./link-entities.js";
import type { FieldSection } from "./link-fields.js";
import { find, inEach, isIncluded, type Link, type Member, type Versions } from "./links.js";
import { hasEdits, keep, type Merge, mergeFields, withNew } from "./merge-fields.js";
import { keepOurs, mergeItems, mergeOptions, mergeValue } from "./merge-options.js";
import { isEditedRelation, linkRelations, mergeRelations } from "./merge-relations.js";
import { PathLists } from "./path-lists.js";
import { edited, reportGone, reportOwn } from "./removals.js";
import {
  addsTo,
  bare,
  commentedLike,
  entriesOf,
  keysOf,
  listOf,
  textOf,
  textsOf,
  type Tree,
  treeOf,
  valueIn,
  without,
} from "./tree.js";
import { widenEntity } from "./widen.js";

/** Returns the kinds of tool that an entity's `tools` stands for. */
export function toolKindsOf(entity: Tree): string[] {
  const tools = bare(entity["tools"]);
  if (tools === "crud") return ["get", "search", "create", "update", "delete"];
  if (tools !== undefined) return textsOf(tools);
  return textsOf(entity["key"] ?? "id").length > 0 ? ["get", "search"] : ["search"];
}

/** Returns the spec's merged `entities`. */
export function mergeEntities(ours: unknown, merge: Merge): Tree {
  const { entities } = merge;
  for (const link of entities) link.relations = linkRelations(link, entities);
  if (merge.isData) entities.forEach(widenEntity);
  // Each stage needs the results of the one before it, for all entities.
  for (const link of entities) mergeOwnFields(link, merge);
  const merging = entities.filter((it) => it.theirs && isIncluded(it));
  const relations = new Map(merging.map((it) => [it, mergeRelations(it, merge)]));
  const plurals = entriesOf(ours).map(([name, it]) => pluralOf(name, treeOf(it)));
  for (const link of merging) {
    const { ours: mine, theirs, merged } = link;
    if (!theirs || !merged) continue;
    const parts = { fields: merged.value["fields"], relations: relations.get(link) };
    const value = mine
      ? changed(link, mine, theirs, parts, merge)
      : { ...added(link, theirs, plurals, merge), ...parts };
    link.merged = {
      ...merged,
      value,
      written: mine ? value : commentedLike(theirs.written, value),
    };
  }
  const kept = keysOf(ours).filter((name) => find(entities, "ours", name)?.status !== "gone");
  return Object.fromEntries(
    withNew(kept, entities).map((name) => [
      name,
      find(entities, "merged", name)?.merged?.written ?? valueIn(ours, name),
    ]),
  );
}

function sectionOf(link: Link): FieldSection {
  return { owner: link, path: ["entities", link.name], section: "fields", key: "column" };
}

function mergeOwnFields(link: Link, merge: Merge): void {
  const { ours, theirs, status, name } = link;
  const at = sectionOf(link);
  if (status === "gone") {
    const key = merge.isData ? {} : { key: "table" };
    const obstacle = obstacleOf(link, merge);
    reportGone(link, { path: at.path, noun: "entity", ...key, obstacle }, merge);
  }
  if (status === "own") {
    keep(link);
    for (const relation of link.relations) relation.merged = relation.ours;
    if (!merge.hasBase) reportOwn(link, at.path, merge);
  }
  if (!theirs || !isIncluded(link)) return;
  const fields = mergeFields(link.parts, at, merge);
  link.merged = { ...theirs, name, value: { ...(ours ?? theirs).value, fields } };
}

function obstacleOf(link: Link, merge: Merge): string | undefined {
  const [ours, base] = [link.ours?.value ?? {}, inOurNames(link, "base")];
  const fields = link.parts.filter((it) => it.ours);
  const isEdited =
    addsTo(
      without(ours, ["plural", "table", "data", "summary", "fields", "relations", "tools"]),
      base,
    ) ||
    addsTo(toolKindsOf(ours), toolKindsOf(base)) ||
    fields.length < keysOf(ours["fields"]).length ||
    fields.some((it) => !it.base || hasEdits(it, sectionOf(link), merge)) ||
    link.relations.some(isEditedRelation) ||
    new PathLists(merge.entities, link).isExtended(inEach((it) => link[it]?.value["summary"]));
  if (isEdited) return edited;
  const [pattern] = merge.newlyUnmatched.only;
  if (pattern !== undefined)
    return `${code(`--only ${pattern}`)} no longer matches anything, so its new name would need another \`--only\``;
  // Under a new entity, its removed fields would be served again.
  const isNarrowed = link.parts.some((it) => !it.ours);
  return isNarrowed && link.lookalikes?.length ? "a new table resembles it" : undefined;
}

/** Returns a draft's entity with the merged spec's names in `key` and `unique`. */
function inOurNames(link: Link, side: "base" | "theirs"): Tree {
  const entity = link[side]?.value ?? {};
  const fieldOf = (name: string) => find(link.parts, side, name);
  const names = (value: unknown) => textsOf(value).map((it) => fieldOf(it)?.name ?? it);
  const key = names(entity["key"] ?? "id");
  const unique = listOf(entity["unique"]).filter((group) =>
    textsOf(group).every((it) => fieldOf(it)?.[side === "base" ? "ours" : "merged"]),
  );
  return {
    ...entity,
    key: key.join() === "id" ? undefined : key.length === 1 ? key[0] : key,
    unique: unique.length > 0 ? unique.map(names) : undefined,
  };
}

function added(link: Link, theirs: Member, plurals: string[], merge: Merge): Tree {
  const { name } = link;
  const entity = inOurNames(link, "theirs");
  const wanted = name === theirs.name ? pluralOf(name, entity) : defaultPlural(name);
  const plural = new NameAllocator("records", { taken: plurals }).claim(wanted);
  plurals.push(plural);
  const table =
    textOf(entity["table"]) ?? (sheetOf(entity) ? plural : pluralOf(theirs.name, entity));
  const summary =
    entity["summary"] && new PathLists(merge.entities, link).usable(entity["summary"]);
  return {
    ...entity,
    plural: plural === defaultPlural(name) ? undefined : plural,
    table: table === plural ? undefined : table,
    summary,
  };
}

function changed(link: Link, mine: Member, now: Member, parts: Tree, merge: Merge): Tree {
  const { path } = sectionOf(link);
  const lists = new PathLists(merge.entities, link);
  stabilizeAggregate(link);
  now.value["summary"] = lists.stabilized(inEach((it) => link[it]?.value["summary"]));
  const theirs: Tree = { ...inOurNames(link, "theirs"), relations: parts["relations"] };
  const base = link.base ? inOurNames(link, "base") : theirs;
  const trees = { base, ours: mine.value, theirs };
  const keys = inEach((it) => textsOf(trees[it]["key"] ?? "id").join());
  const merged = mergeOptions(trees, path, merge, {
    plural: keepOurs,
    table: keepOurs,
    data: (it) => mergeData(it, merge),
    fields: () => parts["fields"],
    relations: () => parts["relations"],
    key: (it) =>
      keys.base === keys.theirs || keys.ours === keys.theirs
        ? it.ours
        : mergeValue(
            keys.ours === keys.base ? { ...it, base: it.ours } : it,
            [...path, "key"],
            merge,
          ),
    tools: () => mergeTools(trees, path, merge),
    summary: (it) => lists.merge(it, link.base !== undefined),
    unique: (it) => mergeUnique(it, link),
  });
  const old = link.base?.stored;
  const hasTable = !merge.isData || theirs["table"] !== undefined || merge.entities.length > 1;
  if (old === undefined || old === now.stored || mine.stored === now.stored) return merged;
  if (!hasTable && !sheetOf(theirs)) return merged;
  merge.notes.push(
    `${code(now.stored)} is taken for ${code(mine.stored)}, renamed. The entity is still ${code(link.name)}.`,
  );
  if (sheetOf(theirs)) return merged;
  const table = now.stored === pluralOf(link.name, mine.value) ? undefined : now.stored;
  return { ...("table" in merged ? {} : { table }), ...merged, table };
}

/**
 * A draft has `aggregate` where the columns suggest it. For an entity that exists, callers may rely
 * on the tool, and a new one would bypass the conditions that the user gave the others.
 */
function stabilizeAggregate({ base, theirs }: Link): void {
  if (!base || !theirs) return;
  const [before, now] = [toolKindsOf(base.value), toolKindsOf(theirs.value)];
  const isTyped = before.includes("search") && now.includes("search");
  if (!isTyped || before.includes("aggregate") === now.includes("aggregate")) return;
  const others = now.filter((it) => it !== "aggregate");
  const tools = before.includes("aggregate") ? [...others, "aggregate"] : others;
  theirs.value["tools"] = commentedLike(theirs.value["tools"], tools);
}

/** The file stays the one that the spec names, unless that has gone. */
function mergeData({ base, ours, theirs }: Versions<unknown>, { isMoved }: Merge): unknown {
  if (ours === undefined || theirs === undefined) return base === undefined ? ours : undefined;
  const [mine, now] = [splitSheet(textOf(ours) ?? ""), splitSheet(textOf(theirs) ?? "")];
  if (isMoved) return theirs;
  return now.sheet === undefined || now.sheet === mine.sheet
    ? ours
    : withSheet(mine.path, now.sheet);
}

/** Where the user has chosen the tools, none is added. */
function mergeTools(trees: Versions<Tree>, path: readonly string[], merge: Merge): unknown {
  const { base, ours, theirs } = inEach((it) => toolKindsOf(trees[it]));
  const areEqual = (one: string[], other: string[]) =>
    [...one].sort().join() === [...other].sort().join();
  if (areEqual(base, theirs) || areEqual(ours, theirs)) return trees.ours["tools"];
  // Without `access`, a derived tool is open to every role.
  const isOpen = merge.hasRoles && trees.ours["access"] === undefined;
  if (areEqual(ours, base) && !isOpen) return trees.theirs["tools"];
  const offered = theirs.filter((it) => !base.includes(it) && !ours.includes(it));
  if (offered.length > 0)
    merge.findings.push({
      code: "kept-edit",
      path: [...path, "tools"],
      message: `your \`tools\` is kept, although an import would now add ${code(offered.join(", "))}`,
      hint: "add what you want of that",
    });
  const kept = ours.filter((it) => theirs.includes(it) || !base.includes(it));
  return kept.length === ours.length
    ? trees.ours["tools"]
    : commentedLike(trees.theirs["tools"], kept);
}

function mergeUnique(groups: Versions<unknown>, link: Link): unknown {
  const texts = inEach((it) => listOf(groups[it]).map((group) => textsOf(group).join()));
  const merged = mergeItems(texts)
    .map((it) => it.split(","))
    .filter(
      (group) => link.base || group.every((it) => find(link.parts, "ours", it)?.status !== "gone"),
    );
  return merged.length > 0 ? merged : texts.ours.length > 0 ? undefined : groups.ours;
}
