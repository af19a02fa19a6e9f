import { beforeAll, expect, test } from "vitest";
import { fixture, Project } from "../support/project.js";

const project = new Project({
  "package.json": '{ "type": "commonjs" }',
  "specs/shop.yaml": fixture("test/fixtures/shop.yaml"),
});

beforeAll(() => project.generate());

test.for([
  { module: "NodeNext", moduleResolution: "NodeNext" },
  { module: "ESNext", moduleResolution: "Bundler", declaration: true },
])("the code compiles with $moduleResolution resolution in a CommonJS package", async (options) => {
  expect(await project.typecheck(options)).toMatchObject({ status: 0, output: "" });
});

test("the contract tests pass, and leave no database in the project", async () => {
  const { passed, failed } = await project.contractTests("--no-isolate");
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(600);
  expect(project.has(".data")).toBe(false);
});

test("no file has an `any`, a cast, an import of mcpgen or this machine's paths", () => {
  const offending = Object.entries(project.snapshot()).filter(
    ([path, text]) =>
      text.includes(project.root) ||
      (path.endsWith(".ts") &&
        /: any\b|\bas (any|unknown as|never)\b|from "mcpgen["/]|@ts-/.test(text)),
  );
  expect(offending.map(([path]) => path)).toEqual([]);
});
