import type { Node, SelectStmt, WindowDef } from "libpg-query";
import { shorten } from "../../text/wording.js";
import type { Field } from "../../values/field.js";
import type { Environment } from "../functions/define.js";
import type { Lineage } from "../lineage.js";
import { refuse } from "../query-error.js";
import { findNamed, type Named, type Schema } from "../schema.js";
import type { Expression, Leaf, Select } from "../tree.js";
import type { SqlType } from "../types.js";
import { nameAdvice } from "./advice.js";

/** What all parts of one statement share. The parts call each other through it. */
export interface Binder {
  readonly schema: Schema;
  readonly environment: Environment;
  readonly lineage: Lineage;
  /** The inputs, by the position of each use. */
  readonly inputs: ReadonlyMap<number, { readonly name: string; readonly field: Field }>;
  /** How each column was written, for an error that is only found later. */
  readonly mentions: WeakMap<Expression, { name: string; position: number | undefined }>;
  nextId(): number;
  /** Binds a value that can be computed with. */
  value(node: Node | undefined, scope: Scope, nesting?: number): Expression;
  /** Also accepts a list, a document or bytes. */
  anyValue(node: Node | undefined, scope: Scope, nesting?: number): Expression;
  select(statement: SelectStmt, outer: Scope, nesting?: number): BoundSelect;
}

export interface BoundSelect {
  readonly select: Select;
  readonly names: readonly Named[];
}

export interface ScopeColumn extends Named {
  readonly value: Expression;
  readonly isPart?: boolean;
}

export interface Relation extends Named {
  readonly columns: readonly ScopeColumn[];
}

/** What a `from` brings into scope. */
export interface Namespace {
  readonly relations: readonly Relation[];
  /** The columns that need no qualifier, in the order of `*`. */
  readonly columns: readonly ScopeColumn[];
}

export interface CommonTableName extends Named {
  readonly id: number;
  readonly names: readonly Named[];
  readonly types: readonly SqlType[];
}

/** A call in a select list that gives several rows. */
export interface RowFunction {
  readonly args: readonly Expression[];
  readonly column: Expression;
  /** Present for `unnest`. */
  readonly items?: Leaf | undefined;
}

export interface Scope extends Namespace {
  readonly binder: Binder;
  readonly outer: Scope | undefined;
  readonly commonTables: readonly CommonTableName[];
  /** Names the place in messages, such as `where`. */
  readonly clause: string;
  readonly allowsAggregates?: boolean;
  /** The named windows. Present where window functions are allowed. */
  readonly windows?: readonly WindowDef[] | undefined;
  /** Collects them where they are allowed. */
  readonly rowFunctions?: RowFunction[] | undefined;
  /** The select list, for a name that is no column. */
  readonly outputs?: readonly ScopeColumn[];
  /** Replaces all other names, in an expression over one record. */
  readonly resolve?: (names: readonly string[]) => ScopeColumn;
}

/** A scope with nothing of its own, inside `outer`. */
export function scopeInside(outer: Scope): Scope {
  const { binder, commonTables } = outer;
  return { binder, outer, commonTables, relations: [], columns: [], clause: "from" };
}

/** The same names, in a place that allows no aggregate or window function. */
export function plainScope(scope: Scope, clause: string): Scope {
  return { ...scope, clause, allowsAggregates: false, windows: undefined, rowFunctions: undefined };
}

export function findColumn(
  { relations, columns }: Namespace,
  name: string,
): ScopeColumn | undefined {
  const found = findNamed(columns, name);
  if (found.length <= 1) return found[0];
  const qualified = relations
    .filter((it) => it.columns.some((column) => found.includes(column)))
    .map((it) => `${it.name}.${name}`);
  return refuse(
    qualified.length > 1
      ? `The column ${name} is ambiguous. Write ${qualified.join(" or ")}.`
      : `Several columns are called ${name}. Give them different aliases.`,
  );
}

function levelsOf(scope: Scope | undefined): Scope[] {
  return scope ? [scope, ...levelsOf(scope.outer)] : [];
}

export function findRelation(scope: Scope, name: string): Relation | undefined {
  for (const { relations } of levelsOf(scope)) {
    const [found, another] = findNamed(relations, name);
    if (another) refuse(`Several tables are called ${name}. Give each an alias.`);
    if (found) return found;
  }
  return undefined;
}

/** Resolves `city`, `c.city`, `address.city` and `c.address.city`. */
export function resolveColumn(scope: Scope, names: readonly string[]): ScopeColumn {
  const resolve = levelsOf(scope).at(-1)?.resolve;
  if (resolve) return resolve(names);
  const [first = "", ...rest] = names;
  const relation = rest.length > 0 ? findRelation(scope, first) : undefined;
  const qualified = relation && findColumn({ ...relation, relations: [] }, rest.join("."));
  if (qualified) return qualified;
  const name = names.join(".");
  for (const level of levelsOf(scope)) {
    const found = findColumn(level, name);
    if (found) return found;
  }
  const output = findColumn({ relations: [], columns: scope.outputs ?? [] }, name);
  if (output) return output;
  if (relation) refuseColumn(scope, rest.join("."), relation.columns, ` in ${relation.name}`);
  const all = levelsOf(scope).flatMap((it) => it.columns);
  if (rest.length > 0 && !all.some((it) => it.name.startsWith(`${first}.`)))
    refuseQualifier(scope, first);
  return refuseColumn(scope, name, all, "");
}

export function refuseQualifier(scope: Scope, name: string): never {
  const known = levelsOf(scope).flatMap((it) => it.relations.map((relation) => relation.name));
  return refuse(`No table in from is called ${shorten(name)}.${nameAdvice(name, known, "names")}`);
}

function refuseColumn(scope: Scope, name: string, known: readonly Named[], place: string): never {
  const owners = scope.binder.schema.filter((it) => findNamed(it.columns, name).length > 0);
  const elsewhere =
    owners.length > 0 && owners.length <= 3
      ? ` There is one in ${owners.map((it) => it.name).join(", ")}.`
      : "";
  // An unquoted name arrives in lower case, so this one was in double quotes.
  const quoting = /[A-Z\s%-]/.test(name) ? " A text goes in single quotes." : "";
  const names = known.map((it) => it.name);
  return refuse(
    `There is no column ${shorten(name)}${place}.${quoting}${elsewhere}${nameAdvice(name, names, "columns")}`,
  );
}
