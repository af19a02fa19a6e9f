import { View } from "../../runtime/tools/view.js";
import {
  isFreeText,
  isLarge,
  isNumeric,
  isStoredAsText,
  isTemporal,
} from "../../runtime/values/field.js";
import { isDotted, isWithin } from "../../runtime/values/paths.js";
import { isPlain } from "../field-rules.js";
import type { SpecField } from "../model.js";
import { fieldOf, ifHidden, type Objection, pathsWhere, resolvePaths } from "../paths.js";
import { resolveFilters } from "./filters.js";
import type { Argument, Resolving, SearchTool } from "./tool.js";
import { type EntityKindDefinition, noChanges, noLookup, noUserCode } from "./traits.js";

const ifNotText: Objection = (field) => (isStoredAsText(field) ? undefined : "is not a text");

// A cursor holds the sort value, so a long text would make it as long.
const ifUnsortable: Objection = (field) =>
  isPlain(field) && !isLarge(field)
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
    searched: tool.searched,
    pageSize: tool.pageSize,
    pathChoices: [
      {
        argument: "sort",
        paths: [...new Set(tool.sorts.map((sort) => sort.replace(/^-/, "")))],
        use: "sort",
      },
      { argument: "fields", paths: tool.choices, use: "show" },
    ],
    listFormat: tool.format,
    showsRecords: true,
    shown: tool.columns,
    wrapper: undefined,
    itemFields() {
      const paths = tool.choices.length > 0 ? tool.choices : tool.columns;
      return new View(tool.entity.table, paths, tool.returns !== undefined).fields;
    },
  }),
};

function resolveSearch(resolving: Resolving): SearchTool {
  const { common, format } = resolving;
  const { entity, returns, place } = common;
  const filters = resolveFilters(resolving);
  const searched = searchedPaths(resolving);
  const columns = returns ?? entity.summary;
  const sorts = sortChoices(resolving, columns);
  const visible = pathsWhere(
    entity.table.fields,
    ({ hidden }, path) => !hidden && (!isDotted(path) || columns.includes(path)),
  );
  const choices =
    returns || visible.every((path) => isCovered(path, columns, resolving))
      ? []
      : [...new Set([...visible, ...columns])];

  const builtIn = (name: string, isOffered: boolean, field: Omit<SpecField, "place">): Argument[] =>
    isOffered ? [{ name, field: { ...field, place } }] : [];
  const [sort] = sorts;
  const sizes = pageSizes(resolving);
  const all = [
    ...filters,
    ...builtIn("query", searched.length > 0, { type: "string", optional: true }),
    ...builtIn("sort", sort !== undefined, { type: "enum", values: sorts, default: sort ?? null }),
    ...builtIn("fields", choices.length > 0, {
      type: "enum",
      values: choices,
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
    searched,
    sorts,
    columns,
    choices,
    pageSize: sizes.default,
    format,
    arguments: all,
  };
}

/** Whether the columns show all of a path, whole or part by part. */
function isCovered(path: string, columns: readonly string[], resolving: Resolving): boolean {
  const { fields, list } = fieldOf(resolving.common.entity.table.fields, path);
  if (columns.includes(path) || !fields || list) return columns.includes(path);
  return Object.entries(fields).every(
    ([name, part]) => part.hidden || isCovered(`${path}.${name}`, columns, resolving),
  );
}

function searchedPaths({ common, spec: { query }, problems }: Resolving): string[] {
  const { fields } = common.entity.table;
  if (query === undefined)
    return pathsWhere(
      fields,
      (field) => isFreeText(field) && !field.hidden && !field.auto && !field.ref,
    );
  return resolvePaths(fields, query || [], common.place.at("query"), problems, ifHidden, ifNotText);
}

function sortChoices(
  { common, spec: { sort }, problems }: Resolving,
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
        ifHidden,
        ifUnsortable,
      )
    : [...new Set([...key, ...measures])];
  return paths.flatMap((path) =>
    sort?.includes(`-${path}`) ? [`-${path}`, path] : [path, `-${path}`],
  );
}

function pageSizes({ common, spec: { limit = {} }, problems }: Resolving): {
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
