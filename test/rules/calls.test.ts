import { createServer } from "node:http";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Project } from "../support/project.js";
import { serve, serveOpened } from "../support/server.js";
import { asOutsider, databases, furnish, innOn, png, stay } from "./inn.js";

afterEach(() => vi.useRealTimers());

describe.for(databases)("a request_id on %s", (storage) => {
  let openInn;
  beforeAll(async () => void (openInn = await innOn(storage)));

  test("gives the same caller the first result, for 24 hours", async () => {
    const { store, as, options } = await openInn();
    await furnish(store);
    const [ann, bob] = [await as("guest", "ann"), await as("guest", "bob")];
    const args = { ...stay(1, 2), request_id: "a" };
    expect(await ann.codeOf("book", { ...args, people: 9 })).toBe("invalid_input");
    const first = await ann.call("book", args);
    await ann.call("update_booking", { booking_id: first.id, status: "cancelled" });
    expect(await ann.call("book", { request_id: "a", people: 1, ...stay(1, 2) })).toEqual(first);
    expect(await ann.failure("book", { ...args, room_id: 2 })).toMatch(
      /^conflict: This request_id was used/,
    );
    expect(await ann.codeOf("place_order", { request_id: "a" })).toBe("conflict");
    expect((await store.bookings.search()).total).toBe(1);
    expect(await bob.call("book", { ...args, room_id: 2 })).toMatchObject({ owner: "bob" });
    for (const day of [5, 6]) await ann.call("book", { ...stay(day, day + 1), request_id: "" });

    const start = Date.now();
    vi.useFakeTimers({ toFake: ["Date"], now: start + 23.9 * 3_600_000 });
    expect(await ann.call("book", args)).toEqual(first);
    vi.setSystemTime(start + 24.1 * 3_600_000);
    expect((await ann.call("book", args)).id).not.toBe(first.id);
    expect(await asOutsider(options, "select id from _mcpgen_requests")).toHaveLength(1);
  });
});

test("bulk and nested writes run each record's hooks, and reach the audit log and subscribers", async () => {
  const handlers = `
    import { type Hooks, ToolError } from "../generated/s/handlers.js";
    export const tools = {};
    export const hooks: Hooks = {
      room: {
        beforeCreate(room) { if (room.beds === 13) throw new ToolError("invalid_input", "Unlucky."); },
        afterDelete: (room, { store }) => store.products.create({ sku: "room " + room.id, stock: 0, price: "0" }).then(() => {}),
      },
      hotel: { beforeCreate: (hotel) => ({ ...hotel, name: hotel.name.toUpperCase() }) },
    };`;
  const openInn = await innOn("memory", {
    change: (spec) =>
      `${spec}  hotel: { uri: "hotel://{code}", entity: hotel }\nhandlers: h.ts\naudit: { file: audit.log }\n`,
    files: { "specs/h.ts": handlers },
  });
  const { as, store } = await openInn();
  const admin = await as("admin");
  await admin.subscribe("hotel://b");
  expect(
    await admin.failure("create_hotel", {
      code: "x",
      name: "x",
      rooms: [{ beds: 1 }, { beds: 13 }],
    }),
  ).toBe("invalid_input: rooms[1]: Unlucky.");
  const args = { items: ["a", "b"].map((code) => ({ code, name: code })), request_id: "1" };
  expect(await admin.all("sync_hotels", args)).toMatchObject([{ name: "A" }, { name: "B" }]);
  await admin.call("sync_hotels", args);
  expect(await admin.updates(1)).toEqual(["hotel://b"]);
  const { id } = await admin.call("create_hotel", { code: "c", name: "c", rooms: [{ beds: 1 }] });
  await admin.call("delete_hotel", { hotel_id: id });
  await admin.call("restore_hotel", { hotel_id: id });
  expect((await store.products.search()).items).toHaveLength(1);

  const log = openInn.project
    .read("specs/audit.log")
    .trim()
    .split("\n")
    .map((it) => JSON.parse(it));
  expect(
    log.map((it) => [
      it.outcome,
      ...(it.changes ?? []).map((one) => `${one.action} ${one.entity}`),
    ]),
  ).toEqual([
    ["invalid_input"],
    ["ok", "create hotel", "create hotel"],
    ["repeated"],
    ["ok", "create hotel", "create room"],
    ["ok", "delete room", "create product", "delete hotel"],
    ["ok", "restore hotel", "restore room"],
  ]);
});

test("a bulk write that is too long to show keeps every key", async () => {
  const change = (spec) => `${spec}limits: { resultChars: 2000 }\n`;
  const admin = await (await (await innOn("memory", { change }))()).as("admin");
  const items = Array.from({ length: 100 }, (_, at) => ({ code: `h${at}`, name: "x".repeat(80) }));
  const result = await admin.call("sync_hotels", { items });
  expect(result).toMatchObject({
    columns: ["id", "created"],
    hint: "All 100 were written, but are too long to show whole.",
  });
  expect(result.rows).toEqual(items.map((_, at) => [at + 1, true]));
});

test("a caller with two roles gets what either may write", async () => {
  const change = (spec) =>
    spec.replace("guest: { can: [read, update], hide: [cost] }", "$&, buyer: { can: [create] }");
  const opened = await (await innOn("memory", { change }))();
  await furnish(opened.store);
  const both = await serveOpened(opened, { role: "guest,buyer", claims: { sub: "ann" } });
  const items = [
    { sku: "tea", stock: 9 },
    { sku: "jam", stock: 1, price: "1" },
  ];
  expect(await both.all("save_products", { items })).toMatchObject([
    { created: false },
    { created: true },
  ]);
  await both.call("place_order", { lines: [{ sku: "jam", quantity: 1 }] });
  expect(await both.tool("mark_up")).toBeUndefined();
});

describe("a picture", () => {
  const photo = png(20_000);
  const summary = { type: "image/png", bytes: 20_008 };

  test.for(["1.x", "2.x"])("comes to a %s client as image content", async (sdk) => {
    const opened = await (await innOn("sqlite"))();
    await furnish(opened.store);
    const admin = await serveOpened(opened, { sdk, transport: "http", role: "admin" });
    const saved = await admin.call("save_products", { items: [{ sku: "tea", photo }] });
    expect([saved.items[0].photo, admin.images]).toEqual([summary, []]);
    const result = { sku: "tea", stock: 5, photo: summary };
    expect(
      await admin.client.callTool({ name: "get_product", arguments: { sku: "tea" } }),
    ).toMatchObject({
      content: [
        { type: "text", text: JSON.stringify(result) },
        { type: "image", data: photo, mimeType: "image/png" },
      ],
      structuredContent: result,
    });
    expect(await admin.read("photo://tea")).toEqual({
      uri: "photo://tea",
      mimeType: "image/png",
      blob: photo,
    });
    await expect(admin.read("photo://cup")).rejects.toThrow("no picture in photo");
    expect(
      await admin.failure("save_products", { items: [{ sku: "cup", photo: btoa("<svg/>") }] }),
    ).toMatch(/^invalid_input: items\[0\]\.photo: .* expected a PNG, JPEG, GIF or WebP picture/);
  });

  test("comes from a handler, an API and a repeated request, and a page has at most 20", async () => {
    const api = createServer((_, response) => response.end(Buffer.from(photo, "base64")));
    await new Promise((resolve) => api.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => api.close());
    const project = await new Project({
      "specs/s.yaml": `mcpgen: 1
name: s
apis: { a: { url: "http://127.0.0.1:${api.address().port}" } }
entities: { shot: { tools: [], fields: { photo: image } } }
tools:
  add: { create: shot, returns: [photo], idempotent: true }
  list: { search: shot, returns: [id, photo] }
  draw: { custom: true, description: Draws., output: { chart: image } }
  fetch: { http: GET /a.png, description: Fetches., output: { map: image } }
`,
      "specs/s.handlers.ts": `export const tools = { draw: () => ({ chart: "${photo}" }) };`,
    }).generate();
    const server = await serve(project, "s");
    const calls = [
      ["draw", {}, "chart"],
      ["fetch", {}, "map"],
      ["add", { photo, request_id: "1" }, "photo"],
      ["add", { photo, request_id: "1" }, "photo"],
    ];
    for (const [name, args, field] of calls)
      expect([await server.call(name, args), server.images]).toEqual([
        { [field]: summary },
        [photo],
      ]);
    for (let size = 0; size < 24; size++) await server.store.shots.create({ photo: png(size) });
    expect((await server.page("list", { limit: 25 })).hint).toMatch(/first 20 of 25 pictures/);
    expect(server.images.slice(0, 3)).toEqual([photo, png(0), png(1)]);
  });
});
