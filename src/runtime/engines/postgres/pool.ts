import pg from "pg";
import { log } from "../../common/log.js";
import type { HasSignal } from "../../common/signals.js";
import { ConcurrencyLimiter, type Quota } from "./concurrency-limiter.js";
import { translateError, isConnectionLost } from "./errors.js";
import { Session } from "./session.js";
import { connectWithFallback } from "./tls.js";

const poolSize = 10;

/** Creating a call's signal costs as much as a quick read, so it is requested only after this delay. */
const quickMs = 25;

// No single kind of work gets all the connections, so a kind that hangs cannot stall the others.
const longRunning: Quota = ["transactions and SQL tools", 8];
const writes: Quota = ["transactions", 5];

export const quotas = {
  read: (text: string): Quota[] => [[text, 8]],
  sqlTool: (text: string): Quota[] => [longRunning, [text, 5]],
  // A caller can vary the text of a query, so they all count together.
  compiled: [longRunning, ["queries", 5]],
  write: [longRunning, writes],
  // A second transaction with user code would only wait for the schema's lock.
  userCode: [longRunning, writes, ["user code", 1]],
} satisfies Record<string, Quota[] | ((text: string) => Quota[])>;

/** Lends connections, and takes them back when their call is stopped. */
export class Pool {
  readonly #limiter = new ConcurrencyLimiter(poolSize);
  readonly #used = new WeakSet<pg.PoolClient>();
  /** One pool for each connection config. The one that worked last comes first. */
  #pools: readonly pg.Pool[];

  constructor(configs: readonly pg.ClientConfig[]) {
    this.#pools = configs.map((config) =>
      new pg.Pool({ ...config, max: poolSize })
        // Without a listener, a connection that breaks would end the process.
        .on("error", (cause) =>
          log.warn("A database connection was lost", { cause: cause.message }),
        )
        .on("connect", (client) => client.on("error", () => undefined)),
    );
  }

  get isIdle(): boolean {
    return this.#limiter.isIdle;
  }

  /** `work` leaves no transaction open unless it throws. Its first round trip must be safe to repeat. */
  use<T>(
    requiredQuotas: readonly Quota[],
    call: HasSignal | undefined,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      let [isAdmitted, isStopped] = [false, false];
      let session: Session | undefined;
      const stopListening = whenStopped(call, (reason) => {
        isStopped = true;
        // Only the database can say whether a commit that is under way took effect.
        if (!session?.isCommitting) reject(reason);
        if (isAdmitted) void session?.interrupt();
        else leave();
      });
      const start = (given: Session) => {
        session = given;
        return isStopped ? Promise.reject(new Error("The call has ended")) : work(given);
      };
      const leave = this.#limiter.enter(requiredQuotas, () => {
        isAdmitted = true;
        void this.#withSession(start)
          .then(resolve, (error: unknown) => reject(translateError(error)))
          .finally(() => [stopListening, leave].forEach((end) => end()));
      });
    });
  }

  /** Names the connections for `pg_stat_activity`, unless they go to a pooler, whose next client would keep the name. */
  nameIfDirect(name: string): Promise<boolean> {
    return this.use([], undefined, async (session) => {
      const { rows } = await session.run([], { sql: "select pg_backend_pid()" });
      if (Number(rows[0]?.[0]) !== session.processId) return false;
      for (const { options } of this.#pools) options.fallback_application_name = name;
      await session.run([], {
        sql: "select set_config('application_name', $1, false) where current_setting('application_name') = ''",
        parameters: [name],
      });
      return true;
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  async #withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const client = await this.#connect();
      const [session, wasIdle] = [new Session(client), this.#used.has(client)];
      this.#used.add(client);
      try {
        const value = await work(session);
        session.release();
        return value;
      } catch (error) {
        const diedWhileIdle = wasIdle && !session.hasAnswered && isConnectionLost(error);
        await session.abandon(isConnectionLost(error));
        if (!diedWhileIdle || attempt >= poolSize) throw error;
      }
    }
  }

  #connect(): Promise<pg.PoolClient> {
    return connectWithFallback(this.#pools, async (pool) => {
      const client = await pool.connect();
      if (pool !== this.#pools[0]) this.#pools = [pool, ...this.#pools.filter((it) => it !== pool)];
      return client;
    });
  }
}

/** Returns the function that stops listening. */
function whenStopped(
  call: Partial<HasSignal> | undefined,
  listener: (reason: unknown) => void,
): () => void {
  if (!call) return () => undefined;
  let signal: AbortSignal | undefined;
  const onAbort = () => listener(signal?.reason);
  const timer = setTimeout(() => {
    signal = call.signal;
    if (signal?.aborted) onAbort();
    else signal?.addEventListener("abort", onAbort, { once: true });
  }, quickMs);
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  };
}
