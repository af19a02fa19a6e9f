import { unlessAborted } from "../../../common/signals.js";
import type { RawSqlResult } from "../../../query/database.js";
import type { Step } from "../executor.js";
import { HelperPool } from "./pool.js";
import type { HelperProcess } from "./process.js";
import type { Source } from "./protocol.js";

/** Lends helper processes that have the current state of one database open. */
export class Helpers {
  readonly #pool = new HelperPool();
  readonly #source: () => Promise<Source>;
  #version = 0;

  constructor(source: () => Promise<Source>) {
    this.#source = source;
  }

  /** Makes each helper reopen the database before its next use. */
  invalidate(): void {
    this.#version++;
  }

  async acquire(signal: AbortSignal | undefined): Promise<HelperProcess> {
    const helper = await this.#pool.acquire(signal);
    const version = this.#version;
    if (helper.version === version) return helper;
    try {
      helper.version = undefined;
      const source = await this.#source();
      await unlessAborted(signal, helper.send({ source, steps: [] }));
      helper.version = version;
      return helper;
    } catch (error) {
      await this.release(helper);
      throw error;
    }
  }

  release(helper: HelperProcess): Promise<void> {
    return this.#pool.release(helper);
  }

  async read(step: Step, signal: AbortSignal | undefined): Promise<RawSqlResult> {
    const helper = await this.acquire(signal);
    try {
      return (await unlessAborted(signal, helper.send({ steps: [step] }))).result;
    } finally {
      await this.release(helper);
    }
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
