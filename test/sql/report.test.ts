import { describe, expect, test } from "vitest";
import { compile, head, withFields } from "../support/compile.js";
import { databases, unscaled } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { fillShop, shopSpec } from "./support/shop.js";

const spec = `${shopSpec}tools:
  by_month:
    description: Sums by month.
    report: >-
      select date_trunc('month', sold_at)::date as month, count(*), sum(amount) as total
      from sales where sold_at >= :since and (:states is null or status = any(:states)) group by 1 order by 1
    input: { since: date, states: { enum: [open, paid], list: true, optional: true } }
  city_of:
    description: A city.
    report: select city, score from customers where name = :name
    input: { name: string }
    one: true
  names:
    description: Names.
    report: select name from customers order by id limit :count
    input: { count: { type: integer, default: 1 } }
    format: objects
`
  .replace("  customer:\n", "$&    access: { boss: all, clerk: { hide: [score] } }\n")
  .replace("  sale:\n", "$&    access: { boss: all, clerk: { where: { status: open } } }\n");

describe("a report", async () => {
  const project = await new Project({ "specs/s.yaml": spec }).generate();
  async function serversOn(storage) {
    const opened = await open(project, "s", await freshStore(storage));
    await fillShop(opened.backend.store);
    return Promise.all(["boss", "clerk"].map((role) => serveOpened(opened, { role })));
  }

  test.for(databases)("runs on %s, over the caller's rows", async (storage) => {
    const [boss, clerk] = await serversOn(storage);
    expect(await boss.call("by_month", { since: "2026-02-01", states: ["paid"] })).toEqual({
      columns: ["month", "count", "total"],
      rows: [
        ["2026-03-01", 1, "1200.5"],
        ["2026-10-01", 1, "12345678901234567890.12"],
      ],
    });
    expect((await clerk.call("by_month", { since: "2020-01-01" })).rows).toEqual([
      ["2026-02-01", 2, unscaled(storage, "100.20")],
    ]);
    expect((await boss.call("by_month", { since: "2020-01-01", states: [] })).rows).toEqual([]);
    expect(await boss.call("city_of", { name: "O'Hara" })).toEqual({ city: "Oslo", score: 1e10 });
    expect(await boss.failure("city_of", { name: "' or ''='" })).toMatch(/^not_found/);
    expect(await clerk.call("names")).toEqual({ items: [{ name: "Ada" }] });
    expect(await clerk.failure("names", { count: -1 })).toMatch(/^invalid_input/);
  });

  test("has inferred types, and is not offered to a role that cannot see a field of it", async () => {
    const [boss, clerk] = await serversOn("memory");
    expect((await boss.tool("city_of")).outputSchema.properties).toMatchObject({
      city: { type: "string" },
      score: { type: "number" },
    });
    expect(await clerk.tool("city_of")).toBeUndefined();
    expect(await clerk.failure("city_of", { name: "Ada" })).toMatch(/^forbidden/);
  });

  test("needs no parser in the server", () => {
    expect(Object.values(project.snapshot()).join()).not.toContain("mcpgen-runtime/explore");
  });
});

const reporting = (keys) =>
  withFields(
    "name: string\npin: { type: string?, hidden: true }",
    `tools:\n  list:\n    description: Lists.\n${keys.replace(/^/gm, "    ")}\n`,
  );

test.for([
  [
    "report: select nmae from items",
    "11:20 invalid-sql: there is no column nmae; did you mean name?",
  ],
  ["report: >-\n  select name\n  from itms", "13:12 invalid-sql: there is no table itms"],
  ['report: "select \\"name\\", nope from items"', "11:31 invalid-sql: there is no column nope"],
  ["report: select pin from items", "11:20 invalid-sql: there is no column pin"],
  ["report: delete from items", "11:13 invalid-sql: only a select statement runs here"],
  [
    "report: select id + 1 from items",
    "11:13 invalid-sql: column 1 of the result needs a plain name",
  ],
  [
    "report: select id, id from items",
    "11:13 invalid-sql: two columns of the result are called `id`",
  ],
  ["report: select id from items where id = :id", "11:45 invalid-sql: there is no input id"],
  [
    "report: select id from items\ninput: { id: integer }",
    "12:14 invalid-tool: the SQL does not use `id`",
  ],
  ["report: select id from items\noutput: { id: integer }", "12:5 unknown-key"],
  ["explore: [itme]", "11:15 unknown-name"],
])("%j is an error at its place", async ([keys, finding]) => {
  expect((await compile(reporting(keys))).findings).toEqual([expect.stringContaining(finding)]);
});

test("an unknown time zone is an error", async () => {
  expect((await compile(`${head}timeZone: Europe/Olso\n`)).findings).toContainEqual(
    expect.stringMatching(/^3:11 .*Europe\/Oslo/),
  );
});
