import { impliedType } from "../model/field-rules.js";
import { builtInArguments, defaultComparisons, hasDefaultFilter } from "../model/tools/filters.js";
import type { Operator } from "../runtime/values/condition.js";
import { type FieldType, scalarTypes } from "../runtime/values/field-types.js";
import { argumentName } from "../runtime/values/table.js";
import { NameAllocator } from "./names.js";
import { isTime, type Leaf, rankLeaves } from "./ranking.js";

export interface DraftFilter {
  readonly name: string;
  readonly leaf: Leaf;
  readonly op?: Operator;
}

/** The arguments that a search has where the spec names no `filters`. */
export function defaultFilters(entity: string, leaves: readonly Leaf[]): DraftFilter[] {
  return leaves.flatMap((leaf) => {
    const { path, isKey } = leaf;
    const field = { ...leaf, type: typeOf(leaf) };
    if (!hasDefaultFilter(field, path)) return [];
    const base = argumentName({ entity, key: isKey ? [path] : [] }, path);
    return defaultComparisons(field, base, isKey).map(([name, op]) => ({
      name: builtInArguments.includes(name) ? `${entity}_${name}` : name,
      leaf,
      ...(op !== "eq" && { op }),
    }));
  });
}

/** An enum and a reference are filtered as a string is. */
function typeOf({ type, auto, fields }: Leaf): FieldType {
  if (fields) return "object";
  return scalarTypes.find((it) => it === type) ?? (auto ? impliedType(auto) : "string");
}

/** The filters of the most telling fields. A range is kept or left out whole. */
export function mainFilters(filters: readonly DraftFilter[], max: number): DraftFilter[] {
  // `get` finds a record by its key already.
  const leaves = [...new Set(filters.map(({ leaf }) => leaf))];
  const isSoleKey = (leaf: Leaf) => leaf.isKey && leaves.filter((it) => it.isKey).length === 1;
  const kept = new Set<DraftFilter>();
  for (const leaf of rankLeaves(leaves.filter((it) => isTime(it) || !isSoleKey(it)))) {
    const own = filters.filter((it) => it.leaf === leaf);
    if (kept.size + own.length <= max) for (const filter of own) kept.add(filter);
  }
  return filters.filter((it) => kept.has(it));
}

/** A tool's `filters`: paths where their arguments' names will do, or else a name for each. */
export function filtersSection(filters: readonly DraftFilter[]): string[] | object {
  const names = new NameAllocator("field", { taken: builtInArguments });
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
