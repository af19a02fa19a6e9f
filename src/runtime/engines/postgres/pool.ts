import pg from "pg";
import { log } from "../../common/log.js";
import { poolSize, SessionPool } from "../admission.js";
import { translateError, isConnectionLost } from "./errors.js";
import { PreparedStatements } from "./prepared.js";
import { Session } from "./session.js";
import { connectWithFallback } from "./tls.js";

export class Pool extends SessionPool<Session> {
  /** The connections that have been used, each with its prepared statements if it can keep any. */
  readonly #used = new WeakMap<pg.PoolClient, PreparedStatements | undefined>();
  /** One pool for each connection config. The one that worked last comes first. */
  #pools: readonly pg.Pool[];

  constructor(configs: readonly pg.ClientConfig[]) {
    super();
    this.#pools = configs.map((config) =>
      new pg.Pool({ ...config, max: poolSize })
        // Without a listener, a connection that breaks would end the process.
        .on("error", (cause) =>
          log.warn("A database connection was lost", { cause: cause.message }),
        )
        .on("connect", (client) => client.on("error", () => undefined)),
    );
  }

  /** Names the connections for `pg_stat_activity`, unless they go to a pooler, whose next client would keep the name. */
  nameIfDirect(name: string): Promise<boolean> {
    return this.use([], undefined, async (session) => {
      if (!session.prepared) return false;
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

  protected translateError(error: unknown): unknown {
    return translateError(error);
  }

  protected async withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const client = await this.#connect();
      const [session, wasIdle] = [new Session(client), this.#used.has(client)];
      try {
        if (!wasIdle)
          this.#used.set(client, (await session.isDirect()) ? new PreparedStatements() : undefined);
        session.prepared = this.#used.get(client);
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
