import { setImmediate as nextTurn } from "node:timers/promises";

const sliceMs = 25;

let slice: { readonly endsAt: number; readonly ended: Promise<void> } | undefined;

/**
 * Returns a promise to await if the event loop has been blocked for too long. Code that only awaits
 * resolved promises would otherwise starve timers and other requests.
 */
export function pauseIfDue(): Promise<void> | undefined {
  const now = performance.now();
  slice ??= {
    endsAt: now + sliceMs,
    ended: nextTurn().then(() => {
      slice = undefined;
    }),
  };
  return now > slice.endsAt ? slice.ended : undefined;
}
