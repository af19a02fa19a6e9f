// Loaded into the server before its own code. Answers each message with the memory that is in use.
import { setImmediate as nextTurn } from "node:timers/promises";

async function report(): Promise<void> {
  // What a finalizer lets go of is collected only the next time.
  for (let round = 0; round < 3; round++) await nextTurn(globalThis.gc?.());
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send?.([heapUsed + external, rss]);
}

process.on("message", () => void report());
