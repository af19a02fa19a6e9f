import { describe, expect, test } from "vitest";
import { head } from "../support/compile.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";

const project = await new Project({
  "specs/s.yaml": `${head}storage: [${databases.join()}]
format: objects
entities:
  firm:
    tools: [search]
    fields: { name: string }
    access: { admin: all, read: { can: [read] }, directory: { can: [read] } }
  deal:
    tools: [get, search, create, update, delete]
    summary: [id, title, price, memo]
    fields:
      title: string
      region: string
      price: { type: integer, default: 0 }
      memo: string?
      firm_id: { ref: firm, optional: true }
      parent_id: { ref: deal, optional: true }
    access:
      sales: { can: [read, create, update, delete], where: { region: { claim: region } }, hide: [price] }
      finance: { can: [read, create, update], where: { region: south }, hide: [memo, parent_id] }
      viewer: { hide: [price, memo] }
      read: { can: [read] }
      write: { can: [create] }
      admin: all
  visit:
    tools: [create]
    fields: { firm_id: { ref: firm } }
    access: { write: { can: [create] }, admin: all }
tools:
  search_deals:
    search: deal
    filters: [region, price, memo, firm.name, parent.price]
    query: [title, memo, firm.name]
    sort: [price, title, parent.price]
  family: { search: deal, returns: [id, parent.title, parent.price, firm.name], filters: [], query: false, sort: [id] }
  totals: { aggregate: deal, groupBy: [memo, price, firm.name], metrics: [price], filters: [] }
  update_deal: { update: deal }
  delete_deal: { delete: deal, confirm: true }
  big_firms: { search: deal, where: { firm.name: Acme }, returns: [title], filters: [] }
resources:
  deal: { uri: "deal://{deal_id}", entity: deal }
  priced: { uri: "priced://{price}", entity: deal }
`,
}).generate();

const roles = ["sales", "finance", "viewer", "read", "write", "directory", "admin"];

async function started(storage = "memory") {
  const opened = await open(project, "s", await freshStore(storage));
  const { store } = opened.backend;
  await store.firms.create({ name: "Acme" });
  for (const deal of [
    { title: "N1", region: "north", price: 900, memo: "pears", firm_id: 1 },
    { title: "S1", region: "south", price: 20, memo: "plums", parent_id: 1 },
    { title: "N2", region: "north", price: 5, memo: "figs", parent_id: 2 },
    { title: "S2", region: "south", price: 10, memo: "kiwis" },
    { title: "E1", region: "east", price: 70, memo: "limes" },
    { title: "N3", region: "north", price: 6, parent_id: 1 },
  ])
    await store.deals.create(deal);
  const as = (role, region = "north") => serveOpened(opened, { role, claims: { region } });
  return { opened, store, as };
}

const ids = (records) => records.map(({ id }) => id);

describe.for(databases)("on %s", (storage) => {
  test("a narrow role takes nothing from a wide one", async () => {
    const { as } = await started(storage);
    const [both, admin] = [await as("sales,admin"), await as("admin")];
    expect(await both.client.listTools()).toEqual(await admin.client.listTools());
    expect(await both.all("search_deals")).toEqual(await admin.all("search_deals"));
    expect(await both.call("update_deal", { deal_id: 5, price: 1 })).toMatchObject({ price: 1 });
  });

  test("rows are the union, and a field shows where a role that sees the row sees it", async () => {
    const both = await (await started(storage)).as("sales,finance");
    const found = (args) => both.all("search_deals", { limit: 1, ...args });
    expect(await found()).toEqual([
      { id: 4, title: "S2", price: 10 },
      { id: 2, title: "S1", price: 20 },
      { id: 1, title: "N1", memo: "pears" },
      { id: 3, title: "N2", memo: "figs" },
      { id: 6, title: "N3" },
    ]);
    expect(ids(await found({ sort: "-price" }))).toEqual([2, 4, 1, 3, 6]);
    expect(ids(await found({ min_price: 15 }))).toEqual([2]);
    expect(ids(await found({ query: "p" }))).toEqual([1]);
    expect(ids(await found({ query: "plums" }))).toEqual([]);
    expect(await both.call("get_deal", { deal_id: 1 })).not.toHaveProperty("price");
    expect((await both.page("search_deals", { memo: "zzzzzz" })).hint).toBe(
      'No deal has memo "zzzzzz". Stored values include "figs", "pears".',
    );
    expect(
      await both.all("totals", { group_by: ["memo"], metrics: ["count", "sum_price"] }),
    ).toEqual([
      { memo: "figs", count: 1 },
      { memo: "pears", count: 1 },
      { count: 3, sum_price: 30 },
    ]);
    expect(await both.completeUri("priced://{price}", "price")).toEqual(["10", "20"]);
    expect((await both.readJson("priced://900")).items).toEqual([]);
    expect(await both.readJson("deal://2")).toEqual({
      id: 2,
      title: "S1",
      region: "south",
      price: 20,
    });
  });

  test("the same holds across references", async () => {
    const both = await (await started(storage)).as("sales,finance");
    expect(await both.all("family")).toEqual([
      { id: 1 },
      { id: 2 },
      { id: 3, "parent.title": "S1", "parent.price": 20 },
      { id: 4 },
      { id: 6, "parent.title": "N1" },
    ]);
    expect(ids(await both.all("search_deals", { min_parent_price: 1 }))).toEqual([3]);
    expect(ids(await both.all("search_deals", { sort: "-parent.price", limit: 1 }))).toEqual([
      3, 1, 2, 4, 6,
    ]);
  });

  test("one role must allow a write whole", async () => {
    const { as, store } = await started(storage);
    const all = await as("sales,finance,viewer");
    const before = (await store.deals.search()).items;
    for (const [tool, args] of [
      ["update_deal", { deal_id: 1, price: 1 }],
      ["update_deal", { deal_id: 2, memo: "m" }],
      ["update_deal", { deal_id: 2, clear: ["memo"] }],
      ["update_deal", { deal_id: 1, region: "south" }],
      ["update_deal", { deal_id: 5, title: "t" }],
      ["delete_deal", { deal_id: 4 }],
      ["create_deal", { title: "t", region: "north", price: 1 }],
      ["create_deal", { title: "t", region: "south", price: 1, memo: "m" }],
    ])
      expect(await all.failure(tool, args)).toMatch(/^forbidden: /);
    expect((await store.deals.search()).items).toEqual(before);

    expect(await all.call("update_deal", { deal_id: 4, price: 1 })).toEqual({
      id: 4,
      title: "S2",
      region: "south",
      price: 1,
    });
    expect(await all.call("create_deal", { title: "t", region: "north", memo: "m" })).toEqual({
      id: 7,
      title: "t",
      region: "north",
      memo: "m",
    });
    expect(await all.call("create_deal", { title: "t", region: "south" })).toMatchObject({
      price: 0,
    });
    expect(await all.call("delete_deal", { deal_id: 3 })).toEqual({
      deleted: { id: 3, title: "N2", region: "north", memo: "figs", parent_id: 2 },
    });
    expect(JSON.stringify(all.host.questions.at(-1))).toMatch(/figs/);
    expect(JSON.stringify(all.host.questions.at(-1))).not.toMatch(/price/);
  });
});

test("where two roles reach a row, it shows the fields of both, and still each writes its own", async () => {
  const both = await (await started()).as("sales,finance", "south");
  expect(await both.call("update_deal", { deal_id: 4, memo: "m" })).toMatchObject({
    price: 10,
    memo: "m",
  });
  expect(await both.failure("update_deal", { deal_id: 4, memo: "m", price: 1 })).toMatch(
    /^forbidden/,
  );
});

test("the scopes read and write give more together than apart", async () => {
  const { as } = await started();
  const both = await as("read,write");
  expect(await (await as("write")).failure("create_visit", { firm_id: 1 })).toMatch(/^forbidden/);
  expect(await both.call("create_visit", { firm_id: 1 })).toEqual({ id: 1, firm_id: 1 });
  await both.call("create_deal", { title: "t", region: "west", firm_id: 1 });
  expect(await both.all("search_deals")).toHaveLength(7);
  expect(await both.failure("update_deal", { deal_id: 1, title: "t" })).toMatch(/^forbidden/);
});

test("one role may show a reference, and another what it leads to", async () => {
  const both = await (await started()).as("sales,directory");
  expect(await both.all("big_firms")).toEqual([{ title: "N1" }]);
  expect(ids(await both.all("search_deals", { firm_name: "Acme" }))).toEqual([1]);
  const { properties } = (await both.tool("search_deals")).inputSchema;
  expect(properties.query.description).toBe(
    "Words to find in title, memo or firm.name, in any case",
  );
  expect(properties.sort).toMatchObject({
    enum: ["title", "-title"],
    default: "title",
    description: "- for descending",
  });
  expect(JSON.stringify(await both.client.listTools())).not.toContain("price");
});

test("a subscriber hears only of fields that show on that row", async () => {
  const { as, store } = await started();
  const [both, admin] = [await as("sales,finance"), await as("admin")];
  for (const id of [1, 2]) for (const it of [both, admin]) await it.subscribe(`deal://${id}`);
  await store.deals.update({ id: 1 }, { price: 1 });
  await admin.updates(1);
  await store.deals.update({ id: 2 }, { price: 1 });
  await admin.updates(2);
  await eventually(() => expect(both.host.updates).toEqual(["deal://2"]));
});

test("every set of roles is listed all that each of them is, and its results fit their schemas", async () => {
  const { opened, store } = await started();
  const callerContextOf = (held) =>
    opened.service.callerContextFor({ roles: held, claims: { region: "north" } });
  const sets = roles.reduce((all, role) => all.flatMap((set) => [set, [...set, role]]), [[]]);
  const offers = (held) =>
    [...callerContextOf(held).catalog.tools.values()].flatMap(
      ({ listing: { name, inputSchema } }) => [
        name,
        ...Object.entries(inputSchema.properties ?? {}).flatMap(([argument, schema]) =>
          ["", ...((schema.items ?? schema).enum ?? [])].map((it) => `${name} ${argument} ${it}`),
        ),
      ],
    );
  const stored = (await store.deals.search()).items;
  for (const held of sets) {
    expect(offers(held)).toEqual(expect.arrayContaining(held.flatMap((role) => offers([role]))));
    const { catalog, reader } = callerContextOf(held);
    const schema = catalog.tools.get("get_deal")?.listing.outputSchema;
    if (!schema) continue;
    const { items } = await reader.deals.search();
    const shownIn = (count) =>
      Object.keys(stored[0]).filter((name) => count(items, (record) => name in record));
    expect(Object.keys(schema.properties)).toEqual(
      expect.arrayContaining(shownIn((all, has) => all.some(has))),
    );
    expect(shownIn((all, has) => all.every(has))).toEqual(expect.arrayContaining(schema.required));
  }
});

test("a role that has nothing here adds nothing to a tool's schemas", async () => {
  const { tools } = (await started()).opened.definition;
  const schemas = (held) =>
    tools.map((tool) => {
      const { inputSchema, outputSchema, description } = tool.forRoles(held)?.listing ?? {};
      return { inputSchema, outputSchema, description };
    });
  for (const role of roles) expect(schemas([role, "other"])).toEqual(schemas([role]));
});
