import { beforeAll, describe, expect, test, vi } from "vitest";
import { fixture, Project } from "../support/project.js";
import { serve } from "../support/server.js";

const project = new Project({ "specs/shop.yaml": fixture("test/fixtures/shop.yaml") });
const tea = { sku: "TEA-0001", name: "Tea", price: "3.50" };

beforeAll(() => project.generate());

describe.for(["1.x", "2.x"])("a %s client", (sdk) => {
  test("has values of the wrong JSON type converted, and strings left alone", async () => {
    const shop = await serve(project, "shop", { sdk });
    const given = {
      ...tea,
      price: 42,
      weight: "0.5",
      in_stock: "false",
      tags: '["spa"]',
      size: '{"width": "3"}',
      notes: "[1]",
    };
    expect(await shop.call("create_product", given)).toMatchObject({
      price: "42.00",
      weight: 0.5,
      in_stock: false,
      tags: ["spa"],
      size: { width: 3 },
      notes: "[1]",
    });
    for (let at = 0; at < 6; at++)
      await shop.call("create_customer", { name: `c${at}`, zip: "00501" });
    const { items } = await shop.page("search_customers", {
      limit: "5",
      zip: "00501",
      fields: '["zip"]',
    });
    expect(items).toEqual(Array.from({ length: 5 }, () => ({ zip: "00501" })));
  });

  test("may send null, an empty string or no arguments at all for no filter", async () => {
    const shop = await serve(project, "shop", { sdk });
    await shop.call("create_reading", { city: "Oslo", date: "2026-01-01", degrees: -3 });
    const blank = {
      city: null,
      date_from: "",
      min_degrees: "",
      query: null,
      sort: null,
      limit: null,
      cursor: "",
    };
    expect(await shop.call("search_readings", blank)).toMatchObject({ total: 1 });
    expect(
      (await shop.client.callTool({ name: "search_readings" })).structuredContent,
    ).toMatchObject({ total: 1 });
  });

  test.for(["get_product", "delete_product"])("gets not_found as text from %s", async (tool) => {
    const shop = await serve(project, "shop", { sdk });
    expect(await shop.failure(tool, { product_id: 9 })).toBe(
      "not_found: No product has product_id 9. Look it up with search_products.",
    );
  });

  test("gets a protocol error with a suggestion for an unknown tool", async () => {
    const shop = await serve(project, "shop", { sdk });
    await expect(shop.client.callTool({ name: "get_prodct" })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("Did you mean get_product?"),
    });
  });
});

test("one error names every wrong argument, what came and what would do", async () => {
  const shop = await serve(project, "shop");
  expect(
    await shop.failure("create_product", {
      nme: "Tea",
      sku: "tea",
      price: "1.234",
      category: "Food",
      size: { width: 0 },
    }),
  ).toBe(
    [
      "invalid_input: nme: unknown argument; use name.",
      'sku: got "tea"; expected a string, matching ^[A-Z]{3}-\\d{4}$.',
      "name: missing; expected a string, 2 to 300 characters.",
      'category: got "Food"; expected one of "food", "drink", "other".',
      'price: got "1.234"; expected a decimal as a string, like "12.5", 0 to 99999.99, at most 2 decimal places.',
      "size.width: got 0; expected an integer, at least 1.",
    ].join("\n"),
  );
  expect(await shop.failure("get_product", { product_id: "Tea" })).toBe(
    'invalid_input: product_id: got "Tea"; expected an integer.\nLook it up with search_products.',
  );
});

test("hidden and read-only fields cannot be set, and hidden ones are nowhere to be seen", async () => {
  const shop = await serve(project, "shop");
  expect(await shop.refused("create_product", { ...tea, cost: "1", rating: 5 })).toEqual([
    "cost",
    "rating",
  ]);
  await shop.store.products.create({ ...tea, cost: "1.77" });
  const seen = [
    await shop.client.listTools(),
    await shop.call("search_products"),
    await shop.call("delete_product", { product_id: 1 }),
  ];
  expect(JSON.stringify(seen)).not.toMatch(/cost|1\.77|source|chat/);
});

test("an update writes only what it is given, and empties only what `clear` names", async () => {
  const shop = await serve(project, "shop");
  await shop.call("create_product", {
    ...tea,
    category: "drink",
    weight: 1,
    notes: "Green",
    size: { width: 3, height: 4 },
  });
  const changed = await shop.call("update_product", {
    product_id: 1,
    category: null,
    weight: null,
    size: { width: 5, height: null },
    extra: "{}",
    clear: ["notes"],
  });
  expect(changed).toMatchObject({
    category: "drink",
    weight: 1,
    size: { width: 5, height: 4 },
    extra: {},
    version: 2,
  });
  expect(changed).not.toHaveProperty("notes");
  expect(
    await shop.failure("update_product", {
      product_id: 1,
      notes: null,
      size: { width: null },
      clear: [],
    }),
  ).toMatch(/^invalid_input: Nothing to change/);
  expect(
    await shop.failure("update_product", { product_id: 1, weight: 2, clear: ["weight"] }),
  ).toContain("both given and named in clear");
});

test("a conflict names the field and not the other record, and changes nothing", async () => {
  const shop = await serve(project, "shop");
  await shop.call("create_product", tea);
  const coffee = await shop.call("create_product", { ...tea, sku: "COF-0001", name: "Coffee" });
  expect(await shop.failure("update_product", { product_id: 2, sku: tea.sku, name: "New" })).toBe(
    'conflict: Another product already has sku "TEA-0001". get_product shows what is stored now.',
  );
  expect(await shop.call("get_product", { product_id: 2 })).toEqual(coffee);
});

test("of two updates from the same version, one wins", async () => {
  const shop = await serve(project, "shop");
  await shop.call("create_product", tea);
  const update = (name) =>
    shop.client.callTool({
      name: "update_product",
      arguments: { product_id: 1, name, version: 1 },
    });
  const replies = await Promise.all([update("Left"), update("Right")]);
  expect(replies.map(({ isError }) => isError)).toEqual([undefined, true]);
  expect(replies[1].content[0].text).toMatch(
    /^conflict: version 1 is stale: the product is at 2\./,
  );
});

test("an unexpected failure gives a reference to the log, and none of its text", async () => {
  const shop = await serve(project, "shop");
  shop.backend.storeFor = () => ({
    products: { get: () => Promise.reject(new Error("select secret from /srv/db")) },
  });
  const log = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const text = await shop.failure("get_product", { product_id: 1 });
  const { request: reference, cause } = JSON.parse(log.mock.lastCall[0]);
  log.mockRestore();
  expect(text).toBe(
    `internal: The server failed. Its log has the cause under reference ${reference}.`,
  );
  expect(cause).toContain("select secret");
});

describe("values", () => {
  test("ids past 2^53 are exact in results, arguments and cursors", async () => {
    const shop = await serve(project, "shop");
    const ids = ["9007199254740992", "9007199254740993"];
    for (const id of ids) await shop.call("create_account", { account_id: id, balance: id });
    expect(await shop.all("search_accounts", { limit: 1 })).toEqual(
      ids.map((id) => ({ id, balance: id })),
    );
    expect(await shop.call("get_account", { account_id: ids[1] })).toMatchObject({ id: ids[1] });
    expect(await shop.refused("get_account", { account_id: 2 ** 53 })).toEqual(["account_id"]);
  });

  test("decimals come back digit for digit, and compare as numbers", async () => {
    const shop = await serve(project, "shop");
    const balances = [
      "-2",
      "9.5",
      "10",
      "12345678901234567890.0123456788",
      "12345678901234567890.0123456789",
    ];
    for (const [at, balance] of balances.entries())
      await shop.call("create_account", { account_id: 9 - at, balance });
    const found = async (args) =>
      (await shop.all("search_accounts", { sort: "balance", limit: 2, ...args })).map(
        ({ balance }) => balance,
      );
    expect(await found({})).toEqual(balances);
    expect(await found({ min_balance: balances[4] })).toEqual([balances[4]]);
    expect(await found({ min_balance: "9.50", max_balance: 10 })).toEqual(["9.5", "10"]);
  });

  test("times come back in UTC, and wall times as they were given", async () => {
    const shop = await serve(project, "shop");
    const account = await shop.call("create_account", {
      account_id: 1,
      balance: 0,
      opened: "2026-03-01T01:30:00.25+09:00",
    });
    expect(account.opened).toBe("2026-02-28T16:30:00.25Z");
    expect(await shop.call("search_accounts", { opened_to: "2026-02-28T16:30:00Z" })).toMatchObject(
      { total: 0 },
    );
    expect(
      await shop.call("create_customer", { name: "A", last_visit: "2026-03-29T02:30:00" }),
    ).toMatchObject({ last_visit: "2026-03-29T02:30:00" });
  });

  test("the id of a deleted record is not given to another", async () => {
    const shop = await serve(project, "shop");
    await shop.call("create_product", tea);
    await shop.call("delete_product", { product_id: 1 });
    expect(await shop.call("create_product", tea)).toMatchObject({ id: 2 });
  });
});

test("an error points to the argument or the tool that was meant", async () => {
  const shop = await serve(project, "shop");
  await shop.call("open_ticket", { title: "Leak" });
  expect(await shop.failure("search_products", { price: 5 })).toContain(
    "use min_price or max_price",
  );
  expect(await shop.failure("edit_ticket", { ticket_id: 1, status: "closed" })).toContain(
    "To change status, use close_ticket or reopen_ticket.",
  );
  expect(await shop.failure("reopen_ticket", { ticket_id: 1 })).toBe(
    "not_found: ticket 1 has status open; this tool needs closed.",
  );
  expect(await shop.call("search_products", { fields: [] })).toEqual(
    await shop.call("search_products"),
  );
});
