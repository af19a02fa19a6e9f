import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { databases, unscaled } from "../support/mysql.js";
import { freshStore, inPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

const spec = (name, tools) => `
mcpgen: 1
name: ${name}
storage: { type: [${databases.join()}], path: ../old.db, managed: false }
entities:
  shop:
    key: code
    fields: { code: string, title: string? }
  sale:
    tools: ${tools}
    fields:
      shop_code: { ref: shop, optional: true }
      day: date?
      paid: boolean?
      amount: decimal?
      units: integer?
      seen_at: datetime?
      state: string?
      doubled: { type: integer?, readOnly: true }
      photo: bytes?
  big_sale:
    key: []
    fields: { day: date?, units: integer? }
tools:
  sales_by_shop: { search: sale, filters: [shop_code.title], returns: [id, shop_code.title] }
`;

const tables = (key, seconds, blob) => `
  create table shops (code text primary key, title text);
  create table sales (
    id ${key}, shop_code text references shops, day text, paid text, amount text, units text, seen_at ${seconds},
    state text not null default 'new' check (state <> 'bad'), doubled integer generated always as (id * 2) stored, photo ${blob}
  );
  create view big_sales as select day, units from sales where id > 2;
  insert into shops values ('007', 'Bond'), (' 7', 'Spaced'), ('7', 'Plain');
  insert into sales (shop_code, day, paid, amount, units, seen_at) values
    ('007', '2026-03-02', 'Y', '10.50', '3', 1772443800),
    (' 7', '01.03.2026', 'n', '9', ' 12 ', null),
    ('7', '2026/3/3', 'TRUE', '1e2', '4.0', 1772443800000),
    (null, '2026-03-01 23:30:00', '0', '', 'n/a', 5),
    (null, '2026-02-30', 'maybe', 'free', '2.5', null),
    (null, '03/04/2026', null, null, null, null);`;

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/a.yaml": spec("writer", "[get, search, create, update, delete, aggregate]"),
    "specs/b.yaml": spec("reader", "[get, search]"),
  }).generate();
});

/** A generated column of MySQL cannot read the key, so a trigger fills in what the next key gives. */
const forMysql = (statements) =>
  statements
    .replace("references shops", "references shops (code)")
    .replace(" generated always as (id * 2) stored", "")
    .replace(
      "create view",
      "create trigger doubling before insert on sales for each row set new.doubled = 2 * (select count(*) + 1 from sales); $&",
    );

/** A database with these statements run, and a way to look into it as its owner. */
async function database(storage, statements) {
  const { scratch, ...options } = await freshStore(storage);
  if (storage === "postgres") {
    const query = (text) => inPostgres({ ...options, scratch }, text);
    await query(statements ?? tables("serial primary key", "bigint", "bytea"));
    // With tables in it already, the throwaway schema is served as it is.
    return { options: { ...options, scratch }, query };
  }
  if (storage === "mysql")
    return ownedDatabase(
      storage,
      forMysql(statements ?? tables("serial primary key", "bigint", "blob")),
    );
  const file = `${scratch}/old.db`;
  new Sqlite(file).exec(statements ?? tables("integer primary key", "integer", "blob")).close();
  return {
    options: { storage, database: file },
    query: (text) => new Sqlite(file).prepare(text).raw().all(),
  };
}

describe.for(databases)("on %s", (storage) => {
  async function served() {
    const { options, query } = await database(storage);
    const server = await serve(project, "writer", options);
    return {
      server,
      query,
      ids: async (args) =>
        (await server.all("search_sales", { limit: 1, ...args })).map(({ id }) => id),
    };
  }

  test("values are shown by their meaning, or else as they are stored", async () => {
    const { server } = await served();
    const records = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((id) => server.call("get_sale", { sale_id: id })),
    );
    expect(
      records.map(({ day, paid, amount, units, seen_at: seen }) => [
        day,
        paid,
        amount,
        units,
        seen,
      ]),
    ).toEqual([
      ["2026-03-02", true, "10.50", 3, "2026-03-02T09:30:00Z"],
      ["2026-03-01", false, "9", 12, undefined],
      ["2026-03-03", true, "100", 4, "2026-03-02T09:30:00Z"],
      ["2026-03-01", false, undefined, "n/a", "5"],
      ["2026-02-30", "maybe", "free", "2.5", undefined],
      ["03/04/2026", undefined, undefined, undefined, undefined],
    ]);
  });

  test("filters, sorts and sums go by meaning, and leave out what has none", async () => {
    const { server, ids } = await served();
    expect(await ids({ day_from: "2026-03-01", day_to: "2026-03-02" })).toEqual([1, 2, 4]);
    expect(await ids({ seen_at_from: "2026-03-02T10:30:00+01:00" })).toEqual([1, 3]);
    expect(await ids({ paid: false })).toEqual([2, 4]);
    expect(await ids({ min_units: 4 })).toEqual([2, 3]);
    expect(await ids({ sort: "day" })).toEqual([2, 4, 1, 3, 5, 6]);
    expect(await ids({ sort: "-amount" })).toEqual([3, 1, 2, 4, 5, 6]);
    expect(await ids({ sort: "-id" })).toEqual([6, 5, 4, 3, 2, 1]);
    expect(
      await server.all("aggregate_sales", {
        group_by: ["paid"],
        metrics: ["count", "sum_amount", "max_units"],
      }),
    ).toEqual([
      { paid: false, count: 2, sum_amount: "9", max_units: 12 },
      { paid: true, count: 2, sum_amount: unscaled(storage, "110.50"), max_units: 4 },
      { count: 2 },
    ]);
  });

  test("keys with spaces and leading zeros stay apart, and a view is paged through", async () => {
    const { server } = await served();
    expect(await server.call("get_shop", { code: " 7" })).toEqual({ code: " 7", title: "Spaced" });
    expect(await server.all("search_shops", { limit: 1 })).toHaveLength(3);
    expect(await server.all("sales_by_shop", { shop_code_title: "Bond" })).toEqual([
      { id: 1, "shop_code.title": "Bond" },
    ]);
    expect(
      new Set((await server.all("search_big_sales", { limit: 1 })).map(({ day }) => day)).size,
    ).toBe(4);
  });

  test("a write is spelled as the owner spells it, and gets the database's defaults and rules", async () => {
    const { server, query } = await served();
    const sale = { day: "2026-04-05", paid: false, seen_at: "2026-03-02T09:30:01Z", photo: "/9j/" };
    expect(await server.call("create_sale", sale)).toEqual({
      ...sale,
      id: 7,
      state: "new",
      doubled: 14,
      photo: { bytes: 3 },
    });
    expect(
      (
        await query(
          `select day, paid, cast(seen_at as ${storage === "mysql" ? "char" : "text"}) from sales where id = 7`,
        )
      )[0],
    ).toEqual(["2026-04-05", "N", "1772443801"]);
    expect(await server.call("update_sale", { sale_id: 5, units: 1 })).toMatchObject({
      units: 1,
      day: "2026-02-30",
    });
    expect(await server.failure("update_sale", { sale_id: 1, state: "bad" })).toMatch(
      /^invalid_input: The database refused: .*(?:check|constraint)/i,
    );
    expect(await server.failure("update_sale", { sale_id: 1, clear: ["state"] })).toMatch(
      /^invalid_input: The database refused: .*null/i,
    );
    expect(await server.call("delete_sale", { sale_id: 5 })).toMatchObject({
      deleted: { amount: "free" },
    });
  });

  test.for([
    ["2026/3/1", "2026/4/5"],
    ["01.03.2026", "05.04.2026"],
    ["2026/03/01 09:30", "2026/04/05 00:00:00"],
    ["25/03/2026", "2026-04-05"],
  ])("beside %s, a day is written as %s", async ([sample, written]) => {
    const key = storage === "sqlite" ? "integer primary key" : "serial primary key";
    const { options, query } = await database(
      storage,
      `${tables(key, "bigint", "bytea")} update sales set day = '${sample}'`,
    );
    const server = await serve(project, "writer", options);
    const day = "2026-04-05";
    expect(await server.call("create_sale", { day })).toMatchObject({ day });
    expect(await query("select day from sales where id = 7")).toEqual([[written]]);
    expect(await server.all("search_sales", { day_from: day })).toMatchObject([{ id: 7 }]);
  });

  test("a missing table or column stops the start, and each is named", async () => {
    const { options } = await database(storage, "create table shops (code text, titel text)");
    await expect(open(project, "reader", options)).rejects.toThrow(
      "shops has no column title (it has titel); there is no table sales; there is no table big_sales.",
    );
  });
});

test("on SQLite, keys and values of mixed types are each reached once", async () => {
  const { options } = await database(
    "sqlite",
    `create table shops (code primary key, title) without rowid;
     insert into shops values (7, 1.5), ('7', x'4869'), (10, x'ff'), (9007199254740993, ''), ('a', null), (x'00ff', 'b'), (2.5, 'c');
     create table sales (id integer primary key, shop_code, day, paid, amount numeric, units integer, seen_at, state, doubled, photo);
     insert into sales (day, amount, units, seen_at, photo) values ('1 Mar 2026', 2, 'many', 2461101.5, 'text'), (20260302, 0.1, 7, 'March 3, 2026 9:30 PM', null);
     create view big_sales as select day, units from sales;`,
  );
  const server = await serve(project, "writer", options);
  for (const sort of ["code", "-code"])
    expect(await server.all("search_shops", { limit: 1, sort })).toHaveLength(7);
  expect(await server.call("get_shop", { code: "9007199254740993" })).toEqual({
    code: "9007199254740993",
    title: "",
  });
  expect(await server.all("search_sales", { sort: "amount" })).toEqual([
    { id: 2, day: "2026-03-02", amount: "0.1", units: 7, seen_at: "2026-03-03T21:30:00Z" },
    { id: 1, day: "2026-03-01", amount: "2", units: "many", seen_at: "2026-03-02T00:00:00Z" },
  ]);
  expect(await server.all("search_sales", { min_units: 1 })).toMatchObject([{ id: 2 }]);
  expect(await server.failure("create_sale", { amount: "12345678901234567890.1" })).toContain(
    "more digits than the column amount can keep",
  );
});

test("a server that only reads leaves the file as it is, and never makes one", async () => {
  const { options } = await database("sqlite");
  const before = readFileSync(options.database);
  const server = await serve(project, "reader", options);
  expect(await server.all("search_sales", { query: "NEW" })).toHaveLength(6);
  await expect(server.store.shops.create({ code: "x" })).rejects.toThrow("read-only");
  expect(readFileSync(options.database).equals(before)).toBe(true);
  expect(readdirSync(dirname(options.database))).toEqual([basename(options.database)]);
  await expect(open(project, "reader", { storage: "sqlite" })).rejects.toThrow(
    /^There is no database at .*old\.db\.$/,
  );
  expect(project.has("specs/migrations")).toBe(false);
});

test("PostgreSQL's own types are read and written", async () => {
  const typed = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: postgres, managed: false }
entities:
  thing:
    tools: crud
    key: code
    fields:
      code: string
      mood: { enum: [sad, glad] }
      tags: { type: string, list: true }
      times: { type: datetime?, list: true }
      weight: number
      price: decimal
      address: string
      year: integer
      until: date?
      details: json?
`,
  }).generate();
  const { options } = await database(
    "postgres",
    `create type mood as enum ('sad', 'glad'); create domain year as integer;
     create table things (code char(4) primary key, mood mood, tags varchar(9)[], times timestamptz[], weight real, price money, address inet, year year, until date, details jsonb);
     insert into things values ('a', 'glad', '{x,"y z"}', '{2026-03-01 10:30+01}', 0.1, 1234.5, '10.0.0.0/8', 2026, 'infinity', '{"n": 9007199254740993}')`,
  );
  const server = await serve(typed, "s", options);
  const thing = {
    code: "a",
    mood: "glad",
    tags: ["x", "y z"],
    times: ["2026-03-01T09:30:00Z"],
    weight: 0.1,
    price: "1234.50",
    address: "10.0.0.0/8",
    year: 2026,
  };
  expect(await server.call("get_thing", { code: "a" })).toEqual({
    ...thing,
    until: "infinity",
    details: { n: "9007199254740993" },
  });
  const second = { ...thing, code: "b", mood: "sad" };
  expect(await server.call("create_thing", second)).toEqual(second);
  const filters = {
    tags: "y z",
    times: thing.times[0],
    max_weight: 0.1,
    min_price: "1234.5",
    address: thing.address,
    min_year: 2026,
  };
  for (const sort of ["code", "weight", "price", "until"])
    expect(await server.all("search_things", { ...filters, sort, limit: 1 })).toMatchObject([
      { code: "a" },
      { code: "b" },
    ]);
  expect(await server.all("search_things", { mood: "sad" })).toEqual([second]);
  expect(await server.failure("update_thing", { code: "b", address: "nowhere" })).toMatch(
    /^invalid_input: /,
  );
});

describe("in PostgreSQL", () => {
  let probes;
  beforeAll(async () => {
    probes = await new Project({
      "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: postgres, managed: false }
entities:
  probe:
    tools: [search, aggregate]
    fields: { address: string, cost: decimal, load: number }
tools:
  day_of: { description: A day., sql: "select cast(:text as date) as day", input: { text: string }, output: { day: date } }
`,
    }).generate();
  });

  async function served(more = "") {
    const { options } = await database(
      "postgres",
      `create table probes (id serial primary key, address inet not null, cost numeric not null, load float8 not null);
       insert into probes (address, cost, load) values
         ('10.0.0.1', 'NaN', 1), ('10.0.0.0/8', 1.5, 'NaN'), ('::1', 2.5, '-Infinity'), ('10.0.0.1/24', 'NaN', 2);
       ${more}`,
    );
    const server = await serve(probes, "s", options);
    const ids = async (args) =>
      (await server.all("search_probes", { limit: 1, ...args })).map(({ id }) => id);
    return { server, ids };
  }

  test("an address reads as it was written", async () => {
    const { server, ids } = await served();
    expect((await server.all("search_probes")).map(({ address }) => address)).toEqual([
      "10.0.0.1",
      "10.0.0.0/8",
      "::1",
      "10.0.0.1/24",
    ]);
    expect(await ids({ address: "10.0.0.1" })).toEqual([1]);
  });

  test.for([
    ["without", ""],
    ["with", "create index on probes (cost); create index on probes (load)"],
  ])("NaN is shown, and counts as empty, %s an index", async ([, indexes]) => {
    const { server, ids } = await served(indexes);
    expect((await server.all("search_probes"))[0]).toMatchObject({ cost: "NaN" });
    expect(
      await server.all("aggregate_probes", {
        metrics: ["sum_cost", "max_cost", "avg_load", "min_load"],
      }),
    ).toEqual([{ sum_cost: "4.0", max_cost: "2.5", avg_load: 1.5, min_load: 1 }]);
    expect(await ids({ min_cost: "2" })).toEqual([3]);
    expect(await ids({ sort: "-cost" })).toEqual([3, 2, 1, 4]);
    expect(await ids({ sort: "load" })).toEqual([1, 4, 2, 3]);
  });

  test.for(["soon", "2026-02-30"])("the day %s is refused, and not quoted", async (text) => {
    const { server } = await served();
    expect(await server.failure("day_of", { text })).toBe(
      "invalid_input: The database refused: a value does not have the form that its column needs. Nothing was changed.",
    );
  });
});
