import {
  chmodSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import fc from "fast-check";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { Project } from "../support/project.js";
import { serve, start } from "../support/server.js";

const initial = {
  "specs/shop.json": `{
\t// Kept by hand.
\t"version": 3,
\t"items": [
\t\t{ "ID": 1, "Name": "Tea", "price": 1.10, "vendor_ref": 90071992547409931, "size": { "w": 1, "dial": true } },
\t\t// The second is on sale.
\t\t{
\t\t\t"Name": "Cup",
\t\t\t"price": "2.00"
\t\t}
\t],
\t"tags": []
}
`,
  "specs/days.json":
    '{\n  "Oslo": {\n    "2026-01-01": {\n      "degrees": -3,\n      "station": "x"\n    }\n  }\n}\n',
  "specs/log.jsonl": '\ufeff{"id":1,"text":"a","by":"me"}\r\n',
  "specs/rates.csv": "code,rate\nEUR,1\n",
};

const project = new Project({
  ...initial,
  "specs/s.yaml": `
mcpgen: 1
name: s
storage: file
entities:
  item:
    tools: crud
    data: shop.json
    fields:
      name: string
      price: decimal
      size: { optional: true, fields: { width: { type: integer, column: w } } }
      state: { type: string?, default: new }
      parts: { list: true, optional: true, fields: { count: integer } }
      labels: { type: string, list: true, optional: true }
  tag: { tools: crud, data: shop.json, fields: { label: string } }
  day: { tools: crud, data: days.json, key: [city, date], fields: { city: string, date: date, degrees: number } }
  line: { tools: crud, data: log.jsonl, fields: { text: string } }
  rate: { data: rates.csv, key: code, fields: { code: string, rate: number } }
resources:
  rate: { uri: "rate://{code}", entity: rate }
  item: { uri: "item://{item_id}", entity: item }
`,
});

const open = () => serve(project, "s", { storage: "file" });

beforeAll(() => project.generate());
beforeEach(reset);

function reset() {
  for (const name of [".data", "specs/shop.json.ids", "specs/log.jsonl.ids"])
    rmSync(project.path(name), { recursive: true, force: true });
  project.write(initial);
}

test("a write changes only its own values: layout, comments and unknown properties stay", async () => {
  chmodSync(project.path("specs/shop.json"), 0o640);
  const server = await open();
  await server.call("update_item", {
    item_id: 1,
    price: "12345678901234567890.10",
    size: { width: 2 },
  });
  await server.call("create_item", { name: "Pot", price: "3", labels: ["a"] });
  await server.call("create_tag", { label: "new" });
  expect(project.read("specs/shop.json")).toBe(`{
\t// Kept by hand.
\t"version": 3,
\t"items": [
\t\t{ "ID": 1, "Name": "Tea", "price": 12345678901234567890.10, "vendor_ref": 90071992547409931, "size": { "w": 2, "dial": true } },
\t\t// The second is on sale.
\t\t{
\t\t\t"Name": "Cup",
\t\t\t"price": "2.00",
\t\t\t"id": 2
\t\t},
\t\t{
\t\t\t"id": 3,
\t\t\t"name": "Pot",
\t\t\t"price": "3",
\t\t\t"state": "new",
\t\t\t"labels": [
\t\t\t\t"a"
\t\t\t]
\t\t}
\t],
\t"tags": [
\t\t{
\t\t\t"id": 1,
\t\t\t"label": "new"
\t\t}
\t]
}
`);
  expect(statSync(project.path("specs/shop.json")).mode & 0o777).toBe(0o640);
  expect(readdirSync(project.path("specs")).filter((name) => name.startsWith("shop"))).toEqual([
    "shop.json",
    "shop.json.ids",
  ]);
});

test("a file nested by key keeps that shape", async () => {
  const server = await open();
  await server.call("create_day", { city: "Oslo", date: "2026-01-02", degrees: 0 });
  await server.call("create_day", { city: "__proto__", date: "2026-01-01", degrees: 9 });
  expect(Object.entries(JSON.parse(project.read("specs/days.json")))).toEqual([
    ["Oslo", { "2026-01-01": { degrees: -3, station: "x" }, "2026-01-02": { degrees: 0 } }],
    ["__proto__", { "2026-01-01": { degrees: 9 } }],
  ]);
  await server.call("delete_day", { city: "__proto__", date: "2026-01-01" });
  await server.call("delete_day", { city: "Oslo", date: "2026-01-02" });
  expect(project.read("specs/days.json")).toBe(initial["specs/days.json"]);
});

test("JSON Lines keeps its mark and line ends, and can be emptied", async () => {
  const server = await open();
  await server.call("create_line", { text: "two\nlines" });
  expect(project.read("specs/log.jsonl")).toBe(
    `${initial["specs/log.jsonl"]}{"id":2,"text":"two\\nlines"}\r\n`,
  );
  for (const id of [1, 2]) await server.call("delete_line", { line_id: id });
  await (await open()).call("create_line", { text: "b" });
  expect(project.read("specs/log.jsonl")).toBe('\ufeff{"id":3,"text":"b"}\r\n');
});

test("after any writes, a server that starts on the files sees what the writer sees", async () => {
  const text = fc.string({ unit: "grapheme", maxLength: 5 });
  const values = fc.record(
    {
      name: text,
      price: fc.nat().map((it) => `${it}.50`),
      size: fc.record({ width: fc.integer() }),
      state: text,
      labels: fc.array(text, { maxLength: 2 }),
    },
    { requiredKeys: [] },
  );
  const step = fc.record({
    verb: fc.constantFrom("create", "update", "update", "clear", "delete"),
    id: fc.integer({ min: 1, max: 4 }),
    values,
    clear: fc.subarray(["size", "state", "labels"]),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
    reset();
    const { store } = await open();
    const actions = {
      create: (it) => store.items.create({ name: "n", price: "1", ...it.values }),
      update: (it) => store.items.update({ id: it.id }, it.values),
      clear: (it) => store.items.update({ id: it.id }, {}, { clear: it.clear }),
      delete: (it) => store.items.delete({ id: it.id }),
    };
    for (const it of steps)
      await actions[it.verb](it).catch((error) =>
        error.code === "not_found" ? undefined : Promise.reject(error),
      );
    expect((await (await open()).store.items.search()).items).toEqual(
      (await store.items.search()).items,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("two servers on one JSON file, with 20 creates each, leave 40 records", async () => {
  const servers = await Promise.all([start(project, "s"), start(project, "s")]);
  await Promise.all(
    servers.flatMap((server, at) =>
      Array.from({ length: 20 }, (_, n) => server.call("create_tag", { label: `${at}-${n}` })),
    ),
  );
  const tags = JSON.parse(project.read("specs/shop.json").replace(/\/\/.*/g, "")).tags;
  expect([
    new Set(tags.map(({ id }) => id)).size,
    new Set(tags.map(({ label }) => label)).size,
  ]).toEqual([40, 40]);
  expect(await servers[0].call("search_tags")).toMatchObject({ total: 40 });
});

test("an edit to a file is served at once, and reaches subscribers", async () => {
  const server = await open();
  await server.subscribe("rate://EUR");
  project.write({ "specs/rates.csv": "code,rate\nEUR,1.5\n" });
  expect(await server.updates(1)).toEqual(["rate://EUR"]);
  project.write({ "specs/rates.csv": "code,rate\nEUR,1.25\n" });
  expect(await server.call("get_rate", { code: "EUR" })).toEqual({ code: "EUR", rate: 1.25 });
  await expect(server.store.rates.delete({ code: "EUR" })).rejects.toMatchObject({
    code: "forbidden",
  });
  expect(await server.call("search_rates")).toMatchObject({ total: 1 });
});

test.for([
  "",
  '{ "items": [{ "name": "half',
  '{ "items": [{ "name": "Tea", "price": "cheap" }], "tags": [] }',
])(
  "a file edited into %j is logged once, served as it was, and not overwritten",
  async (broken) => {
    const server = await open();
    const before = await server.all("search_items");
    const log = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    project.write({ "specs/shop.json": broken });
    expect(await server.all("search_items")).toEqual(before);
    expect(await server.failure("delete_item", { item_id: 1 })).toMatch(
      /^unavailable: shop\.json was edited into something invalid/,
    );
    await server.call("create_line", { text: "another file" });
    expect(await server.all("search_items")).toEqual(before);
    const lines = log.mock.calls.map(([line]) => JSON.parse(line));
    log.mockRestore();
    expect(lines).toMatchObject([
      { level: "error", cause: expect.stringContaining("shop.json:1: ") },
    ]);
    expect(project.read("specs/shop.json")).toBe(broken);

    project.write(initial);
    expect(await server.call("delete_item", { item_id: 1 })).toMatchObject({
      deleted: { name: "Tea" },
    });
  },
);

test("a lock that another program holds gives unavailable, and reads go on", async () => {
  const server = await open();
  mkdirSync(project.path("specs/log.jsonl.lock"));
  const waiting = server.failure("create_line", { text: "b" });
  expect(await server.call("search_lines")).toMatchObject({ total: 1 });
  expect(await waiting).toMatch(/^unavailable: Another program has locked the data/);
  rmdirSync(project.path("specs/log.jsonl.lock"));
  expect(project.read("specs/log.jsonl")).toBe(initial["specs/log.jsonl"]);
});

test("a write that would change how other records are read is refused", async () => {
  const spelled =
    '{ "items": [{ "id": 1, "name": "a", "price": "2.500,50" }, { "id": 2, "name": "b", "price": "1.200" }], "tags": [] }';
  project.write({ "specs/shop.json": spelled });
  const server = await open();
  expect(await server.failure("delete_item", { item_id: 1 })).toMatch(
    /^unavailable: shop\.json would be ambiguous/,
  );
  expect(project.read("specs/shop.json")).toBe(spelled);
  expect(await server.call("search_items")).toMatchObject({ total: 2 });
});

test("an entity whose list is edited away does not take another's", async () => {
  const server = await open();
  project.write({ "specs/shop.json": '{ "items": [{ "name": "a", "price": 1, "label": "x" }] }' });
  expect(await server.call("search_tags")).toMatchObject({ total: 0 });
  expect(await server.failure("create_tag", { label: "b" })).toMatch(/^unavailable: /);
});

test("a comment stays with what it is about, and list items keep what the spec does not know", async () => {
  const item = (id, more = "") => `{ "id": ${id}, "name": "n", "price": 1${more} }`;
  const file = (...lines) => `{ "tags": [], "items": [ // ours\n${lines.join("\n")}\n] }`;
  const parts = (count) =>
    `, "parts": [{ "count": 1, "lot": "A" }, { "count": 1, "lot": "B" }, { "count": ${count} }]`;
  project.write({ "specs/shop.json": file(`${item(1)}, // one`, `${item(2, parts(2))} // two`) });
  const server = await open();
  await server.call("delete_item", { item_id: 1 });
  await server.call("update_item", {
    item_id: 2,
    parts: [{ count: 1 }, { count: 1 }, { count: 3 }],
  });
  expect(project.read("specs/shop.json")).toBe(file(`${item(2, parts(3))} // two`));
});

test("servers that reach one file through a link share its lock", async () => {
  const linked = await new Project({
    ...initial,
    "specs/s.yaml": project.read("specs/s.yaml"),
  }).generate();
  rmSync(linked.path("specs/log.jsonl"));
  symlinkSync(project.path("specs/log.jsonl"), linked.path("specs/log.jsonl"));
  const servers = await Promise.all([start(project, "s"), start(linked, "s")]);
  await Promise.all(
    servers.flatMap((server) =>
      Array.from({ length: 20 }, () => server.call("create_line", { text: "t" })),
    ),
  );
  expect(project.read("specs/log.jsonl").trim().split("\n")).toHaveLength(41);
});
