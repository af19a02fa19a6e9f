import { sql } from "kysely";
import pg from "pg";
import { ToolError } from "../errors.js";
import { log } from "../log.js";
import type {
  Answer,
  Authored,
  Connection,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../store/database.js";
import { Level } from "../store/transaction.js";
import { postgresDialect } from "./dialect.js";
import { explained, isConnectionLost } from "./failures.js";
import { Notices } from "./notices.js";
import { Session, textSettings } from "./session.js";

const poolSize = 10;

export class PostgresConnection implements Connection {
  dialect = postgresDialect;
  readonly #pool: pg.Pool;
  readonly #settings: string;
  readonly #ready = new WeakSet<pg.PoolClient>();
  readonly #config: pg.ClientConfig;
  #notices: Notices | undefined;

  /** `settings` are statements for each new connection. */
  constructor(url: string, settings: readonly string[]) {
    this.#settings = [textSettings, ...settings].join("; ");
    this.#config = { connectionString: url, connectionTimeoutMillis: 5000, keepAlive: true };
    this.#pool = new pg.Pool({ ...this.#config, max: poolSize, application_name: "mcp server" });
    // Without a listener, a connection that breaks would end the process.
    this.#pool.on("error", (cause) =>
      log.warn("A database connection was lost", { cause: cause.message }),
    );
    this.#pool.on("connect", (client) => client.on("error", () => undefined));
  }

  /** From now on, this server and all others on its schema hear of each other's commits. */
  async joinReplicas(): Promise<void> {
    const [row] = await this.query(sql`select current_schema()`);
    const isReading = () => this.#pool.idleCount < this.#pool.totalCount + this.#pool.waitingCount;
    this.#notices = new Notices(this.#config, String(row?.[0]), isReading);
  }

  query(statement: Sql): Promise<SqlValue[][]> {
    return this.#using(
      (session) => session.query(statement),
      (_, rows) => rows,
    );
  }

  script(text: string): Promise<void> {
    return this.#using(
      (session) => session.script(text),
      () => undefined,
    );
  }

  authored(request: Authored): Promise<Answer> {
    return this.transaction(
      (transaction) => transaction.authored(request),
      { signal: request.signal },
      "read only",
    );
  }

  describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined> {
    const probe = writes
      ? sql`explain ${statement}`
      : sql`select * from (${statement}) as answer limit 0`;
    return this.#using(
      (session) => session.run(probe),
      (_, { columns }) => (writes ? undefined : columns),
    );
  }

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    { signal, beforeCommit }: TransactionOptions = {},
    mode: "" | "read only" = "",
  ): Promise<T> {
    return this.#using(
      (session) => session.script(`begin ${mode}`),
      async (session) => {
        const level = new Level(session);
        const result = await level.complete(work, signal);
        beforeCommit?.(level.changes);
        await commit(session, mode === "" ? this.#notices : undefined);
        return result;
      },
      // Closing the connection is the one way to roll back while a statement may still be running.
      (session) => (signal?.aborted ? Promise.reject(signal.reason) : session.script("rollback")),
    );
  }

  watch(listener: () => void): () => void {
    return this.#notices?.add(listener) ?? (() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.#notices?.close(), this.#pool.end()]);
  }

  /** `first` is safe to repeat, and is, where a pooled connection turns out to have died while idle. */
  async #using<First, T>(
    first: (session: Session) => Promise<First>,
    then: (session: Session, result: First) => T | Promise<T>,
    undo?: (session: Session) => Promise<void>,
  ): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const client = await this.#pool
        .connect()
        .catch((error: unknown) => Promise.reject(explained(error)));
      const [session, wasIdle] = [new Session(client, this.dialect), this.#ready.has(client)];
      let hasStarted = false;
      try {
        if (!wasIdle) await session.script(this.#settings);
        this.#ready.add(client);
        const result = await first(session);
        hasStarted = true;
        const value = await then(session, result);
        client.release();
        return value;
      } catch (error) {
        const isSound =
          !isConnectionLost(error) &&
          this.#ready.has(client) &&
          (await (undo?.(session) ?? Promise.resolve()).then(
            () => true,
            () => false,
          ));
        client.release(!isSound);
        if (hasStarted || !wasIdle || !isConnectionLost(error) || attempt >= poolSize)
          throw explained(error);
      }
    }
  }
}

async function commit(session: Session, notices: Notices | undefined): Promise<void> {
  try {
    // After a failed statement, a plain commit would roll back and still report success.
    await session.script(`${notices?.announcement ?? "select 1"}; commit`);
  } catch (error) {
    if (!isConnectionLost(error)) throw error;
    throw new ToolError(
      "unavailable",
      "The database went away during the commit. Check whether the write took effect before you retry it.",
      { cause: error },
    );
  } finally {
    notices?.tell();
  }
}
