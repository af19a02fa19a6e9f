import type { Field } from "../values/field.js";
import type { Json } from "../values/json.js";
import type { Sql, SqlValue } from "./database.js";
import type { UnmanagedColumn } from "./unmanaged-column.js";

export interface UnmanagedTables {
  /** The tables, by name. */
  readonly tables: ReadonlyMap<string, UnmanagedTable>;
  readonly decode: (field: Field, stored: NonNullable<SqlValue>) => Json | undefined;
}

export interface UnmanagedTable {
  /** The columns, by field name. */
  readonly columns: ReadonlyMap<string, UnmanagedColumn>;
  /** Gives a stable order if the table has no key. */
  readonly order: Sql;
}
