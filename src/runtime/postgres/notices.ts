import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { messageOf } from "../errors.js";
import { log } from "../log.js";
import { identifier, textLiteral } from "../schema/layout.js";

/** A connection that only listens would not notice that its other end is gone. */
const heartbeatMs = 10_000;
const retryMs = { first: 100, longest: 3000 };

/** Tells listeners of commits: this server's own, and by LISTEN those of all others on the schema. */
export class Notices {
  /** For the end of a transaction. The database passes it on only if that commits. */
  readonly announcement: string;
  readonly #sender = randomUUID();
  readonly #channel: string;
  readonly #config: pg.ClientConfig;
  readonly #isReading: () => boolean;
  readonly #listeners = new Set<() => void>();
  #stop: AbortController | undefined;
  #listening = Promise.resolve();

  constructor(config: pg.ClientConfig, schema: string, isReading: () => boolean) {
    this.#config = { ...config, application_name: "mcp listener", query_timeout: heartbeatMs };
    this.#channel = identifier(`mcpgen_${schema}`);
    this.#isReading = isReading;
    this.announcement = `notify ${this.#channel}, ${textLiteral(this.#sender)}`;
  }

  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#stop) {
      const { signal } = (this.#stop = new AbortController());
      this.#listening = this.#listening.then(() => this.#keepListening(signal));
    }
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) void this.close();
    };
  }

  tell(): void {
    for (const listener of this.#listeners) listener();
  }

  close(): Promise<void> {
    this.#listeners.clear();
    this.#stop?.abort();
    this.#stop = undefined;
    return this.#listening;
  }

  async #keepListening(stopped: AbortSignal): Promise<void> {
    let failures = 0;
    while (!stopped.aborted) {
      const cause = await this.#listen(stopped, () => (failures = 0)).catch(messageOf);
      if (stopped.aborted) return;
      if (failures === 0)
        log.warn("Subscribers hear of other servers' writes only once LISTEN works again", {
          cause,
        });
      const wait = Math.min(retryMs.first * 2 ** failures++, retryMs.longest);
      await sleep(wait, undefined, { signal: stopped }).catch(() => undefined);
    }
  }

  /** Lasts as long as one connection does. */
  async #listen(stopped: AbortSignal, onListening: () => void): Promise<never> {
    const [client, ended] = [new pg.Client(this.#config), new AbortController()];
    const end = (cause: unknown) => ended.abort(cause);
    const pause = (ms: number) =>
      sleep(ms, undefined, { signal: ended.signal }).catch(() => ended.signal.throwIfAborted());
    stopped.addEventListener("abort", end);
    client.on("error", end);
    client.on("notification", ({ payload }) => payload !== this.#sender && this.tell());
    try {
      await client.connect();
      const listen = () => client.query(`listen ${this.#channel}`);
      await listen();
      onListening();
      // Nobody was listening until now, so anything may have changed. To say so during a
      // subscription's first read would be taken for a change of it, so that is given a second.
      for (let waits = 0; waits < 50 && this.#isReading(); waits++) await pause(20);
      this.tell();
      for (;;) await pause(heartbeatMs).then(listen);
    } finally {
      stopped.removeEventListener("abort", end);
      await client.end();
    }
  }
}
