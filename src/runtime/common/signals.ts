/** Settles as `work` does, or rejects as soon as the signal aborts. The work itself goes on. */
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

/** A getter in a literal would be a new one for each call, and outlive it in the old heap. */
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
    // Its own property, so that a handler's spread keeps it.
    Object.defineProperty(this, "signal", LazySignal.#signal);
  }
}

/** `rest`, with a signal that is taken from `source` only when it is asked for. */
export function withLazySignal<Rest extends object>(
  source: HasSignal,
  rest: Rest,
): HasSignal & Rest {
  return Object.assign(new LazySignal(source), rest);
}
