import type { Connection } from "./database.js";
import type { StorageType, StoreOptions } from "./options.js";
import type { Table } from "./table.js";

/** One place where a server can keep its records. */
export interface Storage {
  readonly type: StorageType;
  /** `root` is the project's. The tables' data files are absolute by now. */
  open(tables: readonly Table[], root: string, options: StoreOptions): Promise<Connection>;
}
