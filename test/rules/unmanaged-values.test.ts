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
tools:
  restock: { update: item, set: { stock: { expression: "stock + 1" } } }
`,
  }).generate();
});

async function serveItem(values) {
  const { options, query } = await ownedDatabase(
    "sqlite",
    `create table items (
      id integer primary key, stock integer, capacity integer, sold_on text, made_on text, version integer);
    insert into items values (1, ${values})`,
  );
  return { server: await serve(project, "s", options), query };
}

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
