import { setImmediate as nextTurn } from "node:timers/promises";

const sliceMs = 25;

let slice: { readonly endsAt: number; readonly ended: Promise<void> } | undefined;

/**
 * Code that awaits only finished work never lets timers or other requests run. Once that has gone on for
 * a while, this returns a pause for it to await.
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
