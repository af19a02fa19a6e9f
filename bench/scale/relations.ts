import { deepStrictEqual } from "node:assert";
import type { Client } from "@modelcontextprotocol/client";
import Sqlite from "better-sqlite3";
import { list } from "../../src/runtime/client/calls.js";
import { inPostgres } from "../support/postgres.js";
import { type Calls, type Place, type Subject } from "./compare.js";

const perCustomer = 20;

export const relations: Subject = { name: "orders", sizes: [12_000, 1_200_000], fill, callsOf };

/** Each order has three lines, of 1, 2 and 3 items at 1.50. They lie far apart in their table. */
async function fill({ storage, database, migrate }: Place, rows: number): Promise<void> {
  const [customers, products] = [rows / perCustomer, rows / 10];
  const insert = (table: string, count: number, values: string) =>
    `with recursive n (at) as (select 0 union all select at + 1 from n where at + 1 < ${count})
    insert into ${table} select ${values} from n;`;
  const statements = [
    insert("customers (name)", customers, "'Customer ' || at"),
    insert("products (name)", products, "'Product ' || at"),
    insert("orders (customer_id)", rows, `1 + at % ${customers}`),
    insert(
      "lines (order_id, product_id, quantity, unit_price)",
      rows * 3,
      `1 + at % ${rows}, 1 + (at + at / ${rows}) % ${products}, 1 + at / ${rows}, '1.50'`,
    ),
  ].join("\n");
  migrate();
  if (storage === "sqlite")
    return void new Sqlite(database).exec(`pragma cache_size = -500000; ${statements}`).close();
  await inPostgres(database, statements);
  await inPostgres(database, "vacuum analyze");
}

interface Order {
  readonly total: string;
  readonly lines: { readonly total: number };
  readonly products: { readonly total: number };
}

async function callsOf(client: Client, rows: number): Promise<Calls> {
  const customer = (round: number) => 1 + ((round * 104_729) % (rows / perCustomer));
  const page = async (input: object) => {
    const { items } = await list<Order>(client, "search_orders", input);
    deepStrictEqual(
      items.map(({ total, lines, products }) => [total, lines.total, products.total]),
      Array.from({ length: 20 }, () => ["9.00", 3, 3]),
    );
  };
  return {
    "first page": () => page({}),
    "a customer's orders": (round) => page({ customer_id: customer(round) }),
    "those with a line of three": (round) =>
      page({ customer_id: customer(round), min_lines_quantity: 3 }),
    async "a customer, two levels deep"(round) {
      const { content } = await client.callTool({
        name: "get_customer",
        arguments: { customer_id: customer(round) },
      });
      deepStrictEqual(JSON.stringify(content).split("9.00").length - 1, perCustomer);
    },
  };
}
