import { expect } from "vitest";
import { onOneClient } from "../support/contract-tests.js";

/**
 * Compiles a generated project and runs each of its contract tests once on each storage. The
 * other clients and transports do not depend on the spec, and the examples cover them.
 */
export async function expectSound(project, leastTests) {
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const { passed, failed } = await project.contractTests(
    "-t",
    onOneClient,
    "--no-isolate",
    "--maxWorkers=1",
  );
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(leastTests);
}
