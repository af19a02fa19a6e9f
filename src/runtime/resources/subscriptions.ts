import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ToolError } from "../common/errors.js";
import { log } from "../common/log.js";
import type { Backend } from "../store/backend.js";

type Listener = (uri: string) => void;

interface Watched {
  readonly uri: string;
  readonly read: () => Promise<unknown>;
  /** With how many subscriptions each has. */
  readonly listeners: Map<Listener, number>;
  fingerprint: Promise<string | undefined>;
}

const maxWatched = 10_000;
const retryMs = 1000;

/**
 * Tells subscribers when what a URI gives has changed. After any change to the store, each
 * subscribed URI is read again and compared: that holds for every writer, every spelling of a URI
 * and for pages as for records, and a write that was rolled back is never seen.
 */
export class Subscriptions {
  readonly #watch: Backend<unknown>["watch"];
  readonly #watched = new Map<string, Watched>();
  #changes = 0;
  #stopWatching: (() => void) | undefined;
  #isRetrying = false;
  #state: "idle" | "sweeping" | "due again" = "idle";

  constructor(watch: Backend<unknown>["watch"]) {
    this.#watch = watch;
  }

  /** Returns the function that ends this subscription. Those with one `viewer` see the same, and share a read. */
  add(viewer: string, uri: string, read: () => Promise<unknown>, listener: Listener): () => void {
    const key = `${viewer} ${uri}`;
    if (!this.#watched.has(key) && this.#watched.size >= maxWatched) {
      throw new ToolError(
        "unavailable",
        `The server watches at most ${maxWatched} URIs. A retry is safe once others are unsubscribed.`,
      );
    }
    this.#stopWatching ??= this.#watch?.(() => this.changed());
    const watched = this.#watched.get(key) ?? {
      uri,
      read,
      listeners: new Map<Listener, number>(),
      fingerprint: this.#firstFingerprint(read),
    };
    const { listeners } = watched;
    this.#watched.set(key, watched);
    listeners.set(listener, (listeners.get(listener) ?? 0) + 1);
    let isActive = true;
    return () => {
      if (!isActive) return;
      isActive = false;
      const left = (listeners.get(listener) ?? 1) - 1;
      if (left > 0) listeners.set(listener, left);
      else listeners.delete(listener);
      if (listeners.size === 0) this.#watched.delete(key);
      if (this.#watched.size > 0) return;
      this.#stopWatching?.();
      this.#stopWatching = undefined;
    };
  }

  /**
   * Settles when a URI's first read is done, and a subscription should be confirmed only then. Any
   * write during that read is announced, so it might tell of a record that the viewer cannot see.
   */
  async ready(viewer: string, uri: string): Promise<void> {
    await this.#watched.get(`${viewer} ${uri}`)?.fingerprint;
  }

  /** Changes that come during a sweep are all covered by one more. */
  changed(): void {
    this.#changes++;
    const wasIdle = this.#state === "idle";
    this.#state = "due again";
    if (wasIdle) void this.#sweep();
  }

  /** A write that commits while this read waits is in it already, and the subscriber must still be told. */
  async #firstFingerprint(read: Watched["read"]): Promise<string | undefined> {
    const changes = this.#changes;
    const fingerprint = await fingerprintOf(read);
    return changes === this.#changes ? fingerprint : undefined;
  }

  async #sweep(): Promise<void> {
    while (this.#state === "due again") {
      this.#state = "sweeping";
      for (const [key, watched] of this.#watched) {
        // Calls get their turn between two reads, however many subscriptions there are.
        await nextTurn();
        if (this.#watched.get(key) === watched) await this.#compare(watched);
      }
    }
    this.#state = "idle";
  }

  async #compare(watched: Watched): Promise<void> {
    const [before, now] = [await watched.fingerprint, await fingerprintOf(watched.read)];
    // One timer for all: each would start a sweep, and each sweep further timers.
    if (now === undefined && !this.#isRetrying) {
      this.#isRetrying = true;
      setTimeout(() => {
        this.#isRetrying = false;
        this.changed();
      }, retryMs).unref();
    }
    if (now === undefined || now === before) return;
    watched.fingerprint = Promise.resolve(now);
    for (const listener of watched.listeners.keys()) listener(watched.uri);
  }
}

/** Nothing where the read failed, which says nothing of the record. */
async function fingerprintOf(read: () => Promise<unknown>): Promise<string | undefined> {
  try {
    return createHash("sha256")
      .update(JSON.stringify(await read()))
      .digest("base64");
  } catch (cause) {
    // A refusal is an answer, which trying again would not change.
    if (cause instanceof ToolError && cause.code !== "unavailable" && cause.code !== "internal")
      return cause.code;
    log.error("A subscribed resource could not be read", { cause });
    return undefined;
  }
}
