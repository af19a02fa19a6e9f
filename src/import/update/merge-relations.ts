import { stemOf } from "../relations.js";
import { find, inEach, type Link, linkMembers, membersOf } from "./links.js";
import { type Merge, withNew } from "./merge-fields.js";
import { type Ends, endsOf } from "./paths.js";
import { edited, reportGone } from "./removals.js";
import { nameNew } from "./statuses.js";
import { keysOf, textOf, type Tree, treeOf, valueIn, without } from "./tree.js";

/** Links an entity's relations by the references that they follow. */
export function linkRelations(entity: Link, entities: readonly Link[]): Link[] {
  return linkMembers(
    inEach((version) =>
      membersOf(entity[version]?.value["relations"], (name, written) => {
        const value = textOf(written) === undefined ? treeOf(written) : { from: written };
        const ends = endsOf(entities, version, value);
        const isOwn = !ends || value["where"] !== undefined;
        return { stored: isOwn ? name : `${ends.by.label} ${ends.through?.label}`, value };
      }),
    ),
  );
}

export function isEditedRelation({ ours, base }: Link): boolean {
  return ours !== undefined && (!base || hasOptions(ours.value));
}

function hasOptions(relation: Tree): boolean {
  return keysOf(without(relation, ["from", "through"])).length > 0;
}

/** Returns an entity's merged relations, once the fields of all entities are merged. */
export function mergeRelations(entity: Link, merge: Merge): unknown {
  const { entities } = merge;
  const ours = entity.ours?.value["relations"];
  const holds = ({ by, through }: Ends) =>
    find(entities, "merged", by.merged?.value["ref"]) === entity &&
    (!through || through.merged?.value["ref"] !== undefined);
  for (const link of entity.relations) {
    const side = link.ours ? "ours" : "theirs";
    const ends = endsOf(entities, side, link[side]?.value ?? {});
    const path = ["entities", entity.name, "relations", link.name];
    link.label = `${entity.name}.${link.name}`;
    if (link.ours) {
      // The compiler judges a relation that the user wrote.
      const isLost = ends && !holds(ends) && (link.base || !entity.base);
      link.status = isLost ? "gone" : "kept";
      link.merged = isLost ? undefined : link.ours;
      const obstacle = hasOptions(link.ours.value) ? edited : undefined;
      if (isLost) reportGone(link, { path, noun: "relation", obstacle }, merge);
      continue;
    }
    const parts = ends ? [ends.by, ...(ends.through ? [ends.through] : [])] : [];
    const isNew =
      entity.status === "new" ||
      (entity.base && !link.base) ||
      parts.some((it) => it.merged?.value["ref"] !== it.ours?.value["ref"]);
    const isUsable = ends && holds(ends) && parts.every((it) => !it.merged?.value["hidden"]);
    link.status = isNew && isUsable ? "new" : "out";
  }
  const fields = keysOf(entity.merged?.value["fields"]);
  nameNew(entity.relations, [...fields, ...fields.map(stemOf), ...keysOf(ours)]);
  for (const link of entity.relations.filter(({ status }) => status === "new")) {
    const ends = link.theirs && endsOf(entities, "theirs", link.theirs.value);
    if (!link.theirs || !ends) continue;
    const value = { from: `${ends.child.name}.${ends.by.name}`, through: ends.through?.name };
    const written = ends.through ? value : value.from;
    link.merged = { ...link.theirs, name: link.name, value, written };
  }
  const written = (name: string) => find(entity.relations, "merged", name)?.merged?.written;
  const names = withNew(keysOf(ours).filter(written), entity.relations);
  if (names.length === 0) return keysOf(ours).length === 0 ? ours : undefined;
  return Object.fromEntries(names.map((name) => [name, written(name) ?? valueIn(ours, name)]));
}
