import { code } from "../../diagnostics/diagnostic.js";
import { impliedType } from "../../model/field-rules.js";
import { autoKinds } from "../../runtime/values/field.js";
import { Commented } from "../draft.js";
import type { Context } from "./context.js";
import { kindOf, spelledLike } from "./field-forms.js";
import { type FieldSection, sectionIn } from "./link-fields.js";
import { find, inEach, isIncluded, type Link, type Member } from "./links.js";
import { keepOurs, mergeItems, mergeOptions, mergeValue, reportKept } from "./merge-options.js";
import { edited, reportGone, reportOwn } from "./removals.js";
import {
  addsTo,
  commentedLike,
  interleave,
  keysOf,
  listOf,
  only,
  same,
  textsOf,
  type Tree,
  valueIn,
  without,
} from "./tree.js";

export interface Merge extends Context {
  readonly entities: readonly Link[];
}

/** The options that a field's type goes with. */
export const typeKeys = ["type", "enum", "list", "scale", "zone", "dateOrder", "timeFormat"];

/** The options that a column alone explains, in a spec whose history is not known. */
const columnKeys = [
  ...typeKeys,
  ..."ref onDelete auto length maxLength optional default unique readOnly".split(" "),
];

/** Returns a section's merged fields, and gives each link its merged member. */
export function mergeFields(links: readonly Link[], at: FieldSection, merge: Merge): Tree {
  const ours = at.owner.ours?.value[at.section];
  const merged = new Map(links.filter((it) => it.status !== "out").map((it) => [it.name, it]));
  for (const link of links) mergeField(link, at, merge);
  const kept = keysOf(ours).filter((it) => merged.get(it)?.status !== "gone");
  return Object.fromEntries(
    withNew(kept, links).map((name) => [
      name,
      merged.get(name)?.merged?.written ?? valueIn(ours, name),
    ]),
  );
}

/** Adds the names of the new links, each where the source has it. */
export function withNew(names: readonly string[], links: readonly Link[]): string[] {
  const inOrder = links
    .filter((it) => it.theirs && isIncluded(it))
    .sort((a, b) => (a.theirs?.index ?? 0) - (b.theirs?.index ?? 0));
  return interleave(
    names,
    inOrder.map(({ name }) => name),
    () => true,
  );
}

/** Leaves a link and its fields as the user has them. */
export function keep(link: Link): void {
  link.merged = link.ours;
  link.parts.forEach(keep);
}

function mergeField(link: Link, at: FieldSection, merge: Merge): void {
  const { ours, theirs, status, name } = link;
  const inner = sectionIn(link, at);
  if (status === "gone")
    reportGone(
      link,
      { path: inner.path, noun: "field", key: at.key, obstacle: obstacleOf(link, at, merge) },
      merge,
    );
  if (status === "own" && !at.owner.base && at.owner.theirs && !ours?.value["auto"])
    reportOwn(link, inner.path, merge);
  if (status === "own") keep(link);
  if (status === "out" && at.section === "input" && link.base?.value["optional"] && theirs)
    if (!theirs.value["optional"])
      merge.findings.push({
        code: "kept-edit",
        path: at.path,
        message: `${code(link.label)} is now required, and stays out because you removed it`,
        hint: `to take it, run this again with ${code(`--add '${link.label}'`)}`,
      });
  if (!theirs || !isIncluded(link)) return;
  const value = ours
    ? changed(link, ours, theirs, inner, merge)
    : added(link, theirs, inner, merge);
  const isSame = ours !== undefined && same(value, ours.value);
  const spelled = isSame ? ours.written : spelledLike(ours?.written, value);
  const isNewlyHidden = value["hidden"] && !ours?.value["hidden"];
  const written =
    link.suspectedOldName !== undefined && !theirs.value["hidden"] && value["hidden"]
      ? new Commented(
          spelled,
          `Hidden from callers, because it may be ${link.suspectedOldName}, renamed.`,
        )
      : !ours || isNewlyHidden
        ? commentedLike(theirs.written, spelled)
        : spelled;
  link.merged = { ...theirs, name, value, written };
}

function obstacleOf(link: Link, at: FieldSection, merge: Merge): string | undefined {
  if (hasEdits(link, at, merge)) return edited;
  return !link.base && link.lookalikes?.length ? "may have been renamed" : undefined;
}

/** Whether the user has added anything to a field that the source has lost. */
export function hasEdits(link: Link, at: FieldSection, merge: Merge): boolean {
  const { base, ours } = link;
  if (!ours) return false;
  const own = without(ours.value, [at.key, "fields"]);
  const known = base ? inOurNames(base, "base", merge) : only(own, columnKeys);
  const parts = link.parts.filter((it) => it.ours);
  return addsTo(own, known) || parts.some((it) => !it.base || hasEdits(it, at, merge));
}

function added(link: Link, theirs: Member, at: FieldSection, merge: Merge): Tree {
  const field = inOurNames(theirs, "theirs", merge);
  const isSuspected = link.suspectedOldName !== undefined && !field["hidden"];
  if (isSuspected)
    merge.notes.push(
      `${code(link.label)} is hidden, because it may be ${code(link.suspectedOldName ?? "")}, which callers must not see.`,
    );
  return {
    ...field,
    ...(link.name !== theirs.name && storedAs(link.name, theirs, at)),
    ...(isSuspected && { hidden: true, optional: true, default: undefined }),
    fields: field["fields"] && mergeFields(link.parts, at, merge),
  };
}

function storedAs(name: string, { stored, value }: Member, { key }: FieldSection): Tree {
  return { [key]: name === stored || value["in"] === "wholeBody" ? undefined : stored };
}

function changed(link: Link, mine: Member, now: Member, at: FieldSection, merge: Merge): Tree {
  const [ours, theirs] = [mine.value, inOurNames(now, "theirs", merge)];
  const base = link.base ? inOurNames(link.base, "base", merge) : assumed(ours, theirs, at, merge);
  const isOwnKind = kindOf(ours) !== kindOf(base) && kindOf(ours) !== kindOf(theirs);
  if (isOwnKind && kindOf(base) !== kindOf(theirs))
    reportKept([...at.path, "type"], spelledLike("", only(theirs, [...typeKeys, "ref"])), merge);
  // The source's limits and defaults are for its own type, and may not suit the user's.
  const ownKeys = isOwnKind
    ? [...keysOf(base), ...keysOf(theirs)].filter((it) => !independentKeys.includes(it))
    : [];
  if (isOwnKind) link.parts.forEach(keep);
  const fields = isOwnKind ? ours["fields"] : mergeFields(link.parts, at, merge);
  const trees = { base, ours, theirs };
  const merged = mergeOptions(trees, at.path, merge, {
    [at.key]: keepOurs,
    fields: () => (isOwnKind || keysOf(fields).length > 0 ? fields : undefined),
    // A hidden field stays hidden if it gets a harmless name, and takes no new default.
    hidden: (it) => it.ours ?? (it.base ? undefined : it.theirs),
    default: (it) => (ours["hidden"] ? it.ours : mergeValue(it, [...at.path, "default"], merge)),
    enum: (it) =>
      Object.values(it).every(Array.isArray)
        ? mergeChoices(inEach((version) => listOf(it[version])))
        : mergeValue(it, [...at.path, "enum"], merge),
    ...Object.fromEntries(ownKeys.map((key) => [key, keepOurs])),
  });
  const old = link.base?.stored;
  const isRenamed =
    old === undefined
      ? !merge.isData && mine.stored.toLowerCase() !== now.stored.toLowerCase()
      : old !== now.stored && mine.stored !== now.stored;
  if (!isRenamed) return merged;
  merge.notes.push(
    `${code(link.label)} is taken for ${code(mine.stored)}, renamed. The field is still ${code(link.name)}.`,
  );
  return { ...merged, ...storedAs(link.name, now, at) };
}

/** The options that hold whatever the field's type is. */
const independentKeys = [
  "optional",
  "description",
  "hidden",
  "readOnly",
  "unique",
  "in",
  "nullable",
  "allowReserved",
];

/** The user may write the choice "1" as a number. */
function mergeChoices(choices: Readonly<Record<"base" | "ours" | "theirs", readonly unknown[]>>) {
  const byText = new Map([...choices.theirs, ...choices.ours].map((it) => [String(it), it]));
  return mergeItems(inEach((it) => choices[it].map(String))).map((it) => byText.get(it));
}

/**
 * Stands in for a base that was not recorded. Every difference counts as the user's edit, except
 * where the field could not hold the stored values.
 */
function assumed(ours: Tree, theirs: Tree, { key }: FieldSection, { isData }: Context): Tree {
  const listed = listOf(ours["enum"]).map(String);
  const known = listOf(theirs["enum"]).filter((it) => listed.includes(String(it)));
  return {
    ...theirs,
    ...(key === "column" &&
      ours["enum"] !== undefined &&
      theirs["enum"] !== undefined && { enum: known }),
    ...(isData &&
      theirs["optional"] === true &&
      ours["default"] === undefined && { optional: undefined }),
  };
}

/** A reference takes the user's name for its entity, or its key's type if the spec lacks that entity. */
function inOurNames({ value }: Member, side: "base" | "theirs", merge: Merge): Tree {
  const target = find(merge.entities, side, value["ref"]);
  if (!target) return value;
  if (side === "base" ? target.ours : isIncluded(target)) return { ...value, ref: target.name };
  const key = find(target.parts, side, textsOf(target[side]?.value["key"] ?? "id")[0])?.[side];
  const origin = key ? inOurNames(key, side, merge) : {};
  const auto = autoKinds.find((it) => it === origin["auto"]);
  return {
    ...(auto && { type: impliedType(auto) }),
    ...only(origin, [...typeKeys, "ref"]),
    ...without(value, ["ref", "onDelete"]),
  };
}
