import { typeDefaults } from "../model/type-defaults.js";
import { isFreeText, isLarge } from "../runtime/values/field.js";
import { metricsOf } from "../runtime/values/metrics.js";
import { defaultFilters, filtersSection, mainFilters } from "./filters.js";
import { hasType, topPaths, isNumber, type Leaf } from "./ranking.js";

/** An entity within these limits is narrow, and its tools keep their defaults. */
const narrowLimits = { fields: 12, filters: 16 };
const limits = { summary: 8, filters: 12, query: 8, groups: 8, metrics: 6, choices: 50 };

/** The options for an entity's search and aggregate tools. `undefined` keeps a default. */
export interface ListToolOptions {
  readonly summary: string[] | undefined;
  readonly search: object;
  readonly aggregate: object;
}

export function listToolOptions(entity: string, leaves: readonly Leaf[]): ListToolOptions {
  const all = defaultFilters(entity, leaves);
  const isWide = leaves.length > narrowLimits.fields || all.length > narrowLimits.filters;
  const topIfWide = (candidates: readonly Leaf[], limit: number) =>
    isWide && candidates.length > limit ? topPaths(candidates, limit) : undefined;

  const kept = isWide && all.length > limits.filters ? mainFilters(all, limits.filters) : all;
  const section = filtersSection(kept);
  const filters = kept === all && Array.isArray(section) ? undefined : section;

  const short = leaves.filter((it) => it.isKey || !isBulky(it));
  const summary =
    leaves.length > narrowLimits.fields
      ? topPaths(short.length > 0 ? short : leaves, limits.summary)
      : undefined;
  // Without `returns`, the `fields` argument lists every field. `get` still gives them all.
  const returns =
    leaves.length > limits.choices && leaves.some(({ isKey }) => isKey) ? summary : undefined;

  const measured = leaves.filter((it) => isNumber(it) && !it.list && !it.auto && !it.isKey);
  const metricNames = new Set(metricsOf(measured.map(({ path }) => path)));
  const groups = groupsAmong(leaves);
  const free = groups.filter(({ path }) => !metricNames.has(path));
  const groupBy =
    topIfWide(free, limits.groups) ??
    (free.length < groups.length ? free.map(({ path }) => path) : undefined);

  return {
    summary,
    search: { filters, query: isWide ? queryPaths(leaves) : undefined, returns },
    aggregate: { filters, groupBy, metrics: topIfWide(measured, limits.metrics) },
  };
}

function isBulky(leaf: Leaf): boolean {
  return leaf.fields !== undefined || hasType(isLarge)(leaf);
}

function queryPaths(leaves: readonly Leaf[]): string[] | undefined {
  const texts = leaves.filter((it) => hasType(isFreeText)(it) && !it.auto);
  if (texts.length <= limits.query) return undefined;
  // Long text fields have no filter, so only `query` can search them.
  const long = topPaths(texts.filter(hasType(isLarge)), limits.query / 2);
  return [
    ...topPaths(
      texts.filter((it) => !hasType(isLarge)(it)),
      limits.query - long.length,
    ),
    ...long,
  ];
}

function groupsAmong(leaves: readonly Leaf[]): Leaf[] {
  const hasOneKey = leaves.filter(({ isKey }) => isKey).length === 1;
  return leaves.filter(
    (it) =>
      !it.list &&
      !it.unique &&
      !(it.isKey && hasOneKey) &&
      ((it.ref ?? it.enum) !== undefined || hasType(({ type }) => typeDefaults[type].isGroup)(it)),
  );
}
