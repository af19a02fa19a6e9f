import { sql } from "kysely";
import { log } from "../../common/log.js";
import type { RawSqlResult, RawSqlRequest, Sql, SqlValue } from "../../query/database.js";
import type { Dialect } from "../../query/dialect.js";
import { maxResultChars, maxTemporaryBytes } from "../../query/limits.js";
import type { Driver } from "../../store/transaction.js";
import { outageError } from "../outages.js";
import type { Command, Query } from "./batch.js";
import { isConnectionLost } from "./errors.js";
import {
  customSettingsIn,
  customSettingsQuery,
  dropTemporaryTablesSql,
  mayCreateTemporaryTable,
  restoreSettingsQuery,
  snapshotQuery,
  unlockStatements,
} from "./session-state.js";
import { compile, type Session } from "./session.js";
import { setLocally, timeSettings, zoneMarker } from "./settings.js";

/** Wraps a spec's statement in a subquery, where it can only be a read. */
export function readOnlyQuery({ statement, maxRows, compiled }: RawSqlRequest): Query {
  if (compiled) return { ...compile(statement), maxChars: maxResultChars };
  return compile(sql`select * from (${statement}) as answer limit ${maxRows}`);
}

/** Returns the statements that prepare a transaction for a compiled query. */
export function querySettings({ compiled }: RawSqlRequest): string[] {
  if (!compiled) return [];
  // Only a superuser may set this limit, and one that the owner has set stays.
  const spaceLimit = `case when current_setting('is_superuser') = 'on' and current_setting('temp_file_limit') = '-1' then set_config('temp_file_limit', '${maxTemporaryBytes / 1024}', true) end`;
  return [`${setLocally(timeSettings(compiled.timeZone))}, ${spaceLimit}`];
}

/** An outermost transaction, from its `begin` to its `commit`. */
export class PostgresTransaction implements Driver {
  readonly dialect: Dialect;
  readonly #session: Session;
  readonly #timeZone: string;
  readonly #customSettings: RawSqlResult[] = [];
  /** Statements that go out with the next one. */
  readonly #deferred: string[] = [];
  #hasFailed = false;
  #snapshot: RawSqlResult | undefined;
  #hasRunSpecWrite = false;
  #mayHaveTemporary = false;

  /** `timeZone` is the one that expressions compute in. */
  constructor(session: Session, dialect: Dialect, timeZone: string) {
    this.#timeZone = timeZone;
    this.dialect = dialect;
    this.#session = session;
  }

  async begin([begin = "begin", ...rest]: readonly string[], mayRunSql: boolean): Promise<void> {
    if (mayRunSql) this.#snapshot = await this.#session.begin([begin], snapshotQuery, rest);
    else await this.#session.begin([], begin, rest);
  }

  async query(statement: Sql): Promise<SqlValue[][]> {
    const query = compile(statement);
    if (!query.sql.includes(zoneMarker)) return (await this.#run([], query)).rows;
    // Later writes must find the zone as it was, as defaults and triggers use it.
    const settings = timeSettings(this.#timeZone);
    const names = Object.keys(settings);
    const current = sql`select ${sql.join(names.map((it) => sql`current_setting(${it})`))}`;
    const [before = []] = (await this.#run([], compile(current))).rows;
    const restore = setLocally(Object.fromEntries(names.map((it, at) => [it, String(before[at])])));
    return (await this.#run([setLocally(settings)], query, [restore])).rows;
  }

  async script(text: string): Promise<void> {
    // A syntax error refuses a whole script, so a savepoint must not be part of it.
    const last = this.#deferred.pop();
    if (last !== undefined) await this.#run([], last);
    await this.#watched(this.#session.script(text));
  }

  defer(statement: string): Promise<void> | void {
    // After a failure, the database may refuse the statement, and the caller must hear of that.
    if (this.#hasFailed) return this.script(statement);
    this.#deferred.push(statement);
  }

  #run(before: readonly Command[], main: Command, after?: readonly Command[]) {
    return this.#watched(this.#session.run([...this.#deferred.splice(0), ...before], main, after));
  }

  #watched<T>(running: Promise<T>): Promise<T> {
    running.catch(() => (this.#hasFailed = true));
    return running;
  }

  async rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    const query = request.writes ? compile(request.statement) : readOnlyQuery(request);
    for (const unlock of unlockStatements(query)) this.#session.afterRollback.add(unlock);
    if (!request.writes) {
      // A savepoint's read-only mode ends with it, and so does whatever the statement sets.
      return this.#run(
        ["savepoint reading", "set transaction read only", ...querySettings(request)],
        query,
      ).finally(() => this.script("rollback to savepoint reading; release savepoint reading"));
    }
    this.#hasRunSpecWrite = true;
    this.#mayHaveTemporary ||= mayCreateTemporaryTable(query);
    const names = customSettingsIn(query);
    if (names.length > 0)
      this.#customSettings.push(await this.#run([], customSettingsQuery(names)));
    const result = await this.#run([], { ...query, maxRows: request.maxRows });
    if (/\bdeallocate\b/i.test(query.sql)) this.#session.prepared?.invalidate();
    return result;
  }

  /**
   * Runs `last` before the commit, because after a failed statement a lone commit would roll back
   * and report success.
   */
  async commit(last = "select 1"): Promise<void> {
    const ending = [...this.#deferred, last, "commit"];
    const snapshot = this.#hasRunSpecWrite ? this.#snapshot : undefined;
    this.#session.isCommitting = true;
    const { results, error } = await this.#session.attempt([
      ...ending,
      ...(snapshot ? [restoreSettingsQuery(snapshot, this.#customSettings)] : []),
      ...(snapshot && this.#mayHaveTemporary ? [dropTemporaryTablesSql(snapshot)] : []),
      ...this.#session.afterRollback,
    ]);
    if (!error) return;
    if (results.length >= ending.length) {
      log.warn("What a statement set in its session could not be undone", { cause: error });
      return this.#session.interrupt();
    }
    if (!isConnectionLost(error)) throw error;
    throw outageError("lostCommit", error);
  }
}
