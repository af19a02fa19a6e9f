import { code } from "../diagnostics/diagnostic.js";
import { isLarge, isTemporal } from "../runtime/values/field.js";
import { followRelations, memberOf, splitBucket } from "../runtime/values/path-parser.js";
import { isDotted, isInside } from "../runtime/values/paths.js";
import type { Relation } from "../runtime/values/table.js";
import { buckets } from "../runtime/values/time.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { isComparableScalar } from "./field-rules.js";
import { maxRelationDepth } from "./limits.js";
import type { EntityTable, SpecField, SpecFields } from "./model.js";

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

/** A path's field, with what the path meets on its way. */
export interface PathField extends SpecField {
  /** The relations that the path leads through or ends at. */
  readonly toMany?: readonly Relation[];
  readonly isRelation?: boolean;
  readonly isBucket?: boolean;
}

/** What a path can name in a table. */
type Members = Pick<EntityTable, "fields" | "computed" | "relations">;

const readable = new WeakMap<object, SpecFields>();

/** Returns the stored fields, and then the computed ones. */
export function readableFields({ fields, computed }: Members): SpecFields {
  if (!computed) return fields;
  const all = readable.get(computed) ?? { ...fields, ...computed };
  readable.set(computed, all);
  return all;
}

function localField(table: Members, path: string): PathField | undefined {
  const relation = memberOf(table.relations, path);
  if (relation) {
    const { place, hidden, description } = relation;
    const own = { ...(hidden && { hidden }), ...(description !== undefined && { description }) };
    return { type: "object", list: true, place, ...own, isRelation: true, toMany: [relation] };
  }
  const paths = pathsOf(readableFields(table));
  const time = paths.has(path) ? undefined : paths.get(splitBucket(path)?.path ?? "");
  if (!time || !isTemporal(time) || time.list) return paths.get(path);
  const { place, hidden, optional } = time;
  return {
    type: "string",
    place,
    ...(hidden && { hidden }),
    ...(optional && { optional }),
    isBucket: true,
  };
}

export function lookUp(start: Members, path: string): PathField | undefined {
  const { relations, table, localPath } = followRelations<Members>(start, path);
  const field = localField(table, localPath);
  if (!field || relations.length === 0) return field;
  const lists = relations.flatMap(({ relation }) => relation ?? []);
  // A record that the caller cannot see is absent, so access rules make the path optional.
  const optional = relations
    .slice(relations.map((it) => it.relation !== undefined).lastIndexOf(true) + 1)
    .some(({ owner, name, target }) => owner.fields[name]?.optional ?? "access" in target);
  const hidden = relations.some(
    ({ owner, name }) => (owner.fields[name] ?? owner.relations?.[name])?.hidden,
  );
  return {
    ...field,
    ...(optional && { optional }),
    ...(hidden && { hidden }),
    ...(lists.length > 0 && { toMany: [...lists, ...(field.toMany ?? [])] }),
  };
}

/** Returns the paths to suggest in place of an unknown one. */
export function candidatePaths(start: Members, path: string): string[] {
  const { table, prefix, localPath } = followRelations<Members>(start, path);
  const namesIn = (it: Members) => [
    ...pathsOf(readableFields(it)).keys(),
    ...Object.keys(it.relations ?? {}),
  ];
  const targets = [
    ...Object.values(table.fields).flatMap(({ ref }) =>
      ref ? [[ref.as, ref.table()] as const] : [],
    ),
    ...Object.entries(table.relations ?? {}).map(([name, it]) => [name, it.table()] as const),
  ];
  const periods = pathsWhere(
    readableFields(table),
    (it, time) => isTemporal(it) && isInside(localPath, time),
  );
  const further = [
    ...targets.flatMap(([name, target]) => namesIn(target).map((it) => `${name}.${it}`)),
    ...periods.flatMap((time) => buckets.map((unit) => `${time}.${unit}`)),
  ];
  return [...namesIn(table), ...(isDotted(localPath) ? further : [])].map((it) => prefix + it);
}

/** Returns the field at a path that is known to exist. */
export function fieldOf(table: Members, path: string): PathField {
  const field = lookUp(table, path);
  if (!field) throw new Error(`There is no field ${path}`);
  return field;
}

/** Whether a path's value is not simply stored in the record, or in one that it refers to. */
export function isDerived(table: Members, path: string): boolean {
  const { computed, toMany, isBucket } = fieldOf(table, path);
  return Boolean(computed ?? toMany ?? isBucket);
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
export type FieldCheck = (field: PathField, path: string) => string | undefined;

export const rejectHidden: FieldCheck = ({ hidden, computed }) => {
  const reason = computed?.hiddenInput && `, as it reads the hidden ${code(computed.hiddenInput)}`;
  return hidden ? `is hidden from callers${reason ?? ""}` : undefined;
};

export const rejectComputed: FieldCheck = ({ computed }) =>
  computed ? "is computed, and only a stored field is allowed here" : undefined;

/** Among the checks, these let a path lead to many records, or end in a time bucket. */
export const allowRelations: FieldCheck = ({ toMany = [] }) =>
  toMany.length > maxRelationDepth
    ? `leads through more than ${maxRelationDepth} relations`
    : undefined;
export const allowBuckets: FieldCheck = () => undefined;

export const rejectNested: FieldCheck = (_, path) =>
  isDotted(path)
    ? "is inside another field, and only top-level fields are allowed here"
    : undefined;

export function resolvePath(
  table: Members,
  path: string,
  place: Place,
  problems: Problems,
  ...checks: FieldCheck[]
): PathField | undefined {
  const field = lookUp(table, path);
  if (!field) {
    const list = pathsWhere(
      table.fields,
      (it, outer) => it.list === true && isInside(path, outer),
    )[0];
    if (list === undefined)
      return problems.reportUnknown(place, "field", path, candidatePaths(table, path));
    return problems.report(
      "unusable-field",
      place,
      `a path cannot lead into the list ${code(list)}`,
    );
  }
  if (field.toMany && !checks.includes(allowRelations))
    return problems.report(
      "unusable-field",
      place,
      `${code(path)} leads to many records, but one value is needed here`,
      `declare a field such as \`{ computed: ${field.isRelation ? "count" : "max"}(${path}) }\`, or start from the children's entity`,
    );
  if (field.isBucket && !checks.includes(allowBuckets))
    return problems.report(
      "unusable-field",
      place,
      `${code(path)} is a period, which only \`groupBy\` takes`,
      `write ${code(splitBucket(path)?.path ?? path)}`,
    );
  const reason = checks.map((check) => check(field, path)).find((it) => it !== undefined);
  return reason === undefined
    ? field
    : problems.report("unusable-field", place, `${code(path)} ${reason}`);
}

/** Returns the valid paths of a list, and reports the others. */
export function resolvePaths(
  table: Members,
  paths: readonly string[],
  place: Place,
  problems: Problems,
  ...checks: FieldCheck[]
): string[] {
  const seen = new Set<string>();
  const rejectRepeated: FieldCheck = (_, path) => (seen.has(path) ? "is listed twice" : undefined);
  for (const [index, path] of paths.entries()) {
    if (resolvePath(table, path, place.at(index), problems, rejectRepeated, ...checks))
      seen.add(path);
  }
  return [...seen];
}

export const rejectNonScalar: FieldCheck = (field) =>
  isComparableScalar(field)
    ? undefined
    : "is a list, an object, json or bytes, but a single value is needed here";

// A cursor holds the sort value, so sorting by a long text would make cursors long.
export const rejectUnsortable: FieldCheck = (field) =>
  isComparableScalar(field) && !isLarge(field)
    ? undefined
    : "is a list, an object, json, bytes or long text, which cannot be sorted";
