import { snakeCase } from "change-case";
import { kinds } from "../../model/tools/kinds.js";
import { type EntityKind, entityKinds } from "../../spec/tool-schema.js";
import { pluralOf } from "./link-entities.js";
import {
  inEach,
  type Link,
  linkOf,
  type Member,
  membersOf,
  type Side,
  type Versions,
} from "./links.js";
import { toolKindsOf } from "./merge-entities.js";
import type { Merge } from "./merge-fields.js";
import { pathKeys, PathLists } from "./path-lists.js";
import { edited, reportGone } from "./removals.js";
import { addsTo, entriesOf, keysOf, only, type Tree, treeOf, valueIn, without } from "./tree.js";

/** Merges the named tools that an import writes in place of an entity's derived ones. */
export function mergeEntityTools(tools: Versions<Tree>, merge: Merge): Link[] {
  const members = inEach((it) =>
    membersOf(tools[it], (name, written) => ({ stored: name, value: treeOf(written) })),
  );
  return merge.entities.flatMap((entity) =>
    entityKinds.flatMap((kind) => {
      const found = inEach((version) =>
        members[version].filter(
          ({ value }) => entity[version] && value[kind] === entity[version].name,
        ),
      );
      const link = linkTool(found, { entity, kind, tools, merge });
      return link ? [link] : [];
    }),
  );
}

interface Subject {
  readonly entity: Link;
  readonly kind: EntityKind;
  readonly tools: Versions<Tree>;
  readonly merge: Merge;
}

function derivedName({ entity, kind }: Subject): string {
  const plural = pluralOf(entity.name, (entity.merged ?? entity.ours)?.value ?? {});
  return `${kind}_${kinds[kind].worksOn === "many" ? plural : snakeCase(entity.name)}`;
}

function linkTool(found: Versions<Member[]>, subject: Subject): Link | undefined {
  const { entity, kind, tools, merge } = subject;
  const [[base], [theirs]] = [found.base, found.theirs];
  const lists = new PathLists(merge.entities, entity);
  const name = derivedName(subject);
  const optionsOf = (key: string, ours: Member | undefined) => ({
    base: base?.value[key],
    ours: ours?.value[key],
    theirs: theirs?.value[key],
  });
  // The user may have renamed the tool, or have removed it and written another.
  const isCopy = (ours: Member) =>
    keysOf(only(base?.value ?? {}, pathKeys)).some(
      (key) => lists.likeness(optionsOf(key, ours)) > 0.7,
    );
  const [copy, second] = found.ours.filter(isCopy);
  const ours =
    found.ours.find((it) => it.name === name) ??
    found.ours.find((it) => it.name === base?.name) ??
    (second ? undefined : copy);
  if (theirs)
    for (const key of pathKeys) theirs.value[key] = lists.stabilized(optionsOf(key, ours));
  const offers = (side: Side) => {
    const declared = entity[side];
    return declared !== undefined && toolKindsOf(declared.value).includes(kind);
  };

  if (!ours) {
    // A tool that was derived until now keeps its arguments.
    const isNew =
      entity.status === "new" || (entity.base && !base && !offers("base") && !offers("ours"));
    const isOffered = entity.merged && (offers("merged") || !offers("theirs"));
    if (!theirs || !isNew || !isOffered || valueIn(tools.ours, name) !== undefined)
      return undefined;
    const options = entriesOf(only(theirs.value, pathKeys)).map(([key, it]) => [
      key,
      lists.usable(it),
    ]);
    const value: Tree = { ...theirs.value, [kind]: entity.name, ...Object.fromEntries(options) };
    if (keysOf(value).length === 1 && offers("merged")) return undefined;
    const merged = { ...theirs, name, value, written: value };
    return { ...linkOf(theirs, "theirs"), name, status: "new", merged };
  }
  if (!base && (entity.base || !entity.theirs)) return undefined;

  const link: Link = { ...linkOf(ours, "ours"), base, theirs, status: "kept" };
  if (base && !theirs && !offers("theirs")) {
    const isEdited =
      addsTo(without(ours.value, [kind, ...pathKeys]), base.value) ||
      pathKeys.some((key) => lists.isExtended(optionsOf(key, ours)));
    if (isEdited && entity.merged) return undefined;
    if (isEdited)
      reportGone(
        { ...link, label: entity.label },
        { path: ["tools", ours.name], noun: "tool", obstacle: edited },
        merge,
      );
    return { ...link, status: "gone" };
  }
  const options = keysOf(only(ours.value, pathKeys)).map((key) => [
    key,
    lists.merge(optionsOf(key, ours), base !== undefined),
  ]);
  const value: Tree = { ...ours.value, ...Object.fromEntries(options) };
  const isDerived = keysOf(value).length === 1 && ours.name === name && offers("merged");
  if (isDerived && options.length > 0) return { ...link, status: "gone" };
  return { ...link, merged: { ...ours, value, written: value } };
}
