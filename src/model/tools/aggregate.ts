import { arg } from "../../runtime/tools/arg.js";
import { type Fields, isNumeric, isTemporal, operandOf } from "../../runtime/values/field.js";
import { metricsOf, parseMetric } from "../../runtime/values/metrics.js";
import { buckets } from "../../runtime/values/time.js";
import { isComparableScalar } from "../field-rules.js";
import type { EntityTable } from "../model.js";
import {
  allowBuckets,
  fieldOf,
  pathsOf,
  readableFields,
  rejectHidden,
  rejectNonScalar,
  type FieldCheck,
  pathsWhere,
  resolvePaths,
} from "../paths.js";
import { typeDefaults } from "../type-defaults.js";
import { resolveFilters } from "./filters.js";
import { pageSizes } from "./page-sizes.js";
import type { AggregateTool, Argument, EntityResolveContext } from "./tool.js";
import {
  computedResult,
  type EntityKindDefinition,
  noChanges,
  noLookup,
  noUserCode,
} from "./traits.js";

const rejectNonNumeric: FieldCheck = (field) =>
  isNumeric(field) && !field.list ? undefined : "is not a number";

export const aggregateKind: EntityKindDefinition<AggregateTool> = {
  options: ["groupBy", "metrics", "distinct", "filters", "where", "limit", "format"],
  actions: ["read"],
  worksOn: "many",
  isInCrud: () => false,
  resolve: resolveAggregate,
  traits: (tool) => ({
    ...noUserCode,
    ...noLookup,
    ...noChanges,
    ...computedResult(() => aggregateFields(tool), tool.format),
    filters: tool.filters,
    searchPaths: [],
    pageSize: undefined,
    pathChoices: [
      { argument: "group_by", paths: tool.groups, use: "show" },
      { argument: "metrics", paths: [...tool.metricPaths, ...tool.distinctPaths], use: "measure" },
      {
        argument: "sort",
        paths: tool.paging.includes("sort")
          ? [...tool.groups, ...tool.metricPaths, ...tool.distinctPaths]
          : [],
        use: "measure",
      },
    ],
  }),
};

function resolveAggregate(context: EntityResolveContext): AggregateTool {
  const { common, spec, problems } = context;
  const {
    entity: { table },
    place,
  } = common;
  const listed = (option: "groupBy" | "metrics" | "distinct", ...checks: FieldCheck[]) =>
    spec[option] &&
    resolvePaths(table, spec[option], place.at(option), problems, rejectHidden, ...checks);
  const filters = resolveFilters(context);
  const groups = listed("groupBy", allowBuckets, rejectNonScalar) ?? defaultGroups(table);
  const metricPaths =
    listed("metrics", rejectNonNumeric) ??
    pathsWhere(
      readableFields(table),
      (it, path) =>
        isNumeric(it) && !it.list && !it.hidden && !it.ref && !it.auto && !table.key.includes(path),
    );
  const distinctPaths = listed("distinct", rejectNonScalar) ?? [];
  const metrics = arg.metrics(metricPaths, distinctPaths);
  for (const path of groups.filter((it) => metrics.values.some((metric) => metric === it))) {
    problems.report(
      "invalid-tool",
      place.at("groupBy"),
      `a group and a metric would both be the column \`${path}\``,
      "leave that field out of `groupBy`",
    );
  }

  const choice = (name: string, values: readonly string[]): Argument => ({
    name,
    field: { type: "enum", values, list: true, optional: true, place },
  });
  const { note: _note, ...sort } = arg.groupOrder({ values: groups }, metrics);
  const forGroups = {
    sort,
    limit: { type: "integer", minimum: 1, ...pageSizes(context, defaultPageSize), isPaging: true },
    cursor: { type: "string", optional: true },
  } as const;
  const paging = (["sort", "limit", "cursor"] as const).filter(
    (name) => groups.length > 0 && (name === "cursor" || !filters.some((it) => it.name === name)),
  );
  const builtIn: Argument[] = [
    ...(groups.length > 0 ? [choice("group_by", groups)] : []),
    ...(metrics.values.length > 1 ? [choice("metrics", metrics.values)] : []),
    ...paging.map((name) => ({ name, field: { ...forGroups[name], place } })),
  ];
  return {
    ...common,
    kind: "aggregate",
    filters,
    groups,
    metricPaths,
    distinctPaths,
    paging,
    arguments: [...filters, ...builtIn],
  };
}

export const defaultPageSize = 100;

function defaultGroups(table: EntityTable): string[] {
  return [...pathsOf(readableFields(table))].flatMap(([path, field]) => {
    if (!isComparableScalar(field) || field.hidden) return [];
    const isRepeated = !field.unique && table.key.join() !== path;
    const isGroup = isRepeated && (field.ref !== undefined || typeDefaults[field.type].isGroup);
    // A date is its own day.
    const units = buckets.filter((it) => it !== "day" || field.type !== "date");
    const periods = isTemporal(field) && field.auto !== "updated" ? units : [];
    return [...(isGroup ? [path] : []), ...periods.map((unit) => `${path}.${unit}`)];
  });
}

/** Returns every column that the tool can produce. */
function aggregateFields({ entity, groups, metricPaths, distinctPaths }: AggregateTool): Fields {
  const operandAt = (path: string) => operandOf(fieldOf(entity.table, path));
  const metrics = metricsOf(metricPaths, distinctPaths).map((name) => {
    const metric = parseMetric(name);
    return [
      name,
      metric && metric.kind !== "distinct" ? operandAt(metric.path) : { type: "integer" },
    ];
  });
  return Object.fromEntries([...groups.map((path) => [path, operandAt(path)]), ...metrics]);
}
