import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CannotRunError } from "../../src/diagnostics/diagnostic.js";
import { importDatabase } from "../../src/import/database/database.js";
import { script, sourceOf } from "../fixtures/database/sources.js";
import { importInto } from "../support/import.js";
import { Project } from "../support/project.js";

async function imported(sql, options) {
  const source = await sourceOf("sqlite", sql);
  const { yaml, omissions } = await source.import(options);
  return { source, omissions, ...parse(yaml) };
}

describe("an untidy file", () => {
  test("gets valid names, and the narrowest types that fit its values", async () => {
    const { entities, storage, omissions, source } = await imported(script("untidy"));
    expect(storage).toEqual({ type: "sqlite", path: "../my shop.db", managed: false });
    expect(entities.stock_item).toEqual({
      description: "What the shop sells",
      table: "Stock Items",
      tools: ["get", "search", "aggregate"],
      key: "code",
      fields: {
        code: "string",
        unit_price: { type: "number?", column: "Unit Price", description: "Before tax" },
        rate_percent: { type: "number?", column: "rate: %" },
        zarplata: { type: "decimal?", scale: 2, column: "Зарплата" },
        listed: "date?",
        seen_at: "datetime?",
        in_stock: { type: "boolean?", column: "In Stock" },
        sold_on: "string?",
        weight: "integer?",
        photo: "bytes?",
        zip: "string?",
        loose: "number?",
      },
    });
    expect(entities.visit).toEqual({
      key: [],
      fields: { page: "string?", at: "datetime?", country: "string?", hits: "integer?" },
    });
    expect(entities.tag).toMatchObject({ key: "slug", fields: { uses: "bigint?" } });
    expect(Object.keys(entities)).toEqual(["day", "page", "stock_item", "tag", "visit", "dear"]);
    expect(omissions).toEqual([
      "`broken` is left out: it cannot be read: no such table: main.gone",
      "the primary key of `tags` is empty in some rows, so its key is `slug`",
      "`visits` has no primary key, so its records can only be searched",
      "`days.day` is date but holds one value in two formats, so it is read as text",
      '`Stock Items.sold_on` is date but holds "unknown", so it is read as text',
    ]);
    expect(await source.differences()).toEqual([]);
  });

  test("is served by meaning, and stays as it was", async () => {
    const source = await sourceOf("sqlite", script("untidy"));
    const before = readFileSync(source.location);
    await source.import();
    const client = await source.serve();
    const codes = async (filters) =>
      (await client.all("search_stock_items", filters)).map(({ code }) => code);
    expect(await client.call("get_stock_item", { code: " 7" })).toMatchObject({
      unit_price: 2.5,
      zarplata: "3.00",
      listed: "2024-03-15",
      seen_at: "2024-03-15T00:00:00Z",
      in_stock: false,
      sold_on: "unknown",
    });
    expect(await codes({ listed_from: "2024-03-10", listed_to: "2024-03-31" })).toEqual([
      " 7",
      "7",
    ]);
    expect(await codes({ in_stock: true })).toEqual(["007", "7"]);
    expect(await client.all("search_visits", { limit: 1 })).toHaveLength(3);
    expect(await client.all("search_visits", { at_to: "2024-03-01T09:30:00Z" })).toMatchObject([
      { page: "/a", hits: 3 },
    ]);
    expect(await client.call("get_tag", { slug: "none" })).toMatchObject({
      uses: "9007199254740993",
    });
    expect(await client.all("search_days")).toHaveLength(2);
    expect(await client.all("search_pages")).toEqual([{ title: "Home" }]);
    expect(await client.all("search_dears")).toHaveLength(2);
    expect(readFileSync(source.location).equals(before)).toBe(true);
  });
});

test.each([
  ["x text", "'00501'), ('12'", "string?"],
  ["x text", "'+4930'), ('12'", "string?"],
  ["x varchar(4)", "'2006'", "string?"],
  ["password text", "'1234'", { type: "string?", hidden: true }],
  ["x text", "'0.12345678901234567890'", "decimal?"],
  ["x text", "'20240301'", "integer?"],
  ["x text", "'2024-03-01'), (''", "date?"],
  ["x date", "'2024-03-01 10:30'", "datetime?"],
  ["x date", "'03/04/2024'", "string?"],
  ["x integer", "0), (1", "integer?"],
  ["is_new integer", "0), (1", "boolean?"],
  ["x boolean", "'t'), (0", "boolean?"],
  ["x boolean", "0), (2", "integer?"],
  ["x integer", "1), ('n/a'", "string?"],
  ["x decimal(4, 2)", "1.234", "decimal?"],
  ["x blob sub_type text", "'words'", "string?"],
  ["x json", "'{'", "string?"],
  ["x text", "printf('%.300c', 'a')", "text?"],
  ["x text collate nocase check (x in ('a', 'b'))", "'A'), ('a'", "string?"],
  ["x text check ([x] is null or `x` in ('a', 'b'))", "'a'", "string?"],
  [
    "x text /* check (x in ('c')) */ check (x is null or x in ('a'))",
    "'a'",
    { enum: ["a"], optional: true },
  ],
  ["x text check (x not in ('a', 'b'))", "'c'", "string?"],
])("the column `%s` holding (%s) is %j", async (column, values, field) => {
  const { entities } = await imported(
    `create table t (id integer primary key, ${column}); insert into t (${column.split(" ")[0]}) values (${values})`,
  );
  expect(Object.values(entities.t.fields)[1]).toEqual(field);
});

test("a huge table is judged by its oldest and newest rows, and the import says so", async () => {
  const { entities, omissions } = await imported(`
    create table readings (id integer primary key, level integer);
    with recursive n (i) as (select 1 union all select i + 1 from n where i < 120000)
    insert into readings select i, iif(i = 120000, 0.5, 1) from n`);
  expect(entities.reading.fields.level).toBe("number?");
  expect(omissions).toEqual([
    "the types of `readings` are judged by its first 100,000 rows and its newest",
  ]);
});

describe("a framework's schema", () => {
  test("keeps its keys, references, defaults and limits, and names what it cannot", async () => {
    const { entities, omissions, source } = await imported(script("shop.sqlite"), { write: true });
    expect(entities.order_line).toEqual({
      table: "OrderLine",
      summary: ["position", "order_id", "order.buyer_email", "sku", "price", "quantity", "total"],
      tools: ["get", "search", "create", "update", "delete", "aggregate"],
      unique: [["order_id", "sku"]],
      key: ["order_id", "position"],
      fields: {
        position: "integer",
        order_id: { ref: "order", onDelete: "cascade", column: "OrderId" },
        sku: "string",
        price: { type: "decimal", scale: 2, default: "4.50" },
        quantity: { type: "integer", default: 1 },
        total: { type: "number?", readOnly: true },
      },
    });
    expect(entities.user.fields).toEqual({
      id: { auto: "increment" },
      email: { type: "string", maxLength: 80, unique: true },
      password_digest: { type: "string", hidden: true },
      role: { enum: ["member", "o'clock", "admin"], default: "member" },
      admin: { type: "boolean", default: false },
      created_at: { auto: "created" },
    });
    expect(entities.user.tools).not.toContain("create");
    expect(entities.profile.fields.user_id).toEqual({ ref: "user", onDelete: "cascade" });
    expect(entities.session).toMatchObject({ key: "rowid", fields: { token: { hidden: true } } });
    expect(entities.hit.fields.visitor.hidden).toBe(true);
    expect(omissions).toEqual([
      "`schema_migrations` is left out as internal to a tool or an extension, unless named by `--only`",
      "the unique index `users_lower_email` is partial or on an expression, so only the database enforces it",
      "the primary key of `sessions` looks like a secret, so its key is `rowid`, which a VACUUM may renumber",
      "the foreign key from `hits.visitor` to `sessions` is not a `ref`: it does not refer to that entity's key",
      "the foreign key from `Order.BuyerEmail` to `users` is not a `ref`: it does not refer to that entity's key",
      "the foreign key from `refunds.order_id, position` to `OrderLine` is not a `ref`: it has several columns",
      expect.stringMatching(/`stores.manager_id` to `staff` .* cycle of required references/),
      '`OrderLine` has the check `"Price" >= 0`, which only the database enforces',
    ]);
    expect(await source.differences()).toEqual([]);
  });

  test("has no tool that writes unless that is asked for, and is on demand past 40 tools", async () => {
    const reading = await imported(script("shop.sqlite"));
    const kinds = Object.values(reading.entities).flatMap(({ tools = [] }) => tools);
    expect(new Set(kinds)).toEqual(new Set(["get", "search", "aggregate"]));
    expect(reading.entities.user.fields.email).toEqual({ type: "string", unique: true });
    expect(reading.discovery).toBeUndefined();
    expect((await imported(script("shop.sqlite"), { write: true })).discovery).toBe("on_demand");
  });

  test("is written through tools, with the database's own defaults", async () => {
    const { source, omissions } = await imported(script("shop.sqlite"), {
      write: true,
      only: ["order*", "sessions"],
    });
    expect(omissions).toContain(
      "the foreign key from `Order.UserId` to `users` is not a `ref`: that table is not in the spec",
    );
    const client = await source.serve();
    const order = await client.call("create_order", { extras: '{"gift":true}' });
    expect(order).toMatchObject({
      order_id: 1,
      placed: expect.stringMatching(/Z$/),
      extras: { gift: true },
    });
    expect(
      await client.call("create_order_line", { order_id: 1, position: 1, sku: "a", quantity: 2 }),
    ).toMatchObject({ price: "4.50", total: 9 });
    expect(await client.call("update_session", { rowid: 1, user_id: 1 })).toEqual({
      rowid: 1,
      user_id: 1,
    });
    await client.call("delete_order", { order_id: 1 });
    expect(await client.all("search_order_lines")).toEqual([]);
  });
});

test("a secret is hidden as a number or as JSON too, and its default stays out of the spec", async () => {
  const { entities, source } = await imported(
    `create table people (id integer primary key, name text, ssn integer, credentials json, salt integer, password text not null default 'changeme');
     insert into people values (1, 'Ann', 123456789, '{"key":"k"}', 5, 'p')`,
    { write: true },
  );
  expect(JSON.stringify(entities)).not.toContain("changeme");
  const client = await source.serve();
  expect(await client.call("get_person", { person_id: 1 })).toEqual({
    id: 1,
    name: "Ann",
    salt: 5,
  });
  expect(await client.call("create_person", { name: "Bo" })).toEqual({ id: 2, name: "Bo" });
});

test.each([
  ["dump.sql", "run the script into a database"],
  ["book.xlsx", "known by their extension: .prisma, .xlsx, .csv"],
])("%s is refused with advice", async (file, advice) => {
  const project = new Project({ [file]: "some words ".repeat(100) });
  const error = await importInto(project, importDatabase, file).catch((it) => it);
  expect(JSON.stringify([error.message, error])).toContain(advice);
});

test.each([
  ["words.db", /words\.db is not an SQLite database/],
  ["absent.db", /absent\.db does not exist/],
  ["empty.db", /empty\.db has no tables/],
])("%s is refused", async (file, message) => {
  const project = new Project({ "words.db": "some words ".repeat(100), "empty.db": "" });
  const error = await importInto(project, importDatabase, file).catch((it) => it);
  expect(error).toBeInstanceOf(CannotRunError);
  expect(error.message).toMatch(message);
  expect(project.has("absent.db")).toBe(false);
});

test("a selection that leaves nothing is refused", async () => {
  await expect(imported("create table t (x)", { exclude: ["*"] })).rejects.toThrow(
    /no table of .* is left/,
  );
});

test("a chain of keys that are references is judged by the type at its end", async () => {
  const { entities, source } = await imported(`
    create table a (id primary key references b); insert into a values ('x');
    create table b (id text primary key references c);
    create table c (id integer primary key)`);
  expect([entities.a.fields.id, entities.b.fields.id]).toEqual(["string", { ref: "c" }]);
  expect(await source.differences()).toEqual([]);
});
