import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type {
  Answer,
  Authored,
  Connection,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../store/database.js";
import type { Dialect } from "../store/dialect.js";
import { Level } from "../store/transaction.js";
import { Turns } from "../store/turns.js";
import { Watchers } from "../store/watchers.js";
import { explained, failedWith, SqliteDriver } from "./driver.js";
import { Reader } from "./reader.js";
import { indexStaleWords } from "./words.js";

const lockRetryMs = 10;

export class SqliteConnection implements Connection {
  /** How long a lock of another program is waited for. */
  lockWaitMs = 5000;
  readonly #path: string | undefined;
  readonly #driver: SqliteDriver;
  /** There is one connection, so nothing may run in the middle of another call's transaction. */
  readonly #turns = new Turns();
  readonly #watchers = new Watchers(() => this.#lookForChanges());
  readonly #reader = new Reader();
  #dataVersion: SqlValue | undefined;
  #isReaderBehind = false;

  /** Without a path, the database is in memory. */
  constructor(path?: string, options?: { readonly: boolean }) {
    this.#path = path;
    this.#driver = new SqliteDriver(path, options);
  }

  get dialect(): Dialect {
    return this.#driver.dialect;
  }

  set dialect(dialect: Dialect) {
    this.#driver.dialect = dialect;
  }

  query(statement: Sql): Promise<SqlValue[][]> {
    return this.#patiently(() => this.#driver.query(statement));
  }

  script(text: string): Promise<void> {
    return this.#patiently(() => this.#driver.script(text));
  }

  authored({ statement, mostRows, signal }: Authored): Promise<Answer> {
    const { sql: text, parameters } = this.#driver.compile(statement);
    const copy = () => {
      this.#isReaderBehind = false;
      return this.#driver.native.serialize();
    };
    const source = async (isFresh: boolean) => {
      if (this.#path !== undefined) return isFresh ? this.#path : undefined;
      return isFresh || this.#isReaderBehind ? this.#turns.take(copy) : undefined;
    };
    return this.#reader.read({ text, parameters, mostRows, signal, source });
  }

  describe(statement: Sql): Promise<string[]> {
    return this.#patiently(() => {
      const prepared = this.#driver.native.prepare(this.#driver.compile(statement).sql);
      return prepared.reader ? prepared.columns().map(({ name }) => name) : [];
    });
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    { signal, beforeCommit }: TransactionOptions = {},
  ): Promise<T> {
    const driver = this.#driver;
    return this.#patiently(async () => {
      signal?.throwIfAborted();
      // Taking the write lock first means that a busy database is met before any work is done.
      driver.query(sql`begin immediate`);
      try {
        const level = new Level(driver);
        const result = await level.complete(work, signal);
        for (const table of new Set(level.changes.map((change) => change.table)))
          await indexStaleWords(new Level(driver), table);
        beforeCommit?.(level.changes);
        driver.query(sql`commit`);
        this.#isReaderBehind = true;
        this.#watchers.tell();
        return result;
      } finally {
        if (driver.native.inTransaction) driver.query(sql`rollback`);
      }
    });
  }

  watch(listener: () => void): () => void {
    return this.#watchers.add(listener);
  }

  async close(): Promise<void> {
    this.#watchers.clear();
    this.#reader.close();
    await this.#turns.take(() => this.#driver.native.close());
  }

  /** The number changes when another connection commits. */
  async #lookForChanges(): Promise<void> {
    const [row] = await this.query(sql`pragma data_version`);
    if (row?.[0] !== this.#dataVersion) this.#watchers.tell();
    this.#dataVersion = row?.[0];
  }

  async #patiently<T>(work: () => T | Promise<T>): Promise<T> {
    const deadline = performance.now() + this.lockWaitMs;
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
