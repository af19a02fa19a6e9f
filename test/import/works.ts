import { expect } from "vitest";

/**
 * Compiles a generated project and runs each of its contract tests once on each storage. They would
 * repeat for every client and transport, which do not depend on the spec and which the examples cover.
 */
export async function expectSound(project, leastTests) {
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const { passed, failed } = await project.contractTests(
    String.raw`--testNamePattern=^(?!.*(?:1\.x client, |client, http, ))`,
    "--no-isolate",
    "--maxWorkers=1",
  );
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(leastTests);
}
