import { describe, expect, test } from "vitest";
import { head } from "../support/compile.js";
import { realPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

const specFor = (type, timeoutMs) => `${head}limits: { timeoutMs: ${timeoutMs} }
storage: { type: ${type}, managed: false${type === "sqlite" ? ", path: old.db" : ""} }
entities:
  item: { fields: { name: string } }
tools:
  query: { explore: all }
`;

const items = `create table items (id int primary key, name text not null);
  with recursive n (id) as (select 1 union all select id + 1 from n where id < 50000)
  insert into items select id, 'Item ' || id from n`;

const endless = "with recursive n (i) as (select 1::bigint union all select i + 1 from n)";

describe.for(["sqlite", ...(realPostgres ? ["postgres"] : [])])("on %s", (storage) => {
  async function serverWith(timeoutMs) {
    const project = await new Project({ "specs/s.yaml": specFor(storage, timeoutMs) }).generate();
    return serve(project, "s", (await ownedDatabase(storage, items)).options);
  }

  test.for([
    "select count(*) from items a, items b, items c",
    "select a.name, b.name from items a, items b order by md5(a.name || b.name)",
    `${endless} select max(i) from n`,
    "select count(*) from generate_series(1, 9000000000000)",
  ])("%s ends at the time limit, while other calls are answered", async (sql) => {
    const server = await serverWith(4000);
    let isOver = false;
    const runaway = server.failure("query", { sql }).finally(() => (isOver = true));
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect(await server.call("get_item", { item_id: 2 })).toEqual({ id: 2, name: "Item 2" });
    const quick = { sql: "select name from items where id = 3" };
    expect(await server.call("query", quick)).toMatchObject({ rows: [["Item 3"]] });
    expect(isOver).toBe(false);
    expect(await runaway).toMatch(/^unavailable: /);
    expect(await server.call("query", quick)).toMatchObject({ rows: [["Item 3"]] });
  });

  test.for([
    "with recursive n (i, t) as (select 1, ''::text union select i + 1, repeat('x', 90000) || i from n) select count(*) from n",
    "select count(distinct repeat(a.name, 5000) || b.id) from items a, items b",
    "select length(string_agg(repeat(a.name, 5000), '')) from items a, items b",
    "with recursive n (t) as (select 'x'::text union all select t || t from n) select max(length(t)) from n",
  ])("%s is stopped for its size, long before its time is up", async (sql) => {
    const server = await serverWith(300_000);
    expect(await server.failure("query", { sql })).toMatch(
      /^(?:unavailable: The query needs more memory|invalid_input: .*text)/,
    );
    expect(await server.call("query", { sql: "select 1" })).toMatchObject({ rows: [[1]] });
  });

  test("a result of many long texts is cut to the result limit", async () => {
    const server = await serverWith(30_000);
    const sql = `select ${Array.from({ length: 50 }, (_, at) => `repeat(name, 9000) as c${at}`).join()} from items`;
    const result = await server.call("query", { sql });
    expect(JSON.stringify(result).length).toBeLessThanOrEqual(40_000);
    expect(result.hint).toContain("first 1 rows");
  });
});
