import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { Project, repository } from "../support/project.js";

const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
const git = ({ root }, ...args) =>
  execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...args], {
    cwd: root,
    stdio: "pipe",
  });

function commit(project) {
  project.write({ ".gitignore": "node_modules" });
  for (const args of ["init -b main", "add .", "commit -m All"]) git(project, ...args.split(" "));
}

/** The exit status, and what is the matter. */
async function verdict(project, against, ...specs) {
  const flags = ["--against", against, "--format", "json"];
  const { status, stdout } = await project.mcpgen("diff", ...specs, ...flags);
  const { ok, servers } = JSON.parse(stdout);
  expect(ok).toBe(status === 0);
  const open = servers
    .flatMap(({ changes }) => changes)
    .filter(({ impact, accepted }) => impact === "breaking" && !accepted);
  return [status, ...open.map(({ rule, at }) => `${rule} ${at}`)];
}

describe("against the first release's surface", () => {
  const project = new Project();
  const [spec, surface] = ["specs/library.yaml", "generated/library/surface.json"];
  beforeAll(async () => {
    cpSync(join(repository, "test/fixtures/release-0.1"), project.root, { recursive: true });
    await extract({ file: project.path("generated.tar.gz"), cwd: project.root });
    commit(project);
  });
  beforeEach(() => void git(project, "checkout", "."));

  test("the same spec passes", async () => {
    expect(JSON.parse(project.read(surface)).format).toBe(1);
    expect(await verdict(project, "main")).toEqual([0]);
    expect(await verdict(project, surface)).toEqual([0]);
  });

  test.for([
    [", where: { branch: { claim: branch } }", "", "access-changed clerk.member"],
    [", hide: [email]", "", "access-changed clerk.member"],
    ["roles: [admin]", "roles: [admin, clerk]", "access-changed extend_loans"],
    ["unit: EUR", "unit: USD", "unit-changed book.price"],
    [/ *pin:.*\n/, "", "data-loss member.pin"],
  ])("%s to %j fails until it is accepted", async ([old, replacement, found]) => {
    project.replace(spec, old, replacement);
    expect(await verdict(project, "main", spec)).toEqual([1, found]);
    expect(await verdict(project, surface, spec)).toEqual([1, found]);
    const [rule, at] = found.split(" ");
    project.replace(spec, /$/, `lint: { ignore: [{ rule: ${rule}, at: ${at}, reason: Agreed. }] }`);
    expect(await verdict(project, "main", spec)).toEqual([0]);
  });

  test("what that format lacks is read from the commit's spec, or said to be missing", async () => {
    project.replace(spec, ", hidden: true", "");
    expect(await verdict(project, "main", spec)).toEqual([1, "access-changed member.pin"]);
    expect((await project.mcpgen("diff", "--against", surface)).stdout).toContain("format 1");
  });
});

test("removing auth fails, and so does a destructive migration that is written, even if undone", async () => {
  const text = `mcpgen: 1
name: s
auth: { keys: { admin: { env: KEY } } }
entities:
  item: { fields: { name: string, memo: { type: string?, hidden: true } } }
`;
  const project = await new Project({ "specs/s.yaml": text }).generate();
  project.write({ "base.json": project.read("generated/s/surface.json") });
  commit(project);
  project.replace("specs/s.yaml", /auth.*\n/, "");
  expect(await verdict(project, "main")).toEqual([1, "access-changed s"]);

  project.write({ "specs/s.yaml": text.replace(/, memo.*true }/, "") });
  await project.generate("item.memo");
  expect(await verdict(project, "main")).toEqual([1, "data-loss item.memo"]);
  expect(await verdict(project, "base.json")).toEqual([1, "data-loss item.memo"]);
  project.write({ "specs/s.yaml": text });
  await project.generate();
  expect(await verdict(project, "main")).toEqual([1, "data-loss item.memo"]);
});
