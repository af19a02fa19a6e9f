import { typeDefaults } from "../model/type-defaults.js";
import { isFreeText, isLarge } from "../runtime/values/field.js";
import { metricsOf } from "../runtime/values/metrics.js";
import { defaultFilters, type DraftFilter, filtersSection, mainFilters } from "./filters.js";
import type { Neighbours } from "./neighbours.js";
import { hasType, topPaths, isNumber, isTime, type Leaf } from "./ranking.js";

/** An entity within these limits is narrow, and its tools keep their defaults. */
const narrowLimits = { fields: 12, filters: 16 };
const limits = { summary: 8, filters: 12, query: 8, groups: 8, metrics: 6, choices: 50 };

/** The options for an entity's search and aggregate tools. `undefined` keeps a default. */
export interface ListToolOptions {
  readonly summary: string[] | undefined;
  readonly search: object;
  readonly aggregate: object;
}

export function listToolOptions(
  entity: string,
  leaves: readonly Leaf[],
  neighbours: Neighbours,
): ListToolOptions {
  const all = defaultFilters(entity, leaves);
  const isWide = leaves.length > narrowLimits.fields || all.length > narrowLimits.filters;
  const topIfWide = (candidates: readonly Leaf[], limit: number) =>
    isWide && candidates.length > limit ? topPaths(candidates, limit) : undefined;

  const kept = isWide && all.length > limits.filters ? mainFilters(all, limits.filters) : all;
  const filtersOption = (own: readonly DraftFilter[], more: readonly Leaf[]) => {
    const labels = [...new Set(own.map(({ leaf }) => leaf.path))].flatMap((it) =>
      neighbours.labelsOf(it),
    );
    const section = filtersSection([...own, ...labelFilters(entity, [...labels, ...more])]);
    const isDefault = own.length === all.length && labels.length + more.length === 0;
    return isDefault && Array.isArray(section) ? undefined : section;
  };

  const short = leaves.filter((it) => it.isKey || !isBulky(it));
  const isLong = leaves.length > narrowLimits.fields;
  const shown = topPaths(short.length > 0 ? short : leaves, isLong ? limits.summary : Infinity);
  const labelled = neighbours.withLabels(shown);
  const summary = isLong || labelled.length > shown.length ? labelled : undefined;
  // Without `returns`, the `fields` argument lists every field. `get` still gives them all.
  const returns =
    leaves.length > limits.choices && leaves.some(({ isKey }) => isKey) ? summary : undefined;

  const measured = leaves.filter((it) => isNumber(it) && !it.list && !it.auto && !it.isKey);
  const metricNames = new Set(metricsOf(measured.map(({ path }) => path)));
  const groups = groupsAmong(leaves);
  const free = groups.filter(({ path }) => !metricNames.has(path));
  const grouped = topIfWide(free, limits.groups) ?? free.map(({ path }) => path);
  const groupBy = neighbours.withLabels(grouped).flatMap((path) => withPeriods(path, leaves));
  const hasDefaultGroups =
    grouped.length === groups.length && neighbours.withLabels(grouped).length === grouped.length;
  // A field that can be grouped by is also a filter.
  const narrowing = all.filter((it) => kept.includes(it) || grouped.includes(it.leaf.path));

  return {
    summary,
    search: {
      filters: filtersOption(kept, neighbours.linkedLabels),
      query: isWide ? queryPaths(leaves) : undefined,
      returns,
    },
    aggregate: {
      filters: filtersOption(narrowing, []),
      groupBy: hasDefaultGroups ? undefined : groupBy,
      metrics: topIfWide(measured, limits.metrics),
    },
  };
}

/** A name may be stored as `text`, which has no filter unless it is listed. */
function labelFilters(entity: string, labels: readonly Leaf[]): DraftFilter[] {
  return labels.flatMap((leaf) => {
    const filters = defaultFilters(entity, [{ ...leaf, type: "string" }]);
    return leaf.type === "text" ? filters.map((it) => ({ ...it, op: "contains" })) : filters;
  });
}

function withPeriods(path: string, leaves: readonly Leaf[]): string[] {
  const time = leaves.find((it) => it.path === path && isTime(it));
  if (!time) return [path];
  return [time.type === "date" ? path : `${path}.day`, `${path}.month`, `${path}.year`];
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
      (isTime(it) || !(it.unique || (it.isKey && hasOneKey))) &&
      ((it.ref ?? it.enum) !== undefined ||
        isTime(it) ||
        hasType(({ type }) => typeDefaults[type].isGroup)(it)),
  );
}
