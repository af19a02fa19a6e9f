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

/** Returns the arguments that a search has if the spec lists no `filters`. */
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

/** Enums and references are filtered like strings. */
function typeOf({ type, auto, fields }: Leaf): FieldType {
  if (fields) return "object";
  return scalarTypes.find((it) => it === type) ?? (auto ? impliedType(auto) : "string");
}

/**
 * Returns the filters of the highest-ranked fields. Both ends of a range are kept or dropped
 * together.
 */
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

/**
 * Returns a tool's `filters`: a list of paths if the default argument names work, and otherwise a
 * mapping by name.
 */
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
