import { sql } from "kysely";
import { unlessAborted } from "../signals.js";
import type { Change, Sql, SqlValue, Transaction } from "../store/database.js";
import { Turns } from "../store/turns.js";
import { sqliteDialect } from "./dialect.js";

type Run = (statement: Sql) => SqlValue[][];

/** A transaction, or a savepoint inside one. Nothing gets through it once it has ended. */
export class Level implements Transaction {
  readonly dialect = sqliteDialect;
  readonly changes: Change[] = [];
  readonly #runOutside: Run;
  readonly #turns = new Turns();
  #hasEnded = false;

  constructor(run: Run) {
    this.#runOutside = run;
  }

  /** Does the work, and whatever it started without waiting for it. */
  async complete<T>(
    work: (transaction: Transaction) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    try {
      return await unlessAborted(
        signal,
        work(this).then((result) => this.#turns.take(() => result)),
      );
    } finally {
      this.#hasEnded = true;
    }
  }

  query(statement: Sql): Promise<SqlValue[][]> {
    return this.#turns.take(() => this.#run(statement));
  }

  transaction<T>(work: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#turns.take(async () => {
      const inner = new Level(this.#run);
      this.#run(sql`savepoint level`);
      try {
        const result = await inner.complete(work, signal);
        this.#run(sql`release level`);
        for (const change of inner.changes) this.changes.push(change);
        return result;
      } catch (error) {
        this.#undo(error);
        throw error;
      }
    });
  }

  #undo(cause: unknown): void {
    try {
      this.#run(sql`rollback to level`);
      this.#run(sql`release level`);
    } catch {
      // On a full disk SQLite has rolled everything back already, and what follows would commit alone.
      this.#hasEnded = true;
      throw cause;
    }
  }

  readonly #run: Run = (statement) => {
    // A handler that ran out of time may wake later, in the middle of another call's transaction.
    if (this.#hasEnded) throw new Error("The call has ended, so its store cannot be used any more");
    return this.#runOutside(statement);
  };
}
