import { expect, test } from "vitest";
import { withFields } from "../support/compile.js";
import { Project, run, cli } from "../support/project.js";

test("generate goes on past any finding; check and lint fail on errors, and with --strict on warnings", async () => {
  const project = new Project({ "specs/s.yaml": withFields("price: number\npassword: string") });
  expect(await project.mcpgen("generate")).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/6:7: warning needs-unit.*7:7: warning exposed-secret/s),
  });
  expect(await project.mcpgen("check", "--format", "github")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/::error file=\S*specs\/s.yaml,line=7,.*title=exposed-secret::/),
  });
  project.replace(
    "specs/s.yaml",
    /$/,
    "lint: { ignore: [{ rule: exposed-secret, reason: A game } ] }",
  );
  expect(await project.mcpgen("check")).toMatchObject({ status: 0 });
  expect(await project.mcpgen("check", "--strict")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("1 warning, which --strict refuses."),
  });
  const { status, stdout } = await project.mcpgen("lint", "--strict", "--format", "json");
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { ok: false, diagnostics: [{ code: "needs-unit", at: "item.price" }] },
  ]);
});

test("check enforces a budget, and loads the tokenizer only for one", async () => {
  const project = await new Project({
    "specs/s.yaml": withFields("name: string"),
    "watch.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
    "hooks.mjs": `import { writeFileSync } from "node:fs";
      export function resolve(name, context, next) {
        if (name.startsWith("gpt-tokenizer")) writeFileSync("loaded", "");
        return next(name, context);
      }`,
  }).generate();
  const check = () =>
    run(process.execPath, ["--import", "./watch.mjs", cli, "check"], { cwd: project.root });
  expect([(await check()).status, project.has("loaded")]).toEqual([0, false]);
  project.replace("specs/s.yaml", /$/, "budget: { toolList: 50 }");
  expect(await check()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /s.yaml:7:21: error over-budget: the tool list has \d+ tokens, and the budget is 50/,
    ),
  });
  expect(project.has("loaded")).toBe(true);
});
