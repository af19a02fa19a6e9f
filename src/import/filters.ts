import { builtInArguments } from "../model/tools/filters.js";
import type { Operator } from "../runtime/store/repository.js";
import { argumentName } from "../runtime/store/table.js";
import { hasType, isNumber, isTime, type Leaf, ranked } from "./highlights.js";
import { Names } from "./names.js";

export interface DraftFilter {
  readonly name: string;
  readonly leaf: Leaf;
  readonly op?: Operator;
}

/** The arguments that a search has where the spec names no `filters`. */
export function defaultFilters(entity: string, leaves: readonly Leaf[]): DraftFilter[] {
  return leaves.filter(hasDefaultFilter).flatMap((leaf) => {
    const name = argumentName({ entity, key: leaf.isKey ? [leaf.path] : [] }, leaf.path);
    const plain = builtInArguments.includes(name) ? `${entity}_${name}` : name;
    const range = (low: string, high: string): DraftFilter[] => [
      { name: low, leaf, op: "gte" },
      { name: high, leaf, op: "lte" },
    ];
    if (leaf.list) return [{ name: plain, leaf, op: "contains" }];
    if (isTime(leaf)) return range(`${name}_from`, `${name}_to`);
    if (isNumber(leaf) && !leaf.isKey) return range(`min_${name}`, `max_${name}`);
    return [{ name: plain, leaf }];
  });
}

function hasDefaultFilter(leaf: Leaf): boolean {
  const { path, auto, fields, list } = leaf;
  if ((path === "id" && auto) || auto === "version" || fields) return false;
  return !hasType("json", "bytes", ...(list ? [] : ["text", "url"]))(leaf);
}

/** The filters of the most telling fields. A range is kept or left out whole. */
export function mainFilters(filters: readonly DraftFilter[], most: number): DraftFilter[] {
  // `get` finds a record by its key already.
  const leaves = [...new Set(filters.map(({ leaf }) => leaf))];
  const isSoleKey = (leaf: Leaf) => leaf.isKey && leaves.filter((it) => it.isKey).length === 1;
  const kept = new Set<DraftFilter>();
  for (const leaf of ranked(leaves.filter((it) => isTime(it) || !isSoleKey(it)))) {
    const own = filters.filter((it) => it.leaf === leaf);
    if (kept.size + own.length <= most) for (const filter of own) kept.add(filter);
  }
  return filters.filter((it) => kept.has(it));
}

/** A tool's `filters`: paths where their arguments' names will do, or else a name for each. */
export function filtersSection(filters: readonly DraftFilter[]): string[] | object {
  const names = new Names("field", { taken: builtInArguments });
  const isOwnName = ({ name, leaf }: DraftFilter) => name === leaf.path;
  const claimed = new Map(
    [...filters.filter(isOwnName), ...filters.filter((it) => !isOwnName(it))].map((it) => [
      it,
      names.claim(it.name),
    ]),
  );
  if (filters.every((it) => claimed.get(it) === it.name))
    return [...new Set(filters.map(({ leaf }) => leaf.path))];
  return Object.fromEntries(
    filters.map((it) => [claimed.get(it), { field: it.leaf.path, op: it.op }]),
  );
}
