import { typeDefaults } from "../model/type-defaults.js";
import { metricKinds } from "../runtime/tools/arg.js";
import { isFreeText, isLarge } from "../runtime/values/field.js";
import { defaultFilters, filtersSection, mainFilters } from "./filters.js";
import { hasType, highlights, isNumber, type Leaf } from "./highlights.js";

/** Up to these an entity is narrow, and its tools keep their defaults. */
const narrow = { fields: 12, filters: 16 };
const most = { summary: 8, filters: 12, query: 8, groups: 8, metrics: 6, choices: 50 };

/** What an entity's search and aggregate need to be told. `undefined` keeps a default. */
export interface ListTools {
  readonly summary: string[] | undefined;
  readonly search: object;
  readonly aggregate: object;
}

export function listTools(entity: string, leaves: readonly Leaf[]): ListTools {
  const all = defaultFilters(entity, leaves);
  const isWide = leaves.length > narrow.fields || all.length > narrow.filters;
  const bounded = (some: readonly Leaf[], limit: number) =>
    isWide && some.length > limit ? highlights(some, limit) : undefined;

  const kept = isWide && all.length > most.filters ? mainFilters(all, most.filters) : all;
  const section = filtersSection(kept);
  const filters = kept === all && Array.isArray(section) ? undefined : section;

  const short = leaves.filter((it) => it.isKey || !isBulky(it));
  const summary =
    leaves.length > narrow.fields
      ? highlights(short.length > 0 ? short : leaves, most.summary)
      : undefined;
  // Without `returns`, the `fields` argument lists every field. `get` still gives them all.
  const returns =
    leaves.length > most.choices && leaves.some(({ isKey }) => isKey) ? summary : undefined;

  const measured = leaves.filter((it) => isNumber(it) && !it.list && !it.auto && !it.isKey);
  const metricNames = new Set([
    "count",
    ...measured.flatMap(({ path }) => metricKinds.map((kind) => `${kind}_${path}`)),
  ]);
  const groups = groupsAmong(leaves);
  const free = groups.filter(({ path }) => !metricNames.has(path));
  const groupBy =
    bounded(free, most.groups) ??
    (free.length < groups.length ? free.map(({ path }) => path) : undefined);

  return {
    summary,
    search: { filters, query: isWide ? queried(leaves) : undefined, returns },
    aggregate: { filters, groupBy, metrics: bounded(measured, most.metrics) },
  };
}

function isBulky(leaf: Leaf): boolean {
  return leaf.fields !== undefined || hasType(isLarge)(leaf);
}

function queried(leaves: readonly Leaf[]): string[] | undefined {
  const texts = leaves.filter((it) => hasType(isFreeText)(it) && !it.auto);
  if (texts.length <= most.query) return undefined;
  // Long texts have no filter, so only `query` reaches them.
  const long = highlights(texts.filter(hasType(isLarge)), most.query / 2);
  return [
    ...highlights(
      texts.filter((it) => !hasType(isLarge)(it)),
      most.query - long.length,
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
