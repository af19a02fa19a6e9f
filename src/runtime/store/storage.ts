import type { Connection } from "../query/database.js";
import type { Table } from "../values/table.js";
import type { StorageType, StoreOptions } from "./options.js";

/** One place where a server can keep its records. */
export interface Storage {
  readonly type: StorageType;
  /** `root` is the project's. The tables' data files are absolute by now. */
  open(tables: readonly Table[], root: string, options: StoreOptions): Promise<Connection>;
}
