import { log } from "../common/log.js";

/** Notifies listeners of changes. While it has listeners, it polls for changes by other programs. */
export class Watchers {
  readonly #listeners = new Set<() => void>();
  readonly #poll: () => Promise<void>;
  readonly #pollMs: number;
  #timer: NodeJS.Timeout | undefined;
  #isPolling = false;

  constructor(poll: () => Promise<void>, pollMs = 200) {
    this.#pollMs = pollMs;
    this.#poll = poll;
  }

  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => void this.#pollOnce(), this.#pollMs).unref();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.clear();
    };
  }

  notify(): void {
    for (const listener of this.#listeners) listener();
  }

  clear(): void {
    this.#listeners.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #pollOnce(): Promise<void> {
    if (this.#isPolling) return;
    this.#isPolling = true;
    await this.#poll().catch((cause: unknown) =>
      log.error("Looking for changes failed", { cause }),
    );
    this.#isPolling = false;
  }
}
