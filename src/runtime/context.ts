import { log, type Logger } from "./log.js";

/** What one call brings with it. */
export interface Call {
  /** As the client describes itself, so not a thing to trust. */
  readonly caller: { readonly client?: { readonly name: string; readonly version: string } };
  readonly log: Logger;
  /** Aborts when the client cancels, or the call runs out of time. */
  readonly signal: AbortSignal;
  /** Reaches the client if it asked for progress. */
  readonly progress: (done: number, total?: number, message?: string) => void;
}

/** What tools and hooks work with. */
export interface Context<Store> extends Call {
  readonly store: Store;
}

/** Stands in where an application uses the store itself. */
export const noCall: Call = {
  caller: {},
  log,
  signal: new AbortController().signal,
  progress: () => undefined,
};
