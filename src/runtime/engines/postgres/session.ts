import { setTimeout as sleep } from "node:timers/promises";
import { type CompiledQuery, createQueryId, PostgresQueryCompiler } from "kysely";
import type pg from "pg";
import type { RawSqlResult, Sql } from "../../query/database.js";
import { Batch, type Command } from "./batch.js";
import { cancelStatement } from "./cancel.js";
import { mayBeOutdated } from "./errors.js";
import type { PreparedStatements } from "./prepared.js";

const compiler = new PostgresQueryCompiler();

export function compile(statement: Sql): CompiledQuery {
  return compiler.compileQuery(statement.toOperationNode(), createQueryId());
}

/** How long the database gets to act on a cancellation before the connection is closed. */
const cancelMs = 500;

/** One connection out of the pool. */
export class Session {
  isCommitting = false;
  hasAnswered = false;
  /** Statements to run after a rollback, to undo what a rollback does not. */
  readonly afterRollback = new Set<string>();
  /** Absent behind a pooler, where the next statement may reach another session. */
  prepared: PreparedStatements | undefined;
  readonly #client: pg.PoolClient;
  #mayBeOutdated = false;
  /** There is never a transaction to roll back. */
  #isImplicit = false;
  #running: Promise<unknown> | undefined;
  #interruption: Promise<void> | undefined;
  #isReleased = false;

  constructor(client: pg.PoolClient) {
    this.#client = client;
  }

  /** Whether no pooler is in between. A pooler makes up the process id that it reports at login. */
  async isDirect(): Promise<boolean> {
    const { rows } = await this.run([], { sql: "select pg_backend_pid()" });
    return Number(rows[0]?.[0]) === Number(Reflect.get(this.#client, "processID"));
  }

  /**
   * Like `run`, for the round trip that begins a transaction. It is repeated if a prepared statement
   * may be at fault, as one is after another program has changed the type of a column.
   */
  async begin(
    before: readonly Command[],
    main: Command,
    after: readonly Command[] = [],
  ): Promise<RawSqlResult> {
    try {
      return await this.run(before, main, after);
    } catch (error) {
      if (!this.#mayBeOutdated) throw error;
      if (!this.#isImplicit) await this.script("rollback");
      return this.run(before, main, after);
    }
  }

  /** Runs statements without `begin`. The database makes one transaction of a round trip, and ends it. */
  runAlone(before: readonly Command[], main: Command): Promise<RawSqlResult> {
    this.#isImplicit = true;
    return this.begin(before, main);
  }

  /** Runs `main` between other statements, in one round trip. */
  async run(
    before: readonly Command[],
    main: Command,
    after: readonly Command[] = [],
  ): Promise<RawSqlResult> {
    const { results, error } = await this.attempt([...before, main, ...after]);
    const result = results[before.length];
    if (error || !result) throw error;
    return result;
  }

  /** Runs the commands, and returns the results of those that succeeded along with any error. */
  attempt(
    commands: readonly Command[],
  ): Promise<{ results: RawSqlResult[]; error: Error | undefined }> {
    return this.#exchange(
      () =>
        new Promise((resolve) => {
          const batch: Batch = new Batch(commands, this.prepared, (error) => {
            this.#mayBeOutdated = batch.hasReused && mayBeOutdated(error);
            this.hasAnswered ||= !error;
            resolve({ results: batch.results, error });
          });
          this.#client.query(batch);
        }),
    );
  }

  async script(text: string): Promise<void> {
    await this.#exchange(() => this.#client.query(text));
    this.hasAnswered = true;
  }

  /** Stops the statement that is running, if any, and closes the connection, which rolls back. */
  interrupt(): Promise<void> {
    return (this.#interruption ??= this.#isReleased ? Promise.resolve() : this.#cancelAndClose());
  }

  /** Rolls back, and returns the connection to the pool if it is still usable. */
  async abandon(isLost: boolean): Promise<void> {
    if (this.#running || this.#interruption) return this.interrupt();
    if (isLost) return this.#returnToPool(false);
    if (this.#isImplicit) return this.release();
    await this.script(["rollback", ...this.afterRollback].join("; ")).then(
      () => this.release(),
      () => this.#returnToPool(false),
    );
  }

  release(): void {
    // A cancellation that arrives late would stop the next call's statement.
    if (!this.#interruption) this.#returnToPool(true);
  }

  async #exchange<T>(send: () => Promise<T>): Promise<T> {
    if (this.#interruption || this.#isReleased) throw new Error("The call has ended");
    const running = (this.#running = send());
    try {
      return await running;
    } finally {
      if (this.#running === running) this.#running = undefined;
    }
  }

  async #cancelAndClose(): Promise<void> {
    const running = this.#running?.catch(() => undefined);
    if (running) {
      const ended = Promise.all([cancelStatement(this.#client, cancelMs), running]);
      await Promise.race([ended, sleep(cancelMs, undefined, { ref: false })]);
    }
    this.#returnToPool(false);
  }

  #returnToPool(isReusable: boolean): void {
    if (!this.#isReleased) this.#client.release(!isReusable);
    this.#isReleased = true;
  }
}
