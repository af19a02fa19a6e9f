import { readdirSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { anonymousCall } from "../../src/runtime/access/context.js";
import { Spool } from "../../src/runtime/node/spool.js";
import { insertAll } from "../../src/runtime/schema/inserts.js";
import { readOnly } from "../../src/runtime/store/read-only.js";
import { head } from "../support/compile.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { Project, temporaryFolder } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";

const project = await new Project({
  "specs/s.yaml": `${head}storage: [${databases.join()}]
entities:
  item:
    tools: [search]
    fields: { rank: integer, team: string, note: string? }
    access: &rules
      admin: all
      red: { where: { team: red }, hide: [note] }
  token:
    fields: { id: { auto: uuid }, team: string, note: string? }
    key: [id]
    access: *rules
  cell:
    key: [x, y]
    fields: { x: integer, y: integer, team: string, note: string? }
    access: *rules
tools:
  count_items: { aggregate: item, groupBy: [rank] }
`,
}).generate();

const range = (length) => Array.from({ length }, (_, at) => at + 1);

async function filled(storage, count) {
  const opened = await open(project, "s", await freshStore(storage));
  const { connection, tables } = opened.backend.raw;
  const records = range(count).map((rank) => ({
    rank,
    team: rank % 2 ? "red" : "blue",
    note: "n",
  }));
  await connection.transaction((it) => insertAll(it, tables[0], records));
  return { ...opened.backend, opened };
}

async function all(records) {
  const found = [];
  for await (const record of records) found.push(record);
  return found;
}

describe.for(databases)("on %s", (storage) => {
  test("a read without a limit is whole, and a tool keeps its page size", async () => {
    const { store, opened } = await filled(storage, 150);
    const page = await store.items.search();
    expect([page.items.length, page.total, page.nextCursor]).toEqual([150, 150, undefined]);
    expect(await store.items.distinct("rank")).toEqual(range(150));
    expect((await store.items.aggregate({ groupBy: ["rank"] })).items).toHaveLength(150);
    const admin = await serveOpened(opened, { role: "admin" });
    expect((await admin.call("search_items")).rows).toHaveLength(20);
    expect((await admin.call("count_items", { group_by: ["rank"] })).rows).toHaveLength(100);
  });

  test("past 10,000 it fails, and iterate gives them all", async () => {
    const { store } = await filled(storage, 20_001);
    const { items } = store;
    for (const read of [
      () => items.search(),
      () => items.distinct("rank"),
      () => items.aggregate({ groupBy: ["rank"] }),
    ])
      await expect(read()).rejects.toThrow(/More than 10000 .* iterate/);
    expect((await items.search({ where: [["rank", "lte", 10_000]] })).items).toHaveLength(10_000);
    const found = await all(readOnly(store).items.iterate({ sort: "-rank", select: ["rank"] }));
    expect(found.map(({ rank }) => rank)).toEqual(range(20_001).reverse());
    expect(await all(items.iterate({ limit: 3 }))).toHaveLength(3);
  });

  test.for(["inside", "outside"])(
    "%s a transaction, a loop that writes visits each record once",
    async (where) => {
      const { store, transaction } = await filled(storage, 40);
      const visited = [];
      const loop = async ({ items }) => {
        for await (const { id, rank, note } of items.iterate({ sort: "rank" })) {
          visited.push([id, note]);
          await items.update({ id }, { rank: rank + 1000 });
          await items.create({ rank: rank + 500, team: "new" });
          if (id !== 1) continue;
          await items.delete({ id: 2 });
          await items.update({ id: 3 }, { note: "changed", rank: -1 });
        }
      };
      await (where === "inside" ? transaction(loop) : loop(store));
      const rest = range(40).slice(3);
      expect(visited).toEqual([[1, "n"], [3, "changed"], ...rest.map((id) => [id, "n"])]);
    },
  );

  test("keys of any kind find their records, and new ones are not visited", async () => {
    const { store } = await filled(storage, 0);
    const cells = range(4).flatMap((x) => range(5).map((y) => ({ x, y, team: `t${y}` })));
    for (const cell of cells) {
      await store.cells.create(cell);
      await store.tokens.create({ team: "old" });
    }
    expect(await all(store.cells.iterate())).toEqual(cells);
    expect(await all(store.cells.iterate({ sort: "team" }))).toEqual(
      cells.toSorted((a, b) => a.y - b.y),
    );
    const teams = [];
    for await (const { team } of store.tokens.iterate()) {
      teams.push(team);
      await store.tokens.create({ team: "new" });
    }
    expect(teams).toEqual(cells.map(() => "old"));
  });

  test("iterate keeps to the caller's rules", async () => {
    const { storeFor } = await filled(storage, 4);
    const as = (roles) => storeFor({ ...anonymousCall, caller: { roles, claims: {} } }).items;
    expect(await all(as(["red"]).iterate())).toEqual([
      { id: 1, rank: 1, team: "red" },
      { id: 3, rank: 3, team: "red" },
    ]);
    await expect(all(as(["red"]).iterate({ sort: "note" }))).rejects.toThrow("may not see");
    await expect(all(as([]).iterate())).rejects.toThrow("may not read");
  });
});

test("iterate gives the rows of an unmanaged table that no key can find", async () => {
  const other = await new Project({
    "specs/s.yaml": `${head}storage: { type: sqlite, path: ../other.db, managed: false }
entities:
  part: { key: [code], tools: [search], fields: { code: integer, name: string } }
  line: { key: [], tools: [search], fields: { name: string } }
`,
  }).generate();
  new Database(other.path("other.db"))
    .exec(
      `create table parts (code primary key, name text); create table lines (name text);
       insert into parts values (1, 'a'), ('n/a', 'b'), (null, 'c');
       insert into lines values ('a'), ('a'), ('b')`,
    )
    .close();
  const { store } = (await open(other, "s", { storage: "sqlite" })).backend;
  const names = async (records) =>
    (await all(records.iterate({ sort: "name" }))).map((it) => it.name);
  expect(await names(store.parts)).toEqual(["a", "b", "c"]);
  expect(await names(store.lines)).toEqual(["a", "a", "b"]);
});

test("what does not fit in a spool's memory comes back from a file that has no name", async () => {
  const folder = temporaryFolder();
  vi.stubEnv("TMPDIR", folder);
  const spool = new Spool(40);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return spool.close();
  });
  const texts = range(30).map((at) => `ж${at}`.repeat(at));
  for (const text of texts) await spool.add(text);
  expect(readdirSync(folder)).toEqual([]);
  expect(await all(spool.texts())).toEqual(texts);
});
