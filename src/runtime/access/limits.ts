import { ToolError } from "../common/errors.js";

// Limits for each authenticated caller. One without an id is not counted.

const minute = 60_000;

/** A minute's calls may come at once, and then they come back evenly. */
export class RateLimit {
  readonly #perMinute: number;
  /** By caller, when all of their calls will have come back. The one that called longest ago is first. */
  readonly #restored = new Map<string, number>();

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  spend(id: string | undefined): void {
    if (id === undefined) return;
    const now = performance.now();
    const restored = Math.max(now, this.#restored.get(id) ?? 0) + minute / this.#perMinute;
    const wait = restored - now - minute;
    if (wait > 0.001)
      throw new ToolError(
        "unavailable",
        `You may make ${this.#perMinute} calls a minute. Nothing was done; a retry is safe in ${Math.ceil(wait / 1000)} s.`,
      );
    this.#restored.delete(id);
    for (const [other, time] of this.#restored) {
      if (time > now) break;
      this.#restored.delete(other);
    }
    this.#restored.set(id, restored);
  }
}

/** How many of something each caller holds at a time. */
export class Allowance {
  readonly most: number;
  readonly #held = new Map<string, number>();

  constructor(most: number) {
    this.most = most;
  }

  /** Returns the function that gives it back, or nothing where the caller has their share. */
  take(id: string | undefined): (() => void) | undefined {
    if (id === undefined) return () => undefined;
    if ((this.#held.get(id) ?? 0) >= this.most) return undefined;
    this.#add(id, 1);
    let isHeld = true;
    return () => {
      if (isHeld) this.#add(id, -1);
      isHeld = false;
    };
  }

  #add(id: string, step: number): void {
    const count = (this.#held.get(id) ?? 0) + step;
    if (count > 0) this.#held.set(id, count);
    else this.#held.delete(id);
  }
}
