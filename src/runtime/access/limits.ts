import { ToolError } from "../common/errors.js";

// These limits apply to each authenticated caller. A caller without an id is not counted.

const minute = 60_000;

export const defaultCallsPerMinute = 6000;

/**
 * A token bucket: a minute's calls may come in one burst, and the allowance then refills evenly.
 */
export class RateLimit {
  readonly #perMinute: number;
  /** The time at which each caller's bucket is full again. The least recent caller is first. */
  readonly #refillTimes = new Map<string, number>();

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  consume(id: string | undefined): void {
    if (id === undefined) return;
    const now = performance.now();
    const refillTime = Math.max(now, this.#refillTimes.get(id) ?? 0) + minute / this.#perMinute;
    const wait = refillTime - now - minute;
    if (wait > 0.001)
      throw new ToolError(
        "unavailable",
        `You may make ${this.#perMinute} calls a minute. Nothing was done; a retry is safe in ${Math.ceil(wait / 1000)} s.`,
      );
    this.#refillTimes.delete(id);
    for (const [other, time] of this.#refillTimes) {
      if (time > now) break;
      this.#refillTimes.delete(other);
    }
    this.#refillTimes.set(id, refillTime);
  }
}

/** Limits how many units of a resource each caller holds at a time. */
export class CallerQuota {
  readonly max: number;
  readonly #counts = new Map<string, number>();

  constructor(max: number) {
    this.max = max;
  }

  /** Returns a function that releases the unit, or undefined if the caller is at the limit. */
  acquire(id: string | undefined): (() => void) | undefined {
    if (id === undefined) return () => undefined;
    if ((this.#counts.get(id) ?? 0) >= this.max) return undefined;
    this.#add(id, 1);
    let isHeld = true;
    return () => {
      if (isHeld) this.#add(id, -1);
      isHeld = false;
    };
  }

  #add(id: string, step: number): void {
    const count = (this.#counts.get(id) ?? 0) + step;
    if (count > 0) this.#counts.set(id, count);
    else this.#counts.delete(id);
  }
}
