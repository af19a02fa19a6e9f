import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ToolError } from "../common/errors.js";
import { log } from "../common/log.js";
import type { Backend } from "../store/backend.js";

type Listener = (uri: string) => void;

interface Watched {
  readonly uri: string;
  readonly read: () => Promise<unknown>;
  /** The number of subscriptions that each listener has. */
  readonly listeners: Map<Listener, number>;
  fingerprint: Promise<string | undefined>;
}

const maxWatched = 10_000;
const retryMs = 1000;

/**
 * Notifies subscribers when a URI's content changes. After any change to the store, each subscribed
 * URI is read again and compared. This works for every writer, for every encoding of a URI, and for
 * both pages and records, and it never reports a write that was rolled back.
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

  /**
   * Returns the function that ends this subscription. Subscriptions with the same `viewer` see the
   * same data, and share one read.
   */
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
   * Settles when a URI's first read is done. Confirm a subscription only after that: any write
   * during that read triggers a notification, which could reveal a record that the viewer cannot
   * see.
   */
  async ready(viewer: string, uri: string): Promise<void> {
    await this.#watched.get(`${viewer} ${uri}`)?.fingerprint;
  }

  /** One further sweep covers all changes that arrive during a sweep. */
  changed(): void {
    this.#changes++;
    const wasIdle = this.#state === "idle";
    this.#state = "due again";
    if (wasIdle) void this.#sweep();
  }

  /**
   * A write that commits during this read is already in its result, but the subscriber must still
   * be notified.
   */
  async #firstFingerprint(read: Watched["read"]): Promise<string | undefined> {
    const changes = this.#changes;
    const fingerprint = await fingerprintOf(read);
    return changes === this.#changes ? fingerprint : undefined;
  }

  async #sweep(): Promise<void> {
    while (this.#state === "due again") {
      this.#state = "sweeping";
      for (const [key, watched] of this.#watched) {
        // This lets calls run between two reads, however many subscriptions there are.
        await nextTurn();
        if (this.#watched.get(key) === watched) await this.#compare(watched);
      }
    }
    this.#state = "idle";
  }

  async #compare(watched: Watched): Promise<void> {
    const [before, now] = [await watched.fingerprint, await fingerprintOf(watched.read)];
    // All URIs share one timer. Otherwise each timer would start a sweep, and each sweep more
    // timers.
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

/** Returns undefined if the read failed, because that says nothing about the record. */
async function fingerprintOf(read: () => Promise<unknown>): Promise<string | undefined> {
  try {
    return createHash("sha256")
      .update(JSON.stringify(await read()))
      .digest("base64");
  } catch (cause) {
    // An error such as `not_found` is a real result, which a retry would not change.
    if (cause instanceof ToolError && cause.code !== "unavailable" && cause.code !== "internal")
      return cause.code;
    log.error("A subscribed resource could not be read", { cause });
    return undefined;
  }
}
