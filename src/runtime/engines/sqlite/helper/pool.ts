import type { HelperProcess } from "./process.js";

const maxHelpers = 16;
/**
 * A burst of quick statements shares one process. Another starts only if none is free for this
 * long.
 */
const growAfterMs = 25;
const idleMs = 60_000;

interface Waiter {
  resolve(helper: HelperProcess): void;
  reject(error: unknown): void;
}

/** One database's helper processes. They start when they are needed, and end when they are not. */
export class HelperPool {
  readonly #all = new Set<HelperProcess>();
  readonly #idle = new Map<HelperProcess, NodeJS.Timeout>();
  #waiters: Waiter[] = [];
  #growth: NodeJS.Timeout | undefined;
  #isStarting = false;
  #isClosed = false;

  /** The helper must be released afterwards. */
  async acquire(signal: AbortSignal | undefined): Promise<HelperProcess> {
    signal?.throwIfAborted();
    if (this.#isClosed) throw new Error("The store is closed");
    for (const [helper, timer] of [...this.#idle].reverse()) {
      clearTimeout(timer);
      this.#idle.delete(helper);
      if (helper.isAlive) return helper;
      this.#all.delete(helper);
    }
    let abort = () => {};
    return new Promise<HelperProcess>((resolve, reject) => {
      const waiter = { resolve, reject };
      abort = () => {
        this.#waiters = this.#waiters.filter((it) => it !== waiter);
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", abort);
      this.#waiters.push(waiter);
      this.#planGrowth();
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /** Kills a helper that is still running a statement. Settles once the helper holds no lock. */
  async release(helper: HelperProcess): Promise<void> {
    if (helper.isBusy || !helper.isAlive || this.#isClosed) return this.#discard(helper);
    clearTimeout(this.#growth);
    this.#growth = undefined;
    const waiter = this.#waiters.shift();
    if (waiter) waiter.resolve(helper);
    else this.#idle.set(helper, setTimeout(() => void this.#discard(helper), idleMs).unref());
    this.#planGrowth();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#growth);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(new Error("The store is closed"));
    await Promise.all([...this.#all].map((helper) => this.#discard(helper)));
  }

  async #discard(helper: HelperProcess): Promise<void> {
    clearTimeout(this.#idle.get(helper));
    this.#idle.delete(helper);
    await helper.kill();
    this.#all.delete(helper);
    this.#planGrowth();
  }

  #planGrowth(): void {
    if (this.#waiters.length === 0 || this.#isStarting || this.#all.size >= maxHelpers) return;
    this.#growth ??= setTimeout(() => void this.#grow(), this.#all.size > 0 ? growAfterMs : 0);
  }

  async #grow(): Promise<void> {
    this.#growth = undefined;
    this.#isStarting = true;
    let helper: HelperProcess | undefined;
    try {
      // Most servers never need a helper, and should not load its program.
      const { HelperProcess } = await import("./process.js");
      this.#all.add((helper = new HelperProcess()));
      await helper.ready;
    } catch (error) {
      this.#waiters.shift()?.reject(error);
    }
    this.#isStarting = false;
    if (helper) await this.release(helper);
    else this.#planGrowth();
  }
}
