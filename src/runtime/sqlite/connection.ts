import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { createQueryId, sql, SqliteQueryCompiler } from "kysely";
import { StartError, ToolError } from "../errors.js";
import type { Change, Connection, Sql, SqlValue, Transaction } from "../store/database.js";
import { Turns } from "../store/turns.js";
import { Watchers } from "../store/watchers.js";
import { isObject } from "../values/json.js";
import { addFunctions, sqliteDialect } from "./dialect.js";
import { Level } from "./transaction.js";

const lockWaitMs = 5000;
const lockRetryMs = 10;
const mostPrepared = 500;

/** Opens a database file, or one in memory when there is no path. */
export async function openSqlite(path?: string): Promise<Connection> {
  refuseCrashingDriver();
  // The driver's own wait for a lock would block every other call, so it is off.
  const connection = new SqliteConnection(new Sqlite(path ?? ":memory:", { timeout: 0 }));
  await connection.query(sql`pragma journal_mode = wal`);
  await connection.query(sql`pragma synchronous = full`);
  return connection;
}

function refuseCrashingDriver(): void {
  const driver: unknown = createRequire(import.meta.url)("better-sqlite3/package.json");
  const major = isObject(driver) ? Number.parseInt(String(driver["version"])) : 0;
  if (major >= 13 && Number.parseInt(process.versions.node) < 22) {
    throw new StartError(
      `better-sqlite3 ${major} needs Node 22. Upgrade Node, or run: npm install better-sqlite3@12`,
    );
  }
}

class SqliteConnection implements Connection {
  readonly dialect = sqliteDialect;
  readonly #driver: Sqlite.Database;
  readonly #compiler = new SqliteQueryCompiler();
  readonly #prepared = new Map<string, Sqlite.Statement<unknown[], SqlValue[]>>();
  /** There is one connection, so nothing may run in the middle of another call's transaction. */
  readonly #turns = new Turns();
  readonly #watchers = new Watchers(() => this.#lookForChanges());
  #dataVersion: SqlValue | undefined;

  constructor(driver: Sqlite.Database) {
    this.#driver = driver.defaultSafeIntegers();
    addFunctions(driver);
  }

  query(statement: Sql): Promise<SqlValue[][]> {
    return this.#patiently(() => this.#run(statement));
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    signal?: AbortSignal,
    beforeCommit?: (changes: readonly Change[]) => void,
  ): Promise<T> {
    return this.#patiently(async () => {
      signal?.throwIfAborted();
      // Taking the write lock first means that a busy database is met before any work is done.
      this.#run(sql`begin immediate`);
      try {
        const level = new Level((statement) => this.#run(statement));
        const result = await level.complete(work, signal);
        beforeCommit?.(level.changes);
        this.#run(sql`commit`);
        if (level.changes.length > 0) this.#watchers.tell();
        return result;
      } finally {
        if (this.#driver.inTransaction) this.#run(sql`rollback`);
      }
    });
  }

  watch(listener: () => void): () => void {
    return this.#watchers.add(listener);
  }

  async close(): Promise<void> {
    this.#watchers.clear();
    await this.#turns.take(() => this.#driver.close());
  }

  /** The number changes when another connection commits. */
  async #lookForChanges(): Promise<void> {
    const [row] = await this.query(sql`pragma data_version`);
    if (row?.[0] !== this.#dataVersion) this.#watchers.tell();
    this.#dataVersion = row?.[0];
  }

  #run(statement: Sql): SqlValue[][] {
    const query = this.#compiler.compileQuery(statement.toOperationNode(), createQueryId());
    const prepared =
      this.#prepared.get(query.sql) ?? this.#driver.prepare<unknown[], SqlValue[]>(query.sql);
    if (this.#prepared.size >= mostPrepared) this.#prepared.clear();
    this.#prepared.set(query.sql, prepared);
    if (prepared.reader) return prepared.raw().all(query.parameters);
    prepared.run(query.parameters);
    return [];
  }

  async #patiently<T>(work: () => T | Promise<T>): Promise<T> {
    const deadline = performance.now() + lockWaitMs;
    for (;;) {
      try {
        return await this.#turns.take(work);
      } catch (error) {
        if (!failedWith(error, /^SQLITE_BUSY/) || performance.now() > deadline)
          throw explained(error);
      }
      await sleep(lockRetryMs);
    }
  }
}

function failedWith(error: unknown, code: RegExp): boolean {
  return error instanceof Sqlite.SqliteError && code.test(error.code);
}

const outages: [RegExp, string][] = [
  [
    /^SQLITE_(BUSY|LOCKED)/,
    "Another program has locked the database. Nothing was changed; it is safe to retry.",
  ],
  [/^SQLITE_FULL/, "The disk is full. Nothing was changed; a retry is safe once there is room."],
  [
    /^SQLITE_READONLY/,
    "The database file is read-only. Nothing was changed; a retry will not help.",
  ],
  [/^SQLITE_IOERR/, "The disk failed. Check whether a write took effect before you retry it."],
];

function explained(error: unknown): unknown {
  const outage = outages.find(([code]) => failedWith(error, code));
  return outage ? new ToolError("unavailable", outage[1], { cause: error }) : error;
}
