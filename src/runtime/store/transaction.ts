import { Mutex } from "../common/mutex.js";
import { unlessAborted } from "../common/signals.js";
import type {
  RawSqlResult,
  RawSqlRequest,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../query/database.js";
import type { Dialect } from "../query/dialect.js";
import type { Change } from "../values/change.js";
import type { Awaitable } from "./hooks.js";

/** One session with a database. */
export interface Driver {
  readonly dialect: Dialect;
  query(statement: Sql): Awaitable<SqlValue[][]>;
  script(text: string): Awaitable<void>;
  /** Sends a statement that has no result along with the next one, which saves a round trip. */
  defer?(statement: string): Awaitable<void>;
  rawSql(request: RawSqlRequest): Awaitable<RawSqlResult>;
}

/** A transaction, or a savepoint inside one. It refuses every statement once it has ended. */
export class TransactionScope implements Transaction {
  readonly dialect: Dialect;
  readonly changes: Change[] = [];
  readonly #driver: Driver;
  readonly #outer: TransactionScope | undefined;
  readonly #mutex = new Mutex();
  readonly #depth: number;
  /** Not every engine lets a savepoint hide an outer one of the same name. */
  readonly #savepoint: string;
  #hasEnded = false;

  constructor(driver: Driver, outer?: TransactionScope) {
    this.dialect = driver.dialect;
    this.#driver = driver;
    this.#outer = outer;
    this.#depth = outer ? outer.#depth + 1 : 0;
    this.#savepoint = `level${this.#depth}`;
  }

  /** Runs `work`, and waits for any statements that it started without awaiting them. */
  async complete<T>(
    work: (transaction: Transaction) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    try {
      return await unlessAborted(
        signal,
        work(this).then((result) => this.#mutex.runExclusive(() => this.#live() && result)),
      );
    } finally {
      this.#hasEnded = true;
    }
  }

  query(statement: Sql): Promise<SqlValue[][]> {
    return this.#mutex.runExclusive(() => this.#live().query(statement));
  }

  script(text: string): Promise<void> {
    return this.#mutex.runExclusive(() => this.#live().script(text));
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    return this.#mutex.runExclusive(() => this.#live().rawSql(request));
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    { signal }: TransactionOptions = {},
  ): Promise<T> {
    return this.#mutex.runExclusive(async () => {
      const inner = new TransactionScope(this.#driver, this);
      await this.#defer(`savepoint ${this.#savepoint}`);
      try {
        const result = await inner.complete(work, signal);
        await this.#defer(`release savepoint ${this.#savepoint}`);
        for (const change of inner.changes) this.changes.push(change);
        return result;
      } catch (error) {
        await this.#undo();
        throw error;
      }
    });
  }

  #defer(statement: string): Awaitable<void> {
    const driver = this.#live();
    return driver.defer ? driver.defer(statement) : driver.script(statement);
  }

  async #undo(): Promise<void> {
    try {
      await this.#live().script(
        `rollback to savepoint ${this.#savepoint}; release savepoint ${this.#savepoint}`,
      );
    } catch {
      // On a full disk SQLite has rolled everything back already, and what follows would commit alone.
      this.#hasEnded = true;
    }
  }

  #live(): Driver {
    // A handler that ran out of time may wake later, in the middle of another call's transaction.
    if (this.#hasEnded) throw new Error("The call has ended, so its store cannot be used any more");
    return this.#outer ? this.#outer.#live() : this.#driver;
  }
}
