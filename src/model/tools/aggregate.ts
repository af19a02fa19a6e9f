import { metricKinds } from "../../runtime/tools/arg.js";
import { type Fields, isNumeric, operandOf } from "../../runtime/values/field.js";
import { isComparableScalar } from "../field-rules.js";
import {
  fieldOf,
  rejectHidden,
  rejectNonScalar,
  type FieldCheck,
  pathsWhere,
  resolvePaths,
} from "../paths.js";
import { typeDefaults } from "../type-defaults.js";
import { resolveFilters } from "./filters.js";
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
  options: ["groupBy", "metrics", "filters", "where", "format"],
  action: "read",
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
      { argument: "metrics", paths: tool.metricPaths, use: "measure" },
    ],
  }),
};

function resolveAggregate(context: EntityResolveContext): AggregateTool {
  const { common, spec, format, problems } = context;
  const {
    entity: {
      table: { fields, key },
    },
    place,
  } = common;
  const filters = resolveFilters(context);
  const groups = spec.groupBy
    ? resolvePaths(
        fields,
        spec.groupBy,
        place.at("groupBy"),
        problems,
        rejectHidden,
        rejectNonScalar,
      )
    : pathsWhere(
        fields,
        (it, path) =>
          isComparableScalar(it) &&
          !it.hidden &&
          !it.unique &&
          key.join() !== path &&
          (it.ref !== undefined || typeDefaults[it.type].isGroup),
      );
  const metricPaths = spec.metrics
    ? resolvePaths(
        fields,
        spec.metrics,
        place.at("metrics"),
        problems,
        rejectHidden,
        rejectNonNumeric,
      )
    : pathsWhere(
        fields,
        (it, path) =>
          isNumeric(it) && !it.list && !it.hidden && !it.ref && !it.auto && !key.includes(path),
      );
  const metrics = [
    "count",
    ...metricPaths.flatMap((path) => metricKinds.map((kind) => `${kind}_${path}`)),
  ];
  for (const path of groups.filter((it) => metrics.includes(it))) {
    problems.report(
      "invalid-tool",
      place.at("groupBy"),
      `a group and a metric would both be the column \`${path}\``,
      "leave that field out of `groupBy`",
    );
  }

  const choice = (name: string, values: string[]): Argument => ({
    name,
    field: { type: "enum", values, list: true, optional: true, place },
  });
  const builtIn: Argument[] = [
    ...(groups.length > 0 ? [choice("group_by", groups)] : []),
    ...(metricPaths.length > 0 ? [choice("metrics", metrics)] : []),
    ...(groups.length > 0
      ? [{ name: "cursor", field: { type: "string" as const, optional: true, place } }]
      : []),
  ];
  return {
    ...common,
    kind: "aggregate",
    filters,
    groups,
    metricPaths,
    format,
    arguments: [...filters, ...builtIn],
  };
}

/** Returns every column that the tool can produce. */
function aggregateFields({ entity, groups, metricPaths }: AggregateTool): Fields {
  const operandAt = (path: string) => operandOf(fieldOf(entity.table.fields, path));
  const metrics = metricPaths.flatMap((path) =>
    metricKinds.map((kind) => [`${kind}_${path}`, operandAt(path)]),
  );
  return Object.fromEntries([
    ...groups.map((path) => [path, operandAt(path)]),
    ["count", { type: "integer" }],
    ...metrics,
  ]);
}
