import { setTimeout as sleep } from "node:timers/promises";
import type { Awaitable } from "../../store/hooks.js";
import { failedWith } from "./driver.js";

const retryMs = 10;

/** Repeats `attempt` while another program holds a lock. It must be one statement, never user code. */
export async function retryWhileBusy<T>(
  attempt: () => Awaitable<T>,
  waitMs: number,
  call?: { readonly signal?: AbortSignal | undefined },
): Promise<T> {
  const deadline = performance.now() + waitMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!failedWith(error, /^SQLITE_BUSY/) || performance.now() > deadline) throw error;
    }
    await sleep(retryMs);
    call?.signal?.throwIfAborted();
  }
}
