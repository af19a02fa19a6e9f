import { type Crossing, type ParsedPath, parsePath, type RelationStep } from "./path-parser.js";
import type { Table } from "./table.js";

// A path's value may come from several fields: those that it crosses, the inputs of a computed
// field, and those that decide which children a relation has.

/** A field, a computed field or a relation that a path reads. */
export interface Dependency {
  readonly table: Table;
  readonly name: string;
  /** It belongs to the record that the path starts from. */
  readonly isOwn: boolean;
}

const dependencies = new WeakMap<ParsedPath, readonly Dependency[]>();

/** Returns all that a caller must be allowed to see in order to see a path. */
export function dependenciesOf(start: Table, path: string): readonly Dependency[] {
  const parsed = parsePath(start, path);
  const known = dependencies.get(parsed);
  if (known) return known;
  const { relations, table, column, toMany } = parsed;
  const isOwn = relations.length === 0;
  const inputs = (column.field.computed?.reads ?? []).flatMap((it) => dependenciesOf(table, it));
  const all = [
    ...relations.map(({ owner, name }, at) => ({ table: owner, name, isOwn: at === 0 })),
    ...relations.flatMap(membershipOf),
    { table, name: column.name, isOwn },
    ...inputs.map((it) => ({ ...it, isOwn: isOwn && it.isOwn })),
    ...(toMany && toMany.rest === undefined ? membershipOf(toMany) : []),
    ...(toMany?.rest === undefined ? [] : elsewhere(toMany.target, toMany.rest)),
  ];
  const distinct = new Map(all.map((it) => [`${it.table.name} ${it.name} ${it.isOwn}`, it]));
  dependencies.set(parsed, [...distinct.values()]);
  return [...distinct.values()];
}

function elsewhere(table: Table, path: string): Dependency[] {
  return dependenciesOf(table, path).map((it) => ({ ...it, isOwn: false }));
}

/** Returns what decides which children a relation has, and in which order. */
function membershipOf({ relation, target }: Crossing<Table>): Dependency[] {
  if (!relation) return [];
  const { by, link, where = [], sort } = relation;
  const paths = [
    ...(link ? target.key : [by]),
    ...where.map(([path]) => path),
    ...(sort === undefined ? [] : [sort.replace(/^-/, "")]),
  ];
  return [
    ...paths.flatMap((path) => elsewhere(target, path)),
    ...(link ? [by, link.to].flatMap((name) => elsewhere(link.table(), name)) : []),
  ];
}

/** Returns the stored paths that a path needs of its own record, and of those that it refers to. */
function storedPathsOf(start: Table, path: string): string[] {
  const { toMany, column, prefix, table } = parsePath(start, path);
  if (toMany) return [toMany.keyPath];
  const { computed } = column.field;
  if (!computed) return [path];
  const inputs = computed.reads.flatMap((it) => storedPathsOf(start, prefix + it));
  return [...new Set([...(prefix === "" ? [] : [prefix + table.key.join()]), ...inputs])];
}

/** Returns the table's own stored fields that these paths start in. */
export function ownFieldsOf(table: Table, paths: readonly string[]): string[] {
  const stored = paths.flatMap((path) => storedPathsOf(table, path));
  return [...new Set(stored.map((path) => parsePath(table, path).first.name))];
}

/** A reference that some paths cross, and the references that they cross from there. */
export interface JoinNode {
  readonly step: RelationStep;
  readonly next: JoinNode[];
}

/** Returns the references that must be joined to read the paths, each once, in order of first use. */
export function joinTree(table: Table, paths: readonly string[]): JoinNode[] {
  const roots: JoinNode[] = [];
  for (const path of paths.flatMap((it) => storedPathsOf(table, it))) {
    let level = roots;
    for (const step of parsePath(table, path).relations) {
      let node = level.find((it) => it.step.path === step.path);
      if (!node) level.push((node = { step, next: [] }));
      level = node.next;
    }
  }
  return roots;
}
