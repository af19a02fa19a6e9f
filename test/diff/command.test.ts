import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { baseOf } from "../../src/workspace/base.js";
import { compile } from "../../src/workspace/compile.js";
import { diff } from "../../src/workspace/diff.js";
import { Disk } from "../../src/workspace/disk.js";
import { locate } from "../../src/workspace/project.js";
import { withFields } from "../support/compile.js";
import { Project, temporaryFolder } from "../support/project.js";

const spec = withFields(
  "name: string\nnote: text?\nrank: { type: integer, maximum: 9 }",
  "    tools: [create, search]\n",
);
const project = new Project({ "specs/s.yaml": spec, ".gitignore": "node_modules" });
const git = (...args) =>
  execFileSync(
    "git",
    [
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.com",
      "-c",
      "commit.gpgsign=false",
      ...args,
    ],
    { cwd: project.root, stdio: "pipe" },
  );

beforeAll(async () => {
  git("init", "-b", "main");
  git("commit", "--allow-empty", "-m", "Nothing");
  git("tag", "empty");
  git("add", ".");
  git("commit", "-m", "A spec");
  git("tag", "ungenerated");
  await project.generate();
  git("add", ".");
  git("commit", "-m", "Its server");
});

async function compared(against, text = spec, cwd = project.root) {
  project.write({ "specs/s.yaml": text });
  const located = locate({ cwd });
  const { surfaces } = await compile(located, new Disk());
  return diff(surfaces, baseOf(against, located, [...surfaces.keys()], new Disk()), true);
}

const tighter = spec.replace("maximum: 9", "maximum: 5");

test("a breaking change fails at its line, and passes once it is accepted", async () => {
  project.write({ "specs/s.yaml": tighter });
  const failed = await project.mcpgen("diff", "--against", "main", "--format", "github");
  expect(failed.status).toBe(1);
  expect(failed.stdout).toMatch(
    /^::error file=\S*specs\/s.yaml,line=8,.*title=argument-narrowed::/,
  );
  expect(failed.stdout).toContain(
    "breaking  argument-narrowed  create_item.rank: maximum changes from 9 to 5 (specs/s.yaml:8:7)",
  );
  project.write({
    "specs/s.yaml": `${tighter}lint: { ignore: [{ rule: argument-narrowed, at: create_item, reason: Nobody ranks higher }] }`,
  });
  const { status, stdout } = await project.mcpgen(
    "diff",
    "--against",
    "generated/s/surface.json",
    "--format",
    "json",
  );
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      ok: true,
      diagnostics: [],
      servers: [{ changes: [{ impact: "breaking", accepted: "Nobody ranks higher", line: 8 }] }],
    },
  ]);
});

test("a renamed field is told once for all its tools, at its line, and accepted by one name", async () => {
  const renamed = spec.replace("name: string", "title: { type: string, renamedFrom: name }");
  project.write({ "specs/s.yaml": renamed });
  const { stdout } = await project.mcpgen("diff", "--against", "main", "--format", "github");
  expect(stdout.match(/^::error .*?::/gm)).toEqual([
    expect.stringMatching(/line=6,.*title=argument-removed/),
    // The search's `fields` no longer takes the old name.
    expect.stringMatching(/line=4,.*title=argument-narrowed/),
    expect.stringMatching(/line=6,.*title=output-removed/),
  ]);
  expect(stdout).toContain(
    "item.name: the argument is renamed to title, in search_items and create_item (specs/s.yaml:6:7)",
  );
  expect(stdout).toMatch(/^3 breaking changes .* at: item\.name,/m);
  const { servers, unusedIgnores } = await compared(
    "main",
    `${renamed}lint: { ignore: [{ rule: argument-removed, at: item.name, reason: r }] }`,
  );
  expect(unusedIgnores).toEqual([]);
  expect(servers[0].changes.filter((it) => it.accepted).map((it) => it.at)).toEqual([
    "search_items.name",
    "create_item.name",
  ]);
});

test("the comment has the changes, the tokens and the destructive migration, written or not", async () => {
  const without = spec.replace(/.*note.*\n/, "");
  expect((await compared("main", without)).servers[0].losses).toHaveLength(1);
  await project.generate("item.note");
  const { status, stdout } = await project.mcpgen(
    "diff",
    "--against",
    "main",
    "--format",
    "markdown",
  );
  git("checkout", ".");
  git("clean", "-fd");
  expect(status).toBe(1);
  expect(stdout).toMatch(/^### \d breaking changes against main\n/);
  expect(stdout).toMatch(/Tool list: \d+ → \d+ tokens \(-\d+, o200k_base\)/);
  expect(stdout).toContain(
    "| **breaking** | create_item.note | the argument is removed | `argument-removed` |",
  );
  expect(stdout).toContain("> **Destructive migration:** the field item.note is gone");
});

test("a new server is no failure, a removed one is, and a spent ignore is reported", async () => {
  expect((await compared("main")).servers).toMatchObject([{ status: "unchanged" }]);
  expect((await compared("empty")).servers).toMatchObject([{ status: "new", changes: [] }]);
  expect((await compared("main", spec.replace("name: s\n", "name: t\n"))).servers).toMatchObject([
    { name: "t", status: "new" },
    { name: "s", changes: [{ rule: "server-removed", impact: "breaking" }] },
  ]);
  const spent = `${spec}lint: { ignore: [{ rule: tool-removed, reason: r }, { rule: needs-unit, reason: r }] }`;
  expect((await compared("main", spent)).unusedIgnores).toMatchObject([
    { message: "`tool-removed` finds nothing" },
  ]);
});

test("the committed surface knows a table's columns", async () => {
  expect((await compared("main", `${spec}    summary: [id, name]`)).servers).toMatchObject([
    {
      notes: [],
      changes: expect.arrayContaining([
        expect.objectContaining({ rule: "output-removed", at: "search_items.rank" }),
      ]),
    },
  ]);
});

test("a project below the repository's root is compared with its own files", async () => {
  const clone = join(temporaryFolder(), "outer");
  git("clone", ".", join(clone, "app"));
  rmSync(join(clone, "app/.git"), { recursive: true });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "All"]]) git("-C", clone, ...args);
  expect((await compared("HEAD", spec, join(clone, "app"))).servers).toMatchObject([
    { status: "unchanged" },
  ]);
});

test("a base that cannot be read is named for what it is", async () => {
  const shallow = join(temporaryFolder(), "shallow");
  git("clone", "--depth", "1", pathToFileURL(project.root).href, shallow);
  project.write({
    "newer.json": '{ "format": 3 }',
    "other.json": project.read("generated/s/surface.json").replace('"name": "s"', '"name": "t"'),
  });
  await expect(compared("nope")).rejects.toThrow("git knows no branch, tag or commit `nope`");
  await expect(compared("--all")).rejects.toThrow("git knows no branch");
  await expect(compared("HEAD~1", spec, shallow)).rejects.toThrow(
    "this clone is shallow, and does not have `HEAD~1`",
  );
  await expect(compared("ungenerated")).rejects.toThrow("but no surface.json in generated");
  await expect(compared("main", spec, new Project({ "specs/s.yaml": spec }).root)).rejects.toThrow(
    "git finds no repository",
  );
  await expect(compared("absent.json")).rejects.toThrow("does not exist");
  await expect(compared(project.path("package.json"))).rejects.toThrow("is not a surface");
  await expect(compared(project.path("newer.json"))).rejects.toThrow("a newer mcpgen wrote");
  await expect(compared(project.path("other.json"))).rejects.toThrow("is the surface of `t`");
});
