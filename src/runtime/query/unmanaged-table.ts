import type { Field } from "../values/field.js";
import type { Json } from "../values/json.js";
import type { Sql, SqlValue } from "./database.js";
import type { ForeignColumn } from "./unmanaged-column.js";

export interface Foreign {
  /** By name. */
  readonly tables: ReadonlyMap<string, ForeignTable>;
  readonly decode: (field: Field, stored: NonNullable<SqlValue>) => Json | undefined;
}

export interface ForeignTable {
  /** By the names of their fields. */
  readonly columns: ReadonlyMap<string, ForeignColumn>;
  /** Keeps its order steady where it has no key. */
  readonly order: Sql;
}
