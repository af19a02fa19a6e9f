import { expect, test } from "vitest";
import { staffProject } from "../support/staff.js";

test("a server with roles compiles and passes its contract tests", async () => {
  const project = await staffProject();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  expect(await project.contractTests()).toMatchObject({ failed: [] });
});

test.for([
  ["tools/top-earners.ts", "manager: false", "manager: {}", "role manager may use these tools"],
  [
    "entities/employee.ts",
    'hide: ["salary", "remark"]',
    'hide: ["remark"]',
    "role manager reads a record of its own",
  ],
  [
    "entities/employee.ts",
    '["active", "eq", true]',
    '["id", "gt", 0]',
    "role manager does not find a record with another active",
  ],
])("its contract tests notice when %s loses %s", async ([file, right, wrong, title]) => {
  const project = await staffProject();
  project.replace(`generated/staff/${file}`, right, wrong);
  const { failed } = await project.contractTests("-t", "sqlite.* role ");
  expect(failed).toContainEqual(expect.stringContaining(title));
});
