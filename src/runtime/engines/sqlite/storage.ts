import { existsSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { sql } from "kysely";
import { messageOf, StartError } from "../../common/errors.js";
import { retryWhileHeldSync } from "../../common/held-files.js";
import { log } from "../../common/log.js";
import type { Setting } from "../../common/setting.js";
import type { Connection, Database } from "../../query/database.js";
import { verifyStoredRecords } from "../../rules/stored.js";
import { onlyAdds } from "../../schema/additions.js";
import { applyMigrations, renamesSomething } from "../../schema/apply.js";
import { createTables } from "../../schema/inserts.js";
import { type Migration, pendingMigrations, refuseUnmigrated } from "../../schema/migrations.js";
import { waitForLeases, SchemaGuard } from "../../schema/schema-guard.js";
import type { StoreOptions } from "../../store/options.js";
import type { Storage } from "../../store/storage.js";
import type { Table } from "../../values/table.js";
import { withBackup } from "./backup.js";
import { SqliteConnection } from "./connection.js";
import { sqliteDdl } from "./ddl.js";
import { restrict } from "./file-permissions.js";
import { createDatabase, databaseFile, modeFor } from "./location.js";
import { sqliteMigrator } from "./migration-runner.js";
import { dropWordIndexes, hasStaleWords, indexStaleWords, wordIndexChanges } from "./word-index.js";

/** Another server's migration of a large table takes far longer than any call's write. */
const startWaitMs = 10 * 60_000;

export function sqliteStorage(path: Setting, migrations: readonly Migration[]): Storage {
  return {
    type: "sqlite",
    isDatabase: true,
    async open(tables, root, options) {
      const file = databaseFile(path, root, options);
      const connection = await openAndPrepare(file, tables, async (opened) => {
        await options.prepareForRules(opened);
        await migrate(opened, file, migrations, tables, options);
      });
      const marker = markerOf(file);
      return new SchemaGuard(connection, migrations, () => existsSync(marker));
    },
    file: {
      path: (root, options) => databaseFile(path, root, options),
      create(file, sources) {
        const mode = sources === "private" ? 0 : modeFor(sources);
        createDatabase(file, mode);
        return () => restrict(file, mode);
      },
    },
    async restore(backup, root, options) {
      const { restore } = await import("./restore.js");
      return restore(databaseFile(path, root, options), backup, migrations);
    },
  };
}

export function memoryStorage(): Storage {
  return {
    type: "memory",
    isDatabase: false,
    async open(tables, _, { data = true, prepareForRules }) {
      const connection = await openInMemory(tables, data);
      try {
        await prepareForRules(connection);
        await verifyStoredRecords(connection, tables, "Fix those records in their data files.");
        return connection;
      } catch (error) {
        await connection.close();
        throw error;
      }
    },
  };
}

export function openInMemory(tables: readonly Table[], hasData: boolean): Promise<Connection> {
  return openAndPrepare(undefined, tables, (connection) =>
    connection.transaction(async (transaction) => {
      await createTables(transaction, sqliteDdl, tables, hasData);
      await refuseDanglingRows(transaction);
    }),
  );
}

async function openAndPrepare(
  file: string | undefined,
  tables: readonly Table[],
  prepare: (connection: SqliteConnection) => Promise<void>,
): Promise<SqliteConnection> {
  let connection: SqliteConnection | undefined;
  try {
    if (file !== undefined)
      createDatabase(file, modeFor(tables.flatMap(({ data }) => data?.path ?? [])));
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
  const marker = markerOf(file);
  let isMarked = false;
  const work = async (transaction: Database) => {
    const pending = await pendingMigrations(transaction, migrations);
    const [next] = pending;
    const apply = async () => {
      // After a rename, a word index could be left with the text of another column.
      if (renamesSomething(pending)) await dropWordIndexes(transaction);
      await applyMigrations(transaction, {
        migrations,
        pending,
        tables,
        hasData: options.data ?? true,
        migrator: sqliteMigrator,
      });
      await refuseDanglingRows(transaction);
    };
    if (!next) return undefined;
    if (pending.length === migrations.length) return apply().then(() => undefined);
    isMarked = !pending.every(onlyAdds);
    if (isMarked) writeFileSync(marker, "");
    const leasesExpired = isMarked ? waitForLeases() : undefined;
    const backup = await withBackup(file, next.name, apply);
    await leasesExpired;
    return {
      migrations: pending.map(({ name }) => name),
      backup,
      undo: "Stop the server, and run its command `restore FILE` on the backup",
    };
  };
  const done = await connection
    .transaction(work)
    .finally(() => isMarked && retryWhileHeldSync(() => rmSync(marker, { force: true })));
  if (done) log.info("Migrated", done);
}

/** A write lock does not stop SQLite's readers, so this file tells them that a migration is under way. */
function markerOf(file: string): string {
  return `${realpathSync(file)}-migrating`;
}

async function refuseDanglingRows(database: Database): Promise<void> {
  const [row] = await database.query(
    sql`select "table", parent, count(*) from pragma_foreign_key_check group by 1, 2`,
  );
  if (row)
    throw new StartError(
      `${String(row[2])} of the records in ${String(row[0])} refer to none in ${String(row[1])}, so nothing was changed. Fix those records first.`,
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
