import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, StartError } from "../errors.js";
import { openSqlite } from "../sqlite/connection.js";
import { prepareTables } from "../sqlite/prepare.js";
import { series } from "../text/wording.js";
import type { Connection, Database } from "./database.js";
import { Expressions } from "./expressions.js";
import type { StorageType, StoreOptions } from "./options.js";
import { insertStatement } from "./sql-repository.js";
import type { Table } from "./table.js";

/** A value that is fixed, or read from the environment when the server starts. */
export type Setting = string | { readonly env: string; readonly default?: string };

export interface Storage {
  /** The project root, as seen from the generated file. Paths start there. */
  readonly root: URL;
  /** The first is the default. */
  readonly types: readonly StorageType[];
  readonly path?: Setting;
  readonly tables: readonly Table[];
}

export async function openDatabase(options: StoreOptions, storage: Storage): Promise<Connection> {
  const root = packageRoot(fileURLToPath(storage.root));
  const type = options.storage ?? storage.types[0];
  const offered = [...new Set<string>([...storage.types, "memory"])];
  if (type === undefined || !offered.includes(type)) {
    throw new StartError(`This server has no storage "${type}". Use ${series(offered, "or")}.`);
  }
  const file =
    type === "sqlite" ? resolve(root, options.database ?? settingValue(storage.path)) : undefined;

  let connection: Connection | undefined;
  try {
    if (file !== undefined) makeFolder(dirname(file));
    connection = await openSqlite(file);
    await prepareTables(connection, storage.tables, async (database, table) => {
      if (options.data !== false) await fill(database, table, root);
    });
    return connection;
  } catch (error) {
    await connection?.close();
    throw new StartError(`Cannot open ${file ?? "the store"}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

/** Code that was compiled into a subfolder must still find the project's one database. */
function packageRoot(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return start;
}

function settingValue(setting: Setting | undefined): string {
  if (setting === undefined) throw new StartError("SQLite storage needs a path.");
  if (typeof setting === "string") return setting;
  const value = process.env[setting.env] || setting.default;
  if (value === undefined)
    throw new StartError(`Set the environment variable ${setting.env} to the database's path.`);
  return value;
}

function makeFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  // Live data must not reach a commit, whatever the project's own ignore file says.
  if (isNew && basename(folder) === ".data") writeFileSync(join(folder, ".gitignore"), "*\n");
}

async function fill(database: Database, table: Table, root: string): Promise<void> {
  const on = new Expressions(table, database.dialect);
  for (const record of table.data?.load(root, table) ?? []) {
    await database.query(insertStatement(on, record));
  }
}
