/** Ends one call early. Its signal is made only when something asks, as that costs as much as a read. */
export class Cancellation {
  #controller: AbortController | undefined;
  #reason: Error | undefined;
  #reject: ((reason: Error) => void) | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** The first reason stands. */
  cancel(reason: Error): void {
    this.#reason ??= reason;
    this.#reject?.(this.#reason);
    this.#controller?.abort(this.#reason);
  }

  /** Settles as the call's work does, or rejects as soon as it is stopped. The work itself goes on. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      if (this.#reason) reject(this.#reason);
      work.then(resolve, reject);
    });
  }
}
