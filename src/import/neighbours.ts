import { isBinary, isLarge } from "../runtime/values/field.js";
import { hasType, labelsAmong, type Leaf, topPaths } from "./ranking.js";
import {
  type DraftRelation,
  labelsThrough,
  type Linkable,
  relationsOf,
  stemOf,
} from "./relations.js";

const maxShownRelations = 3;
const maxChildFields = 8;

/** Chooses the related records that an entity's typed tools show. */
export class Neighbours {
  readonly relations: readonly DraftRelation[];
  readonly #entity: Linkable;
  readonly #all: readonly Linkable[];

  constructor(entity: Linkable, all: readonly Linkable[]) {
    this.#entity = entity;
    this.#all = all;
    this.relations = relationsOf(entity, all);
  }

  /** Returns the fields that name the record which a path refers to, if it is a reference. */
  labelsOf(path: string, entity = this.#entity): Leaf[] {
    const ref = entity.leaves.find((it) => it.path === path)?.ref;
    const target = this.#all.find(({ name }) => name === ref);
    return labelsThrough(stemOf(path), target);
  }

  /** Puts the referred record's name after each reference. */
  withLabels(paths: readonly string[], entity = this.#entity): string[] {
    return paths.flatMap((path) => [path, ...this.labelsOf(path, entity).map((it) => it.path)]);
  }

  /** The names on the far side of link tables, to find a film by its actor. */
  get linkedLabels(): Leaf[] {
    return this.relations
      .filter(({ kind }) => kind === "linked")
      .slice(0, maxShownRelations)
      .flatMap(({ name, child }) => labelsThrough(name, child).slice(-1));
  }

  /** Returns what `get` shows: all `names`, with labels, parts and linked records. Undefined keeps the default. */
  recordPaths(names: readonly string[]): unknown[] | undefined {
    // `returns` would show bytes in full.
    if (this.#entity.leaves.some(hasType(isBinary))) return undefined;
    const children = this.relations
      .filter(({ kind }) => kind !== "other")
      .slice(0, maxShownRelations)
      .map((relation) => [relation.name, this.#childPaths(relation)] as const)
      .filter(([, paths]) => paths.length > 0)
      .map(([name, paths]) => ({ [name]: paths }));
    const paths = [...this.withLabels(names), ...children];
    return paths.length > names.length ? paths : undefined;
  }

  #childPaths({ child, kind, by }: DraftRelation): string[] {
    const key = child.leaves.filter(({ isKey }) => isKey).map(({ path }) => path);
    if (kind === "linked")
      return [...key, ...labelsAmong(child.name, child.leaves).map(({ path }) => path)];
    const short = child.leaves.filter(
      (it) => it.path !== by && !it.fields && !hasType(isLarge)(it),
    );
    return this.withLabels(topPaths(short, maxChildFields), child);
  }
}
