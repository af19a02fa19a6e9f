import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sql } from "kysely";
import { messageOf, StartError } from "../errors.js";
import {
  applyMigrations,
  type Migration,
  pendingMigrations,
  refuseUnmigrated,
} from "../schema/migrations.js";
import type { Database } from "../store/database.js";
import type { StoreOptions } from "../store/options.js";
import { type Setting, valueOfSetting } from "../store/setting.js";
import { createTables } from "../store/statements.js";
import type { Storage } from "../store/storage.js";
import type { Table } from "../store/table.js";
import { SqliteConnection } from "./connection.js";
import { sqliteDdl } from "./ddl.js";
import { SqliteDriver } from "./driver.js";
import { hasStaleWords, indexStaleWords, wordIndexChanges } from "./words.js";

/** Another server's migration of a large table takes far longer than any call's write. */
const startWaitMs = 10 * 60_000;

export function sqliteStorage(path: Setting, migrations: readonly Migration[]): Storage {
  return {
    type: "sqlite",
    async open(tables, root, options) {
      const { scratch, database } = options;
      const file =
        scratch === undefined
          ? resolve(root, database ?? valueOfSetting(path, "the database's path"))
          : join(scratch, "store.db");
      return opening(file, tables, (connection) =>
        migrate(connection, file, migrations, tables, options),
      );
    },
  };
}

export function memoryStorage(): Storage {
  return {
    type: "memory",
    open: (tables, _, { data = true }) =>
      opening(undefined, tables, (connection) =>
        connection.transaction(async (transaction) => {
          await createTables(transaction, sqliteDdl, tables, data);
          await refuseDanglingRows(transaction);
        }),
      ),
  };
}

async function opening(
  file: string | undefined,
  tables: readonly Table[],
  prepare: (connection: SqliteConnection) => Promise<void>,
): Promise<SqliteConnection> {
  let connection: SqliteConnection | undefined;
  try {
    if (file !== undefined) makeFolder(dirname(file));
    connection = new SqliteConnection(file);
    const { lockWaitMs } = connection;
    connection.lockWaitMs = startWaitMs;
    // With foreign keys on, rebuilding a table would delete the records that cascade from it.
    await connection.script(
      "pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = off",
    );
    await prepare(connection);
    await prepareWordIndexes(connection, tables);
    await connection.script("pragma foreign_keys = on");
    return Object.assign(connection, { lockWaitMs });
  } catch (error) {
    await connection?.close();
    throw new StartError(`Cannot open ${file ?? "the store"}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

async function migrate(
  connection: Database,
  file: string,
  migrations: readonly Migration[],
  tables: readonly Table[],
  options: StoreOptions,
): Promise<void> {
  // Most starts change nothing, and those need not wait for the write lock.
  const due = await pendingMigrations(connection, migrations);
  if (due.length === 0) return;
  if (options.migrate === false) refuseUnmigrated(due);
  await connection.transaction(async (transaction) => {
    const pending = await pendingMigrations(transaction, migrations);
    const [next] = pending;
    if (!next) return;
    if (pending.length < migrations.length) backUp(file, `${file}.before-${next.name}.bak`);
    await applyMigrations(transaction, pending, tables, options.data ?? true);
    await refuseDanglingRows(transaction);
  });
}

/** Made through a second connection while the first holds the write lock, so that it misses nothing. */
function backUp(file: string, copy: string): void {
  const [reader, partial] = [new SqliteDriver(file), `${copy}.part`];
  try {
    rmSync(partial, { force: true });
    reader.query(sql`vacuum into ${partial}`);
    renameSync(partial, copy);
  } finally {
    reader.native.close();
  }
}

async function refuseDanglingRows(database: Database): Promise<void> {
  const [row] = await database.query(
    sql`select "table", parent, count(*) from pragma_foreign_key_check group by 1, 2`,
  );
  if (row)
    throw new StartError(
      `${String(row[2])} of the records in ${String(row[0])} refer to none in ${String(row[1])}, so nothing was changed. Mend those records first.`,
    );
}

async function prepareWordIndexes(connection: Database, tables: readonly Table[]): Promise<void> {
  const isCurrent =
    (await wordIndexChanges(connection, tables)) === "" &&
    !(await Promise.all(tables.map((table) => hasStaleWords(connection, table)))).includes(true);
  if (isCurrent) return;
  await connection.transaction(async (transaction) => {
    await transaction.script(await wordIndexChanges(transaction, tables));
    for (const table of tables) await indexStaleWords(transaction, table);
  });
}

function makeFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  // Live data must not reach a commit, whatever the project's own ignore file says.
  if (isNew && basename(folder) === ".data") writeFileSync(join(folder, ".gitignore"), "*\n");
}
