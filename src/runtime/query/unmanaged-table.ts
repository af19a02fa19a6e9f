import type { Field } from "../values/field.js";
import type { Json } from "../values/json.js";
import type { Sql, SqlValue } from "./database.js";
import type { UnmanagedColumn } from "./unmanaged-column.js";

export interface UnmanagedTables {
  /** By name. */
  readonly tables: ReadonlyMap<string, UnmanagedTable>;
  readonly decode: (field: Field, stored: NonNullable<SqlValue>) => Json | undefined;
}

export interface UnmanagedTable {
  /** By the names of their fields. */
  readonly columns: ReadonlyMap<string, UnmanagedColumn>;
  /** Keeps its order steady where it has no key. */
  readonly order: Sql;
}
