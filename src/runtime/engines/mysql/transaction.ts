import { sql } from "kysely";
import type { RawSqlRequest, RawSqlResult, Sql, SqlValue } from "../../query/database.js";
import type { Dialect } from "../../query/dialect.js";
import { maxResultChars } from "../../query/limits.js";
import type { Driver } from "../../store/transaction.js";
import { outageError } from "../outages.js";
import type { Result } from "./client.js";
import { compile } from "./compiler.js";
import { deadlock, failedWith, isConnectionLost, lockTimeout, translateError } from "./errors.js";
import { checkedMarker } from "./failure.js";
import { lockingStart } from "./locks.js";
import { refuseWarnings, type Session } from "./session.js";
import { inOffset, ownSettings } from "./settings.js";

/** The protocol reports these with each write, so the transaction answers them itself. */
export const rowsWritten = sql`the rows that were written`;
export const lastInsertId = sql`the first key of the last insert`;

/** Even in strict mode, a decimal that is rounded or a text that loses its final spaces gets only this note. */
const valueWasCut = 1265;

/** Runs a spec's statement in the database's own SQL mode, as its author would, or a compiled query. */
export function runRawSql(
  session: Session,
  { statement, compiled, maxRows, writes }: RawSqlRequest,
  offset: number,
  [before, after]: readonly [string[], string[]] = [[], []],
): Promise<Result> {
  const text = compile(statement);
  if (compiled)
    return session.run(before, `${checkedMarker} ${text}`, after, { maxChars: maxResultChars });
  const settings = [
    `set sql_mode = default${writes ? "" : `, sql_select_limit = ${maxRows}`}`,
    inOffset(offset),
  ];
  return session.run([...before, ...settings], text, [ownSettings, ...after], { maxRows, offset });
}

/** Runs the statements of one session. Any but a deadlock can fail without ending its transaction. */
export class SessionDriver implements Driver {
  readonly dialect: Dialect;
  readonly #session: Session;
  readonly #offset: number;
  #rowsWritten = 0;
  #lastInsertId = 0n;
  /** Set once the database has rolled back by itself. Each further statement would commit alone. */
  #rollbackCause: unknown;

  /** Writes run in the time zone with this offset, in seconds. */
  constructor(session: Session, dialect: Dialect, offset = 0) {
    this.dialect = dialect;
    this.#session = session;
    this.#offset = offset;
  }

  async query(statement: Sql): Promise<SqlValue[][]> {
    if (statement === rowsWritten) return [[this.#rowsWritten]];
    if (statement === lastInsertId) return [[this.#lastInsertId || null]];
    const text = compile(statement);
    if (/^\s*(?:insert|update|delete)\b/.test(text)) return this.#guarded(() => this.#write(text));
    const { rows } = await this.#guarded(() => this.#session.run([], text));
    if (text.startsWith(lockingStart) && !rows[0]?.[0]) throw outageError("contention", undefined);
    return rows;
  }

  async script(text: string): Promise<void> {
    if (text.startsWith("set ")) this.#session.isReusable = false;
    await this.#guarded(() => this.#session.runAll([text]));
  }

  /** A transaction cannot become read-only, so whatever a read may have written is undone. */
  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    const around: [string[], string[]] = request.writes
      ? [[], []]
      : [["savepoint reading"], ["rollback to savepoint reading"]];
    return this.#guarded(async () => {
      const result = await runRawSql(this.#session, request, this.#offset, around);
      // A write that returns rows does not count them.
      return request.writes && result.columns.length > 0
        ? { ...result, changed: result.rows.length }
        : result;
    });
  }

  async commit(...after: string[]): Promise<void> {
    if (this.#rollbackCause) throw this.#rollbackCause;
    this.#session.isCommitting = true;
    await this.#session.runAll(["commit", ...after]).catch((error: unknown) => {
      throw isConnectionLost(error) ? outageError("lostCommit", error) : error;
    });
  }

  async #write(text: string): Promise<SqlValue[][]> {
    const isShifted = this.#offset !== 0;
    const before = isShifted ? [inOffset(this.#offset)] : [];
    const [result, warnings] = (
      await this.#session.runAll([
        ...before,
        text,
        "show warnings",
        ...(isShifted ? [ownSettings] : []),
      ])
    ).slice(before.length);
    if (result?.warnings) refuseWarnings(warnings, [valueWasCut]);
    this.#rowsWritten += result?.changed ?? 0;
    if (text.trimStart().startsWith("insert")) this.#lastInsertId = result?.insertId ?? 0n;
    return [];
  }

  async #guarded<T>(work: () => Promise<T>): Promise<T> {
    if (this.#rollbackCause) throw this.#rollbackCause;
    try {
      return await work();
    } catch (error) {
      // A full disk or a killed statement may end the transaction too.
      const translated = translateError(error);
      if (failedWith(error, deadlock, lockTimeout, 1114, 1206, 1317) || this.#session.isBroken)
        this.#rollbackCause = translated;
      // The statements after the one that failed did not run.
      else await this.#session.runAll([ownSettings]);
      throw error;
    }
  }
}
