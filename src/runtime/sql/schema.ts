import { grantsAllowing, grantsOf, showsPath } from "../access/grants.js";
import { type StoredType, typeTraits } from "../values/field-types.js";
import { type Field, type Fields, isComparable } from "../values/field.js";
import type { Grant } from "../values/grant.js";
import type { DeclaredField } from "../values/inferred.js";
import { parsePath } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import type { SqlType } from "./types.js";

/** Tables by their names in SQL, which are the plurals of their entities. */
export type NamedTables = { readonly [name: string]: Table };

/** Something that a query can name. The aliases are in lower case, and yield to any name. */
export interface Named {
  readonly name: string;
  readonly aliases: readonly string[];
}

export interface SchemaColumn extends Named {
  readonly field: DeclaredField;
  readonly type: SqlType;
  /** It is a part of an object that is a column itself, so `*` leaves it out. */
  readonly isPart: boolean;
}

export interface SchemaTable extends Named {
  readonly table: Table;
  readonly columns: readonly SchemaColumn[];
}

/** All that one caller can name. What it may not see is absent. */
export type Schema = readonly SchemaTable[];

export interface SchemaOptions {
  /** The caller's grants. Without them, no access rule applies. */
  readonly grantsOn?: ((table: Table) => readonly Grant[]) | undefined;
  /** Whether the database calls this integer column a bigint, which changes the type of its sum. */
  readonly isBigint?: (table: Table, path: string) => boolean;
}

/** A document is carried as its JSON text, and bytes as their size. */
const sqlTypes: Record<StoredType, SqlType> = {
  text: "text",
  uuid: "uuid",
  integer: "integer",
  bigint: "bigint",
  number: "float",
  decimal: "numeric",
  boolean: "boolean",
  date: "date",
  datetime: "timestamptz",
  "local datetime": "timestamp",
  bytes: "integer",
  json: "text",
  object: "text",
};

export function sqlTypeOf({ type, list, zone }: Field): SqlType {
  if (list) return "text";
  return type === "datetime" && zone === false ? "timestamp" : sqlTypes[typeTraits[type].stored];
}

/** A query can show such a value and test it for null, but cannot compute with it. */
export function isOpaque(field: Field): boolean {
  return field.list === true || !isComparable(field);
}

function hasHiddenPart({ fields = {} }: Field): boolean {
  return Object.values(fields).some((part) => part.hidden || hasHiddenPart(part));
}

export function hasHiddenField({ fields }: Table): boolean {
  return hasHiddenPart({ type: "object", fields });
}

/** An object with a hidden part is no column, as grouping by it would tell about that part. */
function pathsIn(fields: Fields, prefix = "", isPart = false): [path: string, isPart: boolean][] {
  return Object.entries(fields).flatMap(([name, field]) => {
    if (field.hidden) return [];
    const isColumn = !hasHiddenPart(field);
    const parts = field.list
      ? []
      : pathsIn(field.fields ?? {}, `${prefix}${name}.`, isPart || isColumn);
    return isColumn ? [[prefix + name, isPart], ...parts] : parts;
  });
}

export function schemaOf(tables: NamedTables, { grantsOn, isBigint }: SchemaOptions = {}): Schema {
  return Object.entries(tables).flatMap(([name, table]) => {
    const readers = grantsOn && grantsAllowing(grantsOn(table), "read");
    if (readers?.length === 0) return [];
    const paths = pathsIn({ ...table.fields, ...table.computed });
    const columns = paths.flatMap(([path, isPart]): SchemaColumn[] => {
      const { field, steps } = parsePath(table, path);
      if (grantsOn && readers && !showsPath(table, path, readers, grantsOn)) return [];
      const stored = steps.map((step) => step.field.column ?? step.name).join(".");
      const isWide = field.type === "integer" && !field.list && isBigint?.(table, path);
      const type = isWide ? "bigint" : sqlTypeOf(field);
      return [{ name: path, aliases: [stored.toLowerCase()], field, type, isPart }];
    });
    return [{ name, aliases: [table.entity, table.name.toLowerCase()], table, columns }];
  });
}

/** The schema of a caller with these roles. Without roles or access rules, it is the whole one. */
export function schemaForRoles(tables: NamedTables, roles: readonly string[] | undefined): Schema {
  const isRestricted = roles !== undefined && Object.values(tables).some(({ access }) => access);
  return schemaOf(tables, isRestricted ? { grantsOn: (table) => grantsOf(table, roles) } : {});
}

/** The paths that a query reads, by table. */
export type Reads = { readonly [table: string]: readonly string[] };

export function hasAll(schema: Schema, reads: Reads): boolean {
  return Object.entries(reads).every(([name, paths]) => {
    const columns = schema.find((it) => it.name === name)?.columns;
    return columns && paths.every((path) => columns.some((it) => it.name === path));
  });
}

/** Returns what has this very name, or else has it in another letter case, or else as an alias. */
export function findNamed<Item extends Named>(items: readonly Item[], name: string): Item[] {
  const lower = name.toLowerCase();
  const exact = items.filter((it) => it.name === name);
  const found = exact.length > 0 ? exact : items.filter((it) => it.name.toLowerCase() === lower);
  return found.length > 0 ? found : items.filter((it) => it.aliases.includes(lower));
}
