import { splitPath } from "../../runtime/values/paths.js";
import { buckets } from "../../runtime/values/time.js";
import { stemOf } from "../relations.js";
import { find, type Link, type Side } from "./links.js";
import { textOf, type Tree } from "./tree.js";

/** A field or a relation, a reference that is followed, or a word that no version declares. */
export type Step = { readonly link: Link; readonly isFollowed: boolean } | string;

/** What a relation is made of. */
export interface Ends {
  readonly child: Link;
  readonly by: Link;
  readonly through: Link | undefined;
}

export function endsOf(entities: readonly Link[], side: Side, relation: Tree): Ends | undefined {
  const [entity, field] = splitPath(textOf(relation["from"]) ?? "");
  const child = find(entities, side, entity);
  const by = child && find(child.parts, side, field);
  const through = child && find(child.parts, side, relation["through"]);
  return child && by && (through || !relation["through"]) ? { child, by, through } : undefined;
}

/** Resolves a path in one version of the spec. Returns undefined if it leads nowhere there. */
export function follow(
  entities: readonly Link[],
  start: Link,
  side: Side,
  path: string,
): Step[] | undefined {
  const targetOf = (field: Link) => find(entities, side, field[side]?.value["ref"]);
  const steps: Step[] = [];
  const segments = splitPath(path);
  let owner: Link | undefined = start;
  for (const [at, segment] of segments.entries()) {
    if (!owner?.[side]) return undefined;
    const isLast = at === segments.length - 1;
    const relation = find(owner.relations, side, segment);
    const reference: Link | undefined = owner.parts.find(
      (it) => !isLast && it[side]?.value["ref"] && stemOf(it[side].name) === segment,
    );
    const link: Link | undefined = relation ?? reference ?? find(owner.parts, side, segment);
    // An entity without a key of its own has an `id` that is not declared.
    const isImplied = entities.includes(owner)
      ? segment === "id" && owner[side]?.value["key"] === undefined
      : buckets.some((it) => it === segment);
    if (!link) return isLast && isImplied ? [...steps, segment] : undefined;
    steps.push({ link, isFollowed: link === reference });
    const ends = relation && endsOf(entities, side, relation[side]?.value ?? {});
    if (relation) owner = ends?.through ? targetOf(ends.through) : ends?.child;
    else owner = reference ? targetOf(reference) : link;
  }
  return steps;
}

export function linksOn(steps: readonly Step[]): Link[] {
  return steps.flatMap((it) => (typeof it === "string" ? [] : [it.link]));
}

/** Spells a path with the merged spec's names, or with the new draft's. */
export function spell(steps: readonly Step[], side: "merged" | "theirs"): string[] {
  return steps.map((step) => {
    if (typeof step === "string") return step;
    const name = side === "theirs" ? (step.link.theirs?.name ?? "") : step.link.name;
    return step.isFollowed ? stemOf(name) : name;
  });
}
