import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { onOneClient } from "../support/contract-tests.js";
import { Project } from "../support/project.js";
import { randomSpecs } from "../support/random-specs.js";

// SEED=7 SPECS=200 looks further afield.
const specs = randomSpecs(Number(process.env.SEED ?? 1), Number(process.env.SPECS ?? 12));
const files = Object.fromEntries([
  ...specs.map((spec) => [`specs/${spec.name}.yaml`, stringify(spec)]),
  ...[0, 1, 2].map((index) => [`specs/empty-${index}.json`, "[]"]),
]);
const project = new Project(files);

beforeAll(() => project.generate());

test("random specs generate code that compiles", async () => {
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
});

test("generating again, in another folder and another process, gives the same bytes", async () => {
  const other = new Project(files);
  expect(await other.mcpgen("generate")).toMatchObject({ status: 0 });
  expect(other.snapshot()).toEqual(project.snapshot());
});

test("their contract tests pass", { timeout: 60_000 + 10_000 * specs.length }, async () => {
  const { passed, failed } = await project.contractTests(
    "--exclude=**/server.test.ts",
    "--no-isolate",
    "-t",
    onOneClient,
  );
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(20 * specs.length);
});
