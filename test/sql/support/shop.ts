import { head } from "../../support/compile.js";
import { databases, realMysql } from "../../support/mysql.js";
import { freshStore, realPostgres } from "../../support/postgres.js";
import { Project } from "../../support/project.js";
import { open } from "../../support/server.js";
import { ownedDatabase } from "../../support/unmanaged.js";

// A small database with nulls, ties, decimals of several scales and text beyond ASCII.

export const shopSpec = `${head}
storage: [${databases.join(", ")}]
entities:
  customer:
    fields:
      name: string
      city: string?
      joined_on: date?
      is_active: boolean?
      score: number?
      manager_id: { ref: customer, optional: true }
  sale:
    fields:
      customer_id: { ref: customer, optional: true }
      status: { enum: [open, paid, void] }
      amount: decimal?
      quantity: integer
      sold_at: datetime
      packed_at: { type: datetime, zone: false, optional: true }
`;

const someCustomers = [
  ["Ada", "Oslo", "2024-02-29", true, 1.5, null],
  ["ada", "oslo", "2025-12-31", false, -0.25, 1],
  ["Élodie", "Paris", null, true, null, 1],
  ["Zoë 😀", null, "2026-01-01", null, 1.5, 3],
  ["O'Hara", "Oslo", "2026-03-29", true, 1e10, 4],
];

const someSales = [
  [1, "paid", "99", 3, "2026-01-31T23:30:00Z", "2026-02-01T09:00:00"],
  [1, "open", "100.00", 1, "2026-02-01T00:00:00Z", null],
  [2, "paid", "1200.5", 7, "2026-03-29T00:59:59.25Z", "2026-03-29T02:30:00"],
  [3, "void", "-0.10", 0, "2026-03-29T01:00:00Z", "2026-04-01T00:00:00"],
  [null, "paid", null, 7, "2025-06-15T12:00:00Z", null],
  [3, "paid", "12345678901234567890.12", -2, "2026-10-25T00:30:00Z", "2026-10-25T02:30:00.5"],
  [2, "open", "0.20", 3, "2026-02-01T00:00:00Z", "2026-02-03T10:15:00"],
];

export const shopRows = { customers: someCustomers, sales: someSales };

/** Rows whose every value is one of those above, so that there are many ties. */
export function randomRows(random) {
  const mixed = (rows) => rows[0].map((_, at) => random.pick(rows)[at]);
  const customers = random.several(9, (at) => [
    ...mixed(someCustomers).slice(0, -1),
    random.below(at + 1) || null,
  ]);
  const sales = random.several(20, () => [random.below(8) || null, ...mixed(someSales).slice(1)]);
  return { customers, sales };
}

const fields = {
  customers: ["name", "city", "joined_on", "is_active", "score", "manager_id"],
  sales: ["customer_id", "status", "amount", "quantity", "sold_at", "packed_at"],
};

export async function fillShop(store, rows = shopRows) {
  for (const [table, names] of Object.entries(fields))
    for (const row of rows[table])
      await store[table].create(
        Object.fromEntries(
          names.flatMap((name, at) => (row[at] === null ? [] : [[name, row[at]]])),
        ),
      );
}

const literal = (value) =>
  typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
const valuesOf = (rows) =>
  rows.map((row, at) => `(${[at + 1, ...row].map(literal).join()})`).join();

/** The same tables as their owner would make them. SQLite would round a decimal in a column of numbers. */
export function shopSql(rows = shopRows, storage = "postgres") {
  return `
    create table customers (id int primary key, name text not null, city text, joined_on date,
      is_active boolean, score float8, manager_id int);
    create table sales (id int primary key, customer_id int, status text not null,
      amount ${storage === "sqlite" ? "text" : "numeric"}, quantity int not null, sold_at timestamptz not null, packed_at timestamp);
    create index by_score on customers (score);
    create index by_day on customers (joined_on);
    create index by_customer on sales (customer_id);
    create index by_amount on sales (amount);
    create index by_time on sales (sold_at);
    insert into customers values ${valuesOf(rows.customers)};
    insert into sales values ${valuesOf(rows.sales)};`;
}

/** The storages of `shopOn`. PGlite has one session, so it cannot keep two shops open. */
export const storages = [
  "sqlite",
  "unmanaged sqlite",
  ...(realPostgres ? ["postgres", "unmanaged postgres"] : []),
  ...(realMysql ? ["mysql", "unmanaged mysql"] : []),
];

/** Generates a spec for one of the `storages`, and returns a function that opens it on some rows. */
export async function shopOn(storage, spec) {
  const type = storage.split(" ").at(-1);
  const unmanaged = `storage: { type: ${type}, managed: false${type === "sqlite" ? ", path: shop.db" : ""} }`;
  const text =
    type === storage
      ? spec
      : spec.replace(/^storage: .*/m, unmanaged).replace(/^ *indexes: .*\n/gm, "");
  const project = await new Project({ "specs/s.yaml": text }).generate();
  return async (rows) => {
    if (type !== storage)
      return open(project, "s", (await ownedDatabase(type, shopSql(rows, type))).options);
    const opened = await open(project, "s", await freshStore(type));
    await fillShop(opened.backend.store, rows);
    return opened;
  };
}
