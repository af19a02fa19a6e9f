import fc from "fast-check";
import { expect, test } from "vitest";
import { innOn, stay, storages } from "./inn.js";
import { Model } from "./model.js";

/** Picks one of a table's ids when the step runs, or now and then one that no row has. */
const pick = fc
  .nat(40)
  .map((at) => (rows) => (at === 40 ? 9999 : (rows[at % rows.length]?.id ?? 9999)));
const guest = fc.constantFrom("ann", "bob");
const sku = fc.constantFrom("tea", "cup", "jam");
const status = fc.constantFrom("draft", "confirmed", "cancelled");
const small = (max) => fc.integer({ min: 1, max });
const some = (item, minLength = 1) => fc.array(item, { minLength, maxLength: 3 });
const span = fc.tuple(small(14), fc.constantFrom(0, 1, 1, 2, 2, 3, 5)).map(([day, nights]) => {
  const { check_in, check_out } = stay(day, day + nights);
  return { check_in, check_out };
});
const booking = fc.record({ room: pick, span, people: fc.constantFrom(1, 1, 2, 3) });
const argumentsOf = ({ room, span: dates, people }, { rooms }) => ({
  room_id: room(rooms),
  ...dates,
  people,
});

/** A step gives the caller, the tool, its arguments and the same write on the model. */
const step = (weight, parts, make) => ({
  weight,
  arbitrary: fc.tuple(...parts).map((values) => (model) => make(model, model.state, ...values)),
});

const keyed = (weight, table, tool, method, callers = fc.constant("admin")) =>
  step(weight, [pick, callers], (model, state, row, who) => {
    const id = row(state[table]);
    const write = () => model[method](id, who === "admin" ? undefined : who);
    return [who, tool, { [`${table.slice(0, -1)}_id`]: id }, write];
  });

const steps = fc.oneof(
  step(
    3,
    [
      some(
        fc.record({
          code: fc.constantFrom("a", "b", "c"),
          name: fc.constantFrom("X", "Y", "Z", undefined),
        }),
      ),
    ],
    (model, _, items) => [
      "admin",
      "sync_hotels",
      { items },
      () => items.forEach((it) => model.saveHotel(it)),
    ],
  ),
  step(3, [pick, small(4)], (model, { hotels }, hotel, beds) => {
    const room = { hotel_id: hotel(hotels), beds };
    return ["admin", "create_room", room, () => model.addRoom(room)];
  }),
  step(2, [pick, small(3)], (model, { rooms }, room, beds) => [
    "admin",
    "update_room",
    { room_id: room(rooms), beds },
    () => model.setBeds(room(rooms), beds),
  ]),
  step(
    6,
    [guest, booking, fc.option(status, { nil: undefined, freq: 2 }), fc.nat(3)],
    (model, state, who, it, given, odds) => {
      const args = { ...argumentsOf(it, state), ...(odds === 0 && given && { status: given }) };
      return [who, "book", args, () => model.book({ ...args, owner: who })];
    },
  ),
  step(4, [some(booking), guest], (model, state, all, owner) => {
    const items = all.map((it) => ({ ...argumentsOf(it, state), owner }));
    return ["admin", "book_rooms", { items }, () => items.forEach((it) => model.book(it))];
  }),
  step(
    7,
    [guest, pick, fc.oneof(span, fc.record({ status }), fc.record({ people: small(3) }), pick)],
    (model, state, who, row, change) => {
      const own = typeof change === "function" ? { room_id: change(state.rooms) } : change;
      const args = { booking_id: row(state.bookings), ...own };
      return [who, "update_booking", args, () => model.updateBooking(args, who)];
    },
  ),
  keyed(5, "bookings", "delete_booking", "deleteBooking", guest),
  keyed(5, "bookings", "restore_booking", "restoreBooking", guest),
  keyed(1, "rooms", "delete_room", "deleteRoom"),
  keyed(2, "hotels", "delete_hotel", "deleteHotel"),
  keyed(3, "hotels", "restore_hotel", "restoreHotel"),
  step(
    3,
    [
      some(
        fc.record(
          { sku, stock: fc.nat(5), price: fc.constantFrom("1.50", "20.00") },
          { requiredKeys: ["sku", "stock"] },
        ),
      ),
    ],
    (model, _, items) => [
      "admin",
      "save_products",
      { items },
      () => items.forEach((it) => model.saveProduct(it)),
    ],
  ),
  step(2, [guest, sku, small(3)], (model, _, who, key, amount) => [
    who,
    "take_stock",
    { sku: key, amount },
    () => model.takeStock(key, amount),
  ]),
  step(4, [guest, some(fc.record({ sku, quantity: small(12) }), 0)], (model, _, who, lines) => [
    who,
    "place_order",
    { lines },
    () => model.placeOrder(lines, who),
  ]),
  keyed(2, "lines", "delete_line", "deleteLine"),
  keyed(1, "orders", "delete_order", "deleteOrder"),
);

test.for(storages)("random writes do what a plain model of the rules does: %s", async (storage) => {
  const outcomes = new Set();
  const seeds = Number(process.env.RUNS ?? 3);
  for (let seed = 1; seed <= seeds; seed++) {
    // Data files belong to their project, so each run has its own.
    const { store, as } = await (await innOn(storage))();
    const callers = {
      admin: await as("admin"),
      ann: await as("guest", "ann"),
      bob: await as("guest", "bob"),
    };
    const model = new Model();
    for (const [at, make] of fc.sample(steps, { seed, numRuns: 300, unbiased: true }).entries()) {
      const [who, tool, args, write] = make(model);
      const context = { seed, at, who, tool, args };
      const code = await callers[who].codeOf(tool, args);
      expect({ ...context, code }).toEqual({ ...context, code: model.attempt(write) });
      outcomes.add(`${tool} ${code ?? "ok"}`);
      for (const table of Object.keys(model.state)) {
        const { items } = await store[table].search();
        if (table !== "products")
          model.name(
            table,
            items.map(({ id }) => id),
          );
        expect({ ...context, items }).toMatchObject({ ...context, items: model.visible(table) });
      }
    }
  }
  const refusable = ["book", "book_rooms", "update_booking", "restore_booking"];
  expect([...outcomes]).toEqual(
    expect.arrayContaining([
      ...refusable.flatMap((tool) => [`${tool} ok`, `${tool} conflict`]),
      ...["place_order", "take_stock", "delete_line", "update_room", "sync_hotels"].flatMap(
        (tool) => [`${tool} ok`, `${tool} invalid_input`],
      ),
      ...["delete_hotel", "restore_hotel"].flatMap((tool) => [`${tool} ok`, `${tool} conflict`]),
    ]),
  );
});
