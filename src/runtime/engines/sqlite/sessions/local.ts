import type { RawSqlResult } from "../../../query/database.js";
import type { SqliteDriver } from "../driver.js";
import type { Step } from "../executor.js";
import { begin, commit, type Session } from "./session.js";

/** A transaction on the server's own connection. With `isTimeBoxed`, it fails rather than be slow. */
export class LocalSession implements Session {
  isTooSlow = false;
  readonly #driver: SqliteDriver;
  readonly #isTimeBoxed: boolean;

  constructor(driver: SqliteDriver, isTimeBoxed: boolean) {
    this.#driver = driver;
    this.#isTimeBoxed = isTimeBoxed;
  }

  begin(): RawSqlResult {
    return this.#driver.run(begin);
  }

  run(step: Step): RawSqlResult {
    const runner = this.#isTimeBoxed ? this.#driver.timeBox : this.#driver;
    const result = this.isTooSlow ? undefined : runner.run(step);
    if (result) return result;
    this.isTooSlow = true;
    throw new Error("The transaction is too slow for the server's own process");
  }

  commit(): RawSqlResult {
    if (this.isTooSlow) throw new Error("The transaction is incomplete");
    return this.#driver.run(commit);
  }

  end(): void {
    this.#driver.rollBack();
  }
}
