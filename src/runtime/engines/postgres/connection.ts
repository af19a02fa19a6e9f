import { sql } from "kysely";
import type pg from "pg";
import { anonymousCall } from "../../access/context.js";
import { StartError } from "../../common/errors.js";
import type { HasSignal } from "../../common/signals.js";
import type {
  CallerSettings,
  RawSqlResult,
  RawSqlRequest,
  Connection,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../../query/database.js";
import { TransactionScope } from "../../store/transaction.js";
import { quotas } from "../admission.js";
import { driverErrorOf } from "../outages.js";
import type { Query } from "./batch.js";
import { CommitNotifier } from "./commit-notifier.js";
import { postgresDialect } from "./dialect.js";
import { Pool } from "./pool.js";
import { reusableMarker } from "./prepared.js";
import { unlockStatements } from "./session-state.js";
import { compile } from "./session.js";
import {
  clientCheck,
  preambleOf,
  setLocally,
  type Settings,
  timeSettings,
  zoneMarker,
} from "./settings.js";
import { clientConfigs } from "./tls.js";
import { PostgresTransaction, querySettings, readOnlyQuery } from "./transaction.js";

const lockKey = "hashtext('mcpgen writes'), hashtext(current_schema())";

const reusable = (text: string) => `${reusableMarker} ${text}`;

const withoutReuse = ({ sql: text, parameters }: Query): Query => ({
  sql: text.startsWith(reusableMarker) ? text.slice(reusableMarker.length) : text,
  parameters,
});

const setForCaller = (settings?: CallerSettings) => (settings ? [setLocally(settings)] : []);

/** Every statement runs in a transaction with its own settings, so none are left in the session. */
export class PostgresConnection implements Connection {
  dialect = postgresDialect;
  readonly #configs: readonly pg.ClientConfig[];
  readonly #pool: Pool;
  readonly #settings: Settings;
  #preamble: string;
  #timeZone = "UTC";
  /** True if there is no pooler in between, so that each connection is one session. */
  #isDirect = false;
  #notifier: CommitNotifier | undefined;

  constructor(url: string, settings: Settings) {
    this.#configs = clientConfigs(url).map((config) => ({
      ...config,
      connectionTimeoutMillis: 5000,
      keepAlive: true,
    }));
    this.#pool = new Pool(this.#configs);
    this.#settings = settings;
    this.#preamble = reusable(preambleOf(settings));
  }

  /** The schema from the spec, or a throwaway one. */
  get schema(): string | undefined {
    return this.#settings.schema;
  }

  /** Checks that the schema exists and detects the database's features. Returns the schema's name. */
  async start(): Promise<string | undefined> {
    const { schema } = this.#settings;
    this.#isDirect = await this.#pool.nameIfDirect("mcp server");
    const [[current = null, isRequestedSchema] = []] = await this.query(
      sql`select current_schema(), current_schema() = ${schema ?? null}::name`,
    );
    if (schema !== undefined && !isRequestedSchema)
      throw new StartError(`it has no schema "${schema}" that this user may use.`);
    // Before version 14, and on Windows, the setting is refused.
    await this.script(setLocally(clientCheck)).then(
      () => (this.#preamble = reusable(preambleOf(this.#settings, clientCheck))),
      () => undefined,
    );
    return current === null ? undefined : String(current);
  }

  /** Starts exchanging commit notifications with all other servers on the schema. */
  joinReplicas(schema: string): void {
    this.#notifier = new CommitNotifier({
      database: this,
      configs: this.#isDirect ? this.#configs : undefined,
      schema,
      isReading: () => !this.#pool.isIdle,
    });
  }

  query(statement: Sql, call?: HasSignal, settings?: CallerSettings): Promise<SqlValue[][]> {
    // A plan keeps the result of an immutable function. If one reads the caller's settings, as some
    // policies' functions do, a kept plan would show one caller's rows to the next.
    const query = settings ? withoutReuse(compile(statement)) : compile(statement);
    const before = [this.#preamble, ...setForCaller(settings)];
    if (query.sql.includes(zoneMarker)) before.push(setLocally(timeSettings(this.#timeZone)));
    return this.#pool.use(quotas.read(query.sql), call, async (session) => {
      // A pooler may need the explicit transaction, to keep the settings and the read together.
      const { rows } = await (session.prepared
        ? session.runAlone(before, query)
        : session.run([this.#begin, ...before], query, ["commit"]));
      return rows;
    });
  }

  enableExpressions(timeZone: string): void {
    this.#timeZone = timeZone;
  }

  script(text: string): Promise<void> {
    return this.#pool.use([], undefined, (session) =>
      session.script(`${this.#begin}; ${this.#preamble}; ${text}\n; commit`),
    );
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    const { writes, signal, settings } = request;
    return writes
      ? this.transaction((it) => it.rawSql(request), {
          signal,
          settings,
          hasUserCode: true,
          mayRunSql: true,
        })
      : this.#readOnly(readOnlyQuery(request), request);
  }

  async describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined> {
    const probe = writes
      ? sql`explain ${statement}`
      : sql`select * from (${statement}) as answer limit 0`;
    // The statement's author needs the database's own message, not the one written for a model.
    const { columns } = await this.#readOnly(compile(probe)).catch((error: unknown) =>
      Promise.reject(driverErrorOf(error)),
    );
    return writes ? undefined : columns;
  }

  async transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    {
      signal,
      settings,
      beforeCommit,
      hasUserCode = false,
      mayRunSql = false,
    }: TransactionOptions = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    const requiredQuotas = hasUserCode ? quotas.userCode : quotas.write;
    return this.#pool.use(requiredQuotas, signal && { signal }, async (session) => {
      const transaction = new PostgresTransaction(session, this.dialect, this.#timeZone);
      const isTimed = signal !== undefined && signal !== anonymousCall.signal;
      const opening = this.#openingStatements(hasUserCode, isTimed);
      await transaction.begin([...opening, ...setForCaller(settings)], mayRunSql);
      signal?.throwIfAborted();
      const scope = new TransactionScope(transaction);
      const result = await scope.complete(work, signal);
      await beforeCommit?.(scope.changes);
      const notifier = this.#settings.isReadOnly ? undefined : this.#notifier;
      await transaction.commit(notifier?.notifyStatement).finally(() => notifier?.notify());
      return result;
    });
  }

  watch(listener: () => void): () => void {
    return this.#notifier?.add(listener) ?? (() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.#notifier?.close(), this.#pool.close()]);
  }

  get #begin(): string {
    return this.#settings.isReadOnly ? "begin read only" : "begin";
  }

  /**
   * User code may check anything before it writes, so it excludes all other writers of the schema,
   * as on SQLite.
   */
  #openingStatements(hasUserCode: boolean, isTimed: boolean): string[] {
    const { isReadOnly, timeoutMs } = this.#settings;
    if (isReadOnly) return [this.#begin, this.#preamble];
    const idleTimeout = { idle_in_transaction_session_timeout: String(timeoutMs + 1000) };
    return [
      // At a stricter level, the transaction would miss what was committed while it waited for the
      // lock.
      "begin isolation level read committed",
      this.#preamble,
      // A server that is frozen or cut off must not keep the lock from the others.
      ...(isTimed ? [reusable(setLocally(idleTimeout))] : []),
      reusable(`select pg_advisory_xact_lock${hasUserCode ? "" : "_shared"}(${lockKey})`),
    ];
  }

  /** The rollback undoes whatever the statement sets. */
  #readOnly(query: Query, request?: RawSqlRequest): Promise<RawSqlResult> {
    const settings = request ? [...setForCaller(request.settings), ...querySettings(request)] : [];
    const required = request?.compiled ? quotas.compiled : quotas.sqlTool(query.sql);
    return this.#pool.use(required, request, (session) => {
      for (const unlock of unlockStatements(query)) session.afterRollback.add(unlock);
      return session.begin(["begin read only", this.#preamble, ...settings], query, [
        "rollback",
        ...session.afterRollback,
      ]);
    });
  }
}
