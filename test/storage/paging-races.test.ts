import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SqliteConnection } from "../../src/runtime/engines/sqlite/connection.js";
import { Project } from "../support/project.js";
import { open, serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `mcpgen: 1
name: s
storage: { type: sqlite, path: old.db, managed: false }
limits: { resultChars: 1000 }
entities:
  job: { fields: { rank: integer?, day: date? } }
  line: { key: [], tools: [search], fields: { rank: integer?, day: date? } }
  note: { fields: { body: string } }`,
  }).generate();
});

const schema = `
  create table jobs (id integer primary key, rank integer, day text);
  with recursive n(i) as (select 1 union all select i + 1 from n limit 50)
  insert into jobs select i, i, date('2026-01-01', '+' || (i * 5) || ' days') from n;
  create table lines as select rank, day from jobs;
  create index job_rank on jobs (rank); create index job_day on jobs (day);
  create index line_rank on lines (rank); create index line_day on lines (day);
  create table notes (id integer, body text)`;

test.for([
  ["jobs", "rank"],
  ["jobs", "day"],
  ["lines", "rank"],
  ["lines", "day"],
])("a page of %s by %s is full though rows go between its statements", async ([table, sort]) => {
  const owner = await ownedDatabase("sqlite", schema);
  const { backend } = await open(project, "s", owner.options);
  const query = Reflect.get(SqliteConnection.prototype, "query");
  let left = 4;
  const spy = vi.spyOn(SqliteConnection.prototype, "query").mockImplementation(async function (
    ...args
  ) {
    const rows = await query.apply(this, args);
    if (left-- > 0)
      await owner.run(`delete from ${table} where rank = (select min(rank) from ${table})`);
    return rows;
  });
  onTestFinished(() => spy.mockRestore());

  const { items, nextCursor } = await backend.store[table].search({ sort, limit: 10 });
  expect(items).toHaveLength(10);
  expect(nextCursor).toBeDefined();
});

test("a page that is cut for its size does not end between rows with one key", async () => {
  const owner = await ownedDatabase(
    "sqlite",
    `${schema}; insert into notes select id / 3, id || printf('%.200c', 'x') from jobs where id < 21`,
  );
  const notes = await (await serve(project, "s", owner.options)).all("search_notes");
  expect(new Set(notes.map(({ body }) => body)).size).toBe(20);
});
