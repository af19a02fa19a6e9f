import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { freshMysqlDatabase } from "../support/mysql.js";
import { freshDatabase } from "../support/postgres.js";
import { handshake, launch, toolCall } from "../support/process.js";
import { launchOf, open, start } from "../support/server.js";
import { databases, furnish, innOn, stay } from "./inn.js";

/** A database of its own, with this process's store on it, and a way to start servers. */
async function deployed(storage, change) {
  const { project } = await innOn(storage, { change });
  const database =
    storage === "postgres"
      ? await freshDatabase()
      : storage === "mysql"
        ? await freshMysqlDatabase()
        : project.path("inn.db");
  const { store } = (await open(project, "s", { storage, database })).backend;
  await furnish(store);
  const flags = (role, sub) => [
    "--storage",
    storage,
    "--database",
    database,
    "--role",
    role,
    "--claim",
    `sub=${sub}`,
  ];
  return { project, store, flags };
}

const tally = (codes) =>
  codes.reduce((counts, it = "ok") => ({ ...counts, [it]: (counts[it] ?? 0) + 1 }), {});

/** With `contains` in its `where`, no database can hold the rule, and only the store does. */
const storeOnly = (spec) =>
  spec.replace("where: { status: { ne: cancelled } }", "where: { owner: { contains: g } }");

describe.for(databases)("two server processes on %s", (storage) => {
  test.for([
    ["the database and the store", undefined],
    ["the store alone", storeOnly],
  ])("let exactly one of 50 callers win, held by %s", async ([, change]) => {
    const { project, store, flags } = await deployed(storage, change);
    // Neither guest sees the other's bookings or orders.
    const guests = await Promise.all(
      ["g1", "g2"].map((sub) => start(project, "s", { flags: flags("guest", sub) })),
    );
    const race = async (tool, argumentsOf, callers = guests) =>
      tally(
        await Promise.all(
          Array.from({ length: 50 }, (_, at) => callers[at % 2].codeOf(tool, argumentsOf(at))),
        ),
      );

    for (let round = 0; round < 5; round++) {
      const day = 1 + round * 5;
      expect(await race("book", (at) => stay(day + (at % 2), day + 2 + (at % 3)))).toEqual({
        ok: 1,
        conflict: 49,
      });
      expect((await store.bookings.search()).total).toBe(round + 1);

      const sku = `last ${round}`;
      await store.products.create({ sku, stock: 1, price: "1" });
      expect(await race("take_stock", () => ({ sku, amount: 1 }))).toEqual({
        ok: 1,
        invalid_input: 49,
      });
      expect(await race("place_order", () => ({ lines: [{ sku, quantity: 11 }] }))).toEqual({
        ok: 1,
        invalid_input: 49,
      });
      expect(await store.products.get({ sku })).toMatchObject({ stock: 0, ordered: 11 });
    }

    const twins = [guests[0], await start(project, "s", { flags: flags("guest", "g1") })];
    const args = { lines: [{ sku: "tea", quantity: 1 }], request_id: "once" };
    const results = await Promise.all(
      Array.from({ length: 50 }, (_, at) => twins[at % 2].call("place_order", args)),
    );
    expect(new Set(results.map((it) => JSON.stringify(it))).size).toBe(1);
    expect(await store.products.get({ sku: "tea" })).toMatchObject({ ordered: 1 });
  });

  test("make one record of racing upserts, and never book a room that is being deleted", async () => {
    const { project, store, flags } = await deployed(storage);
    const admins = await Promise.all(
      [1, 2].map(() => start(project, "s", { flags: flags("admin", "a") })),
    );
    const saved = await Promise.all(
      Array.from({ length: 50 }, (_, at) =>
        admins[at % 2].call("save_hotel", { code: "new", name: `${at}` }),
      ),
    );
    expect(tally(saved.map(({ created }) => created))).toEqual({ true: 1, false: 49 });
    for (let round = 0; round < 30; round++) {
      const { id } = await store.rooms.create({ hotel_id: 1, beds: 1 });
      const codes = await Promise.all([
        admins[0].codeOf("book", stay(1, 2, { room_id: id })),
        admins[1].codeOf("delete_room", { room_id: id }),
      ]);
      expect(tally(codes).ok).toBe(1);
    }
  });

  test("leave each call whole or absent after kill -9, and a retry gives one record", async () => {
    const change = (spec) => spec.replace("ordered <= 20", "ordered <= 1000000");
    const { project, store, flags } = await deployed(storage, change);
    const callsOf = (round) =>
      Array.from({ length: 12 }, (_, at) => {
        const name = `${round}.${at}`;
        const lines = Array.from({ length: 40 }, () => ({
          sku: "tea",
          quantity: round * 12 + at + 1,
        }));
        const items = Array.from({ length: 100 }, (_item, index) => ({
          code: `${name} ${index}`,
          name,
        }));
        return at % 2 === 0
          ? ["place_order", { lines, request_id: name }]
          : ["sync_hotels", { items, request_id: name }];
      });
    const counts = async (table, path) =>
      (await store[table].aggregate({ groupBy: [path] })).items
        .filter((it) => it.name !== "First")
        .map((it) => it.count);
    const retrier = await start(project, "s", { flags: flags("admin", "a") });
    let interrupted = 0;
    for (let round = 0; round < 6; round++) {
      const server = launch(launchOf(project, "s", flags("admin", "a")));
      const calls = callsOf(round);
      server.send(...handshake(), ...calls.map(([name, args], at) => toolCall(at + 1, name, args)));
      // The first reply to a call shows that the others are under way.
      await new Promise((resolve) =>
        server.child.stdout.on(
          "data",
          () => server.stdout.includes("structuredContent") && resolve(),
        ),
      );
      await sleep(round * 3);
      server.child.kill("SIGKILL");
      await server.exit;

      const [orders, hotels] = [await counts("lines", "quantity"), await counts("hotels", "name")];
      expect([...new Set([40, 100, ...orders, ...hotels])]).toEqual([40, 100]);
      expect((await store.orders.search()).total).toBe(orders.length);
      if (orders.length + hotels.length < (round + 1) * 12) interrupted++;
      for (const [name, args] of calls) await retrier.call(name, args);
      expect(await counts("lines", "quantity")).toEqual(Array((round + 1) * 6).fill(40));
      expect(await counts("hotels", "name")).toEqual(Array((round + 1) * 6).fill(100));
      // A second write of a hotel would have counted its version up.
      expect(await store.hotels.distinct("version")).toEqual([1]);
    }
    expect(interrupted).toBeGreaterThan(2);
  });
});
