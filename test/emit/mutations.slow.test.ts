import { cpSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { onOneClient } from "../support/contract-tests.js";
import { fixture, Project } from "../support/project.js";

/** What is broken, in which file and how, and the contract test that must then fail. */
const mutations = [
  [
    "a dropped bound",
    "entities/employee.ts",
    /maximum: 100,?/,
    "",
    "refuses age above the maximum",
  ],
  [
    "a bound that only the store has",
    "tools/create-employee.ts",
    "age: employeeFields.age,",
    'age: { type: "integer", optional: true, minimum: 14 },',
    "matches surface.json",
  ],
  [
    "a tightened bound",
    "entities/employee.ts",
    "minimum: 14",
    "minimum: 15",
    "accepts age at the minimum",
  ],
  [
    "an ignored filter",
    "tools/search-employees.ts",
    '["position", "eq", input.position],',
    "",
    "filters by position",
  ],
  [
    "a strict range",
    "tools/search-employees.ts",
    '["age", "gte"',
    '["age", "gt"',
    "filters by min_age",
  ],
  [
    "a field that is not searched",
    "tools/search-employees.ts",
    "in: searchedPaths",
    'in: ["name"]',
    "finds words in position",
  ],
  [
    "an ignored sort",
    "tools/search-employees.ts",
    "sort: input.sort,",
    "",
    "pages through each record once",
  ],
  [
    "a skipped create",
    "tools/create-employee.ts",
    "store.employees.create(input)",
    "Promise.resolve({ id: 1, ...input })",
    "stores the record",
  ],
  [
    "a skipped update",
    "tools/update-salary.ts",
    /store\.employees\.update.*/,
    "store.employees.get({ id: input.employee_id }).then((it) => ({ ...it, salary: input.salary })),",
    "changes the record and no other",
  ],
  [
    "a skipped delete",
    "tools/delete-employee.ts",
    "employees.delete(",
    "employees.get(",
    "removes the record and no other",
  ],
  [
    "the wrong record",
    "tools/get-employee.ts",
    "id: input.employee_id",
    "id: 2",
    "returns the record",
  ],
  [
    "a changed description",
    "tools/get-employee.ts",
    "Returns one",
    "Gives one",
    "matches surface.json",
  ],
];

const project = new Project({
  "specs/hr.yaml": fixture("specs/hr.yaml"),
  "specs/data/employees.csv": fixture("specs/data/employees.csv"),
});
let failed;

beforeAll(async () => {
  await project.generate();
  for (const [index, [, file, old, replacement, caughtBy]] of mutations.entries()) {
    const folder = `generated/mutant-${index}`;
    // The test that starts the server as a process is slow, so it runs only where it is needed.
    const filter = (path) => caughtBy.includes("surface.json") || !path.endsWith("server.test.ts");
    cpSync(project.path("generated/hr"), project.path(folder), { recursive: true, filter });
    project.replace(`${folder}/${file}`, old, replacement);
  }
  ({ failed } = await project.contractTests("--no-isolate", "-t", onOneClient));
});

test("the server that was not broken passes", () => {
  expect(failed.filter((it) => !it.startsWith("mutant-"))).toEqual([]);
});

test.for(
  [...mutations.entries()].map(([index, [name, , , , caughtBy]]) => ({ index, name, caughtBy })),
)("the contract tests catch $name", ({ index, caughtBy }) => {
  expect(failed.filter((it) => it.startsWith(`mutant-${index}/`))).toContainEqual(
    expect.stringContaining(caughtBy),
  );
});
