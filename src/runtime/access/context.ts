import { log, type Logger } from "../common/log.js";
import { withLazySignal } from "../common/signals.js";
import type { Identity } from "./identity.js";

/** What one call brings with it. */
export interface Call {
  readonly caller: Identity & {
    /** As the client describes itself, so not a thing to trust. */
    readonly client?: { readonly name: string; readonly version: string };
  };
  readonly log: Logger;
  /** Aborts when the client cancels, or the call runs out of time. */
  readonly signal: AbortSignal;
  /** Reaches the client if it asked for progress. */
  readonly progress: (done: number, total?: number, message?: string) => void;
}

/** What tools and hooks work with. */
export interface Context<Store> extends Call {
  /** It acts as the caller. */
  readonly store: Store;
  /** The same store without the access rules. What is read from it can reach the caller. */
  readonly unrestricted: Store;
}

/** Stands in where an application uses the store itself. */
export const anonymousCall: Call = {
  caller: { claims: {} },
  log,
  signal: new AbortController().signal,
  progress: () => undefined,
};

/** Unlike a spread, it does not ask for the signal before a tool does. */
export function contextOf<Store>(call: Call, store: Store, unrestricted: Store): Context<Store> {
  const { caller, progress } = call;
  return withLazySignal(call, { caller, log: call.log, progress, store, unrestricted });
}
