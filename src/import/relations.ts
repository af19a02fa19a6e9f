import { isDotted } from "../runtime/values/paths.js";
import type { DraftEntity } from "./fields.js";
import { NameAllocator } from "./names.js";
import { isTime, type Leaf, labelsAmong } from "./ranking.js";

/** An entity, with the fields that callers see. */
export interface Linkable {
  readonly name: string;
  readonly plural: string;
  readonly leaves: readonly Leaf[];
  /** The names of all its fields, hidden ones too. */
  readonly fieldNames: readonly string[];
  readonly draft?: Pick<DraftEntity, "backNames">;
}

export interface DraftRelation {
  readonly name: string;
  readonly declaration: string | { readonly from: string; readonly through: string };
  readonly child: Linkable;
  /** A link's far side, a part of the parent such as an order's line, or any other record. */
  readonly kind: "linked" | "part" | "other";
  /** The child's field that refers to the parent, if it has one. */
  readonly by?: string;
}

/** The name of a reference in paths. */
export const stemOf = (name: string) => name.replace(/(?<=.)_id$/, "");

const referencesOf = ({ leaves }: Linkable) => leaves.filter((it) => it.ref && !isDotted(it.path));

/**
 * A link table has two references that identify a row. If it also has values of its own, such as a
 * quantity, its rows are worth showing too.
 */
function linkOf(entity: Linkable): { ends: Leaf[]; hasValues: boolean } | undefined {
  const references = referencesOf(entity);
  const key = entity.leaves.filter(({ isKey }) => isKey);
  const isKeyed = key.length === 2 && key.every((it) => references.includes(it));
  const ends = isKeyed ? key : references;
  const others = entity.leaves.filter((it) => !ends.includes(it) && !it.isKey);
  // A link keyed by its two ends may also note when it was made or changed.
  const hasValues = others.some((it) => !isKeyed || !isTime(it));
  const isLink = isKeyed || (ends.length === 2 && !hasValues && !ends.some((it) => it.isKey));
  return isLink ? { ends, hasValues } : undefined;
}

/** Returns an entity's relations: one for each reference to it, and one across each link table. */
export function relationsOf(parent: Linkable, all: readonly Linkable[]): DraftRelation[] {
  const names = new NameAllocator("field", {
    taken: parent.fieldNames.flatMap((name) => [name, stemOf(name)]),
  });
  const children = all.filter(({ leaves }) => leaves.some(({ ref }) => ref === parent.name));
  const drafts = children.flatMap((entity) => {
    const toParent = referencesOf(entity).filter(({ ref }) => ref === parent.name);
    const link = linkOf(entity);
    return toParent.flatMap((reference) => {
      const from = `${entity.name}.${reference.path}`;
      const end = link?.ends.includes(reference) && link.ends.find((it) => it !== reference);
      const far = end && all.find(({ name }) => name === end.ref);
      const isPart = entity.name.startsWith(`${parent.name}_`) && !reference.optional;
      const given = entity.draft?.backNames?.get(reference.path);
      const own = {
        name: given ?? entity.plural,
        qualifier: `by_${stemOf(reference.path)}`,
        isAmbiguous: given === undefined && (toParent.length > 1 || entity === parent),
        declaration: from,
        child: entity,
        kind: isPart ? ("part" as const) : ("other" as const),
        by: reference.path,
      };
      if (!end || !far) return [own];
      const givenToLinked = link?.hasValues ? undefined : given;
      const linked = {
        name: givenToLinked ?? far.plural,
        qualifier: far === parent ? `as_${stemOf(end.path)}` : `via_${entity.plural}`,
        isAmbiguous: givenToLinked === undefined && far === parent,
        declaration: { from, through: end.path },
        child: far,
        kind: link?.hasValues ? ("other" as const) : ("linked" as const),
      };
      return link?.hasValues ? [own, linked] : [linked];
    });
  });
  return drafts.map(({ name, qualifier, isAmbiguous, ...relation }, at) => {
    const isShared = drafts.some((it, other) => other !== at && it.name === name);
    return {
      ...relation,
      name: names.claim(isAmbiguous || isShared ? `${name}_${qualifier}` : name),
    };
  });
}

/** Returns the fields that name the record behind a reference or a relation, with their whole paths. */
export function labelsThrough(step: string, target: Linkable | undefined): Leaf[] {
  return labelsAmong(target?.name ?? "", target?.leaves ?? []).map((it) => ({
    ...it,
    path: `${step}.${it.path}`,
    isKey: false,
  }));
}
