import { cpSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { extract } from "tar";
import { expect, test } from "vitest";
import { freshDatabase } from "./support/postgres.js";
import { fixture, Project, repository, run } from "./support/project.js";
import { start, tsx } from "./support/server.js";

const frozen = "test/fixtures/release-0.1";
const replies = JSON.parse(fixture(`${frozen}/replies.json`));

/** The released project, brought to this version by the steps in the changelog. */
async function upgraded() {
  const project = new Project();
  cpSync(join(repository, frozen), project.root, { recursive: true });
  await extract({ file: project.path("generated.tar.gz"), cwd: project.root });
  expect(await project.mcpgen("generate")).toMatchObject({ status: 0 });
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

async function expectReplies(project, name, flags, { tools, calls }) {
  const { client } = await start(project, name, { flags });
  const listed = (await client.listTools()).tools;
  for (const [tool, names] of Object.entries(tools))
    expect(Object.keys(listed.find((it) => it.name === tool).inputSchema.properties)).toEqual(
      expect.arrayContaining(names),
    );
  for (const { tool, input, ...released } of calls) {
    const reply = await client.callTool({ name: tool, arguments: input });
    const now = reply.isError
      ? { error: reply.content[0].text }
      : { result: reply.structuredContent };
    expect({ tool, input, ...now }).toEqual({ tool, input, ...released });
  }
  await client.close();
}

test("the upgraded project keeps its migrations, passes check and compiles", async () => {
  const project = await upgraded();
  const migrations = Object.entries(project.snapshot("specs/migrations"));
  const statements = migrations.filter(([path]) => path.endsWith(".sql"));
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

  await expectReplies(project, "contacts", [], replies.contacts);
  const clerk = [...flags, "clerk", "--claim", "branch=north"];
  await expectReplies(project, "library", clerk, replies.clerk);
  await expectReplies(project, "library", [...flags, "admin"], replies.admin);

  const app = await run(process.execPath, ["--import", tsx, "app.ts", storage, database], {
    cwd: project.root,
  });
  expect(app).toMatchObject({ status: 0 });
  expect(JSON.parse(app.stdout)).toEqual(replies.app);
  expect(project.read("specs/data/people.json")).toMatch(/"nickname": "Annie"[^]*"since": 2019/);
});
