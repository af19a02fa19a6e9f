import { head } from "../../support/compile.js";

// A small database with nulls, ties, decimals of several scales and text beyond ASCII.

export const shopSpec = `${head}
storage: [sqlite, postgres]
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

const customers = [
  ["Ada", "Oslo", "2024-02-29", true, 1.5, null],
  ["ada", "oslo", "2025-12-31", false, -0.25, 1],
  ["Élodie", "Paris", null, true, null, 1],
  ["Zoë 😀", null, "2026-01-01", null, 1.5, 3],
  ["O'Hara", "Oslo", "2026-03-29", true, 1e10, 4],
];

const sales = [
  [1, "paid", "99", 3, "2026-01-31T23:30:00Z", "2026-02-01T09:00:00"],
  [1, "open", "100.00", 1, "2026-02-01T00:00:00Z", null],
  [2, "paid", "1200.5", 7, "2026-03-29T00:59:59.25Z", "2026-03-29T02:30:00"],
  [3, "void", "-0.10", 0, "2026-03-29T01:00:00Z", "2026-04-01T00:00:00"],
  [null, "paid", null, 7, "2025-06-15T12:00:00Z", null],
  [3, "paid", "12345678901234567890.12", -2, "2026-10-25T00:30:00Z", "2026-10-25T02:30:00.5"],
  [2, "open", "0.20", 3, "2026-02-01T00:00:00Z", "2026-02-03T10:15:00"],
];

const recordOf = (names, row) =>
  Object.fromEntries(names.flatMap((name, at) => (row[at] === null ? [] : [[name, row[at]]])));

export async function fillShop(store) {
  for (const row of customers)
    await store.customers.create(
      recordOf(["name", "city", "joined_on", "is_active", "score", "manager_id"], row),
    );
  for (const row of sales)
    await store.sales.create(
      recordOf(["customer_id", "status", "amount", "quantity", "sold_at", "packed_at"], row),
    );
}

const literal = (value) => (value === null ? "null" : `'${String(value).replaceAll("'", "''")}'`);
const valuesOf = (rows) =>
  rows.map((row, at) => `(${[at + 1, ...row].map(literal).join()})`).join();

/** The same tables as their owner would make them in PostgreSQL. */
export const shopSql = `
  create table customers (id int primary key, name text not null, city text, joined_on date,
    is_active boolean, score float8, manager_id int);
  create table sales (id int primary key, customer_id int, status text not null, amount numeric,
    quantity int not null, sold_at timestamptz not null, packed_at timestamp);
  insert into customers values ${valuesOf(customers)};
  insert into sales values ${valuesOf(sales)};`;
