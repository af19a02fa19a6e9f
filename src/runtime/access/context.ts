import { log, type Logger } from "../common/log.js";
import { withLazySignal } from "../common/signals.js";
import type { Identity } from "./identity.js";

/** The information that comes with one call. */
export interface Call {
  readonly caller: Identity & {
    /** The client reports this about itself, so do not trust it. */
    readonly client?: { readonly name: string; readonly version: string };
  };
  readonly log: Logger;
  /** Aborts when the client cancels, or the call runs out of time. */
  readonly signal: AbortSignal;
  /** Reports progress to the client, if the client asked for it. */
  readonly progress: (done: number, total?: number, message?: string) => void;
}

/** The context that tools and hooks receive. */
export interface Context<Store> extends Call {
  /** The store, restricted by the caller's access rules. */
  readonly store: Store;
  /** The same store without the access rules. Take care: data read from it can reach the caller. */
  readonly unrestricted: Store;
}

/** Used when an application calls the store directly, outside any request. */
export const anonymousCall: Call = {
  caller: { claims: {} },
  log,
  signal: new AbortController().signal,
  progress: () => undefined,
};

/** Builds a context without reading the lazy signal, which a spread would do. */
export function contextOf<Store>(call: Call, store: Store, unrestricted: Store): Context<Store> {
  const { caller, progress } = call;
  return withLazySignal(call, { caller, log: call.log, progress, store, unrestricted });
}
