/** Cancels one call. The signal is created lazily, because creating it costs as much as a read. */
export class Cancellation {
  #controller: AbortController | undefined;
  #reason: Error | undefined;
  #reject: ((reason: Error) => void) | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** If this is called more than once, the first reason is kept. */
  cancel(reason: Error): void {
    this.#reason ??= reason;
    this.#reject?.(this.#reason);
    this.#controller?.abort(this.#reason);
  }

  /**
   * Settles as `work` does, or rejects as soon as the call is cancelled. The work keeps running.
   */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      if (this.#reason) reject(this.#reason);
      work.then(resolve, reject);
    });
  }
}
