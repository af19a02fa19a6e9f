import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../support/project.js";
import { open, serve, serveOpened } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: [sqlite, postgres], path: old.db, managed: false }
entities:
  sale:
    tools: [search, aggregate]
    fields:
      { team: string, day: date?, paid: boolean?, amount: decimal?, load: number?, code: { type: integer?, hidden: true } }
    access:
      admin: all
      clerk: { can: [read], where: { team: a } }
      auditor: { can: [read], hide: [day] }
tools:
  coded_sales: { search: sale, filters: [], where: { code: 1 }, roles: [admin] }
`,
  }).generate();
});

const table = `
  create table sales (id integer primary key, team text, day text, paid text, amount numeric, load float8, code text);
  insert into sales values
    (1, 'a', '2026-04-01', 'y', 1.5, 1, '1'), (2, 'a', '2026-04-02', 'n', 2, 2, 'x'), (3, 'a', ' ', '', null, null, null),
    (4, 'b', '2026-04-03', 'y', 4, 4, '1');`;
const indexes = ["day", "amount", "load"].map((it) => `create index by_${it} on sales (${it});`);
const skipped = (name) =>
  expect.stringMatching(`values of ${name} are unreadable and were skipped`);

describe.for([
  ["sqlite", "with", indexes.join("")],
  ["sqlite", "without", ""],
  ["postgres", "with", indexes.join("")],
  ["postgres", "without", ""],
])("on %s, %s indexes", ([storage, , indexing]) => {
  const [notNumber, infinity] = storage === "sqlite" ? ["'n/a'", "9e999"] : ["'NaN'", "'Infinity'"];
  const oddRow = `insert into sales values (5, 'b', '05/04/2026', 'maybe', ${notNumber}, ${infinity}, '1')`;
  const calls = [
    ["day", "search_sales", { day_from: "2026-04-02", day_to: "2026-04-30" }, { total: 2 }],
    ["day", "search_sales", { day_from: "2026-04-01", limit: 1 }, { total: 3 }],
    ["day", "search_sales", { sort: "-day", limit: 1 }, { total: 5 }],
    ["paid", "search_sales", { paid: true }, { total: 2 }],
    ["amount", "search_sales", { min_amount: "2" }, { total: 2 }],
    ["amount", "search_sales", { max_amount: "2", sort: "amount" }, { total: 2 }],
    ["amount", "search_sales", { sort: "amount", limit: 1 }, { total: 5 }],
    ["load", "search_sales", { min_load: 2 }, { total: 2 }],
    ["amount", "aggregate_sales", { metrics: ["sum_amount"] }, { rows: [["7.5"]] }],
    ["load", "aggregate_sales", { metrics: ["max_load", "sum_load"] }, { rows: [[4, 7]] }],
    ["paid", "aggregate_sales", { group_by: ["paid"] }, { total: 3 }],
    [
      "day",
      "aggregate_sales",
      { day_from: "2026-04-02", metrics: ["sum_amount"] },
      { rows: [["6"]] },
    ],
  ];

  test("a result that skips a value says so, the same before and after a restart", async () => {
    const { options, run } = await ownedDatabase(storage, table + indexing);
    const before = await serve(project, "s", { ...options, role: "admin" });
    for (const [, tool, args] of calls)
      expect((await before.call(tool, args)).hint).toBeUndefined();
    await run(oddRow);
    for (const server of [before, await serve(project, "s", { ...options, role: "admin" })]) {
      for (const [name, tool, args, result] of calls)
        expect(await server.call(tool, args), `${JSON.stringify([tool, args])}`).toMatchObject({
          ...result,
          hint: skipped(name),
        });
      for (const args of [{}, { team: "a", day_from: "2026-04-01", sort: "amount", limit: 1 }])
        expect((await server.call("search_sales", args)).hint).toBeUndefined();
    }
  });

  test("it says nothing of rows and fields that the caller may not see", async () => {
    const { options } = await ownedDatabase(storage, table + indexing + oddRow);
    const opened = await open(project, "s", options);
    const clerk = await serveOpened(opened, { role: "clerk" });
    for (const [, tool, args] of calls) expect((await clerk.call(tool, args)).hint).toBeUndefined();
    const both = await serveOpened(opened, { role: "clerk,auditor" });
    for (const [name, tool, args] of calls)
      expect((await both.call(tool, args)).hint).toEqual(
        name === "day" ? undefined : skipped(name),
      );
    const admin = await serveOpened(opened, { role: "admin" });
    const coded = await admin.call("coded_sales", {});
    expect([coded.total, coded.hint]).toEqual([3, undefined]);
  });
});
