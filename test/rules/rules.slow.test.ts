import { beforeAll, describe, expect, test } from "vitest";
import { asOutsider, databases, furnish, innOn, stay, storages } from "./inn.js";

describe.for(storages)("on %s", (storage) => {
  let openInn;
  beforeAll(async () => void (openInn = await innOn(storage)));

  async function inn() {
    const opened = await openInn();
    await furnish(opened.store);
    const [admin, ann, bob] = await Promise.all([
      opened.as("admin"),
      opened.as("guest", "ann"),
      opened.as("guest", "bob"),
    ]);
    return { ...opened, admin, ann, bob };
  }

  test("a check refuses with its message and the values, whichever record is written", async () => {
    const { ann, admin, store } = await inn();
    expect(await ann.failure("book", stay(3, 3))).toBe(
      'invalid_input: A stay is at least one night. Got check_out "2026-07-03" and check_in "2026-07-03".',
    );
    expect(await ann.failure("book", { ...stay(1, 2), check_out: "2026-09-01" })).toMatch(
      /^invalid_input: This must hold: check_out - check_in <= 30\. Got /,
    );
    expect(await ann.failure("book", stay(1, 2, { people: 3 }))).toBe(
      "invalid_input: The room has too few beds. The new booking would have people 3 and room.beds 2.",
    );
    const { id } = await ann.call("book", stay(1, 2, { people: 2 }));
    expect(await admin.failure("update_room", { room_id: 1, beds: 1 })).toBe(
      `invalid_input: The room has too few beds. The booking ${id} would have people 2 and room.beds 1.`,
    );
    await expect(store.bookings.update({ id }, { check_in: "2026-07-09" })).rejects.toThrow(
      "at least one night",
    );
    expect((await store.bookings.search()).items).toMatchObject([stay(1, 2)]);
    expect(await store.rooms.get({ id: 1 })).toMatchObject({ beds: 2 });
  });

  test("a check counts the rows that the caller cannot see, and tells nothing of them", async () => {
    const { ann, bob, admin, store } = await inn();
    await ann.call("place_order", { lines: [{ sku: "tea", quantity: 15 }] });
    const order = { lines: [{ sku: "tea", quantity: 6 }] };
    const message = "invalid_input: At most 20 of a product can be on order.";
    expect(await bob.failure("place_order", order)).toBe(
      `${message} The product tea would break it.`,
    );
    expect(await admin.failure("place_order", order)).toBe(
      `${message} The product tea would have ordered 21.`,
    );
    expect(await bob.failure("save_products", { items: [{ sku: "tea", price: "1" }] })).toBe(
      'invalid_input: items[0]: This breaks a business rule. Got price "1.00".',
    );
    expect(await admin.failure("delete_line", { line_id: 1 })).toMatch(/at least one line/);
    await admin.call("delete_order", { order_id: 1 });
    expect((await store.lines.search()).items).toEqual([]);
  });

  test("spans do not overlap, and only a visible rival is described", async () => {
    const { ann, bob } = await inn();
    const { id } = await ann.call("book", stay(10, 14));
    const advice = "Choose another room_id, check_in or check_out.";
    expect(await ann.failure("book", stay(13, 15))).toBe(
      `conflict: This overlaps booking ${id} with the same room_id, which has check_in "2026-07-10" and check_out "2026-07-14". ${advice}`,
    );
    expect(await bob.failure("book", stay(11, 12))).toBe(
      `conflict: This overlaps another booking with the same room_id. ${advice}`,
    );
    await bob.call("book", stay(11, 12, { room_id: 2 }));
    const next = await bob.call("book", stay(14, 16));
    const earlier = { booking_id: next.id, check_in: "2026-07-13" };
    expect(await bob.codeOf("update_booking", earlier)).toBe("conflict");
    await ann.call("update_booking", { booking_id: id, check_in: "2026-07-09" });
    await ann.call("update_booking", { booking_id: id, status: "cancelled" });
    await bob.call("update_booking", earlier);
  });

  test("a state changes only as declared, and the error says what would work", async () => {
    const { ann, bob } = await inn();
    expect(await ann.failure("book", stay(1, 2, { status: "confirmed" }))).toBe(
      "conflict: A booking's status starts as draft, not confirmed.",
    );
    const key = { booking_id: (await ann.call("book", stay(1, 2, { status: "draft" }))).id };
    await ann.call("confirm_booking", key);
    expect(await ann.failure("confirm_booking", key)).toBe(
      `not_found: booking ${key.booking_id} has status confirmed; this tool needs draft.`,
    );
    expect(await bob.failure("confirm_booking", key)).toMatch(/^not_found: No booking whose/);
    expect(await ann.failure("update_booking", { ...key, status: "draft" })).toBe(
      "conflict: The booking's status is confirmed, which can only become cancelled. It cannot become draft.",
    );
    await ann.call("update_booking", { ...key, status: "confirmed", people: 2 });
  });

  test("a deleted record is absent everywhere, frees its unique values, and can come back", async () => {
    const { admin, ann, store } = await inn();
    await admin.call("delete_room", { room_id: 2 });
    await admin.call("delete_hotel", { hotel_id: 1 });
    expect(await admin.codeOf("get_hotel", { hotel_id: 1 })).toBe("not_found");
    expect(await admin.page("search_rooms")).toMatchObject({ items: [], total: 0 });
    expect(await admin.all("query", { sql: "select count(*) as n from rooms" })).toEqual([
      { n: 0 },
    ]);
    expect(await ann.failure("book", stay(1, 2))).toMatch(
      /^invalid_input: room_id: no room has id 1/,
    );
    expect(await admin.codeOf("restore_room", { room_id: 1 })).toBe("invalid_input");

    const { id } = await admin.call("save_hotel", { code: "h1", name: "Second" });
    expect(await admin.failure("restore_hotel", { hotel_id: 1 })).toBe(
      'conflict: The hotel 1 cannot be restored. Another hotel already has code "h1".',
    );
    await admin.call("delete_hotel", { hotel_id: id });
    expect(await admin.call("restore_hotel", { hotel_id: 1 })).toMatchObject({ name: "First" });
    // The room that was deleted by itself stays deleted.
    expect(await admin.all("search_rooms")).toMatchObject([{ id: 1 }]);
    expect(await admin.all("get_hotels", { items: [{ code: "h1" }] })).toMatchObject([
      { rooms: { rows: [[2]], total: 1 } },
    ]);
    await expect(
      store.hotels.update({ id: 1 }, { deleted_at: "2026-01-01T00:00:00Z" }),
    ).rejects.toThrow("is set only by a delete");
    await expect(store.hotels.create({ id, code: "x", name: "x" })).rejects.toThrow(
      "A deleted hotel has",
    );
  });

  test("a restore is held to the rules and to the caller's rows", async () => {
    const { ann, bob, admin } = await inn();
    const key = { booking_id: (await ann.call("book", stay(1, 5))).id };
    expect(await admin.codeOf("delete_hotel", { hotel_id: 1 })).toBe("conflict");
    await ann.call("delete_booking", key);
    expect(await bob.codeOf("restore_booking", key)).toBe("not_found");
    const other = await bob.call("book", stay(2, 3));
    expect(await ann.failure("restore_booking", key)).toMatch(
      /^conflict: The booking 1 cannot be restored\. This overlaps another/,
    );
    await bob.call("delete_booking", { booking_id: other.id });
    expect(await ann.call("restore_booking", key)).toMatchObject(stay(1, 5));
    expect(await ann.failure("restore_booking", key)).toMatch(/^conflict: .* is not deleted/);
  });

  test("an expression computes from the stored record, within the field's limits", async () => {
    const { ann, admin } = await inn();
    expect(await ann.call("take_stock", { sku: "tea", amount: 2 })).toEqual({
      sku: "tea",
      stock: 3,
    });
    expect(await ann.failure("take_stock", { sku: "tea", amount: 4 })).toBe(
      "invalid_input: stock: is 3 and would become -1; expected an integer, at least 0.",
    );
    const items = [{ sku: "tea", factor: "1.333" }];
    expect(await admin.all("mark_up", { items })).toMatchObject([{ price: "4.00" }]);
    expect(
      await admin.failure("mark_up", { items: [...items, { sku: "cup", factor: "2" }] }),
    ).toMatch(/^invalid_input: items\[1\]\.price: cannot be computed, as something in `cost/);
    // The result would tell the cost.
    expect(await ann.tool("mark_up")).toBeUndefined();
  });

  test("a create stores its children with it, and returns them all", async () => {
    const { ann, admin, store } = await inn();
    const lines = [
      { sku: "tea", quantity: 2 },
      { sku: "cup", quantity: 1 },
    ];
    expect(
      await ann.failure("place_order", { lines: [...lines, { sku: "jam", quantity: 1 }] }),
    ).toBe(
      'invalid_input: lines[2].sku: no product has sku "jam". Look it up with search_products.',
    );
    expect(await ann.failure("place_order", {})).toBe(
      "invalid_input: An order has at least one line.",
    );
    expect([(await store.orders.search()).total, (await store.lines.search()).total]).toEqual([
      0, 0,
    ]);
    const order = await ann.call("place_order", { lines });
    expect(order).toMatchObject({ owner: "ann", total: "19.00", lines: { total: 2 } });
    expect(order.lines.columns).toEqual(["id", "sku", "quantity", "unit_price"]);

    const rooms = Array.from({ length: 30 }, (_, at) => ({ beds: at + 1 }));
    const hotel = await admin.call("create_hotel", { code: "h2", name: "Big", rooms });
    expect(hotel.rooms.rows).toHaveLength(30);
    expect(admin.host.questions).toEqual([expect.stringContaining("  rooms[29]:\n    beds: 30")]);
  });

  test("an upsert creates or changes, and needs the right for what it does", async () => {
    const { admin, ann } = await inn();
    expect(await admin.call("save_hotel", { code: "h1", latitude: 5 })).toEqual({
      id: 1,
      code: "h1",
      name: "First",
      latitude: 5,
      version: 2,
      created: false,
    });
    expect(await admin.refused("save_hotel", { code: "h2" })).toEqual(["name"]);
    expect(await admin.refused("save_hotel", { code: "h1", latitude: 999 })).toEqual(["latitude"]);
    const items = [
      { code: "h2", name: "Second" },
      { code: "h1", clear: ["latitude"] },
    ];
    expect(await admin.all("sync_hotels", { items })).toEqual([
      { id: expect.any(Number), code: "h2", name: "Second", version: 1, created: true },
      { id: 1, code: "h1", name: "First", version: 3, created: false },
    ]);
    const twice = [
      { code: "h3", name: "Third" },
      { code: "h3", name: "Again" },
    ];
    expect(await admin.all("sync_hotels", { items: twice })).toMatchObject([
      { created: true },
      { created: false, name: "Again" },
    ]);
    const jam = { sku: "jam", stock: 1, price: "1" };
    expect(await ann.failure("save_products", { items: [{ sku: "tea", stock: 9 }, jam] })).toBe(
      "forbidden: items[1]: Your role may not create product records.",
    );
    const saved = await ann.call("save_products", { items: [{ sku: "tea", stock: 9 }] });
    expect(JSON.stringify(saved)).not.toContain("cost");
  });

  test("many is all or nothing, names the item, and asks once", async () => {
    const { admin, store } = await inn();
    const items = [1, 3, 5, 4].map((day) => stay(day, day + 2, { owner: "x" }));
    expect(await admin.failure("book_rooms", { items })).toMatch(
      /^conflict: items\[3\]: This overlaps another booking of this call/,
    );
    expect(
      await admin.failure("book_rooms", { items: items.with(2, { ...items[2], people: 0 }) }),
    ).toBe("invalid_input: items[2].people: got 0; expected an integer, at least 1.");
    expect(await admin.failure("book_rooms", { items: Array(51).fill({}) })).toMatch(
      /^invalid_input: items: got 51 items; /,
    );
    expect((await store.bookings.search()).items).toEqual([]);
    expect(await admin.all("book_rooms", { items: items.slice(0, 3) })).toMatchObject(
      items.slice(0, 3),
    );

    const { id } = await store.hotels.create({ code: "h2", name: "Second" });
    const changes = [
      { hotel_id: id, name: "B" },
      { hotel_id: 1, latitude: 1, version: 1 },
    ];
    expect(await admin.all("update_hotels", { items: changes })).toMatchObject([
      { name: "B", version: 2 },
      { name: "First", latitude: 1, version: 2 },
    ]);
    expect(admin.host.questions).toEqual([
      expect.stringMatching(/^Do all 2 of these\?\n1\. [^]*"Second"[^]*\n2\. /),
    ]);
    expect(await admin.failure("update_hotels", { items: changes })).toMatch(
      /^conflict: items\[1\]: version 1 is stale/,
    );

    expect(
      await admin.page("get_hotels", { items: [{ code: "no" }, { code: "h2" }] }),
    ).toMatchObject({
      items: [{ name: "B" }],
      hint: 'items[0]: No hotel has code "no".',
    });
    await store.orders.create({
      owner: "x",
      lines: [{ sku: "cup", quantity: 1, unit_price: "1" }],
    });
    const both = [{ sku: "tea" }, { sku: "cup" }];
    expect(await admin.failure("delete_products", { items: both })).toMatch(
      /^conflict: items\[1\]: 1 line record refers/,
    );
    await store.orders.delete({ id: 1 });
    expect(await admin.all("delete_products", { items: both })).toMatchObject(both);
    expect((await store.products.search()).items).toEqual([]);
  });

  test.runIf(databases.includes(storage))(
    "the database holds what it can against other programs",
    async () => {
      const { store, options } = await inn();
      await store.bookings.create(stay(10, 14, { owner: "x" }));
      const insert = (from, to, status = "draft", deleted = "null") =>
        asOutsider(
          options,
          `insert into bookings (room_id, owner, people, check_in, check_out, status, deleted_at)
        values (1, 'sql', 1, '2026-${from}', '2026-${to}', '${status}', ${deleted})`,
        );
      await expect(insert("07-05", "07-05")).rejects.toThrow(/check/);
      await expect(insert("08-01", "09-05")).rejects.toThrow(/check/);
      // The other rules would need triggers, which few users of MySQL may create.
      if (storage === "mysql") return;
      await expect(insert("07-13", "07-15")).rejects.toThrow(/overlap/);
      await insert("07-13", "07-15", "cancelled");
      await insert("07-13", "07-15", "draft", "'2026-01-01T00:00:00.000000Z'");
      await insert("07-14", "07-15");
      const update = (text) => asOutsider(options, `update bookings set ${text}`);
      await expect(update("check_out = '2026-07-15' where id = 1")).rejects.toThrow(/overlap/);
      await update("status = 'confirmed' where id = 1");
      await expect(update("status = 'draft' where id = 1")).rejects.toThrow(/status cannot/);
    },
  );
});
