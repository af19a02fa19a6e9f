import { Memo } from "../common/memo.js";
import type { Field, Fields } from "./field.js";
import { splitPath } from "./paths.js";

/** A field, with the name that its entity or object declares for it. */
export interface Step<F = Field> {
  readonly name: string;
  readonly field: F;
}

/** Leads from a record to the one record that a field of it refers to. */
interface ReferenceStep<F extends Linked<F>> extends Step<F> {
  readonly kind: "reference";
  /** The path up to and including this step, such as `department.manager`. It identifies the join. */
  readonly path: string;
  readonly ref: NonNullable<F["ref"]>;
  /** The path of the referring column, such as `department.manager_id`. */
  readonly columnPath: string;
}

/** A step into another table. */
export type RelationStep<F extends Linked<F> = Field> = ReferenceStep<F>;

/** A dotted path, resolved against fields. The examples are for `department.address.city`. */
export interface ParsedPath {
  /** The steps into other tables, outermost first: `department`. */
  readonly relations: readonly RelationStep[];
  /** The column that holds the value, in the last of those tables: `address`. */
  readonly column: Step;
  /** The steps inside that column's JSON: `city`. */
  readonly parts: readonly Step[];
  /** The relations, the column and the parts, in that order. */
  readonly steps: readonly Step[];
  /** The first step, which is a field of the starting table: `department_id`. */
  readonly first: Step;
  /** The last step: `city`. */
  readonly last: Step;
  /** The last step's field, made optional if any step is. */
  readonly field: Field;
  /** The path without its parts: `department.address`. */
  readonly columnPath: string;
  /** The path without its relations: `address.city`. */
  readonly localPath: string;
}

/**
 * A field whose reference leads to fields of the same type. The generator has its own, richer field
 * type.
 */
type Linked<F> = {
  readonly ref?: {
    readonly as: string;
    readonly table: () => { readonly fields: Readonly<Record<string, F>> };
  };
};

/**
 * Follows the relations that a path starts with, and returns the fields they lead to and the rest
 * of the path. The rest need not exist, so that an invalid path in a spec can be explained.
 */
export function followRelations<F extends Linked<F>>(
  start: Readonly<Record<string, F>>,
  path: string,
): { relations: RelationStep<F>[]; fields: Readonly<Record<string, F>>; localPath: string } {
  const relations: RelationStep<F>[] = [];
  let fields = start;
  let prefix = "";
  for (const segment of splitPath(path).slice(0, -1)) {
    const [name, field] = Object.entries(fields).find(([, it]) => it.ref?.as === segment) ?? [];
    if (name === undefined || !field?.ref) break;
    const { ref } = field;
    const paths = { path: prefix + segment, columnPath: prefix + name };
    relations.push({ kind: "reference", name, field, ref, ...paths });
    fields = ref.table().fields;
    prefix += `${segment}.`;
  }
  return { relations, fields, localPath: path.slice(prefix.length) };
}

function parse(start: Fields, path: string): ParsedPath {
  const { relations, fields, localPath } = followRelations<Field>(start, path);
  const stepIn = (level: Fields | undefined, name: string): Step => {
    const field = level && Object.hasOwn(level, name) ? level[name] : undefined;
    if (!field) throw new Error(`There is no field ${path}`);
    return { name, field };
  };
  const [columnName = "", ...partNames] = splitPath(localPath);
  const column = stepIn(fields, columnName);
  const parts: Step[] = [];
  for (const name of partNames) parts.push(stepIn((parts.at(-1) ?? column).field.fields, name));
  const steps = [...relations, column, ...parts];
  const last = parts.at(-1) ?? column;
  const isInOptional = steps.slice(0, -1).some(({ field }) => field.optional);
  return {
    relations,
    column,
    parts,
    steps,
    first: relations[0] ?? column,
    last,
    field: isInOptional ? { ...last.field, optional: true } : last.field,
    columnPath: path.slice(0, path.length - localPath.length) + columnName,
    localPath,
  };
}

// A table that refers to itself has infinitely many paths, so each table's cache is bounded.
const maxCachedPaths = 1000;
const parsed = new WeakMap<Fields, Memo<ParsedPath>>();

/** Resolves a dotted path against fields, once. Throws if it names no field. */
export function parsePath(fields: Fields, path: string): ParsedPath {
  let cache = parsed.get(fields);
  if (!cache) parsed.set(fields, (cache = new Memo(maxCachedPaths)));
  return cache.get(path, () => parse(fields, path));
}

/** A relation that some paths cross, and the relations that they cross from there. */
export interface RelationNode {
  readonly step: RelationStep;
  readonly next: RelationNode[];
}

/** Returns the relations that the paths cross, each once, in order of first use. */
export function relationTree(fields: Fields, paths: readonly string[]): RelationNode[] {
  const roots: RelationNode[] = [];
  for (const path of paths) {
    let level = roots;
    for (const step of parsePath(fields, path).relations) {
      let node = level.find((it) => it.step.path === step.path);
      if (!node) level.push((node = { step, next: [] }));
      level = node.next;
    }
  }
  return roots;
}
