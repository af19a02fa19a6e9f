import type { HasSignal } from "../common/signals.js";
import { ConcurrencyLimiter, type Quota } from "./concurrency-limiter.js";

// How the calls of one server share its connections to a database server.

export const poolSize = 10;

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

interface Interruptible {
  readonly isCommitting: boolean;
  interrupt(): Promise<void>;
}

/** Lends sessions, and takes them back when their call is stopped. */
export abstract class SessionPool<Session extends Interruptible> {
  readonly #limiter = new ConcurrencyLimiter(poolSize);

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
        void this.withSession(start)
          .then(resolve, (error: unknown) => reject(this.translateError(error)))
          .finally(() => [stopListening, leave].forEach((end) => end()));
      });
    });
  }

  protected abstract withSession<T>(work: (session: Session) => Promise<T>): Promise<T>;

  protected abstract translateError(error: unknown): unknown;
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
  }, quickMs).unref();
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  };
}
