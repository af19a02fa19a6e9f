import { sql } from "kysely";
import type { ConnectionOptions } from "mysql2";
import { anonymousCall } from "../../access/context.js";
import { StartError } from "../../common/errors.js";
import type { HasSignal } from "../../common/signals.js";
import type {
  Connection,
  Database,
  RawSqlRequest,
  RawSqlResult,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../../query/database.js";
import type { Dialect } from "../../query/dialect.js";
import { tokensOf } from "../../schema/sql-tokens.js";
import { TransactionScope } from "../../store/transaction.js";
import type { Watchers } from "../../store/watchers.js";
import { quotas } from "../admission.js";
import { driverErrorOf } from "../outages.js";
import { commitWatchers } from "./commit-watchers.js";
import { compile, literal } from "./compiler.js";
import { mysqlDialect } from "./dialect.js";
import { Locks, releaseLocks } from "./locks.js";
import { Pool } from "./pool.js";
import type { Server } from "./server.js";
import type { Session } from "./session.js";
import { ownOffsetQuery, ownSettings, type Settings, timeLimits } from "./settings.js";
import { runRawSql, SessionDriver } from "./transaction.js";

/** A time zone changes its offset only at such a boundary. */
const quarterHourMs = 900_000;

export class MysqlConnection implements Connection {
  dialect: Dialect;
  readonly server: Server;
  readonly #pool: Pool;
  readonly #settings: Settings;
  readonly #locks: Locks;
  readonly #watchers: Watchers;
  #offset = { seconds: 0, quarterHour: -1 };

  static async open(
    options: readonly ConnectionOptions[],
    settings: Settings,
  ): Promise<MysqlConnection> {
    if (options[0]?.database === undefined)
      throw new StartError(
        "its URL names no database. End it in the database's name, as in mysql://host/shop.",
      );
    const pool = new Pool(options, settings);
    return pool.use([], undefined, async (session) => {
      const { rows } = await session.run([], "select database()");
      return new MysqlConnection(pool, settings, session.server, new Locks(String(rows[0]?.[0])));
    });
  }

  private constructor(pool: Pool, settings: Settings, server: Server, locks: Locks) {
    this.#pool = pool;
    this.#settings = settings;
    this.server = server;
    this.#locks = locks;
    this.dialect = mysqlDialect(server, locks, settings.isUnmanaged ?? false);
    this.#watchers = commitWatchers(this);
  }

  query(statement: Sql, call?: HasSignal): Promise<SqlValue[][]> {
    const text = compile(statement);
    // Statements of one shape differ only in their values, which come after this part.
    const [shape = ""] = text.split(" where ", 1);
    return this.#pool.use(
      quotas.read(shape),
      call,
      async (session) => (await session.run([], text)).rows,
    );
  }

  script(text: string): Promise<void> {
    return this.#pool.use([], undefined, (it) => new SessionDriver(it, this.dialect).script(text));
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    const { writes, signal, compiled, statement } = request;
    if (writes) return this.transaction((it) => it.rawSql(request), { signal, hasUserCode: true });
    const required = compiled ? quotas.compiled : quotas.sqlTool(compile(statement).slice(0, 40));
    return this.#pool.use(required, request, async (session) =>
      runRawSql(session, request, compiled ? 0 : await this.#ownOffset(session), [
        ["start transaction read only"],
        ["rollback", releaseLocks],
      ]),
    );
  }

  /** Preparing a statement runs none of it, and refuses several. */
  async describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined> {
    const text = compile(statement);
    // Any other statement could commit the transaction that it runs in.
    if (writes && !/^(?:insert|replace|update|delete|with)$/.test(tokensOf(text)[0]?.value ?? ""))
      throw new Error("a write is one insert, replace, update or delete");
    const probe = writes ? text : `select * from (${text}) as answer limit 0`;
    const before = [
      "set sql_mode = default",
      `set @_mcpgen = ${literal(probe)}`,
      "prepare _mcpgen from @_mcpgen",
    ];
    const after = ["deallocate prepare _mcpgen", ownSettings];
    const { columns } = await this.#pool
      .use([], undefined, (it) => it.run(before, writes ? "do 0" : "execute _mcpgen", after))
      // The statement's author needs the database's own message, not the one written for a model.
      .catch((error: unknown) => Promise.reject(driverErrorOf(error)));
    return writes ? undefined : columns;
  }

  async transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    { signal, beforeCommit, hasUserCode = false }: TransactionOptions = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    const { isReadOnly, timeoutMs } = this.#settings;
    const required = hasUserCode ? quotas.userCode : quotas.write;
    return this.#pool.use(required, signal && { signal }, async (session) => {
      const driver = new SessionDriver(session, this.dialect, await this.#ownOffset(session));
      // A server that is frozen or cut off must not keep its locks from the others.
      const isTimed = signal !== undefined && signal !== anonymousCall.signal;
      const idleLimit = `set wait_timeout = ${isTimed ? Math.ceil(timeoutMs / 1000) + 1 : "default"}`;
      await session.runAll([idleLimit, "start transaction"]);
      // User code may check anything before it writes, so it excludes all other writers, as on SQLite.
      if (!isReadOnly)
        await driver.query(sql.raw(this.#locks[hasUserCode ? "exclusive" : "shared"]));
      signal?.throwIfAborted();
      const scope = new TransactionScope(driver);
      const result = await scope.complete(work, signal);
      await beforeCommit?.(scope.changes);
      await driver
        .commit(releaseLocks, "set wait_timeout = default")
        .finally(() => this.#watchers.notify());
      return result;
    });
  }

  /** Runs `work` in one session without a timeout, while no server writes. Its transactions are its own. */
  exclusively<T>(work: (database: Database) => Promise<T>): Promise<T> {
    return this.#pool.use([], undefined, async (session) => {
      const driver = new SessionDriver(session, this.dialect);
      await driver.script(timeLimits(this.server));
      await driver.query(sql.raw(this.#locks.exclusive));
      return work({
        dialect: this.dialect,
        query: (statement) => driver.query(statement),
        script: (text) => driver.script(text),
        rawSql: (request) => driver.rawSql(request),
        async transaction(inner) {
          await driver.script("start transaction");
          try {
            const result = await new TransactionScope(driver).complete(inner);
            await driver.commit();
            return result;
          } catch (error) {
            await session.runAll(["rollback"]).catch(() => undefined);
            throw error;
          }
        },
      });
    });
  }

  /** Expressions name their time zone themselves. */
  enableExpressions(): void {}

  watch(listener: () => void): () => void {
    return this.#watchers.add(listener);
  }

  close(): Promise<void> {
    this.#watchers.clear();
    return this.#pool.close();
  }

  async #ownOffset(session: Session): Promise<number> {
    const quarterHour = Math.floor(Date.now() / quarterHourMs);
    if (!this.#settings.isUnmanaged || this.#offset.quarterHour === quarterHour)
      return this.#offset.seconds;
    const [, offset] = await session.runAll(ownOffsetQuery);
    this.#offset = { seconds: Number(offset?.rows[0]?.[0]), quarterHour };
    return this.#offset.seconds;
  }
}
