/** Runs tasks one at a time, in arrival order. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  /** If `signal` aborts while the task waits, this rejects at once and the task never runs. */
  runExclusive<T>(task: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      const run = () => {
        signal?.removeEventListener("abort", abort);
        signal?.throwIfAborted();
        return task();
      };
      this.#last = this.#last.then(run).then(resolve, reject);
    });
  }
}
