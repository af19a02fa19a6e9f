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

/** PostgreSQL gives these a year BC, which the query language does not have. */
const lacksYear = /to_date\([\w.]+, 'Month'\)/i;

/**
 * PostgreSQL averages a `real` by its binary value, and a server by the decimal that it shows, so
 * they agree to 6 digits. A SQLite file has no types: its times are in UTC, and its numerals are numbers.
 */
function comparable(storage, value) {
  const isNumeral = storage === "sqlite" && /^-?\d+\.\d+$/.test(value);
  if (typeof value === "number" || isNumeral) return Number(Number(value).toPrecision(6));
  return storage === "sqlite" && typeof value === "string"
    ? value.replace(/(?<=:\d\d)Z$/, "")
    : value;
}

async function outcomeOf(storage, server, client, sql) {
  const { rows, alike } = await runDirectly(client, sql);
  const reply = await server.client.callTool({ name: "query", arguments: { sql } });
  if (reply.isError) return { sql, refusal: reply.content[0].text };
  const [ours, theirs] = [alike(reply.structuredContent.rows), rows].map((all) =>
    unordered(all.map((row) => row.map((it) => comparable(storage, it)))),
  );
  return { sql, ours, theirs };
}

describe.skipIf(isSkipped || !realPostgres).for(["postgres", "sqlite"])("on %s", (storage) => {
  test("of the 197 statements, all but 2 must be answered", () => {
    expect(questions).toHaveLength(197);
    expect(questions.filter(({ sql }) => lacksYear.test(sql))).toHaveLength(2);
  });

  test.for(names)("those of %s give PostgreSQL's rows", async (name) => {
    const database = await freshDatabase();
    const client = new pg.Client(database);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(readFileSync(outsideData(`sql-eval/${String(name)}.sql`).file, "utf8"));
    await client.query("reset all; set timezone = 'UTC'");
    const server = await importedServer(storage, database, client);
    const outcomes = [];
    for (const { sql } of questions.filter((it) => it.database === name))
      outcomes.push(await outcomeOf(storage, server, client, sql));
    const isRight = ({ sql, refusal, ours, theirs }) =>
      refusal
        ? lacksYear.test(sql) && /^invalid_input: .*needs a year.*At position \d+/.test(refusal)
        : ours.join() === theirs.join();
    expect(outcomes.filter((it) => !isRight(it))).toEqual([]);
  });
});
