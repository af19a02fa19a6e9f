import { code } from "../diagnostics/diagnostic.js";
import { followRelations } from "../runtime/values/path-parser.js";
import { isDotted, isInside } from "../runtime/values/paths.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { isComparableScalar } from "./field-rules.js";
import type { SpecField, SpecFields } from "./model.js";

const indexes = new WeakMap<SpecFields, Map<string, SpecField>>();

/**
 * Returns every path, outer before inner. A part inherits `optional`, `hidden`, `readOnly` and
 * `unit` from its objects.
 */
export function pathsOf(fields: SpecFields): ReadonlyMap<string, SpecField> {
  const known = indexes.get(fields);
  if (known) return known;
  const paths = new Map<string, SpecField>();
  for (const [name, field] of Object.entries(fields)) {
    paths.set(name, field);
    const { optional, hidden, readOnly, unit } = field;
    const inherited = {
      ...(optional && { optional }),
      ...(hidden && { hidden }),
      ...(readOnly && { readOnly }),
    };
    for (const [inner, part] of pathsOf(field.list ? {} : (field.fields ?? {}))) {
      paths.set(`${name}.${inner}`, { ...(unit !== undefined && { unit }), ...part, ...inherited });
    }
  }
  indexes.set(fields, paths);
  return paths;
}

function lookUp(start: SpecFields, path: string): SpecField | undefined {
  const { relations, fields, localPath } = followRelations(start, path);
  const field = pathsOf(fields).get(localPath);
  if (!field || relations.length === 0) return field;
  // A record that the caller cannot see is absent, so access rules make the path optional.
  const optional = relations.some((it) => it.field.optional ?? it.ref.table().access !== undefined);
  const hidden = relations.some((it) => it.field.hidden);
  return { ...field, ...(optional && { optional }), ...(hidden && { hidden }) };
}

/** Returns the paths to suggest in place of an unknown one. */
function candidatePaths(start: SpecFields, path: string): string[] {
  const { relations, fields, localPath } = followRelations(start, path);
  const linked = Object.values(fields).flatMap(({ ref }) =>
    ref && isDotted(localPath)
      ? [...pathsOf(ref.table().fields).keys()].map((it) => `${ref.as}.${it}`)
      : [],
  );
  const relation = relations.at(-1);
  return [...pathsOf(fields).keys(), ...linked].map((it) =>
    relation ? `${relation.path}.${it}` : it,
  );
}

/** Returns the field at a path that is known to exist. */
export function fieldOf(fields: SpecFields, path: string): SpecField {
  const field = lookUp(fields, path);
  if (!field) throw new Error(`There is no field ${path}`);
  return field;
}

export function pathsWhere(
  fields: SpecFields,
  predicate: (field: SpecField, path: string) => boolean,
): string[] {
  return [...pathsOf(fields)].flatMap(([path, field]) => (predicate(field, path) ? [path] : []));
}

/**
 * Returns why a field cannot be used somewhere, as words that follow its name, or undefined if it
 * can.
 */
export type FieldCheck = (field: SpecField, path: string) => string | undefined;

export const rejectHidden: FieldCheck = ({ hidden }) =>
  hidden ? "is hidden from callers" : undefined;

export const rejectNested: FieldCheck = (_, path) =>
  isDotted(path)
    ? "is inside another field, and only top-level fields are allowed here"
    : undefined;

export function resolvePath(
  fields: SpecFields,
  path: string,
  place: Place,
  problems: Problems,
  ...checks: FieldCheck[]
): SpecField | undefined {
  const field = lookUp(fields, path);
  if (!field) {
    const list = pathsWhere(fields, (it, outer) => it.list === true && isInside(path, outer))[0];
    if (list === undefined)
      return problems.reportUnknown(place, "field", path, candidatePaths(fields, path));
    return problems.report(
      "unusable-field",
      place,
      `a path cannot lead into the list ${code(list)}`,
    );
  }
  const reason = checks.map((check) => check(field, path)).find((it) => it !== undefined);
  return reason === undefined
    ? field
    : problems.report("unusable-field", place, `${code(path)} ${reason}`);
}

/** Returns the valid paths of a list, and reports the others. */
export function resolvePaths(
  fields: SpecFields,
  paths: readonly string[],
  place: Place,
  problems: Problems,
  ...checks: FieldCheck[]
): string[] {
  const seen = new Set<string>();
  const rejectRepeated: FieldCheck = (_, path) => (seen.has(path) ? "is listed twice" : undefined);
  for (const [index, path] of paths.entries()) {
    if (resolvePath(fields, path, place.at(index), problems, rejectRepeated, ...checks))
      seen.add(path);
  }
  return [...seen];
}

export const rejectNonScalar: FieldCheck = (field) =>
  isComparableScalar(field)
    ? undefined
    : "is a list, an object, json or bytes, but a single value is needed here";
