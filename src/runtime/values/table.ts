import type { AnyCondition } from "./condition.js";
import type { Reader } from "./data-node.js";
import type { Computation, Field, Fields } from "./field.js";
import type { Grant } from "./grant.js";
import type { Values } from "./json.js";
import { parsePath } from "./path-parser.js";

/** How an entity is stored. */
export interface Table {
  /** The name of one record in error messages, in snake_case. */
  readonly entity: string;
  readonly name: string;
  readonly key: readonly string[];
  /** The stored fields. */
  readonly fields: Fields;
  /** The fields whose values come from an expression. */
  readonly computed?: Fields;
  readonly relations?: { readonly [name: string]: Relation };
  readonly unique?: readonly (readonly string[])[];
  /** The field that a delete sets. A record with a value in it is absent from every read. */
  readonly softDelete?: string;
  readonly checks?: readonly Check[];
  readonly noOverlap?: readonly NoOverlap[];
  /** Each index is a list of paths. */
  readonly indexes?: readonly (readonly string[])[];
  /** The paths in the text index that `query` uses. */
  readonly searched?: readonly string[];
  readonly data?: DataFile | undefined;
  /**
   * Another program owns the table, so a value may be absent or of another type than its field
   * declares.
   */
  readonly isUnmanaged?: boolean;
  /** The grants, by role. If one table has this property, all do. */
  readonly access?: { readonly [role: string]: Grant };
}

/** An expression that no record may make false. */
export interface Check extends Computation {
  readonly message?: string;
}

/** No two records that meet `where` and have the same `per` share a part of their spans. */
export interface NoOverlap {
  readonly per: readonly string[];
  readonly from: string;
  /** The span ends just before this. */
  readonly to: string;
  readonly where?: readonly AnyCondition[];
}

export function fieldsOfOverlap({ per, from, to, where = [] }: NoOverlap): string[] {
  return [...new Set([...per, from, to, ...where.map(([name]) => name)])];
}

export function overlapText({ per, from, to }: NoOverlap): string {
  return `no overlap from ${from} to ${to}${per.length > 0 ? ` per ${per.join(", ")}` : ""}`;
}

export function isDeleted({ softDelete }: Table, record: Values): boolean {
  return softDelete !== undefined && record[softDelete] !== undefined;
}

/** Leads from a record to its children: the records that refer to it, or that are linked to it. */
export interface Relation {
  /** The children's table. This is a function because two tables may refer to each other. */
  readonly table: () => Table;
  /** The field that refers to the parent. It is the link's if there is one, and else the child's. */
  readonly by: string;
  /** The table between the two sides, and its field that refers to the child. */
  readonly link?: { readonly table: () => Table; readonly to: string };
  /** Only the records that meet these conditions are children. */
  readonly where?: readonly AnyCondition[];
  /** A path of the child, after a minus for descending order. The key breaks ties. */
  readonly sort?: string;
  /** The most children that a result shows for one parent. */
  readonly limit?: number;
}

export const defaultChildLimit = 20;

/** A file that seeds the table when it is created. With `file` storage, it is the store itself. */
export interface DataFile {
  readonly path: string;
  readonly reader: Reader;
  load(table: Table): Values[];
}

/** A table with its types. Neither property is ever set: they let the compiler find the types. */
export interface TableOf<Row, Key = unknown> extends Table {
  readonly row?: Row;
  readonly rowKey?: Key;
}

export function columnOf(table: Table, name: string): string {
  return table.fields[name]?.column ?? name;
}

/** Returns the groups of fields whose values no two records share. */
export function uniqueGroups(table: Table): (readonly string[])[] {
  return [table.key, ...(table.unique ?? [])].filter((group) => group.length > 0);
}

/**
 * Returns a field's argument name. A bare `id` would not tell a model which entity it belongs to.
 */
export function argumentName(table: Pick<Table, "entity" | "key">, path: string): string {
  return path === "id" && table.key.includes(path)
    ? `${table.entity}_id`
    : path.replaceAll(".", "_");
}

export function nounOf(table: Pick<Table, "entity">): string {
  return table.entity.replaceAll("_", " ");
}

/**
 * Returns the field at a path. With access rules, a field across a reference is optional, because
 * the caller may not see the referenced record.
 */
export function fieldIn(table: Table, path: string): Field {
  const { field, relations } = parsePath(table, path);
  return table.access && relations.length > 0 ? { ...field, optional: true } : field;
}
