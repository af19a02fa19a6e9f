import { cpSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { onOneClient } from "../support/contract-tests.js";
import { fixture, Project } from "../support/project.js";
import { staffProject } from "../support/staff.js";

test("a server with roles compiles and passes its contract tests", async () => {
  const project = await staffProject();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  expect(await project.contractTests("--no-isolate")).toMatchObject({ failed: [] });
});

test("the tests of roles hold for rules of every shape, and run no handler that writes", async () => {
  const project = await new Project({
    "specs/clinic.yaml": fixture("test/fixtures/clinic.yaml"),
    "specs/clinic.handlers.ts": `
      import { writeFileSync } from "node:fs";
      import type { Tools } from "../generated/clinic/handlers.js";
      export const tools: Tools = { discharge: () => (writeFileSync("discharged", ""), {}) };`,
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const { passed, failed } = await project.contractTests("--no-isolate", "-t", onOneClient);
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(250);
  expect(project.has("discharged")).toBe(false);
});

const employee = "entities/employee.ts";
const bypass = (tool) => [`tools/${tool}.ts`, "{ store }", "{ unrestricted: store }"];

/** What is broken, the edits that break it, and the contract tests that must then fail. */
const mutations = [
  {
    name: "a tool that is offered to one more role",
    edits: [["tools/top-earners.ts", "manager: false", "manager: {}"]],
    caughtBy: ["role manager may use these tools"],
  },
  {
    name: "a field that is no longer hidden",
    edits: [[employee, /hide: \[\s*"salary",/, "hide: ["]],
    caughtBy: ["role manager get_employee returns what the role may see"],
  },
  {
    name: "a weakened condition",
    edits: [[employee, '["active", "eq", true]', '["id", "gt", 0]']],
    caughtBy: ["role manager get_employee does not find a record with a different active"],
  },
  {
    name: "a dropped rule",
    edits: [[employee, /where: \[.*?\],\s*hide/s, "hide"]],
    caughtBy: [
      "role manager get_employee does not find a record with a different department_id",
      "role manager search_employees lists and counts",
      "role manager aggregate_employees aggregates only",
      "role manager create_employee refuses a record with a different active",
      "role manager update_employee refuses to give a record a different active",
      "role manager delete_employee cannot change a record with a different department_id",
    ],
  },
  {
    name: "a role that may do more",
    edits: [
      [employee, /auditor: \{\s*can: \["read"\]/, 'auditor: { can: ["read", "delete"]'],
      ["tools/delete-employee.ts", "auditor: false", "auditor: true"],
    ],
    caughtBy: ["role auditor delete_employee is forbidden"],
  },
  {
    name: "a role that may do less",
    edits: [[employee, /(manager: \{\s*can: \["read", "create"), "update"/, "$1"]],
    caughtBy: ["role manager update_employee changes a record"],
  },
  {
    name: "tools that bypass the rule",
    edits: ["search-employees", "aggregate-employees", "update-employee"].map(bypass),
    caughtBy: [
      "role manager search_employees lists and counts",
      "role manager aggregate_employees aggregates only",
      "role manager update_employee cannot change a record with a different active",
    ],
  },
];

describe("the contract tests of roles", () => {
  let failed;

  beforeAll(async () => {
    const project = await staffProject();
    for (const [index, { edits }] of mutations.entries()) {
      const folder = `generated/mutant-${index}`;
      cpSync(project.path("generated/staff"), project.path(folder), { recursive: true });
      for (const [file, ...change] of edits) project.replace(`${folder}/${file}`, ...change);
    }
    const files = [
      "mutant-0/test/access",
      ...mutations.map((_, at) => `mutant-${at}/test/employee`),
    ];
    ({ failed } = await project.contractTests(...files, "--no-isolate", "-t", "sqlite' role "));
  }, 300_000);

  // A mutant that could not run at all would fail every test, and so seem to be caught.
  test("fail only for the roles that an edit affects", () => {
    expect(failed.filter((it) => !/ role (?:manager|auditor) /.test(it))).toEqual([]);
  });

  test.for(mutations.map((it, index) => ({ ...it, index })))(
    "catch $name",
    ({ index, caughtBy }) => {
      expect(failed.filter((it) => it.startsWith(`mutant-${index}/`))).toEqual(
        expect.arrayContaining(caughtBy.map((title) => expect.stringContaining(title))),
      );
    },
  );
});
