import { View } from "../../runtime/tools/view.js";
import {
  isFreeText,
  isLarge,
  isNumeric,
  isStoredAsText,
  isTemporal,
} from "../../runtime/values/field.js";
import { isDotted, isWithin } from "../../runtime/values/paths.js";
import { isComparableScalar } from "../field-rules.js";
import type { SpecField } from "../model.js";
import { fieldOf, rejectHidden, type FieldCheck, pathsWhere, resolvePaths } from "../paths.js";
import { resolveFilters } from "./filters.js";
import type { Argument, EntityResolveContext, SearchTool } from "./tool.js";
import { type EntityKindDefinition, noChanges, noLookup, noUserCode } from "./traits.js";

const rejectNonText: FieldCheck = (field) =>
  isStoredAsText(field) ? undefined : "is not a string";

// A cursor holds the sort value, so sorting by a long text would make cursors long.
const rejectUnsortable: FieldCheck = (field) =>
  isComparableScalar(field) && !isLarge(field)
    ? undefined
    : "is a list, an object, json, bytes or long text, which cannot be sorted";

export const searchKind: EntityKindDefinition<SearchTool> = {
  options: ["filters", "query", "sort", "returns", "where", "limit", "format"],
  action: "read",
  worksOn: "many",
  isInCrud: () => true,
  resolve: resolveSearch,
  traits: (tool) => ({
    ...noUserCode,
    ...noLookup,
    ...noChanges,
    filters: tool.filters,
    searchPaths: tool.searchPaths,
    pageSize: tool.pageSize,
    pathChoices: [
      {
        argument: "sort",
        paths: [...new Set(tool.sorts.map((sort) => sort.replace(/^-/, "")))],
        use: "sort",
      },
      { argument: "fields", paths: tool.selectablePaths, use: "show" },
    ],
    listFormat: tool.format,
    showsRecords: true,
    shownPaths: tool.columns,
    wrapper: undefined,
    itemFields() {
      const paths = tool.selectablePaths.length > 0 ? tool.selectablePaths : tool.columns;
      return new View(tool.entity.table, paths, tool.returns !== undefined).fields;
    },
  }),
};

function resolveSearch(context: EntityResolveContext): SearchTool {
  const { common, format } = context;
  const { entity, returns, place } = common;
  const filters = resolveFilters(context);
  const searchPaths = resolveSearchPaths(context);
  const columns = returns ?? entity.summary;
  const sorts = sortChoices(context, columns);
  const visible = pathsWhere(
    entity.table.fields,
    ({ hidden }, path) => !hidden && (!isDotted(path) || columns.includes(path)),
  );
  const selectablePaths =
    returns || visible.every((path) => isCovered(path, columns, context))
      ? []
      : [...new Set([...visible, ...columns])];

  const builtIn = (name: string, isOffered: boolean, field: Omit<SpecField, "place">): Argument[] =>
    isOffered ? [{ name, field: { ...field, place } }] : [];
  const [sort] = sorts;
  const sizes = pageSizes(context);
  const all = [
    ...filters,
    ...builtIn("query", searchPaths.length > 0, { type: "string", optional: true }),
    ...builtIn("sort", sort !== undefined, { type: "enum", values: sorts, default: sort ?? null }),
    ...builtIn("fields", selectablePaths.length > 0, {
      type: "enum",
      values: selectablePaths,
      list: true,
      optional: true,
    }),
    ...builtIn("limit", true, { type: "integer", minimum: 1, ...sizes }),
    ...builtIn("cursor", true, { type: "string", optional: true }),
  ];
  return {
    ...common,
    kind: "search",
    filters,
    searchPaths,
    sorts,
    columns,
    selectablePaths,
    pageSize: sizes.default,
    format,
    arguments: all,
  };
}

/** Whether the columns show all of a path, whole or part by part. */
function isCovered(
  path: string,
  columns: readonly string[],
  context: EntityResolveContext,
): boolean {
  const { fields, list } = fieldOf(context.common.entity.table.fields, path);
  if (columns.includes(path) || !fields || list) return columns.includes(path);
  return Object.entries(fields).every(
    ([name, part]) => part.hidden || isCovered(`${path}.${name}`, columns, context),
  );
}

function resolveSearchPaths({ common, spec: { query }, problems }: EntityResolveContext): string[] {
  const { fields } = common.entity.table;
  if (query === undefined)
    return pathsWhere(
      fields,
      (field) => isFreeText(field) && !field.hidden && !field.auto && !field.ref,
    );
  return resolvePaths(
    fields,
    query || [],
    common.place.at("query"),
    problems,
    rejectHidden,
    rejectNonText,
  );
}

function sortChoices(
  { common, spec: { sort }, problems }: EntityResolveContext,
  columns: readonly string[],
): string[] {
  const { fields, key } = common.entity.table;
  const isShown = (path: string) => columns.some((column) => isWithin(path, column));
  const measures = pathsWhere(
    fields,
    (field, path) =>
      (isNumeric(field) || isTemporal(field)) &&
      !field.list &&
      !field.hidden &&
      field.auto !== "version" &&
      !field.ref &&
      isShown(path),
  );
  const paths = sort
    ? resolvePaths(
        fields,
        sort.map((it) => it.replace(/^-/, "")),
        common.place.at("sort"),
        problems,
        rejectHidden,
        rejectUnsortable,
      )
    : [...new Set([...key, ...measures])];
  return paths.flatMap((path) =>
    sort?.includes(`-${path}`) ? [`-${path}`, path] : [path, `-${path}`],
  );
}

function pageSizes({ common, spec: { limit = {} }, problems }: EntityResolveContext): {
  default: number;
  maximum: number;
} {
  const maximum = limit.max ?? Math.max(100, limit.default ?? 0);
  if ((limit.default ?? 0) > maximum)
    problems.report(
      "invalid-value",
      common.place.at("limit", "default"),
      "the default limit is greater than `max`",
    );
  return { default: limit.default ?? Math.min(20, maximum), maximum };
}
