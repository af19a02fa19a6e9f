import { View } from "../../runtime/tools/view.js";
import { isFreeText, isNumeric, isStoredAsText, isTemporal } from "../../runtime/values/field.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { isDotted, isWithin } from "../../runtime/values/paths.js";
import type { SpecField } from "../model.js";
import {
  fieldOf,
  rejectHidden,
  type FieldCheck,
  pathsWhere,
  readableFields,
  rejectUnsortable,
  resolvePaths,
} from "../paths.js";
import { resolveFilters } from "./filters.js";
import { pageSizes } from "./page-sizes.js";
import type { Argument, EntityResolveContext, SearchTool } from "./tool.js";
import { type EntityKindDefinition, noChanges, noLookup, noUserCode } from "./traits.js";

export const defaultPageSize = 20;

const rejectNonText: FieldCheck = (field) =>
  isStoredAsText(field) ? undefined : "is not a string";

export const searchKind: EntityKindDefinition<SearchTool> = {
  options: ["filters", "query", "sort", "returns", "where", "limit", "format"],
  actions: ["read"],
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
      const {
        entity: { table },
        selectablePaths,
        columns,
        returns,
      } = tool;
      const single = selectablePaths.filter((path) => !fieldOf(table, path).isRelation);
      const options = { isExplicit: returns !== undefined, format: "objects" } as const;
      return new View(table, [...new Set([...single, ...columns])], options).fields;
    },
  }),
};

function resolveSearch(context: EntityResolveContext): SearchTool {
  const { common } = context;
  const { entity, returns, place } = common;
  const filters = resolveFilters(context);
  const searchPaths = resolveSearchPaths(context);
  const columns = returns ?? entity.summary;
  const sorts = sortChoices(context, columns);
  const visible = pathsWhere(
    readableFields(entity.table),
    ({ hidden }, path) => !hidden && (!isDotted(path) || columns.includes(path)),
  );
  const selectablePaths =
    returns || visible.every((path) => isCovered(path, columns, context))
      ? []
      : [
          ...new Set([
            ...visible,
            ...columns.map((it) => parsePath(entity.table, it).toMany?.path ?? it),
          ]),
        ];

  const builtIn = (name: string, isOffered: boolean, field: Omit<SpecField, "place">): Argument[] =>
    isOffered ? [{ name, field: { ...field, place } }] : [];
  const [sort] = sorts;
  const sizes = pageSizes(context, defaultPageSize);
  const all = [
    ...filters,
    ...builtIn("query", searchPaths.length > 0, { type: "string", optional: true }),
    ...builtIn("sort", sort !== undefined, {
      type: "enum",
      values: sorts,
      default: sort ?? null,
      isPaging: true,
    }),
    ...builtIn("fields", selectablePaths.length > 0, {
      type: "enum",
      values: selectablePaths,
      list: true,
      optional: true,
    }),
    ...builtIn("limit", true, { type: "integer", minimum: 1, ...sizes, isPaging: true }),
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
    arguments: all,
  };
}

/** Whether the columns show all of a path, whole or part by part. */
function isCovered(
  path: string,
  columns: readonly string[],
  context: EntityResolveContext,
): boolean {
  const { fields, list } = fieldOf(context.common.entity.table, path);
  if (columns.includes(path) || !fields || list) return columns.includes(path);
  return Object.entries(fields).every(
    ([name, part]) => part.hidden || isCovered(`${path}.${name}`, columns, context),
  );
}

function resolveSearchPaths({ common, spec: { query }, problems }: EntityResolveContext): string[] {
  const { table } = common.entity;
  if (query === undefined)
    return pathsWhere(
      table.fields,
      (field) => isFreeText(field) && !field.hidden && !field.auto && !field.ref,
    );
  return resolvePaths(
    table,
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
  const { table } = common.entity;
  const isShown = (path: string) => columns.some((column) => isWithin(path, column));
  const measures = pathsWhere(
    readableFields(table),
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
        table,
        sort.map((it) => it.replace(/^-/, "")),
        common.place.at("sort"),
        problems,
        rejectHidden,
        rejectUnsortable,
      )
    : [...new Set([...table.key, ...measures])];
  return paths.flatMap((path) =>
    sort?.includes(`-${path}`) ? [`-${path}`, path] : [path, `-${path}`],
  );
}
