import type { Operator } from "../../runtime/values/condition.js";
import type { FieldType } from "../../runtime/values/field-types.js";
import { isComparable, isLarge, isNumeric, isTemporal } from "../../runtime/values/field.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { argumentName } from "../../runtime/values/table.js";
import type { LongFormField } from "../../spec/field-schema.js";
import type { Place } from "../../spec/place.js";
import type { Entity, SpecField } from "../model.js";
import { isValidName } from "../names.js";
import {
  allowRelations,
  fieldOf,
  rejectHidden,
  pathsWhere,
  readableFields,
  resolvePath,
  resolvePaths,
} from "../paths.js";
import { typeDefaults } from "../type-defaults.js";
import { lookupField, avoidBuiltInName } from "./arguments.js";
import { rejectUnfitFor, operandFor } from "./conditions.js";
import type { Filter, EntityResolveContext } from "./tool.js";

export const builtInArguments = [
  "query",
  "sort",
  "limit",
  "cursor",
  "fields",
  "group_by",
  "metrics",
];

export function resolveFilters({
  common,
  spec: { filters },
  problems,
}: EntityResolveContext): Filter[] {
  const { entity, where } = common;
  const { table } = entity;
  const place = common.place.at("filters");
  if (filters === undefined) {
    const isPinned = (path: string) =>
      where.some(([it, operator]) => it === path && operator === "eq");
    const paths = pathsWhere(
      readableFields(table),
      (field, path) => hasDefaultFilter(field, path) && (field.list || !isPinned(path)),
    );
    return paths.flatMap((path) => defaultFilters(entity, path, fieldOf(table, path).place.key));
  }
  if (Array.isArray(filters)) {
    const paths = resolvePaths(
      table,
      filters,
      place,
      problems,
      allowRelations,
      rejectHidden,
      (field, path) => rejectUnfitFor(field.isRelation ? "missing" : "eq")(field, path),
    );
    return paths.flatMap((path) => defaultFilters(entity, path, place.at(filters.indexOf(path))));
  }
  return Object.entries(filters).flatMap(
    ([name, { field: path = name, op = "eq", required, description }]) => {
      const here = place.at(name);
      const field = resolvePath(
        table,
        path,
        here.at("field"),
        problems,
        allowRelations,
        rejectHidden,
        rejectUnfitFor(op),
      );
      if (!field || !isValidName("argument", name, here.key, problems)) return [];
      const own = description !== undefined && { description: description.trim() };
      const operand = { ...operandField(field, op, here.key), ...own, optional: !required };
      return [{ name, path, operator: op, field: operand }];
    },
  );
}

/** The options that decide a field's default filters. */
type Filterable = Pick<LongFormField, "list" | "hidden" | "auto"> & {
  readonly type: FieldType;
  readonly ref?: unknown;
};

export function hasDefaultFilter({ type, list, hidden, auto }: Filterable, path: string): boolean {
  if (hidden || (path === "id" && auto) || auto === "version" || !isComparable({ type }))
    return false;
  return list === true || typeDefaults[type].hasFilter;
}

function defaultFilters(entity: Entity, path: string, place: Place): Filter[] {
  const field = fieldOf(entity.table, path);
  const base = argumentName(entity.table, path);
  // A range of a child's key would make no more sense than one of the record's own.
  const { table, localPath } = parsePath(entity.table, path);
  const isKey = (field.toMany !== undefined || localPath === path) && table.key.includes(localPath);
  const comparisons: [string, Operator][] = field.isRelation
    ? [[`without_${base}`, "missing"]]
    : defaultComparisons(field, base, isKey);
  return comparisons.map(([name, operator]) => ({
    name: avoidBuiltInName(builtInArguments, name, entity),
    path,
    operator,
    field: { ...operandField(field, operator, place), optional: true },
  }));
}

/** Returns the name and operator of each of a field's default filters. */
export function defaultComparisons(
  { type, list, ref }: Filterable,
  name: string,
  isKey: boolean,
): [string, Operator][] {
  if (list) return [[name, "contains"]];
  if (isTemporal({ type }) && !ref)
    return [
      [`${name}_from`, "gte"],
      [`${name}_to`, "lte"],
    ];
  if (isNumeric({ type }) && !isKey && !ref)
    return [
      [`min_${name}`, "gte"],
      [`max_${name}`, "lte"],
    ];
  return [[name, isLarge({ type }) && !isKey ? "contains" : "eq"]];
}

function operandField(field: SpecField, operator: Operator, place: Place): SpecField {
  const operand = operandFor(field, operator);
  const { example: _example, ...withoutExample } = lookupField(field);
  if (operator === "missing" || operand.type !== field.type) return { ...operand, place };
  return { ...(operator === "eq" ? lookupField(field) : withoutExample), ...operand, place };
}
