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

test("paging passes a record whose choice the spec has dropped", async () => {
  const database = newDatabase();
  const { project, start } = await open(database, "state: { enum: [a, c] }");
  project.write({
    "specs/s.yaml": `${project.read("specs/s.yaml")}\ntools:\n  by_state: { search: item, sort: [state] }`,
  });
  await project.generate();
  const server = await start();
  new Sqlite(database).exec("insert into items (state) values ('b'), ('c')").close();
  expect(await server.all("by_state", { limit: 1 })).toEqual([
    { id: 1, state: "b" },
    { id: 2, state: "c" },
  ]);
});

test("another program can write, and `query` finds its records at once", async () => {
  const database = newDatabase();
  const server = await (await open(database, "name: string")).start();
  for (const name of ["Москва", "Осло"]) await server.call("create_item", { name });
  new Sqlite(database)
    .exec(
      "insert into items (name) values ('Ёлка'); update items set name = 'Берген' where id = 2; delete from items where id = 1; vacuum",
    )
    .close();
  const found = () =>
    Promise.all(
      ["елка", "берген", "осло", "москва"].map(
        async (query) => (await server.call("search_items", { query })).total,
      ),
    );
  expect(await found()).toEqual([1, 1, 0, 0]);
  await server.call("create_item", { name: "x" });
  expect(await found()).toEqual([1, 1, 0, 0]);
});
