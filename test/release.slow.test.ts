import pg from "pg";
import { expect, test } from "vitest";
import { freshDatabase } from "./support/postgres.js";
import { fixture, Project, run } from "./support/project.js";
import { copyRelease, expectReplies, frozen, replies } from "./support/release.js";
import { start, tsx } from "./support/server.js";

/** The released project, brought to this version by the steps in the changelog. */
async function upgraded() {
  const project = new Project();
  await copyRelease(project.root);
  expect(await project.mcpgen("upgrade", "--no-install")).toMatchObject({ status: 0 });
  return project;
}

async function storedDatabase(project, storage) {
  if (storage === "sqlite") return project.path("stored/library.db");
  const url = await freshDatabase();
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`${project.read("stored/library.postgres.sql")}; reset all`);
  await client.end();
  return url;
}

test("the upgraded project keeps its migrations, passes check and compiles", async () => {
  const project = await upgraded();
  const migrations = Object.entries(project.snapshot("specs/migrations"));
  const statements = migrations.filter(([path]) => path.endsWith(".sql"));
  expect(project.has("generated/_runtime")).toBe(false);
  expect(statements).toHaveLength(4);
  for (const [path, text] of statements) expect(text).toBe(fixture(`${frozen}/${path}`));
  expect(await project.mcpgen("check")).toMatchObject({ status: 0 });
  project.write({ "specs/app.ts": 'import "../app.js";\n' });
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
});

test.each(["sqlite", "postgres"])("it gives the release's replies on %s", async (storage) => {
  const project = await upgraded();
  const database = await storedDatabase(project, storage);
  const flags = ["--storage", storage, "--database", database, "--role"];

  await expectReplies(await start(project, "contacts", { flags: [] }), replies.contacts);
  const clerk = [...flags, "clerk", "--claim", "branch=north"];
  await expectReplies(await start(project, "library", { flags: clerk }), replies.clerk);
  await expectReplies(
    await start(project, "library", { flags: [...flags, "admin"] }),
    replies.admin,
  );

  const app = await run(process.execPath, ["--import", tsx, "app.ts", storage, database], {
    cwd: project.root,
  });
  expect(app).toMatchObject({ status: 0 });
  expect(JSON.parse(app.stdout)).toEqual(replies.app);
  expect(project.read("specs/data/people.json")).toMatch(/"nickname": "Annie"[^]*"since": 2019/);
});
