import { type Call, anonymousCall } from "../access/context.js";
import { unlessAborted } from "../common/signals.js";
import type { Change } from "../values/change.js";
import type { Table } from "../values/table.js";
import type { AroundCall } from "./hooks.js";
import type { StoreOptions } from "./options.js";
import type { RunOnce } from "./requests.js";

/** A store, with the other features of its storage that a server can use. */
export interface Backend<Store> {
  readonly store: Store;
  /**
   * Returns the store under a call's access rules, outside a transaction. The call's signal stops
   * slow statements.
   */
  readonly storeFor?: (call: Call) => Store;
  /** Like `storeFor`, but without the access rules. */
  readonly unrestrictedFor?: (call: Call) => Store;
  /** Runs `work` on a store whose writes all take effect, or none. Without it, nothing rolls back. */
  readonly transaction?: <T>(
    work: (store: Store, details?: TransactionDetails<Store>) => Promise<T>,
    call?: Call,
    tool?: { readonly hasUserCode: boolean },
  ) => Promise<T>;
  /** Calls `listener` after records may have changed, until the returned function is called. */
  readonly watch?: (listener: () => void) => () => void;
  readonly aroundCall?: AroundCall<Store> | undefined;
  /** Rejects while the storage cannot be used. */
  readonly ping?: () => Promise<unknown>;
  /** The server reads these for their access rules and hidden fields. */
  readonly tables?: readonly Table[];
  /** The claims that the database sees, and that may so decide what a caller sees. */
  readonly sessionClaims?: readonly string[] | undefined;
}

/** What a transaction provides besides its store. */
export interface TransactionDetails<Store> {
  readonly unrestricted: Store;
  /** It grows as records are written. */
  readonly changes: readonly Change[];
  /** An idempotent tool needs this to take a `request_id`. */
  readonly runOnce?: RunOnce;
}

export interface OpenStore<Store> extends Backend<Store> {
  readonly transaction: NonNullable<Backend<Store>["transaction"]>;
  /** See `Dialect`. */
  readonly dropsFinalZeros?: true | undefined;
  readonly close: () => Promise<void>;
}

/** For a server without entities, which needs no database. */
export async function withoutStorage<Store>(
  { hooks }: StoreOptions,
  storeWith: (signal: AbortSignal) => Store,
  aroundCall?: AroundCall<Store>,
): Promise<OpenStore<Store>> {
  return {
    store: storeWith(anonymousCall.signal),
    storeFor: ({ signal }) => storeWith(signal),
    transaction: (work, { signal } = anonymousCall) =>
      unlessAborted(signal, work(storeWith(signal))),
    aroundCall: hooks === false ? undefined : aroundCall,
    tables: [],
    close: () => Promise.resolve(),
  };
}
