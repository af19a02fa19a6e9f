import { code } from "../../diagnostics/diagnostic.js";
import { isTemporal } from "../../runtime/values/field.js";
import { isObject } from "../../runtime/values/json.js";
import { isInside } from "../../runtime/values/paths.js";
import type { Place } from "../../spec/place.js";
import type { SpecField } from "../model.js";
import {
  rejectComputed,
  rejectHidden,
  rejectNested,
  type FieldCheck,
  resolvePath,
} from "../paths.js";
import { readCheckedValue } from "../values.js";
import { isSettable } from "./arguments.js";
import { resolveAssignedExpression } from "./expression.js";
import type { Assignment, EntityResolveContext } from "./tool.js";

/** Returns the field that a path in `set` or `fields` names, or undefined if it belongs to a parent or a child. */
export function ownName({ prefix, spec }: EntityResolveContext, path: string): string | undefined {
  if (prefix !== undefined) return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
  return spec.with?.some((relation) => isInside(path, relation)) ? undefined : path;
}

function rejectAutomatic({ common }: EntityResolveContext): FieldCheck {
  return ({ auto }, name) => {
    if (name === common.entity.table.softDelete) return "is set only by a delete";
    return auto ? "is filled in by the server" : undefined;
  };
}

/** Resolves the tool's `set`. */
export function resolveAssignments(
  context: EntityResolveContext,
  ...checks: FieldCheck[]
): Assignment[] {
  const { common, spec, problems } = context;
  return Object.entries(spec.set ?? {}).flatMap(([path, written]) => {
    const [name, place] = [ownName(context, path), common.place.at("set", path)];
    const all = [rejectNested, rejectComputed, rejectAutomatic(context), ...checks];
    const field = name && resolvePath(common.entity.table, name, place.key, problems, ...all);
    if (name === undefined || !field) return [];
    return resolveAssignment({ name, field, place }, written, context) ?? [];
  });
}

/** The field that one entry of `set` writes, and the place of the entry's value. */
interface Target {
  readonly name: string;
  readonly field: SpecField;
  readonly place: Place;
}

function resolveAssignment(
  target: Target,
  written: unknown,
  context: EntityResolveContext,
): Assignment | undefined {
  const { name, field, place } = target;
  const { spec, problems } = context;
  if (written === null && field.optional && spec.update !== undefined) return { name, value: null };
  // For an object or a `json` field, every mapping is a constant.
  const entries =
    isObject(written) && !field.fields && field.type !== "json" ? Object.entries(written) : [];
  const [source, operand] = entries[0] ?? [];
  const isSingle = entries.length === 1;
  if (source === "claim")
    return isSingle && typeof operand === "string" && operand !== ""
      ? { name, claim: operand }
      : problems.report("invalid-value", place.at("claim"), "a claim is written `{ claim: name }`");
  if (source === "expression" && isSingle) {
    const expression = resolveAssignedExpression(name, field, place.at("expression"), context);
    return expression && { name, expression };
  }
  if (source !== "auto" || !isSingle) return resolveConstant(target, context);
  if (operand !== "now")
    return problems.report("invalid-value", place.at("auto"), "the only automatic value is `now`");
  return isTemporal(field) && !field.list
    ? { name, auto: "now" }
    : problems.report("unusable-field", place.key, "`now` needs a date or a datetime");
}

function resolveConstant(
  { name, field, place }: Target,
  { common, spec, problems }: EntityResolveContext,
): Assignment | undefined {
  const value = readCheckedValue(field, place, name, problems);
  if (value === undefined) return undefined;
  if (!field.transitions) return { name, value };
  const isCreate = spec.create !== undefined;
  const reachable = isCreate
    ? [field.default ?? value]
    : [...Object.values(field.transitions).flat(), ...(spec.upsert ? [field.default] : [])];
  if (reachable.includes(value)) return { name, value };
  return problems.report(
    "invalid-value",
    place,
    `the \`transitions\` of ${code(name)} never let ${code(common.name)} store this`,
    isCreate ? "a new record has the `default`" : "add a transition to it",
  );
}

/** Returns the entries of `fields` that are this entity's, or undefined if it is to have the default. */
export function listedFields(context: EntityResolveContext): [number, string][] | undefined {
  const { fields, with: relations } = context.spec;
  const own = (fields ?? []).flatMap((path, at): [number, string][] => {
    const name = ownName(context, path);
    return name === undefined || (context.prefix === undefined && relations?.includes(name))
      ? []
      : [[at, name]];
  });
  return fields && (own.length > 0 || context.prefix === undefined) ? own : undefined;
}

/**
 * Returns the tool's `fields`. The default is every field that a caller may set and that `set` does
 * not fix.
 */
export function resolveInputFields(
  context: EntityResolveContext,
  ...checks: FieldCheck[]
): string[] {
  const { common, spec, problems, prefix = "" } = context;
  const { table } = common.entity;
  const names: string[] = [];
  const all: FieldCheck[] = [
    (_, name) => (names.includes(name) ? "is listed twice" : undefined),
    rejectNested,
    rejectComputed,
    rejectHidden,
    rejectAutomatic(context),
    (field) => (isSettable(field) ? undefined : "is read-only"),
    (_, name) =>
      Object.hasOwn(spec.set ?? {}, prefix + name) ? "is already fixed by `set`" : undefined,
    ...checks,
  ];
  const listed = listedFields(context);
  if (!listed)
    return Object.entries(table.fields).flatMap(([name, field]) =>
      all.some((check) => check(field, name)) ? [] : [name],
    );
  for (const [at, name] of listed)
    if (resolvePath(table, name, common.place.at("fields", at), problems, ...all)) names.push(name);
  return names;
}
