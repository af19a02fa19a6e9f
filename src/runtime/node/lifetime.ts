import { setTimeout as sleep } from "node:timers/promises";
import { protocolOutput } from "./stdout.js";

/** How long a host that does not read, or a store that does not close, may delay the exit. */
const shutdownGraceMs = 5000;
const probeMs = 1000;
const firstParent = process.ppid;

/** Waits for `work`, but for no longer than the grace period. */
export async function withGracePeriod(work: Promise<unknown>): Promise<void> {
  await Promise.race([work, sleep(shutdownGraceMs)]);
}

/** Settles at the first SIGTERM or SIGINT. From this call on, they no longer end the process. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) =>
    ["SIGTERM", "SIGINT"].forEach((signal) => process.on(signal, () => resolve())),
  );
}

/** Settles once a write has shown that nobody reads standard output any more. */
export const outputClosed = new Promise<void>((resolve) =>
  protocolOutput.on("error", () => resolve()),
);

/**
 * Only a write reveals that the host has gone, so this writes periodically until `work` settles.
 * JSON allows a space before the next message. An empty write also reveals it, but only on a
 * socket.
 */
export async function probeHostDuring<T>(work: Promise<T>, isInputClosed: boolean): Promise<T> {
  const probe = () => {
    if (protocolOutput.writableLength === 0)
      protocolOutput.write(isInputClosed || process.ppid !== firstParent ? " " : "");
  };
  const timer = setInterval(probe, probeMs);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
