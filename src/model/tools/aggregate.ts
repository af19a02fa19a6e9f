import { metricKinds } from "../../runtime/tools/arg.js";
import { type Fields, isNumeric, operandOf } from "../../runtime/values/field.js";
import { isPlain } from "../field-rules.js";
import {
  fieldOf,
  ifHidden,
  ifNotPlain,
  type Objection,
  pathsWhere,
  resolvePaths,
} from "../paths.js";
import { typeDefaults } from "../type-defaults.js";
import { resolveFilters } from "./filters.js";
import type { AggregateTool, Argument, Resolving } from "./tool.js";
import {
  computedResult,
  type EntityKindDefinition,
  noChanges,
  noLookup,
  noUserCode,
} from "./traits.js";

const ifNotNumber: Objection = (field) =>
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
    searched: [],
    pageSize: undefined,
    pathChoices: [
      { argument: "group_by", paths: tool.groups, use: "show" },
      { argument: "metrics", paths: tool.measured, use: "measure" },
    ],
  }),
};

function resolveAggregate(resolving: Resolving): AggregateTool {
  const { common, spec, format, problems } = resolving;
  const {
    entity: {
      table: { fields, key },
    },
    place,
  } = common;
  const filters = resolveFilters(resolving);
  const groups = spec.groupBy
    ? resolvePaths(fields, spec.groupBy, place.at("groupBy"), problems, ifHidden, ifNotPlain)
    : pathsWhere(
        fields,
        (it, path) =>
          isPlain(it) &&
          !it.hidden &&
          !it.unique &&
          key.join() !== path &&
          (it.ref !== undefined || typeDefaults[it.type].isGroup),
      );
  const measured = spec.metrics
    ? resolvePaths(fields, spec.metrics, place.at("metrics"), problems, ifHidden, ifNotNumber)
    : pathsWhere(
        fields,
        (it, path) =>
          isNumeric(it) && !it.list && !it.hidden && !it.ref && !it.auto && !key.includes(path),
      );
  const metrics = [
    "count",
    ...measured.flatMap((path) => metricKinds.map((kind) => `${kind}_${path}`)),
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
    ...(measured.length > 0 ? [choice("metrics", metrics)] : []),
    ...(groups.length > 0
      ? [{ name: "cursor", field: { type: "string" as const, optional: true, place } }]
      : []),
  ];
  return {
    ...common,
    kind: "aggregate",
    filters,
    groups,
    measured,
    format,
    arguments: [...filters, ...builtIn],
  };
}

/** Every column that the tool can give. */
export function aggregateFields({ entity, groups, measured }: AggregateTool): Fields {
  const operandAt = (path: string) => operandOf(fieldOf(entity.table.fields, path));
  const metrics = measured.flatMap((path) =>
    metricKinds.map((kind) => [`${kind}_${path}`, operandAt(path)]),
  );
  return Object.fromEntries([
    ...groups.map((path) => [path, operandAt(path)]),
    ["count", { type: "integer" }],
    ...metrics,
  ]);
}
