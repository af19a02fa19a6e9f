import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { withFields } from "../support/compile.js";
import { Project, temporaryFolder } from "../support/project.js";
import { serve } from "../support/server.js";

async function open(database, fields, files = {}) {
  const data = Object.keys(files).length > 0 ? "    data: items.csv" : "";
  const project = await new Project({
    "specs/s.yaml": withFields(fields, `    tools: crud\n${data}`),
    ...files,
  }).generate();
  return { project, start: () => serve(project, "s", { storage: "sqlite", database }) };
}

const newDatabase = () => `${temporaryFolder()}/s.db`;

async function stored(fields, record) {
  const database = newDatabase();
  await (await (await open(database, fields)).start()).call("create_item", record);
  return database;
}

test("data is loaded once: what a caller deletes does not come back", async () => {
  const { start } = await open(newDatabase(), "name: string", {
    "specs/items.csv": "id,name\n,b\n1,a\n",
  });
  const first = await start();
  expect(await first.all("search_items")).toEqual([
    { id: 1, name: "a" },
    { id: 2, name: "b" },
  ]);
  for (const id of [1, 2]) await first.call("delete_item", { item_id: id });
  expect(await (await start()).all("search_items")).toEqual([]);
});

test("a data file that broke after generating loads nothing, and loads whole once it is mended", async () => {
  const { project, start } = await open(newDatabase(), "size: integer", {
    "specs/items.csv": "size\n1\n",
  });
  project.write({ "specs/items.csv": "size\n1\nbig\n" });
  await expect(start()).rejects.toThrow('specs/items.csv:3: size: got "big"; expected an integer');
  project.write({ "specs/items.csv": "size\n1\n2\n" });
  expect(await (await start()).call("search_items")).toMatchObject({ total: 2 });
});

test("a lock that another program holds gives unavailable, and then the same call works", async () => {
  const database = newDatabase();
  const server = await (await open(database, "name: string")).start();
  const other = new Sqlite(database).exec("begin immediate");
  expect(await server.failure("create_item", { name: "a" })).toMatch(
    /^unavailable: .*safe to retry/,
  );
  other.close();
  expect(await server.call("create_item", { name: "a" })).toEqual({ id: 1, name: "a" });
});

test("a new optional field, or one with a default, is added to the stored records", async () => {
  const database = await stored("name: string", { name: "a" });
  const { start } = await open(
    database,
    'name: string\nnote: text?\nkind: { type: string?, default: "it\'s" }\nsize: { type: integer, default: 1 }',
  );
  expect(await (await start()).call("get_item", { item_id: 1 })).toEqual({
    id: 1,
    name: "a",
    kind: "it's",
    size: 1,
  });
});

test.for([
  ["title: string?", "name is stored, but is not in the spec"],
  ["name: integer", "name is stored as text, but the spec says integer"],
  ["name: string\nage: integer", "age is new, and stored records have no value for it"],
])(
  "a change that could lose data is refused, and the data stays: %j",
  async ([fields, message]) => {
    const database = await stored("name: string", { name: "a" });
    await expect((await open(database, fields)).start()).rejects.toThrow(message);
    expect(new Sqlite(database).prepare("select * from items").all()).toEqual([
      { id: 1, name: "a" },
    ]);
  },
);

test("a table that mcpgen did not create is left alone", async () => {
  const database = newDatabase();
  new Sqlite(database).exec("create table items (x)").close();
  await expect((await open(database, "name: string")).start()).rejects.toThrow(
    "a table items that mcpgen did not create",
  );
});

test("a database in a later format is refused", async () => {
  const database = await stored("name: string", { name: "a" });
  new Sqlite(database).exec("update _mcpgen set value = '99' where name = 'format'").close();
  await expect((await open(database, "name: string")).start()).rejects.toThrow(
    "a newer mcpgen wrote it",
  );
});

test("an entity that is renamed and changed at once does not start empty beside its records", async () => {
  const database = await stored("name: string", { name: "a" });
  const renamed = await new Project({
    "specs/s.yaml": withFields("name: string\nnote: text?").replace("item:", "memo:"),
  }).generate();
  await expect(serve(renamed, "s", { storage: "sqlite", database })).rejects.toThrow(
    "its table items seems to be called memos",
  );
});

test("paging passes a record whose choice the spec has dropped", async () => {
  const database = await stored("state: { enum: [a, b] }", { state: "b" });
  const project = await new Project({
    "specs/s.yaml": withFields(
      "state: { enum: [a, c] }",
      "tools:\n  by_state: { search: item, sort: [state] }",
    ),
  }).generate();
  const server = await serve(project, "s", { storage: "sqlite", database });
  await server.store.items.create({ state: "c" });
  expect(await server.all("by_state", { limit: 1 })).toEqual([
    { id: 1, state: "b" },
    { id: 2, state: "c" },
  ]);
});
