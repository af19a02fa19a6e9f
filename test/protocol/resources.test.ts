import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { deskProject } from "../support/desk.js";
import { examples, fixture, temporaryFolder } from "../support/project.js";
import { serve, start } from "../support/server.js";

const project = deskProject({ "specs/shop.yaml": fixture("test/fixtures/shop.yaml") });

beforeAll(() => project.generate());

describe("travel", () => {
  const travel = () => serve(examples, "travel", { storage: "file" });

  test("a Bangkok hotel under 10,000 on a dry day takes two calls", async () => {
    const server = await travel();
    const hotels = await server.page("search_hotels", { city: "Bangkok", max_price: 10_000 });
    const days = await server.page("search_weather", { city: "Bangkok" });
    expect([hotels.next_cursor, days.next_cursor]).toEqual([undefined, undefined]);
    expect([hotels.total, days.total]).toEqual([13, 14]);
    expect(Math.max(...hotels.items.map((it) => it["price.low"]))).toBeLessThanOrEqual(10_000);
    expect(days.items.filter((it) => it.precipitation_chance <= 10)).not.toEqual([]);
  });

  test.for([
    ["Санкт-Петербург", "belye-nochi"],
    ["New York", "harbor-loft"],
    ["São Paulo", "jacaranda-flats"],
  ])("hotel://%s/%s reads, raw or encoded", async ([city, id]) => {
    const server = await travel();
    for (const spelling of [city, encodeURIComponent(city)])
      expect(await server.readJson(`hotel://${spelling}/${id}`)).toMatchObject({ id, city });
  });

  test.for([
    [
      "hotel://Phuket/peninsula",
      'not_found: No hotel whose city is Phuket has hotel_id "peninsula". Look it up with search_hotels.',
    ],
    ["hotel://Bangkok", "Use hotel://{city}/{hotel_id}."],
    ["hotel://100%/a", "write a percent sign as %25"],
    ["weather://Bangkok/soon", 'date: got "soon"; expected a real date'],
    [`hotel://${"a".repeat(9000)}/a`, "at most 8192 characters"],
  ])("a wrong URI gets a protocol error that says why: $1", async ([uri, message]) => {
    await expect((await travel()).read(uri)).rejects.toThrow(message);
  });

  test("variables complete from stored values, narrowed by the others", async () => {
    const server = await travel();
    const template = "hotel://{city}/{hotel_id}";
    expect(await server.completeUri(template, "city", { city: "sa" })).toEqual(["São Paulo"]);
    expect(await server.completeUri(template, "hotel_id", { city: "Phuket" })).toEqual([
      "coral-bay-villas",
      "longtail-hostel",
    ]);
    expect(
      await server.completeUri("weather://{city}/{date}", "city", { city: "B", date: "2025-1" }),
    ).toEqual(["Bangkok"]);
  });

  test("a prompt's arguments are checked by type, and their text stays text", async () => {
    const server = await travel();
    await expect(
      server.prompt("plan_trip", { city: "Oslo", budget: "little" }),
    ).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("expected an integer"),
    });
    const [{ content }] = await server.prompt("plan_trip", {
      city: "{{budget}} $& ${x}",
      budget: "9",
    });
    expect(content.text).toBe(
      "Find the driest days in {{budget}} $& ${x} and a hotel there under 9 RUB a night.",
    );
  });

  test("the typed client gives lists as objects, and failures with their code", async () => {
    const { createClient } = await import(examples.path("generated/travel/client.ts"));
    const client = createClient((await travel()).client);
    expect(await client.searchHotels({ city: "New York", fields: ["id", "price.low"] })).toEqual({
      items: [{ id: "harbor-loft", "price.low": 19_000 }],
      total: 1,
    });
    await expect(client.getHotel({ hotel_id: "none" })).rejects.toMatchObject({
      name: "ToolError",
      code: "not_found",
    });
  });
});

test("the typed client's types follow the arguments", async () => {
  project.write({
    "specs/app.ts": `import type { Client } from "../generated/shop/client.js";
export async function use(shop: Client) {
  const usual: string | undefined = (await shop.searchCustomers()).items[0]?.email;
  const { items } = await shop.searchCustomers({ fields: ["zip"] });
  return [usual, items[0]?.zip, items[0]?.email, shop.browse({}), shop.getAccount({ account_id: 1 })];
}`,
  });
  expect((await project.typecheck()).output.match(/^\S.*/gm)).toEqual([
    expect.stringContaining("Property 'email' does not exist"),
    expect.stringContaining("Property 'category' is missing"),
    expect.stringContaining("'number' is not assignable to type 'string'"),
  ]);
});

test("a variable is decoded exactly once, and a long id stays exact", async () => {
  const desk = await serve(project, "desk");
  await desk.call("create_note", { title: "a", folder: "50%20/off, now" });
  expect(await desk.readJson("note://50%2520%2Foff, now/1")).toMatchObject({ id: 1 });

  const shop = await serve(project, "shop");
  for (const id of ["9007199254740992", "9007199254740993"]) {
    await shop.call("create_account", { account_id: id, balance: 0 });
    expect(await shop.readJson(`shop://accounts/${id}`)).toEqual({ id, balance: "0" });
  }
});

test("lists, pages and completions stay the same size however many records there are", async () => {
  const desk = await serve(project, "desk", { hooks: false });
  const lists = async () => [
    await desk.client.listResources(),
    await desk.client.listResourceTemplates(),
  ];
  const before = await lists();
  for (let at = 0; at < 500; at++) await desk.store.notes.create({ title: "a" });
  expect(await lists()).toEqual(before);
  expect(before[0].resources).toEqual([
    { name: "rules", uri: "note://rules", mimeType: "text/markdown" },
  ]);
  expect((await desk.read("note://inbox")).text.match(/^\| \d/gm)).toHaveLength(20);
  const { completion } = await desk.client.complete({
    ref: { type: "ref/prompt", name: "summarize" },
    argument: { name: "note_id", value: "" },
  });
  expect([completion.values.length, completion.values.slice(0, 3), completion.hasMore]).toEqual([
    100,
    ["1", "2", "3"],
    true,
  ]);
});

test("Markdown shows stored text as text, with units, and a fixed URI goes before a template", async () => {
  const desk = await serve(project, "desk");
  await desk.call("create_note", { title: "a | b\n# <c>" });
  expect((await desk.read("note://inbox")).text).toBe(
    "# Notes\n\n| id | title |\n| --- | --- |\n| 1 | a \\| b<br># \\<c\\> |\n\n- total: 1\n",
  );
  expect((await desk.read("note://rules")).text).toBe("# Rules\n");

  const shop = await serve(project, "shop");
  await shop.store.products.create({
    sku: "TEA-0001",
    name: "Tea",
    price: "3",
    cost: "1.77",
    size: { width: 2 },
  });
  const { text } = await shop.read("shop://products/TEA-0001");
  expect(text).toContain("- price (EUR): 3.00\n- in_stock: true\n- size.width (cm): 2\n");
  expect(text).not.toContain("cost");
});

describe.for(["1.x", "2.x"])("a %s subscriber", (sdk) => {
  test("is told under its own spelling, of its own record, and no longer once it unsubscribes", async () => {
    const desk = await serve(project, "desk", { sdk });
    const spellings = ["note://New York/1", "note://New%20York/1"];
    for (const title of ["a", "b"]) await desk.call("create_note", { title, folder: "New York" });
    for (const uri of spellings) await desk.subscribe(uri);
    await desk.call("update_note", { note_id: 2, title: "c" });
    await desk.call("update_note", { note_id: 1, title: "d" });
    expect(await desk.updates(2)).toEqual(spellings);

    await desk.reset();
    await desk.subscribe("note://inbox");
    await desk.call("update_note", { note_id: 1, title: "e" });
    await desk.call("import_notes", { titles: ["f", "g"] });
    expect(await desk.updates(1)).toEqual(["note://inbox"]);
  });

  test("is refused a URI that could never be read", async () => {
    const desk = await serve(project, "desk", { sdk, transport: "http" });
    await expect(desk.subscribe("memo://1")).rejects.toThrow("No resource has the URI");
  });

  test("is told of another process's write to the SQLite file", async () => {
    const database = `${temporaryFolder()}/desk.db`;
    const desk = await start(project, "desk", {
      sdk,
      flags: ["--database", database],
      stderr: "ignore",
    });
    await desk.subscribe("note://inbox/1");
    const other = new Sqlite(database).exec(
      "insert into notes (title, folder) values ('a', 'inbox')",
    );
    expect(await desk.updates(1)).toEqual(["note://inbox/1"]);
    other.exec("delete from notes").close();
    expect(await desk.updates(2)).toHaveLength(2);
  });
});

test("a subscription that is made during a write is told of it", async () => {
  const desk = await serve(project, "desk");
  const { backend } = desk;
  await backend.transaction(async (store) => {
    await store.notes.create({ title: "a" });
    await desk.subscribe("note://inbox/1");
  });
  expect(await desk.updates(1)).toEqual(["note://inbox/1"]);
});
