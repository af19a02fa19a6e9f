import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type pg from "pg";
import { messageOf } from "../../common/errors.js";
import { log } from "../../common/log.js";
import type { Database } from "../../query/database.js";
import { identifier, textLiteral } from "../../schema/layout.js";
import { connectClient } from "./tls.js";

/** A connection that only listens would not notice a dead peer without a heartbeat. */
const heartbeatMs = 10_000;
const retryMs = { first: 100, longest: 3000 };

const pollMs = 500;

interface NotifierOptions {
  readonly database: Database;
  /** Absent behind a pooler, where a LISTEN would stay on a session that other clients reuse. */
  readonly configs: readonly pg.ClientConfig[] | undefined;
  readonly schema: string;
  readonly isReading: () => boolean;
}

/** Notifies listeners of commits by this server and by all other servers on the schema. */
export class CommitNotifier {
  /**
   * The statement to run at the end of a transaction. It is delivered only if the transaction
   * commits.
   */
  readonly notifyStatement: string;
  readonly #sender = randomUUID();
  readonly #channel: string;
  readonly #options: NotifierOptions;
  readonly #listeners = new Set<() => void>();
  #stop: AbortController | undefined;
  #listening = Promise.resolve();
  #hasPolled = false;

  constructor(options: NotifierOptions) {
    this.#options = options;
    this.#channel = identifier(`mcpgen_${options.schema}`);
    this.notifyStatement = `notify ${this.#channel}, ${textLiteral(this.#sender)}`;
  }

  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#stop) {
      const { signal } = (this.#stop = new AbortController());
      this.#listening = this.#listening.then(() => {
        const { configs } = this.#options;
        return configs ? this.#keepListening(configs, signal) : this.#keepPolling(signal);
      });
    }
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) void this.close();
    };
  }

  notify(): void {
    for (const listener of this.#listeners) listener();
  }

  close(): Promise<void> {
    this.#listeners.clear();
    this.#stop?.abort();
    this.#stop = undefined;
    return this.#listening;
  }

  /** The snapshot changes with each commit that wrote anything, anywhere in the cluster. */
  async #keepPolling(stopped: AbortSignal): Promise<void> {
    if (!this.#hasPolled)
      log.warn(
        "LISTEN needs a session, which a pooler does not keep, so subscriptions poll for others' writes",
        { everyMs: pollMs },
      );
    this.#hasPolled = true;
    let last: unknown;
    for (;;) {
      await sleep(pollMs, undefined, { signal: stopped }).catch(() => undefined);
      if (stopped.aborted) return;
      const [[snapshot = last] = []] = await this.#options.database
        .query(sql`select txid_current_snapshot()::text`, { signal: stopped })
        .catch(() => []);
      if (snapshot !== last) this.notify();
      last = snapshot;
    }
  }

  async #keepListening(configs: readonly pg.ClientConfig[], stopped: AbortSignal): Promise<void> {
    let failures = 0;
    while (!stopped.aborted) {
      const cause = await this.#listen(configs, stopped, () => (failures = 0)).catch(messageOf);
      if (stopped.aborted) return;
      if (failures === 0)
        log.warn("Subscribers hear of other servers' writes only once LISTEN works again", {
          cause,
        });
      const wait = Math.min(retryMs.first * 2 ** failures++, retryMs.longest);
      await sleep(wait, undefined, { signal: stopped }).catch(() => undefined);
    }
  }

  /** Listens until the connection is lost. */
  async #listen(
    configs: readonly pg.ClientConfig[],
    stopped: AbortSignal,
    onListening: () => void,
  ): Promise<never> {
    const overrides = { application_name: "mcp listener", query_timeout: heartbeatMs };
    const [client, ended] = [await connectClient(configs, overrides), new AbortController()];
    const end = (cause: unknown) => ended.abort(cause);
    const pause = (ms: number) =>
      sleep(ms, undefined, { signal: ended.signal }).catch(() => ended.signal.throwIfAborted());
    stopped.addEventListener("abort", end);
    client.on("error", end);
    client.on("notification", ({ payload }) => payload !== this.#sender && this.notify());
    try {
      stopped.throwIfAborted();
      const listen = () => client.query(`listen ${this.#channel}`);
      await listen();
      onListening();
      // Nobody was listening until now, so anything may have changed. A notification during a
      // subscription's first read would look like a change, so reads get up to a second to finish.
      for (let waits = 0; waits < 50 && this.#options.isReading(); waits++) await pause(20);
      this.notify();
      for (;;) await pause(heartbeatMs).then(listen);
    } finally {
      stopped.removeEventListener("abort", end);
      await client.end();
    }
  }
}
