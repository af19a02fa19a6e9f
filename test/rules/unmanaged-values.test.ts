import { beforeAll, expect, test } from "vitest";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: sqlite, path: old.db, managed: false }
entities:
  item:
    tools: [update]
    fields:
      stock: integer?
      capacity: integer?
      sold_on: date?
      made_on: date?
      version: { type: integer, auto: version }
    checks: [stock <= capacity, sold_on >= made_on]
  room:
    tools: []
    fields: { beds: integer }
  stay:
    tools: [update]
    fields:
      room_id: { ref: room }
      guests: integer?
      paid_on: date?
      starts: date?
      ends: date?
    noOverlap: [{ per: [room_id], from: starts, to: ends, where: { guests: { missing: true } } }]
tools:
  fill: { update: stay, set: { guests: { expression: "guests + room.beds" } } }
  extend: { update: stay, set: { paid_on: { expression: "paid_on + room.beds" } } }
  restock: { update: item, set: { stock: { expression: "stock + 1" } } }
`,
  }).generate();
});

async function serveRows(inserts) {
  const { options, query } = await ownedDatabase(
    "sqlite",
    `create table items (
      id integer primary key, stock integer, capacity integer, sold_on text, made_on text, version integer);
    create table rooms (id integer primary key, beds integer);
    create table stays (
      id integer primary key, room_id integer, guests integer, paid_on text, starts text, ends text);
    insert into rooms values (1, 2), (2, 2);
    ${inserts}`,
  );
  return { server: await serve(project, "s", options), query };
}

const serveItem = (values) => serveRows(`insert into items values (1, ${values})`);

/** Room 2 is taken in March. The stay with these values is in room 1. */
const serveStay = (values) =>
  serveRows(
    `insert into stays values (1, 1, ${values}), (2, 2, null, null, '2026-03-01', '2026-04-01')`,
  );

test("a check takes an unreadable value for empty", async () => {
  const { server } = await serveItem("1, 'n/a', null, 'unknown', 1");
  for (const change of [{ stock: 5 }, { sold_on: "2026-04-01" }])
    expect(await server.call("update_item", { item_id: 1, ...change })).toMatchObject(change);
  expect(await server.codeOf("update_item", { item_id: 1, capacity: 4 })).toBe("invalid_input");
});

test("an expression does not replace a value that it cannot read", async () => {
  const { server, query } = await serveItem("'1,200', null, null, null, 1");
  expect(await server.failure("restock", { item_id: 1 })).toMatch(/^conflict: .* unreadable/);
  expect(await query("select stock from items")).toEqual([["1,200"]]);
});

test("a record without a version gets its first one", async () => {
  const { server } = await serveItem("1, 2, null, null, null");
  expect(await server.call("update_item", { item_id: 1, stock: 2 })).toMatchObject({ version: 1 });
});

test.for(["fill", "extend"])("%s, which reads another record, does not either", async (tool) => {
  const { server, query } = await serveStay("'n/a', 'unknown', null, null");
  expect(await server.failure(tool, { stay_id: 1 })).toMatch(/^conflict: .* unreadable/);
  expect(await query("select guests, paid_on from stays where id = 1")).toEqual([
    ["n/a", "unknown"],
  ]);
});

test.for([
  ["where", "'n/a', null, '2026-03-02', '2026-03-03'"],
  ["to", "null, null, '2026-03-02', '?'"],
])("noOverlap takes an unreadable value in `%s` for empty", async ([, values]) => {
  const { server } = await serveStay(values);
  expect(await server.failure("update_stay", { stay_id: 1, room_id: 2 })).toMatch(/This overlaps/);
});

test.for([
  { span: "'?', '2026-03-03'", change: { room_id: 2 } },
  { span: "'-', '2026-03-03'", change: { room_id: 2 } },
  { span: "'unknown', null", change: { ends: "2026-03-03" } },
  { span: "null, '-'", change: { starts: "2026-03-03" } },
])("noOverlap lets the span $span take $change", async ({ span, change }) => {
  const { server } = await serveStay(`null, null, ${span}`);
  expect(await server.call("update_stay", { stay_id: 1, ...change })).toMatchObject(change);
});
