import { setTimeout as sleep } from "node:timers/promises";
import { Disk } from "./disk.js";

export const pollMs = 100;
/** An editor may empty a file first and fill it a moment later. */
export const settleMs = 50;

/**
 * Runs once, and again whenever something that the last run read has changed. Polling those few
 * files sees every kind of save, on every file system, and files that do not exist yet.
 */
export async function watch(run: (disk: Disk) => Promise<unknown>): Promise<never> {
  for (;;) {
    const disk = new Disk();
    await run(disk);
    while (!disk.hasChanged()) await sleep(pollMs);
    await sleep(settleMs);
  }
}
