import type { RawSqlResult } from "../../../query/database.js";
import type { SqliteDriver } from "../driver.js";
import type { Step } from "../executor.js";
import type { Helpers } from "../helper/helpers.js";
import { RemoteSession } from "./remote.js";
import { begin, commit, type Session } from "./session.js";

/**
 * A transaction on an in-memory database, which has only one connection. A slow transaction frees
 * that connection for readers: it is rolled back, and its writes are replayed on a copy in a helper
 * process. The result is the same, because nobody else can write meanwhile and all values are
 * bound.
 */
export class MovableSession implements Session {
  readonly #driver: SqliteDriver;
  readonly #remote: RemoteSession;
  readonly #adopt: (copy: Buffer) => void;
  #writes: Step[] = [];
  #place: "here" | "leaving" | "helper" = "here";
  #isCommitting = false;
  #copy: Buffer | undefined;

  /** `adopt` replaces the database with the helper's copy. */
  constructor(driver: SqliteDriver, helpers: Helpers, adopt: (copy: Buffer) => void) {
    this.#driver = driver;
    this.#remote = new RemoteSession(helpers);
    this.#adopt = adopt;
  }

  /** Frees the connection, unless the commit has begun. */
  leave(): void {
    if (this.#place !== "here" || this.#isCommitting) return;
    this.#driver.rollBack();
    this.#place = "leaving";
  }

  begin(): RawSqlResult {
    return this.#driver.run(begin);
  }

  async run(step: Step): Promise<RawSqlResult> {
    const result = this.#place === "here" ? this.#driver.timeBox.run(step) : undefined;
    if (!result) return (await this.#moveToHelper()).run(step);
    if (this.#driver.mayWrite(step)) this.#writes.push(step);
    return result;
  }

  async prepare(): Promise<void> {
    this.#isCommitting = true;
    if (this.#place !== "here") this.#copy = await (await this.#moveToHelper()).commitCopy();
  }

  commit(): void {
    if (this.#copy) this.#adopt(this.#copy);
    else this.#driver.run(commit);
  }

  async end(): Promise<void> {
    if (this.#place === "here") this.#driver.rollBack();
    else await this.#remote.end();
  }

  async #moveToHelper(): Promise<RemoteSession> {
    this.leave();
    if (this.#place === "leaving") {
      await this.#remote.begin();
      this.#remote.defer(this.#writes.splice(0));
      this.#place = "helper";
    }
    return this.#remote;
  }
}
