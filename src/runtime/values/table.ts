import type { Reader } from "./data-node.js";
import type { Field, Fields } from "./field.js";
import type { Grant } from "./grant.js";
import type { Values } from "./json.js";
import { parsePath } from "./path-parser.js";

/** How an entity is stored. */
export interface Table {
  /** What errors call one record, in snake_case. */
  readonly entity: string;
  readonly name: string;
  readonly key: readonly string[];
  readonly fields: Fields;
  readonly unique?: readonly (readonly string[])[];
  /** Lists of paths. */
  readonly indexes?: readonly (readonly string[])[];
  /** The paths in the index behind `query`. */
  readonly searched?: readonly string[];
  readonly data?: DataFile | undefined;
  /** Something else owns it, so a value may be absent or of another type, whatever its field says. */
  readonly isUnmanaged?: boolean;
  /** By role. Where one table has it, all do. */
  readonly access?: { readonly [role: string]: Grant };
}

/** Loaded once when the table is created or, with `file` storage, the store itself. */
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

/** The groups of fields whose values no two records share. */
export function uniqueGroups(table: Table): (readonly string[])[] {
  return [table.key, ...(table.unique ?? [])].filter((group) => group.length > 0);
}

/** What callers call a field: a bare `id` would not tell a model whose it is. */
export function argumentName(table: Pick<Table, "entity" | "key">, path: string): string {
  return path === "id" && table.key.includes(path)
    ? `${table.entity}_id`
    : path.replaceAll(".", "_");
}

export function nounOf(table: Pick<Table, "entity">): string {
  return table.entity.replaceAll("_", " ");
}

/** The field at a path. A record that the caller cannot see is absent, so what lies across a reference may be. */
export function fieldIn({ fields, access }: Table, path: string): Field {
  const { field, relations } = parsePath(fields, path);
  return access && relations.length > 0 ? { ...field, optional: true } : field;
}
