import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, StartError } from "../errors.js";
import type { Connection } from "../store/database.js";
import { insertAll } from "../store/statements.js";
import type { Storage } from "../store/storage.js";
import type { Table } from "../store/table.js";
import { openSqlite } from "./connection.js";
import { prepareTables } from "./prepare.js";

/** A value that is fixed, or read from the environment when the server starts. */
export type Setting = string | { readonly env: string; readonly default?: string };

export function sqliteStorage(path: Setting): Storage {
  return {
    type: "sqlite",
    async open(tables, root, { scratch, database, data }) {
      return open(
        tables,
        data,
        scratch === undefined
          ? resolve(root, database ?? valueOf(path))
          : join(scratch, "store.db"),
      );
    },
  };
}

export function memoryStorage(): Storage {
  return { type: "memory", open: (tables, _, { data }) => open(tables, data) };
}

async function open(tables: readonly Table[], hasData = true, file?: string): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    if (file !== undefined) makeFolder(dirname(file));
    connection = await openSqlite(file);
    await prepareTables(connection, tables, (database, table) =>
      insertAll(database, table, (hasData && table.data?.load(table)) || []),
    );
    return connection;
  } catch (error) {
    await connection?.close();
    throw new StartError(`Cannot open ${file ?? "the store"}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function valueOf(setting: Setting): string {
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
