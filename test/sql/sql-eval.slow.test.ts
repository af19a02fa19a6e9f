import { readFileSync } from "node:fs";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { importDatabase } from "../../src/import/database/database.js";
import { importInto } from "../support/import.js";
import { outsideData } from "../support/outside-data.js";
import { freshDatabase, realPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { copyToSqlite } from "./support/copy.js";
import { runDirectly, unordered } from "./support/direct.js";

// The statements of Defog's sql-eval, through a server that `import` has written, against PostgreSQL itself.

const { file, isSkipped } = outsideData("sql-eval/questions.json");
const questions = isSkipped ? [] : JSON.parse(readFileSync(file, "utf8"));
const names = [...new Set(questions.map((it) => it.database))];

async function importedServer(storage, database, client) {
  const project = new Project();
  const source = storage === "sqlite" ? project.path("copy.db") : database;
  if (storage === "sqlite") await copyToSqlite(client, source);
  await importInto(project, importDatabase, source, { tools: "query" });
  project.replace("specs/s.yaml", "explore: all", "explore: all, limit: { max: 1000 }");
  return serve(await project.generate(), "s", { storage, database: source });
}

async function outcomeOf(server, client, sql) {
  const { rows, alike } = await runDirectly(client, sql);
  const reply = await server.client.callTool({ name: "query", arguments: { sql } });
  if (reply.isError) return { sql, refusal: reply.content[0].text };
  const ours = alike(reply.structuredContent.rows);
  return { sql, ours: unordered(ours), theirs: unordered(rows) };
}

describe.skipIf(isSkipped || !realPostgres).for(["postgres", "sqlite"])("on %s", (storage) => {
  test("there are 197 statements", () => expect(questions).toHaveLength(197));

  test.for(names)("those of %s give PostgreSQL's rows", async (name) => {
    const database = await freshDatabase();
    const client = new pg.Client(database);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(readFileSync(outsideData(`sql-eval/${name}.sql`).file, "utf8"));
    await client.query("reset all; set timezone = 'UTC'");
    const server = await importedServer(storage, database, client);
    const outcomes = [];
    for (const { sql } of questions.filter((it) => it.database === name))
      outcomes.push(await outcomeOf(server, client, sql));
    expect(outcomes.filter((it) => it.refusal || it.ours.join() !== it.theirs.join())).toEqual([]);
  });
});
