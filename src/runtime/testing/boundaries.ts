import { expect, test } from "vitest";
import type { Caller } from "./caller.js";

type Case = readonly [argument: string, circumstance: string, value: unknown];

export interface Boundaries {
  /** Stores what the valid call needs. */
  readonly arrange?: () => Promise<unknown>;
  /** Each case is this call with one argument changed. */
  readonly valid: Record<string, unknown>;
  readonly accepts?: readonly Case[];
  readonly refuses: readonly Case[];
}

/** Registers a test for each value at the edge of what a tool's arguments allow. */
export function testBoundaries(
  caller: Caller,
  tool: string,
  { arrange, valid, accepts = [], refuses }: Boundaries,
): void {
  for (const [argument, circumstance, value] of accepts) {
    test(`accepts ${argument} ${circumstance}`, async () => {
      await arrange?.();
      await expect(caller.call(tool, { ...valid, [argument]: value })).resolves.toBeDefined();
    });
  }
  const unknown: Case = ["no_such_argument_", "as unknown", 1];
  for (const [argument, circumstance, value] of [...refuses, unknown]) {
    test(`refuses ${argument} ${circumstance}`, async () => {
      await arrange?.();
      expect(await caller.refused(tool, { ...valid, [argument]: value })).toEqual([argument]);
    });
  }
}
