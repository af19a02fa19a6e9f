import { setImmediate as nextTurn } from "node:timers/promises";

const sliceMs = 10;

let sliceEndsAt = 0;
let pause: Promise<void> | undefined;

/**
 * A loop that awaits only finished work never lets timers or other requests run. This returns a pause
 * for it to await, once in every few milliseconds.
 */
export function pauseIfDue(): Promise<void> | undefined {
  if (performance.now() < sliceEndsAt) return undefined;
  return (pause ??= nextTurn().then(() => {
    pause = undefined;
    sliceEndsAt = performance.now() + sliceMs;
  }));
}
