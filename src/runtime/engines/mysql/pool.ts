import type { ConnectionOptions } from "mysql2";
import { poolSize, SessionPool } from "../admission.js";
import { isConnectionLost, translateError } from "./errors.js";
import { releaseLocks } from "./locks.js";
import { Session } from "./session.js";
import { ownSettings, type Settings } from "./settings.js";

/** A connection that no call has needed for this long is given back to the database. */
const idleMs = 10_000;

export class Pool extends SessionPool<Session> {
  readonly #options: readonly ConnectionOptions[];
  readonly #settings: Settings;
  readonly #idle: { session: Session; timer: NodeJS.Timeout }[] = [];
  readonly #busy = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(options: readonly ConnectionOptions[], settings: Settings) {
    super();
    this.#options = options;
    this.#settings = settings;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#busy);
    await Promise.all(this.#idle.slice().map(({ session }) => this.#retire(session)));
  }

  protected translateError(error: unknown): unknown {
    return translateError(error);
  }

  protected withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    if (this.#isClosed) return Promise.reject(new Error("The store has been closed"));
    const running = this.#attempt(work).finally(() => this.#busy.delete(running));
    this.#busy.add(running);
    return running;
  }

  async #attempt<T>(work: (session: Session) => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const idle = this.#idle.pop();
      clearTimeout(idle?.timer);
      const session = idle?.session ?? (await Session.open(this.#options, this.#settings));
      Object.assign(session, { hasAnswered: false, isCommitting: false });
      try {
        return await work(session);
      } catch (error) {
        const diedWhileIdle = idle && !session.hasAnswered && isConnectionLost(error);
        await session
          .runAll(["rollback", releaseLocks, ownSettings, "set wait_timeout = default"])
          .catch(() => session.interrupt());
        if (!diedWhileIdle || attempt >= poolSize) throw error;
      } finally {
        await this.#takeBack(session);
      }
    }
  }

  async #takeBack(session: Session): Promise<void> {
    if (session.isBroken || !session.isReusable) return session.close();
    const timer = setTimeout(() => void this.#retire(session), idleMs).unref();
    this.#idle.push({ session, timer });
  }

  #retire(session: Session): Promise<void> {
    const at = this.#idle.findIndex((it) => it.session === session);
    clearTimeout(this.#idle.splice(at, 1)[0]?.timer);
    return session.close();
  }
}
