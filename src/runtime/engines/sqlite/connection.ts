import { sql } from "kysely";
import { pauseIfDue } from "../../common/event-loop.js";
import { Mutex } from "../../common/mutex.js";
import { type HasSignal, unlessAborted } from "../../common/signals.js";
import type {
  RawSqlResult,
  RawSqlRequest,
  Connection,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../../query/database.js";
import { TransactionScope } from "../../store/transaction.js";
import { Watchers } from "../../store/watchers.js";
import { retryWhileBusy } from "./busy.js";
import { sqliteDialect } from "./dialect.js";
import { translateError, rawStepOf, SqliteDriver, stepOf } from "./driver.js";
import type { Step } from "./executor.js";
import { Helpers } from "./helper/helpers.js";
import type { Source } from "./helper/protocol.js";
import { SessionDriver } from "./sessions/driver.js";
import { LocalSession } from "./sessions/local.js";
import { MovableSession } from "./sessions/movable.js";
import { RemoteSession } from "./sessions/remote.js";
import type { Session } from "./sessions/session.js";
import { indexStaleWords } from "./word-index.js";

/** A read waits this long for earlier writes to finish, so it does not wait for a slow one. */
const graceMs = 30;
/** Each write indexes this many of other programs' rows, so that a million of them cannot time it out. */
const staleRowsPerWrite = 200;
/** The first changes with other connections' commits, and the second with this one's writes. */
const versionQuery = "select data_version, total_changes() from pragma_data_version";

/**
 * Quick statements run in this process. A call's slow statements run in a helper process, where
 * they block nobody and can be stopped. Writes run one at a time, and reads see only committed
 * data.
 */
export class SqliteConnection implements Connection {
  dialect = sqliteDialect;
  /** How long to wait for another program's lock. */
  lockWaitMs = 5000;
  readonly #path: string | undefined;
  readonly #writers = new Mutex();
  readonly #watchers = new Watchers(() => this.#pollForChanges());
  readonly #helpers = new Helpers(() => this.#withCommitted((driver) => this.#source(driver)));
  #main: SqliteDriver;
  /** Reads a file while `#main` is in a transaction. */
  #reader: SqliteDriver | undefined;
  #session: Session | undefined;
  /** Settles when the last running or waiting write ends. */
  #writing: Promise<unknown> | undefined;
  #writingSince = 0;
  #dataVersion: SqlValue | undefined;
  /** Present once the store's statements may call the query language's functions. */
  #expressions: { readonly timeZone: string; addTo(driver: SqliteDriver): void } | undefined;

  /** Without a path, the database is in memory. */
  constructor(path?: string, options?: { readonly: boolean }) {
    this.#path = path;
    this.#main = new SqliteDriver(path, options);
  }

  async query(statement: Sql, call?: HasSignal): Promise<SqlValue[][]> {
    return (await this.#read(stepOf(statement), call)).rows;
  }

  version(): string | undefined {
    if (this.#writing || this.#path === undefined) return undefined;
    try {
      return this.#main.prepare(versionQuery).all([]).join();
    } catch {
      // Another program has locked the file.
      return undefined;
    }
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    return this.#read(rawStepOf({ ...request, writes: false }), request);
  }

  script(text: string): Promise<void> {
    return this.#write(undefined, async (waitMs) => {
      await retryWhileBusy(() => this.#main.script(text), waitMs);
      this.#helpers.invalidate();
    });
  }

  describe(statement: Sql): Promise<string[]> {
    return retryWhileBusy(() => {
      return this.#main.native.prepare(stepOf(statement).text).columns();
    }, this.lockWaitMs);
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    options: TransactionOptions = {},
  ): Promise<T> {
    return this.#write(options.signal, async (waitMs) => {
      // An earlier read may be waiting out this pause, and should not see the write.
      await pauseIfDue();
      const session = await retryWhileBusy(() => this.#sessionFor(options), waitMs, options);
      try {
        return await this.#transact(session, work, options, waitMs);
      } catch (error) {
        if (!(session instanceof LocalSession && session.isTooSlow)) throw error;
        return this.#transact(new RemoteSession(this.#helpers), work, options, this.lockWaitMs);
      }
    });
  }

  async enableExpressions(timeZone: string): Promise<void> {
    const { addQueryFunctions, slowCalls } = await import("./queries/functions.js");
    const environment = { timeZone };
    const addTo = (driver: SqliteDriver) => {
      addQueryFunctions(driver.native, () => environment);
      driver.slowCalls = slowCalls;
    };
    this.#expressions = { timeZone, addTo };
    for (const driver of [this.#main, this.#reader]) if (driver) addTo(driver);
    this.#helpers.invalidate();
  }

  watch(listener: () => void): () => void {
    return this.#watchers.add(listener);
  }

  async close(): Promise<void> {
    this.#watchers.clear();
    await this.#writers.runExclusive(async () => {
      await this.#helpers.close();
      this.#reader?.native.close();
      // The last connection to close checkpoints the write-ahead log.
      this.#main.native.close();
    });
  }

  async #read(step: Step, call: Partial<HasSignal> | undefined): Promise<RawSqlResult> {
    if (this.#writing) await this.#afterQuickWrites();
    // Many reads may wake from one pause, so each checks again.
    for (let pause = pauseIfDue(); pause; pause = pauseIfDue()) {
      await pause;
      call?.signal?.throwIfAborted();
    }
    const attempt = async () =>
      (await this.#withCommitted((driver) => (call ? driver.timeBox : driver).run(step))) ??
      this.#helpers.read(step, call?.signal);
    try {
      return await retryWhileBusy(attempt, this.lockWaitMs, call);
    } catch (error) {
      throw translateError(error);
    }
  }

  async #afterQuickWrites(): Promise<void> {
    const leftMs = this.#writingSince + graceMs - performance.now();
    if (leftMs <= 0) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, leftMs);
      void this.#writing?.then(() => resolve(clearTimeout(timer)));
    });
  }

  /** Runs `read` on a connection that shows no uncommitted write. */
  async #withCommitted<T>(read: (driver: SqliteDriver) => T): Promise<T> {
    while (this.#main.native.inTransaction) {
      if (this.#path !== undefined)
        return read((this.#reader ??= this.#open(this.#path, { readonly: true })));
      const isSlow = performance.now() > this.#writingSince + graceMs;
      if (isSlow && this.#session instanceof MovableSession) this.#session.leave();
      if (this.#main.native.inTransaction) await new Promise((resolve) => setTimeout(resolve, 1));
    }
    return read(this.#main);
  }

  #open(database: string | Buffer, options?: { readonly: boolean }): SqliteDriver {
    const driver = new SqliteDriver(database, options);
    this.#expressions?.addTo(driver);
    return driver;
  }

  #source({ native }: SqliteDriver): Source {
    const { pragmas, native: main } = this.#main;
    return {
      database: this.#path ?? native.serialize(),
      readonly: main.isReadOnly,
      pragmas,
      timeZone: this.#expressions?.timeZone,
    };
  }

  /** `task` receives the time that is left to wait for another program's lock. */
  async #write<T>(
    signal: AbortSignal | undefined,
    task: (waitMs: number) => Promise<T>,
  ): Promise<T> {
    const requestedAt = performance.now();
    if (!this.#writing) this.#writingSince = requestedAt;
    const done = this.#writers.runExclusive(() => {
      this.#writingSince = performance.now();
      return task(requestedAt + this.lockWaitMs - this.#writingSince);
    }, signal);
    const writing = (this.#writing = this.#writers.runExclusive(() => {
      if (this.#writing === writing) this.#writing = undefined;
    }));
    return done.catch((error: unknown) => Promise.reject(translateError(error)));
  }

  #sessionFor({ signal, hasUserCode, mayRunSql }: TransactionOptions): Session {
    if (this.#path === undefined && (signal || hasUserCode))
      return new MovableSession(this.#main, this.#helpers, (copy) => this.#adopt(copy));
    // A transaction without a signal belongs to no call: the start, a command or the application.
    if (!signal) return new LocalSession(this.#main, false);
    // Outside WAL mode, a commit that waits for a reader locks out new readers, so wait for readers
    // first.
    if (this.#main.query(sql`pragma journal_mode`)[0]?.[0] !== "wal")
      this.#main.script("begin exclusive; rollback");
    // User code must run only once, so its transaction cannot be tried in this process first.
    if (!hasUserCode) return new LocalSession(this.#main, true);
    return !mayRunSql && this.#main.timeBox.isAlwaysQuick
      ? new LocalSession(this.#main, false)
      : new RemoteSession(this.#helpers);
  }

  async #transact<T>(
    session: Session,
    work: (transaction: Transaction) => Promise<T>,
    options: TransactionOptions,
    waitMs: number,
  ): Promise<T> {
    const { signal, beforeCommit } = options;
    const driver = new SessionDriver(session, this.dialect);
    this.#session = session;
    try {
      await unlessAborted(
        signal,
        retryWhileBusy(() => session.begin(), waitMs, options),
      );
      const scope = new TransactionScope(driver);
      const result = await scope.complete(work, signal);
      await new TransactionScope(driver).complete(async (transaction) => {
        for (const table of new Set(scope.changes.map((change) => change.table)))
          await indexStaleWords(transaction, table, scope.changes.length + staleRowsPerWrite);
        await session.prepare?.();
      }, signal);
      await beforeCommit?.(scope.changes);
      // Outside WAL mode, a commit must wait for other programs' reads.
      await retryWhileBusy(() => session.commit(), this.lockWaitMs, options);
      if (this.#path === undefined) this.#helpers.invalidate();
      this.#watchers.notify();
      return result;
    } finally {
      await driver.end();
      this.#session = undefined;
      // A killed helper leaves a journal, which the next read by a writable connection rolls back.
      if (session instanceof RemoteSession && signal?.aborted) await this.#recover();
    }
  }

  #recover(): Promise<unknown> {
    const read = () => this.#main.query(sql`select 1 from sqlite_schema limit 1`);
    return retryWhileBusy(read, 0).catch(() => undefined);
  }

  #adopt(copy: Buffer): void {
    const { pragmas, native } = this.#main;
    this.#main = this.#open(copy);
    this.#main.script(pragmas);
    native.close();
  }

  /** `data_version` changes when another connection commits. */
  async #pollForChanges(): Promise<void> {
    if (this.#path === undefined) return;
    const read = () => this.#main.query(sql`pragma data_version`);
    const [row] = await retryWhileBusy(read, this.lockWaitMs);
    if (row?.[0] !== this.#dataVersion) this.#watchers.notify();
    this.#dataVersion = row?.[0];
  }
}
