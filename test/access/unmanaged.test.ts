import Database from "better-sqlite3";
import pg from "pg";
import { expect, test } from "vitest";
import { head } from "../support/compile.js";
import { databases, freshMysqlDatabase, inMysqlTypes, runMysql } from "../support/mysql.js";
import { freshDatabase } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";

const entities = `format: objects
entities:
  job:
    tools: [search, create, update]
    fields:
      team: string?
      code: { type: string, unique: true }
      due: date
      cost: number?
    access:
      red: { can: [read, create, update], where: { team: red }, hide: [cost] }
      blue: { can: [read], where: { team: blue }, hide: [due] }
tools:
  search_jobs: { search: job, filters: [due, cost], sort: [due, cost], returns: [id, due, cost] }
  totals: { aggregate: job, groupBy: [due], metrics: [cost], filters: [] }
`;

const tables = (key, date) => `
  create table jobs (id ${key}, team varchar(9) default 'green', code text not null unique, due ${date} not null, cost double precision);
  create index by_due on jobs (due);
  create index by_cost on jobs (cost);
  insert into jobs (team, code, due, cost) values
    ('blue', 'a', '2026-01-01', 2), ('red', 'b', '2026-01-04', 50), ('green', 'c', '2026-01-02', 7),
    ('red', 'd', '2026-01-03', 60), ('blue', 'e', '2026-01-09', 1)`;

const makers = {
  async sqlite() {
    const storage = "storage: { type: sqlite, path: ../jobs.db, managed: false }\n";
    const project = await new Project({ "specs/s.yaml": head + storage + entities }).generate();
    new Database(project.path("jobs.db")).exec(tables("integer primary key", "text")).close();
    return { project };
  },
  async postgres() {
    const storage = "storage: { type: postgres, managed: false }\n";
    const project = await new Project({ "specs/s.yaml": head + storage + entities }).generate();
    const database = await freshDatabase();
    const client = new pg.Client(database);
    await client.connect();
    await client.query(tables("serial primary key", "date")).finally(() => client.end());
    return { project, database };
  },
  async mysql() {
    const storage = "storage: { type: mysql, managed: false }\n";
    const project = await new Project({ "specs/s.yaml": head + storage + entities }).generate();
    const database = await freshMysqlDatabase();
    await runMysql(database, inMysqlTypes(tables("serial primary key", "date")));
    return { project, database };
  },
};

test.for(databases)("roles add up on an unmanaged table of %s", async (storage) => {
  const { project, database } = await makers[storage]();
  const opened = await open(project, "s", { storage, database });
  const both = await serveOpened(opened, { role: "red,blue" });
  const found = async (args) =>
    (await both.all("search_jobs", { limit: 1, ...args })).map(({ id }) => id);
  expect(await both.all("search_jobs")).toEqual([
    { id: 4, due: "2026-01-03" },
    { id: 2, due: "2026-01-04" },
    { id: 1, cost: 2 },
    { id: 5, cost: 1 },
  ]);
  expect(await found({ sort: "-due" })).toEqual([2, 4, 1, 5]);
  expect(await found({ sort: "-cost" })).toEqual([1, 5, 2, 4]);
  expect(await found({ due_to: "2026-01-03" })).toEqual([4]);
  expect(await found({ min_cost: 2 })).toEqual([1]);
  expect(await both.all("totals", { group_by: ["due"], metrics: ["sum_cost"] })).toEqual([
    { due: "2026-01-03" },
    { due: "2026-01-04" },
    { sum_cost: 3 },
  ]);

  // Without a team the database picks one, and that is outside too.
  const create = (more) => both.failure("create_job", { due: "2026-02-01", ...more });
  const refusal = await create({ team: "green", code: "free" });
  expect(refusal).toMatch(/^forbidden: The job would be outside/);
  for (const more of [{ team: "green", code: "c" }, { code: "c" }, { code: "free" }])
    expect(await create(more)).toBe(refusal);
  expect(await both.failure("update_job", { job_id: 2, team: "green", code: "c" })).toBe(refusal);
  expect(
    await both.call("create_job", { team: "red", code: "f", due: "2026-02-01" }),
  ).toMatchObject({
    code: "f",
  });
});
