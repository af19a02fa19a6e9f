import { type Call, contextOf, anonymousCall } from "../access/context.js";
import type { Identity } from "../access/identity.js";
import { ToolError } from "../common/errors.js";
import { type Contents, resolveUri } from "../resources/catalog.js";
import type { TransactionDetails } from "../store/backend.js";
import { readOnly } from "../store/read-only.js";
import { type FileBlock, withImages } from "../tools/images.js";
import type { Tool } from "../tools/tool.js";
import type { Change } from "../values/change.js";
import type { Values } from "../values/json.js";
import type { Cancellation } from "./cancellation.js";
import { runOnce } from "./idempotency.js";
import type { RoleCatalog } from "./role-catalog.js";
import type { Service } from "./service.js";

export interface CallOutcome {
  readonly result: Values;
  readonly images: readonly FileBlock[];
  /** An earlier call with this `request_id` has done the work. */
  readonly isRepeat: boolean;
  /** The records that were written. */
  readonly changes: readonly Change[];
}

/**
 * One caller's view of a server, independent of the protocol. All store access goes through here.
 */
export class CallerContext<Store extends object> {
  readonly service: Service<Store>;
  readonly identity: Identity;
  /** This is equal for two callers who see the same data. */
  readonly visibilityKey: string;
  readonly catalog: RoleCatalog<Store>;

  constructor(
    service: Service<Store>,
    identity: Identity,
    visibilityKey: string,
    catalog: RoleCatalog<Store>,
  ) {
    this.service = service;
    this.identity = identity;
    this.visibilityKey = visibilityKey;
    this.catalog = catalog;
  }

  /** A read-only store whose reads stop at the time limit. */
  get reader(): Store {
    const signal = AbortSignal.timeout(this.service.definition.limits.timeoutMs);
    return readOnly(this.#storeFor({ ...anonymousCall, signal, caller: this.identity }));
  }

  /** Runs a tool. One that writes runs in a transaction, which a throw or the signal rolls back. */
  async call(
    tool: Tool<Store>,
    args: Record<string, unknown>,
    call: Call,
    cancellation: Cancellation,
    confirm: (question: string) => void,
  ): Promise<CallOutcome> {
    const { backend, definition, subscriptions } = this.service;
    const { transaction, aroundCall, store: sharedStore, unrestrictedFor, watch } = backend;
    const input = tool.check(args);
    const work = async (
      store: Store,
      details: TransactionDetails<Store> = { unrestricted: store, changes: [] },
    ): Promise<CallOutcome> => {
      const context = contextOf(call, store, details.unrestricted);
      let isRepeat = false;
      const run = async () => {
        const question = tool.question && (await tool.question(input, context));
        if (question !== undefined) confirm(question);
        return await tool.run(input, context, definition.limits.resultChars);
      };
      const next = async () => {
        if (!tool.isIdempotent) return run();
        const first = await runOnce(tool.listing.name, input, call.caller, details, run);
        isRepeat = first.isRepeat;
        return first.result;
      };
      const result = await (aroundCall
        ? aroundCall({ tool: tool.listing.name, input }, next, context)
        : next());
      return { isRepeat, changes: details.changes, ...withImages(result) };
    };
    const withoutTransaction = (restrict: (store: Store) => Store) => {
      const store = restrict(this.#storeFor(call));
      const unrestricted = definition.access
        ? restrict(unrestrictedFor?.(call) ?? sharedStore)
        : store;
      return cancellation.race(work(store, { unrestricted, changes: [] }));
    };
    if (tool.listing.annotations.readOnlyHint) return await withoutTransaction(readOnly);
    const outcome = await (transaction && !tool.isUpstream
      ? transaction(work, call, tool)
      : withoutTransaction((store) => store));
    if (!watch) subscriptions.changed();
    return outcome;
  }

  read(uri: string): Promise<Contents> {
    return this.#readerOf(uri)();
  }

  /** Returns the function that ends the subscription. The record need not exist yet. */
  subscribe(uri: string, listener: (uri: string) => void): () => void {
    const { subscriptionQuota, subscriptions } = this.service;
    const read = this.#readerOf(uri);
    const release = subscriptionQuota.acquire(this.identity.id);
    if (!release)
      throw new ToolError(
        "unavailable",
        `A caller has at most ${subscriptionQuota.max} subscriptions. A retry is safe once some have ended.`,
      );
    try {
      const unsubscribe = subscriptions.add(this.visibilityKey, uri, read, listener);
      return () => [unsubscribe, release].forEach((end) => end());
    } catch (error) {
      release();
      throw error;
    }
  }

  #storeFor(call: Call): Store {
    const { storeFor, store } = this.service.backend;
    return storeFor?.(call) ?? store;
  }

  #readerOf(uri: string): () => Promise<Contents> {
    const read = resolveUri(this.catalog.resources, uri);
    return () => read(this.reader, this.service.definition.limits.resultChars);
  }
}
