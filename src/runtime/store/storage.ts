import { StartError } from "../common/errors.js";
import type { Connection, Database } from "../query/database.js";
import { joinList } from "../text/wording.js";
import type { Table } from "../values/table.js";
import type { StoreOptions } from "./options.js";

export interface OpenOptions extends StoreOptions {
  /** Call it before a migration or a seed is tested against the rules. */
  readonly prepareForRules: (connection: Connection) => Promise<void>;
}

/** One place where a server can keep its records. In each method, `root` is the project's folder. */
export interface Storage {
  /** Its name in a spec and after `--storage`. */
  readonly type: string;
  /** Whether it is a database of its own, which keeps what `load` and `copy` put into it. */
  readonly isDatabase: boolean;
  /** The paths of the tables' data files must be absolute. */
  open(tables: readonly Table[], root: string, options: OpenOptions): Promise<Connection>;
  /** Present if the database is a local file. */
  readonly file?: DatabaseFile;
  /** Replaces the database with a backup, and returns the line that reports it. */
  restore?(backup: string, root: string, options: StoreOptions): Promise<string>;
  /** The engine's own restore program, if the storage has no `restore`. */
  readonly restoreTool?: string;
}

/** What `copy` needs so that a copy is no easier to read than its source. */
export interface DatabaseFile {
  path(root: string, options: StoreOptions): string;
  /**
   * Creates the file if it is missing, readable only by those who may read all of `sources`.
   * Returns a function that restricts an existing file in the same way.
   */
  create(path: string, sources: readonly string[] | "private"): () => void;
}

/** A database in memory that holds a copy of data files, so that SQL can query them. */
export interface Mirror {
  /** Opens it with empty tables. It does not enforce references, as each file is loaded by itself. */
  open(tables: readonly Table[]): Promise<Connection>;
  /** Updates a table's indexes after all its rows were replaced. */
  reindex(transaction: Database, table: Table): Promise<void>;
  /** Makes a table's automatic keys continue after `highest`, unless they are past it already. */
  skipKeys(transaction: Database, table: Table, highest: bigint): Promise<void>;
}

/** Returns the storage of that type, or the first one if no type is given. */
export function chooseStorage(storages: readonly Storage[], type: string | undefined): Storage {
  const storage = storages.find((it) => it.type === (type ?? it.type));
  if (storage) return storage;
  const offered = [...new Set(storages.map((it) => it.type))];
  throw new StartError(`This server has no storage "${type}". Use ${joinList(offered, "or")}.`);
}
