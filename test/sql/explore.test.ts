import { describe, expect, test } from "vitest";
import { head } from "../support/compile.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serve, serveOpened } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";
import { fillShop, shopSpec } from "./support/shop.js";

const generated = (spec) => new Project({ "specs/s.yaml": spec }).generate();
const schemaIn = (tool) => tool.inputSchema.properties.sql.description;
const namesOf = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

async function shopServer(project, options = {}) {
  const opened = await open(project, "s");
  await fillShop(opened.backend.store);
  return serveOpened(opened, options);
}

describe("a query tool", async () => {
  const project = await generated(
    `${shopSpec}timeZone: Europe/Oslo\ntools:\n  query: { explore: all, limit: { max: 3 } }\n`,
  );

  test("lists the schema with only what the names do not tell", async () => {
    expect(schemaIn(await (await shopServer(project)).tool("query"))).toBe(
      "customers: id name city joined_on is_active score(numeric) manager_id(customers.id)\n" +
        "sales: id customer_id status(open|paid|void) amount quantity sold_at packed_at",
    );
  });

  test("refuses what it does not know, with the position and a way forward", async () => {
    const server = await shopServer(project);
    for (const [sql, advice, position] of [
      ["select nmae from customers", "Did you mean name?", 8],
      ["select '😀', nmae from customers", "Did you mean name?", 13],
      ["select * from custmers", "Did you mean customers?", 15],
      ["select strftime('%Y', sold_at) from sales", "Write to_char(x, 'YYYY-MM-DD')", 8],
      ["select ifnull(city, '') from customers", "Write coalesce(x, y).", 8],
      ["select group_concat(name) from customers", "Write string_agg(", 8],
      ["select `name` from customers", "not in backticks", 15],
      [`select id from customers where city = "Oslo"`, "A text goes in single quotes.", 39],
      ["select id from customers join sales on true", "Write customers.id or sales.id.", 8],
      ["select name, count(*) from customers", "name must be in group by", 8],
      ["select id from sales where sold_at like '2026%'", "like does not take (timestamptz", 36],
      ["select name from customers where", "Syntax error at end of input.", 33],
      ["delete from sales", "nothing is written", 1],
      ["with d as (delete from sales returning *) select * from d", "nothing is written", 6],
      ["select * into copy from sales", "Nothing is written", 15],
      ["select 1; select 2", "Only one statement", 11],
      ["select * from sales for update", "locks no rows", 8],
      ["select * from pg_catalog.pg_class", "The tables are customers, sales.", 15],
      ["select * from sqlite_master", "The tables are customers, sales.", 15],
      ["select pg_sleep(1)", "There is no function pg_sleep.", 8],
    ]) {
      const text = await server.failure("query", { sql });
      expect(text).toMatch(new RegExp(`^invalid_input: sql: .* At position ${position}\\b`));
      expect(text).toContain(advice);
    }
  });

  test("refuses a text that is too long or too deep, and takes one just within the limits", async () => {
    const server = await shopServer(project);
    const padded = (length) => ({ sql: "select 1".padEnd(length) });
    const nested = (depth) => ({ sql: `select ${"abs(".repeat(depth)}1${")".repeat(depth)}` });
    for (const input of [padded(20_000), nested(95)])
      expect(await server.call("query", input)).toMatchObject({ rows: [[1]] });
    expect(await server.failure("query", padded(20_001))).toMatch(/^invalid_input: .*20,?000/);
    for (const depth of [101, 3900])
      expect(await server.failure("query", nested(depth))).toMatch(/^invalid_input: .*100 levels/);
  });

  test("says when it leaves rows out, and keeps columns that share a name", async () => {
    const server = await shopServer(project);
    expect(await server.call("query", { sql: "select id, id from sales order by 1" })).toEqual({
      columns: ["id", "id"],
      rows: [1, 2, 3].map((it) => [it, it]),
      hint: "These are only the first 3 rows. Aggregate, filter, or add an offset.",
    });
    const whole = await server.call("query", { sql: "select id from sales limit 3" });
    expect(whole).not.toHaveProperty("hint");
  });

  test.for([
    ["select id from customers where city = 'PARIS'", 'Nearest: "Paris".'],
    ["select count(*) from customers where city in ('Pari', 'Rome')", '"Paris"'],
    ["select id from sales where status = 'Paid'", 'It is "open", "paid" or "void".'],
  ])("%s names the stored values", async ([sql, hint]) => {
    expect((await (await shopServer(project)).call("query", { sql })).hint).toContain(hint);
  });

  test("takes days and months from the spec's time zone", async () => {
    const sql =
      "select sold_at, sold_at::date, date_trunc('month', sold_at) from sales where id = 1 and sold_at >= '2026-02-01'";
    expect((await (await shopServer(project)).call("query", { sql })).rows).toEqual([
      ["2026-01-31T23:30:00Z", "2026-02-01", "2026-02-01T00:00:00+01:00"],
    ]);
  });
});

describe("with roles", async () => {
  const project = await generated(`${head}discovery: on_demand
entities:
  note:
    fields: { title: string, team: integer, cost: integer?, pin: { type: string?, hidden: true } }
    access: { boss: all, clerk: { where: { team: { claim: team } }, hide: [cost] } }
  plan:
    fields: { title: string }
    access: { boss: all, guest: { can: [read] } }
tools:
  query: { explore: all }
  notes_only: { explore: [note], listed: false }
  get_plan: { get: plan, listed: true }
`);
  async function serverFor(role, claims) {
    const opened = await open(project, "s");
    for (const [title, team] of [
      ["Ours", 1],
      ["Theirs", 2],
    ])
      await opened.backend.store.notes.create({ title, team, cost: 5, pin: "1234" });
    return serveOpened(opened, { role, claims });
  }

  test("each role gets its own schema, and a hidden name is answered as an unknown one", async () => {
    const [boss, clerk] = [await serverFor("boss"), await serverFor("clerk", { team: 1 })];
    expect(schemaIn(await boss.tool("query"))).toMatch(/^notes: .*cost\(int\)\nplans: id title$/);
    expect(schemaIn(await clerk.tool("query"))).toBe("notes: id title team(int)");
    expect(await clerk.call("query", { sql: "select * from notes" })).toEqual({
      columns: ["id", "title", "team"],
      rows: [[1, "Ours", 1]],
    });
    for (const [server, sql, hidden, unknown] of [
      [clerk, "select cost from notes", "cost", "cast1"],
      [clerk, "select * from plans", "plans", "plums"],
      [boss, "select pin from notes", "pin", "pan"],
    ]) {
      const absent = await server.failure("query", { sql: sql.replace(hidden, unknown) });
      expect(await server.failure("query", { sql })).toBe(absent.replaceAll(unknown, hidden));
    }
  });

  test("a hint names no value of another's row", async () => {
    const clerk = await serverFor("clerk", { team: 1 });
    const { hint } = await clerk.call("query", {
      sql: "select id from notes where title = 'theirs'",
    });
    expect(hint).not.toContain("Theirs");
  });

  test("a list of entities is all that the tool reaches, and a role with none of them lacks it", async () => {
    const [boss, guest] = [await serverFor("boss"), await serverFor("guest")];
    expect(await boss.failure("notes_only", { sql: "select * from plans" })).toMatch(/no table/);
    expect(await guest.failure("notes_only", { sql: "select 1" })).toMatch(/^forbidden/);
  });

  test("on demand, explore and `listed` tools stay in the list", async () => {
    expect((await namesOf(await serverFor("boss"))).toSorted((a, b) => (a < b ? -1 : 1))).toEqual([
      "call_read_tool",
      "call_write_tool",
      "find_tools",
      "get_plan",
      "query",
    ]);
  });
});

test("a large schema is given by describe_tables, to the roles for which it is large", async () => {
  const fields = Array.from({ length: 40 }, (_, at) => `a_long_column_name_${at}: string?`).join();
  const entities = Array.from(
    { length: 8 },
    (_, at) =>
      `  thing_${at}: { plural: things_${at}, tools: [], fields: { ${fields} }, access: { boss: all${at === 0 ? ", guest: {}" : ""} } }\n`,
  );
  const project = await generated(
    `${head}entities:\n${entities.join("")}tools:\n  query: { explore: all }\n`,
  );
  const [boss, guest] = await Promise.all(
    ["boss", "guest"].map((role) => serve(project, "s", { role })),
  );
  expect(await namesOf(boss)).toEqual(["query", "describe_tables"]);
  expect(schemaIn(await boss.tool("query"))).toMatch(/describe_tables.* things_0 .* things_7$/);
  const { schema } = await boss.call("describe_tables", { tables: ["THINGS_3", "thing_1"] });
  expect(schema).toMatch(/^things_3: id a_long_column_name_0 .*_39\nthings_1: id .*_39$/);
  expect(await boss.failure("describe_tables", { tables: ["thinks_3"] })).toContain("things_3");
  expect(await namesOf(guest)).toEqual(["query"]);
  expect(schemaIn(await guest.tool("query"))).toMatch(/^things_0: id .*_39$/);
});

describe("lists, objects and bytes", async () => {
  const project = await generated(`${head}storage: [${databases.join()}]
entities:
  hotel:
    fields:
      tags: { type: string, list: true, optional: true }
      price: { optional: true, fields: { low: decimal, code: { type: string?, hidden: true } } }
      photo: bytes?
      extra: json?
tools:
  query: { explore: all }
`);
  test.for(databases)("are read on %s, without a hidden part", async (storage) => {
    const server = await serve(project, "s", await freshStore(storage));
    const first = { tags: ["spa", "bar"], price: { low: "100", code: "x" }, photo: "AAAA" };
    await server.store.hotels.create({ ...first, extra: { a: [1] } });
    await server.store.hotels.create({ tags: ["bar"], price: { low: "99.5" } });
    const rows = async (sql) => (await server.call("query", { sql })).rows;
    expect(await rows("select tags, price.low, photo, extra from hotels where id = 1")).toEqual([
      [["spa", "bar"], "100", { bytes: 3 }, { a: [1] }],
    ]);
    expect(JSON.stringify(await rows("select * from hotels"))).not.toContain('"x"');
    expect(await rows("select id from hotels order by price.low")).toEqual([[2], [1]]);
    expect(await rows("select cardinality(tags) from hotels where 'spa' = any(tags)")).toEqual([
      [2],
    ]);
    expect(
      await rows("select tag, count(*) from hotels, unnest(tags) tag group by 1 order by 1"),
    ).toEqual([
      ["bar", 2],
      ["spa", 1],
    ]);
    for (const sql of ["select price.code from hotels", "select price::text from hotels"])
      expect(await server.failure("query", { sql })).toMatch(/^invalid_input: sql: /);
  });
});

test("another program's values are read as typed tools read them, under their stored names too", async () => {
  const project = await generated(`${head}storage: { type: sqlite, managed: false, path: old.db }
entities:
  visit:
    table: Visit Log
    fields: { day: { type: date?, column: VisitDay } }
tools:
  query: { explore: all }
`);
  const { options, run } = await ownedDatabase(
    "sqlite",
    `create table "Visit Log" (id integer primary key, VisitDay);
     insert into "Visit Log" values (1, '2026-03-01 00:00:00'), (2, '2026/02/01'), (3, 'unknown');`,
  );
  const server = await serve(project, "s", options);
  expect(await server.call("query", { sql: 'select min(visitday) from "visit log"' })).toEqual({
    columns: ["min"],
    rows: [["2026-02-01"]],
    hint: "Some stored values of visits.day are unreadable, and count as null.",
  });
  const hint = async () => (await server.call("query", { sql: "select day from visits" })).hint;
  await run(`delete from "Visit Log" where id = 3`);
  expect([await hint(), await hint()]).toEqual([undefined, undefined]);
  await run(`insert into "Visit Log" values (4, 'soon')`);
  expect(await hint()).toMatch("visits.day are unreadable");
});
