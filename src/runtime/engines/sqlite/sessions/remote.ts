import { ToolError } from "../../../common/errors.js";
import type { RawSqlResult } from "../../../query/database.js";
import { emptyResult, type Step } from "../executor.js";
import type { Helpers } from "../helper/helpers.js";
import type { HelperProcess } from "../helper/process.js";
import type { Request, Success } from "../helper/protocol.js";
import { begin, commit, isSavepoint, type Session } from "./session.js";

/** A transaction in a helper process. Killing the process rolls back a statement that does not end. */
export class RemoteSession implements Session {
  readonly #helpers: Helpers;
  readonly #ended = new AbortController();
  /** These steps are sent with the next statement, which saves a round trip for each. */
  #deferred: Step[] = [];
  #helper: HelperProcess | undefined;
  #isOpen = false;

  constructor(helpers: Helpers) {
    this.#helpers = helpers;
  }

  async begin(): Promise<void> {
    this.#helper ??= await this.#helpers.acquire(this.#ended.signal);
    if (this.#ended.signal.aborted) await this.end();
    await this.#send({ steps: [begin] });
    this.#isOpen = true;
  }

  defer(steps: readonly Step[]): void {
    this.#deferred = this.#deferred.concat(steps);
  }

  async run(step: Step): Promise<RawSqlResult> {
    if (!isSavepoint(step)) return (await this.#send({ steps: [step] })).result;
    this.#deferred.push(step);
    return emptyResult;
  }

  async commit(): Promise<void> {
    try {
      await this.#send({ steps: [commit] });
      this.#isOpen = false;
    } catch (cause) {
      if (this.#helper?.isAlive) throw cause;
      throw new ToolError(
        "unavailable",
        "The process that runs slow SQL ended during the commit. Check whether the write took effect before you retry it.",
        { cause },
      );
    }
  }

  /** Commits the helper's copy of a database in memory, and returns its bytes. */
  async commitCopy(): Promise<Buffer | undefined> {
    if (this.#helper) this.#helper.version = undefined;
    const { copy } = await this.#send({ steps: [commit], wantsCopy: true });
    this.#isOpen = false;
    return copy;
  }

  async end(): Promise<void> {
    const helper = this.#helper;
    this.#helper = undefined;
    this.#ended.abort(new Error("The transaction has ended"));
    if (!helper) return;
    if (this.#isOpen && !helper.isBusy)
      await helper.send({ steps: [], rollBackFirst: true }).catch(() => helper.kill());
    await this.#helpers.release(helper);
  }

  async #send({ steps, ...rest }: Request): Promise<Success> {
    if (!this.#helper) throw this.#ended.signal.reason;
    return this.#helper.send({ ...rest, steps: [...this.#deferred.splice(0), ...steps] });
  }
}
