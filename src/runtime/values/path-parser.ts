import { Memo } from "../common/memo.js";
import { type Field, type Fields, isTemporal } from "./field.js";
import { splitPath } from "./paths.js";
import type { Relation, Table } from "./table.js";
import { type Bucket, buckets } from "./time.js";

/** A field, with the name that its entity or object declares for it. */
export interface Step {
  readonly name: string;
  readonly field: Field;
}

/** A step into another table. The generator has its own, richer type of table. */
export interface Crossing<T> {
  /** The field that holds the reference, or the relation. */
  readonly name: string;
  /** The path up to and including this step, such as `department.manager`. It identifies the join. */
  readonly path: string;
  /** The path of the steps before it, with its dot: `department.`. */
  readonly prefix: string;
  readonly owner: T;
  readonly target: T;
  /** Present if the step leads to many records. Otherwise it follows a reference. */
  readonly relation: Relation | undefined;
}

export type RelationStep = Crossing<Table> & Step;

/** Where a path first leads to many records. The examples are for `customer.orders.total`. */
export interface ToMany extends Crossing<Table> {
  readonly relation: Relation;
  /** The key that the children refer to: `customer.id`. */
  readonly keyPath: string;
  /** The path inside a child: `total`. Undefined if the path ends at the relation. */
  readonly rest: string | undefined;
}

/** A dotted path, resolved against a table. The examples are for `department.address.city`. */
export interface ParsedPath {
  /** The steps into other tables, outermost first: `department`. */
  readonly relations: readonly RelationStep[];
  /** The last of those tables, or the starting one. */
  readonly table: Table;
  /** The column, computed field or relation in that table: `address`. */
  readonly column: Step;
  /** The steps inside that column's JSON: `city`. */
  readonly parts: readonly Step[];
  /** The relations, the column and the parts, in that order. */
  readonly steps: readonly Step[];
  /** The first step, which belongs to the starting table: `department_id`. */
  readonly first: Step;
  /** The last step: `city`. */
  readonly last: Step;
  /** The last step's field, made optional if any step is. */
  readonly field: Field;
  /** The path of the relations, with its dot: `department.`. */
  readonly prefix: string;
  /** The path without its parts: `department.address`. */
  readonly columnPath: string;
  /** The path without its relations: `address.city`. */
  readonly localPath: string;
  readonly toMany: ToMany | undefined;
  /** Present if the path ends in a time bucket, as `placed_on.month` does. `path` is then `placed_on`. */
  readonly bucket: { readonly unit: Bucket; readonly path: string } | undefined;
}

interface Linked<T> {
  readonly fields: {
    readonly [name: string]: {
      readonly type: unknown;
      readonly ref?: { readonly as: string; readonly table: () => T };
    };
  };
  readonly relations?: { readonly [name: string]: Relation & { readonly table: () => T } };
}

export function memberOf<T>(members: Readonly<Record<string, T>> | undefined, name: string) {
  return members && Object.hasOwn(members, name) ? members[name] : undefined;
}

/** Returns the step that one name takes from a table, if it is a reference's or a relation's. */
export function crossingFrom<T extends Linked<T>>(
  owner: T,
  segment: string,
  prefix = "",
): Crossing<T> | undefined {
  const common = { path: prefix + segment, prefix, owner };
  const relation = memberOf(owner.relations, segment);
  if (relation) {
    const { table }: { readonly table: () => T } = relation;
    return { ...common, name: segment, target: table(), relation };
  }
  const [name, field] = Object.entries(owner.fields).find(([, it]) => it.ref?.as === segment) ?? [];
  if (name === undefined || !field?.ref) return undefined;
  return { ...common, name, target: field.ref.table(), relation: undefined };
}

/**
 * Follows the references and relations that a path starts with, and returns the table they lead to
 * and the rest of the path. The rest need not exist, so that an invalid path in a spec can be
 * explained.
 */
export function followRelations<T extends Linked<T>>(
  start: T,
  path: string,
): { relations: Crossing<T>[]; table: T; prefix: string; localPath: string } {
  const relations: Crossing<T>[] = [];
  let [table, prefix] = [start, ""];
  for (const segment of splitPath(path).slice(0, -1)) {
    const step = crossingFrom(table, segment, prefix);
    if (!step) break;
    relations.push(step);
    [table, prefix] = [step.target, `${step.path}.`];
  }
  return { relations, table, prefix, localPath: path.slice(prefix.length) };
}

/** Splits `placed_on.month` into the path of a time and its bucket. That path need not exist. */
export function splitBucket(path: string): ParsedPath["bucket"] {
  const unit = buckets.find((it) => path.endsWith(`.${it}`));
  return unit && { unit, path: path.slice(0, -unit.length - 1) };
}

/** Stands for a relation where a step needs a field. */
const childrenField: Field = { type: "object", list: true };

function parse(start: Table, path: string): ParsedPath {
  const { relations: crossings, table, prefix, localPath } = followRelations(start, path);
  const relations = crossings.map((it) => ({
    ...it,
    field: it.owner.fields[it.name] ?? childrenField,
  }));
  const stepOf = (name: string, field: Field | undefined): Step => {
    if (!field) throw new Error(`There is no field ${path}`);
    return { name, field };
  };
  const [name = "", ...partNames] = splitPath(localPath);
  const ending = memberOf(table.relations, name) && crossingFrom(table, name, prefix);
  const column = stepOf(
    name,
    memberOf(table.fields, name) ?? memberOf(table.computed, name) ?? (ending && childrenField),
  );
  const parts: Step[] = [];
  let bucket: ParsedPath["bucket"];
  for (const [at, part] of partNames.entries()) {
    const { field } = parts.at(-1) ?? column;
    if (isTemporal(field) && !field.list && at === partNames.length - 1) bucket = splitBucket(path);
    if (!bucket) parts.push(stepOf(part, memberOf(field.fields, part)));
  }
  const steps = [...relations, column, ...parts];
  const last = parts.at(-1) ?? column;
  const field: Field = bucket ? { type: "string" } : last.field;
  const isOptional = steps.some((step) => step.field.optional);
  return {
    relations,
    table,
    column,
    parts,
    steps,
    first: relations[0] ?? column,
    last,
    field: isOptional && !field.optional ? { ...field, optional: true } : field,
    prefix,
    columnPath: prefix + name,
    localPath,
    toMany: toManyOf(relations.find((it) => it.relation) ?? ending, path),
    bucket,
  };
}

function toManyOf(step: Crossing<Table> | undefined, path: string): ToMany | undefined {
  if (!step?.relation) return undefined;
  return {
    ...step,
    relation: step.relation,
    keyPath: step.prefix + step.owner.key.join(),
    rest: path === step.path ? undefined : path.slice(step.path.length + 1),
  };
}

// A table that refers to itself has infinitely many paths, so each table's cache is bounded.
const maxCachedPaths = 1000;
const parsed = new WeakMap<Fields, Memo<ParsedPath>>();

/** Resolves a dotted path against a table, once. Throws if it names no field. */
export function parsePath(table: Table, path: string): ParsedPath {
  let cache = parsed.get(table.fields);
  if (!cache) parsed.set(table.fields, (cache = new Memo(maxCachedPaths)));
  return cache.get(path, () => parse(table, path));
}

/** The paths that lead into one relation. */
export interface RelationPaths {
  readonly toMany: ToMany;
  /** The paths inside a child. */
  readonly paths: string[];
  /** One of the paths ends at the relation. */
  isBare: boolean;
}

/** Groups the paths that lead to many records by their relation, in order of first use. */
export function groupByRelation(table: Table, paths: readonly string[]): RelationPaths[] {
  const groups = new Map<string, RelationPaths>();
  for (const path of paths) {
    const { toMany } = parsePath(table, path);
    if (!toMany) continue;
    const group = groups.get(toMany.path) ?? { toMany, paths: [], isBare: false };
    groups.set(toMany.path, group);
    if (toMany.rest === undefined) group.isBare = true;
    else group.paths.push(toMany.rest);
  }
  return [...groups.values()];
}
