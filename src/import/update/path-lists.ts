import { splitPath } from "../../runtime/values/paths.js";
import { kindOf } from "./field-forms.js";
import { type Link, type Version, type Versions } from "./links.js";
import { follow, linksOn, spell, type Step } from "./paths.js";
import { entriesOf, interleave, isTree, listOf, same, textOf, type Tree, treeOf } from "./tree.js";

/** The options that list an entity's paths, among those that an import writes. */
export const pathKeys = ["summary", "returns", "filters", "query", "groupBy", "metrics"];

/** One path of such an option. */
interface Item {
  readonly path: string;
  /** Whether it is listed under its relation: `{ lines: [quantity] }`. */
  readonly isNested?: boolean;
  /** Its argument, if the filters are a mapping. */
  readonly filter?: readonly [name: string, declaration: Tree];
  /** The user's text, if it is more than an import would write. */
  readonly written?: unknown;
}

function itemsOf(option: unknown): Item[] {
  if (isTree(option))
    return entriesOf(option).map(([name, it]) => ({
      path: textOf(treeOf(it)["field"]) ?? name,
      filter: [name, treeOf(it)],
    }));
  return listOf(option).flatMap((written): Item[] => {
    if (typeof written === "string") return [{ path: written }];
    const [[relation, inner] = ["", []], second] = entriesOf(written);
    const paths = listOf(inner).flatMap((it) => textOf(it) ?? []);
    return second || paths.length < listOf(inner).length
      ? [{ path: JSON.stringify(written), written }]
      : paths.map((it) => ({ path: `${relation}.${it}`, isNested: true }));
  });
}

function optionOf(items: readonly Item[], isMapping: boolean): unknown {
  if (isMapping) {
    const filters = items.map(({ path, filter }) => {
      const [name, declaration] = filter ?? [path.replaceAll(".", "_"), { field: path }];
      return [
        name,
        (declaration["field"] ?? name) === path ? declaration : { ...declaration, field: path },
      ];
    });
    return Object.fromEntries(filters);
  }
  const groups = new Map<string, string[]>();
  return items.flatMap(({ path, isNested, written }) => {
    if (!isNested) return [written ?? path];
    const [relation = "", ...rest] = splitPath(path);
    const known = groups.get(relation);
    const group = known ?? [];
    groups.set(relation, group);
    group.push(rest.join("."));
    return known ? [] : [{ [relation]: group }];
  });
}

/** Merges the lists of paths that start at one entity, once all fields and relations are merged. */
export class PathLists {
  readonly #entities: readonly Link[];
  readonly #entity: Link;

  constructor(entities: readonly Link[], entity: Link) {
    this.#entities = entities;
    this.#entity = entity;
  }

  /** Returns a draft's paths with the merged spec's names, without those that callers cannot use. */
  usable(option: unknown): unknown {
    const items = this.#translated(option, "theirs").filter((it) => this.#isUsable(it.path));
    return items.length === 0 && itemsOf(option).length > 0
      ? undefined
      : optionOf(items, isTree(option));
  }

  /** Whether the user has added to the paths. */
  isExtended({ base, ours }: Versions<unknown>): boolean {
    const known = new Set(this.#translated(base, "base").map(({ path }) => path));
    return itemsOf(ours).some(({ path }) => !known.has(path));
  }

  /** Returns the share of the base's paths that the user's option has. */
  likeness({ base, ours }: Versions<unknown>): number {
    const own = new Set(itemsOf(ours).map(({ path }) => path));
    const known = this.#translated(base, "base");
    return known.filter(({ path }) => own.has(path)).length / Math.max(known.length, own.size, 1);
  }

  /**
   * Returns the new draft's option with the base's paths that it dropped but could have kept. A
   * draft ranks the fields anew, and an argument must not vanish because another column outranks it.
   */
  stabilized({ base, theirs }: Versions<unknown>): unknown {
    if (theirs === undefined || base === undefined) return theirs;
    const now = itemsOf(theirs);
    const paths = new Set(now.map(({ path }) => path));
    const names = new Set(now.map(({ filter }) => filter?.[0]));
    const dropped = itemsOf(base).flatMap((item) => {
      const steps = this.#follow("base", item.path);
      const path = steps && isStable(steps) ? spell(steps, "theirs").join(".") : undefined;
      const isFree =
        path !== undefined && !paths.has(path) && !(item.filter && names.has(item.filter[0]));
      return isFree ? [{ ...item, path }] : [];
    });
    return optionOf([...now, ...dropped], isTree(theirs));
  }

  /** `hasBase` is false if it is not known which paths an import wrote. */
  merge(options: Versions<unknown>, hasBase: boolean): unknown {
    const { base, ours, theirs } = options;
    // The default follows the fields by itself, and `query: false` lists nothing.
    if (!Array.isArray(ours) && !isTree(ours)) return ours;
    if (hasBase && base === undefined) return ours;
    const before = this.#translated(base, "base");
    const after = this.#translated(theirs, "theirs");
    if (hasBase && theirs === undefined && same(ours, optionOf(before, isTree(base))))
      return undefined;
    const [known, current] = [before, after].map((all) => new Set(all.map(({ path }) => path)));
    const stable = new Set(
      itemsOf(base).flatMap(({ path }) => {
        const steps = this.#follow("base", path);
        return steps && isStable(steps) ? spell(steps, "merged").join(".") : [];
      }),
    );
    const isLost = (path: string) =>
      hasBase
        ? known?.has(path) && (!(current?.has(path) || stable.has(path)) || !this.#isUsable(path))
        : this.#follow("ours", path) && !this.#follow("merged", path);
    const own = itemsOf(ours);
    const kept = own.filter(({ path }) => !isLost(path));
    // One of the user's items stands for each path, so that a new path can follow it.
    const byPath = new Map(kept.map((it) => [it.path, it]));
    const names = new Set(own.map(({ filter }) => filter?.[0]));
    const merged = interleave(
      kept,
      after.map((it) => byPath.get(it.path) ?? it),
      ({ path, filter }) =>
        (hasBase ? !known?.has(path) : this.#isNew(path)) &&
        this.#isUsable(path) &&
        !(filter && names.has(filter[0])),
    );
    const items = isTree(ours) ? merged : [...new Map(merged.map((it) => [it.path, it])).values()];
    const isSame = items.length === own.length && kept.length === own.length;
    return isSame ? ours : optionOf(items, isTree(ours));
  }

  #follow(side: Version | "merged", path: string): Step[] | undefined {
    return follow(this.#entities, this.#entity, side, path);
  }

  /** Leaves out the paths through anything that the spec lacks. */
  #translated(option: unknown, side: "base" | "theirs"): Item[] {
    const isThere = (link: Link) => (side === "base" ? link.ours : link.merged) !== undefined;
    return itemsOf(option).flatMap((item) => {
      const steps = this.#follow(side, item.path);
      return steps && linksOn(steps).every(isThere)
        ? [{ ...item, path: spell(steps, "merged").join(".") }]
        : [];
    });
  }

  #isUsable(path: string): boolean {
    const steps = this.#follow("merged", path);
    return steps !== undefined && linksOn(steps).every((it) => !it.merged?.value["hidden"]);
  }

  #isNew(path: string): boolean {
    return linksOn(this.#follow("merged", path) ?? []).some(({ status }) => status === "new");
  }
}

/** Whether the source still has all of a path, with types that suit the same uses. */
function isStable(steps: readonly Step[]): boolean {
  const kind = (field: Tree) => kindOf({ ...field, ref: field["ref"] && true });
  return linksOn(steps).every(
    ({ base, theirs }) =>
      base && theirs && !theirs.value["hidden"] && kind(base.value) === kind(theirs.value),
  );
}
