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

export interface Signalled {
  readonly signal: AbortSignal;
}

/** A getter in a literal would be a new one for each call, and outlive it in the old heap. */
class Relay implements Signalled {
  static readonly #signal = {
    enumerable: true,
    get(this: Relay) {
      return this.#source.signal;
    },
  };

  declare readonly signal: AbortSignal;
  readonly #source: Signalled;

  constructor(source: Signalled) {
    this.#source = source;
    // Its own property, so that a handler's spread keeps it.
    Object.defineProperty(this, "signal", Relay.#signal);
  }
}

/** `rest`, with a signal that is taken from `source` only when it is asked for. */
export function withSignalOf<Rest extends object>(source: Signalled, rest: Rest): Signalled & Rest {
  return Object.assign(new Relay(source), rest);
}
