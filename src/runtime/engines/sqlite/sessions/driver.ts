import { pauseIfDue } from "../../../common/event-loop.js";
import { Mutex } from "../../../common/mutex.js";
import type { RawSqlResult, RawSqlRequest, Sql, SqlValue } from "../../../query/database.js";
import type { Dialect } from "../../../query/dialect.js";
import type { Driver } from "../../../store/transaction.js";
import { rawStepOf, stepOf } from "../driver.js";
import type { Step } from "../executor.js";
import type { Session } from "./session.js";

/** A session, as the store's transactions use it. */
export class SessionDriver implements Driver {
  readonly dialect: Dialect;
  readonly #session: Session;
  /** A savepoint that has failed may still have a statement under way. */
  readonly #mutex = new Mutex();
  #hasEnded = false;

  constructor(session: Session, dialect: Dialect) {
    this.#session = session;
    this.dialect = dialect;
  }

  async query(statement: Sql): Promise<SqlValue[][]> {
    return (await this.#run(stepOf(statement))).rows;
  }

  async script(text: string): Promise<void> {
    await this.#run({ text });
  }

  rawSql(request: RawSqlRequest): Promise<RawSqlResult> {
    return this.#run(rawStepOf(request));
  }

  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.#session.end();
  }

  #run(step: Step): Promise<RawSqlResult> {
    return this.#mutex.runExclusive(async () => {
      await pauseIfDue();
      if (this.#hasEnded) throw new Error("The transaction has ended");
      return this.#session.run(step);
    });
  }
}
