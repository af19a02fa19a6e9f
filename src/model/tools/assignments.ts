import { code } from "../../diagnostics/diagnostic.js";
import { isTemporal } from "../../runtime/values/field.js";
import { isObject } from "../../runtime/values/json.js";
import { isInside } from "../../runtime/values/paths.js";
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

/** Returns the name that a path in `set` or `fields` has in this entity. In a create, some are its children's. */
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
  return Object.entries(spec.set ?? {}).flatMap(([path, written]): Assignment[] => {
    const [name, place] = [ownName(context, path), common.place.at("set", path)];
    const all = [rejectNested, rejectComputed, rejectAutomatic(context), ...checks];
    const field = name && resolvePath(common.entity.table, name, place.key, problems, ...all);
    if (name === undefined || !field) return [];
    if (written === null && field.optional && spec.update !== undefined)
      return [{ name, value: null }];
    const [source, other] =
      isObject(written) && !field.fields && field.type !== "json" ? Object.entries(written) : [];
    if (source?.[0] === "expression" && !other) {
      const expression = resolveAssignedExpression(name, field, place.at("expression"), context);
      return expression ? [{ name, expression }] : [];
    }
    if (source?.[0] === "claim") {
      if (typeof source[1] === "string" && source[1] !== "" && !other)
        return [{ name, claim: source[1] }];
      problems.report("invalid-value", place.at("claim"), "a claim is written `{ claim: name }`");
    } else if (source?.[0] !== "auto" || other) {
      const value = readCheckedValue(field, place, name, problems);
      const reachable =
        spec.create === undefined
          ? [
              ...Object.values(field.transitions ?? {}).flat(),
              ...(spec.upsert ? [field.default] : []),
            ]
          : [field.default ?? value];
      if (value === undefined) return [];
      if (!field.transitions || reachable.includes(value)) return [{ name, value }];
      problems.report(
        "invalid-value",
        place,
        `the \`transitions\` of ${code(name)} never let ${code(common.name)} store this`,
        spec.create === undefined ? "add a transition to it" : "a new record has the `default`",
      );
    } else if (source[1] !== "now") {
      problems.report("invalid-value", place.at("auto"), "the only automatic value is `now`");
    } else if (!isTemporal(field) || field.list) {
      problems.report("unusable-field", place.key, "`now` needs a date or a datetime");
    } else {
      return [{ name, auto: "now" }];
    }
    return [];
  });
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
