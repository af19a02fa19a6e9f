import { expect, test } from "vitest";
import type { TestServer } from "./test-server.js";

type Case = readonly [argument: string, circumstance: string, value: unknown];

export interface Boundaries {
  /** Stores the records that the valid call needs. */
  readonly arrange?: () => Promise<unknown>;
  /** Each case is this call with one argument changed. */
  readonly valid: Record<string, unknown>;
  /** The tool has `many`, and these are the arguments of its one item. */
  readonly isItem?: boolean;
  readonly accepts?: readonly Case[];
  readonly refuses: readonly Case[];
}

/** Registers a test for each value at the edge of what a tool's arguments allow. */
export function testBoundaries<Store extends object>(
  server: TestServer<Store>,
  tool: string,
  { arrange, valid, isItem, accepts = [], refuses }: Boundaries,
): void {
  const caller = isItem ? server.oneItem : server;
  for (const [argument, circumstance, value] of accepts) {
    test(`accepts ${argument} ${circumstance}`, async () => {
      await arrange?.();
      await expect(caller.call(tool, { ...valid, [argument]: value })).resolves.toBeDefined();
    });
  }
  const unknown: Case = ["no_such_argument_", "as unknown", 1];
  const refusals = [...refuses, unknown].map(
    ([argument, circumstance, value]): [string, () => Promise<void>] => [
      `${argument} ${circumstance}`,
      async () => {
        expect(await caller.refused(tool, { ...valid, [argument]: value })).toEqual([argument]);
      },
    ],
  );
  server.testWithOneStore("refuses", refusals, arrange);
}
