import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { remoteOrigin } from "../../src/scaffold/origin.js";
import { starterNames } from "../../src/scaffold/starter-names.js";
import { ownVersion } from "../../src/workspace/version.js";
import { cli, fixture, Project, run } from "../support/project.js";

const npmRun = (cwd, script) => run("npm", ["run", "--silent", script], { cwd });

// The examples' own tests run in generated/, and the package test runs them in a new project.
test.for(starterNames.filter((name) => name !== "blank"))(
  "the %s template gives the committed example",
  async (template) => {
    const app = new Project();
    expect(await app.mcpgen("init", "--template", template, "--no-install")).toMatchObject({
      status: 0,
      stderr: "",
    });
    const files = Object.entries({
      ...app.snapshot(`generated/${template}`),
      ...app.snapshot("specs"),
    });
    const withoutSchema = (text) => text.replace(/^# yaml-language-server.*/, "");
    for (const [path, text] of files)
      expect(withoutSchema(text)).toBe(withoutSchema(fixture(path)));
    expect(await npmRun(app.root, "mcp:typecheck")).toMatchObject({ status: 0 });
  },
);

test("a new project checks, compiles and passes its tests", async () => {
  const parent = new Project();
  const root = parent.path("My App");
  expect(
    await parent.mcpgen("init", "My App", "--template", "blank", "--no-install"),
  ).toMatchObject({ status: 0, stdout: expect.stringContaining("cd 'My App'"), stderr: "" });
  expect(await run(process.execPath, [cli, "check"], { cwd: root })).toMatchObject({ status: 0 });
  expect(await npmRun(root, "typecheck")).toMatchObject({ status: 0 });
  expect(await npmRun(root, "test")).toMatchObject({ status: 0 });

  const { steps } = parse(parent.read("My App/.github/workflows/mcpgen.yml")).jobs.check;
  expect(steps.map((step) => step.run)).toContain("npx --no-install mcpgen check --format github");
  expect(steps[0].with).toEqual({ "fetch-depth": 0 });
  expect(steps.at(-1).run).toMatch(
    /mcpgen diff --against "origin\/\$GITHUB_BASE_REF" --format github\n$/,
  );
  expect(parent.read("My App/specs/my-app.yaml")).toMatch(
    /^# yaml-language-server: \$schema=\.\.\/node_modules\/mcpgen\/schema\/spec\.schema\.json\nmcpgen: 1\n/,
  );
  const { devDependencies } = JSON.parse(parent.read("My App/package.json"));
  expect(parent.has(`My App/${devDependencies.mcpgen.replace("file:", "")}`)).toBe(true);
});

test("in an existing app it adds to the package, overwrites nothing, and can run again", async () => {
  const own = {
    name: "app",
    scripts: { test: "jest", "mcp:check": "mine" },
    dependencies: { vitest: "4.0.0" },
  };
  const kept = {
    "tsconfig.json": "{}",
    "README.md": "mine",
    ".github/workflows/mcpgen.yml": "mine",
    "vitest.config.mjs": "export default { test: { include: ['none'] } };",
  };
  const app = new Project({ "package.json": JSON.stringify(own, undefined, "\t"), ...kept });
  expect(await app.mcpgen("init", "--yes", "--no-install")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("kept  .github/workflows/mcpgen.yml"),
  });

  const text = app.read("package.json");
  expect(JSON.parse(text)).toMatchObject({
    ...own,
    scripts: { ...own.scripts, "mcp:generate": "mcpgen generate" },
  });
  expect(JSON.parse(text).devDependencies).not.toHaveProperty("vitest");
  expect(text).not.toMatch(/^ /m);
  for (const [path, content] of Object.entries(kept)) expect(app.read(path)).toBe(content);
  expect(await npmRun(app.root, "mcp:typecheck")).toMatchObject({ status: 0 });
  expect(await npmRun(app.root, "mcp:test")).toMatchObject({ status: 0 });

  app.replace("specs/hr.yaml", "name: hr", "name: staff");
  expect((await app.mcpgen("init", "--no-install")).stdout).not.toContain("wrote");
  expect(app.read("specs/hr.yaml")).toContain("name: staff");
});

test("it warns of an old dependency, of a generated folder that git ignores, and of a greedy test runner", async () => {
  const app = new Project({
    "package.json":
      '{ "scripts": { "test": "jest --ci" }, "devDependencies": { "vitest": "^1.6.0" } }',
    ".gitignore": "generated/",
  });
  await run("git", ["init"], { cwd: app.root });
  const { stderr } = await app.mcpgen("init", "--no-install");
  expect(stderr.match(/^Warning: .{25}/gm)).toEqual([
    "Warning: The package has vitest ^1",
    "Warning: Git ignores generated/. T",
    "Warning: The contract tests need v",
  ]);
});

test("a package.json that is not JSON stops it before anything is written", async () => {
  const app = new Project({ "package.json": "{" });
  expect(await app.mcpgen("init", "--no-install")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("package.json is not a valid JSON object"),
  });
  expect(app.has("specs")).toBe(false);
});

test.for([
  [
    "git+ssh://git@example.com/team/mcpgen.git#abc",
    "git+ssh://git@example.com/team/mcpgen.git#abc",
  ],
  ["https://example.com/mcpgen/-/mcpgen-0.1.0.tgz", `^${ownVersion}`],
  ["git+https://me:secret@example.com/mcpgen.git", undefined],
  ["git+https://token@example.com/mcpgen.git", undefined],
  ["https://example.com/mcpgen.tgz?private_token=secret", undefined],
  ["git+file:///src/mcpgen#abc", undefined],
  ["file:../mcpgen-0.1.0.tgz", undefined],
])("installed from %s, a project depends on %s", ([resolved, range]) => {
  const app = new Project();
  rmSync(app.path("node_modules"));
  app.write({
    "node_modules/.package-lock.json": JSON.stringify({
      packages: { "node_modules/mcpgen": { resolved } },
    }),
  });
  expect(remoteOrigin(app.path("node_modules/mcpgen"))).toBe(range);
});
