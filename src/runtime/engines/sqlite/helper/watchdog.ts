import { Worker } from "node:worker_threads";
import { maxQueryBytes, maxTemporaryBytes } from "../../../query/limits.js";

// A statement may block the helper's main thread forever, so other threads watch over it.

/** The server's exit closes standard input. */
const untilOrphaned = `try { require("node:fs").readSync(0, Buffer.alloc(1)); } finally { process.kill(process.pid, "SIGKILL"); }`;

/**
 * The slot holds the number of the query that runs, or 0. It is polled, because waking this thread would
 * slow each quick query. Any output tells the server why the process ended.
 */
const untilTooLarge = `
  const { workerData: slot } = require("node:worker_threads");
  const usage = () => [process.memoryUsage.rss(), process.resourceUsage().fsWrite * 512];
  let [watched, memory, written] = [0, 0, 0];
  setInterval(() => {
    const [query, now] = [Atomics.load(slot, 0), usage()];
    if (query === 0 || query !== watched) [watched, memory, written] = [query, ...now];
    if (now[0] - memory < ${maxQueryBytes} && now[1] - written < ${maxTemporaryBytes}) return;
    require("node:fs").writeSync(1, "!");
    process.kill(process.pid, "SIGKILL");
  }, 20);`;

const start = (code: string, workerData?: unknown) =>
  new Worker(code, { eval: true, execArgv: [], env: {}, workerData });

export function exitWithServer(): void {
  start(untilOrphaned);
}

/** Returns a function that runs a query, and ends the process if that takes too much memory or disk. */
export function memoryGuard(): <T>(query: () => T) => T {
  const slot = new Int32Array(new SharedArrayBuffer(4));
  let count = 0;
  return (query) => {
    if (count === 0) start(untilTooLarge, slot);
    Atomics.store(slot, 0, ++count);
    try {
      return query();
    } finally {
      Atomics.store(slot, 0, 0);
    }
  };
}
