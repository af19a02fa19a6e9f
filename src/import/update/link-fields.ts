import { code } from "../../diagnostics/diagnostic.js";
import { normalizeName } from "../../runtime/data/names.js";
import { guessRenames } from "./column-renames.js";
import type { Context } from "./context.js";
import { fieldsIn, type StoredKey } from "./field-forms.js";
import { inEach, isNewInSource, joinMatching, type Link, linkMembers } from "./links.js";
import { decideStatuses } from "./statuses.js";
import { entriesOf, keysOf, textsOf, treeOf } from "./tree.js";

/** A mapping of fields in an entity, an HTTP tool or another field. */
export interface FieldSection {
  readonly owner: Link;
  /** The keys that lead to the owner in the spec. */
  readonly path: readonly string[];
  readonly section: "fields" | "input" | "output";
  readonly key: StoredKey;
}

function isTable({ path, key }: FieldSection): boolean {
  return key === "column" && path.length === 2;
}

export function sectionIn(link: Link, { path, section, key }: FieldSection): FieldSection {
  return { owner: link, path: [...path, section, link.name], section: "fields", key };
}

/** Links the fields of a section and their parts, and decides what becomes of each. */
export async function linkFields(at: FieldSection, context: Context): Promise<Link[]> {
  const { owner, section, key } = at;
  const links = linkMembers(inEach((it) => fieldsIn(owner[it]?.value[section], key)));
  // Without a base, only a different spelling is taken for the same column.
  joinMatching(
    links,
    ({ base, ours }, { theirs }) =>
      !base && normalizeName(ours?.stored ?? "") === normalizeName(theirs?.stored ?? ""),
  );
  const filled = new Map<Link, boolean | undefined>();
  if (isTable(at) && owner.theirs && links.some((it) => it.base && !it.theirs))
    for (const link of links.filter(isNewInSource))
      filled.set(link, await context.isFilled(owner.theirs.stored, link.theirs?.stored ?? ""));
  const hiddenByRoles = entriesOf(owner.ours?.value["access"]).flatMap(([, grant]) =>
    textsOf(treeOf(grant)["hide"]),
  );
  guessRenames(links, {
    isOrdered: key === "column",
    filled,
    isGuarded: ({ ours }) =>
      !ours || ours.value["hidden"] === true || hiddenByRoles.includes(ours.name),
  });

  for (const link of links)
    link.label = `${owner.label}.${(link.theirs ?? link.base ?? link.ours)?.stored}`;
  const ours = owner.ours?.value ?? {};
  const taken = [...keysOf(ours[section]), ...keysOf(ours["relations"])];
  decideStatuses(links, { path: [...at.path, section], owner, taken }, context);
  for (const link of links) {
    const { base, theirs, status } = link;
    // A table's fields all come from its columns, which is not so for a data file or a request.
    const isColumn = isTable(at) && !context.isData && owner.status === "kept" && !owner.base;
    if (status === "own" && isColumn && !textsOf(ours["key"] ?? "id").includes(link.name))
      link.status = "gone";
    if (
      base &&
      theirs &&
      base.stored !== theirs.stored &&
      status === "out" &&
      owner.status === "kept"
    )
      context.notes.push(
        `${code(link.label)} is taken for ${code(base.stored)}, which you removed, and stays out.`,
      );
    link.parts = await linkFields(sectionIn(link, at), context);
  }
  return links;
}
