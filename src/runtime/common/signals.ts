/** Settles as `work` does, or rejects as soon as the signal aborts. The work keeps running. */
export function unlessAborted<T>(signal: AbortSignal | undefined, work: Promise<T>): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export interface HasSignal {
  readonly signal: AbortSignal;
}

/**
 * Shares one getter between all instances. A getter in an object literal would be created for each
 * call, and would outlive the call in V8's old generation.
 */
class LazySignal implements HasSignal {
  static readonly #signal = {
    enumerable: true,
    get(this: LazySignal) {
      return this.#source.signal;
    },
  };

  declare readonly signal: AbortSignal;
  readonly #source: HasSignal;

  constructor(source: HasSignal) {
    this.#source = source;
    // The signal must be an own property, so that it survives when a handler spreads the object.
    Object.defineProperty(this, "signal", LazySignal.#signal);
  }
}

/** Returns `rest` plus a `signal` property that reads from `source` only when it is accessed. */
export function withLazySignal<Rest extends object>(
  source: HasSignal,
  rest: Rest,
): HasSignal & Rest {
  return Object.assign(new LazySignal(source), rest);
}
