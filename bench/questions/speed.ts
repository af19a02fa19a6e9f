import { deepStrictEqual } from "node:assert";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { stop } from "../support/clients.js";
import { median, printTable } from "../support/figures.js";
import { inPostgres, urlOf } from "../support/postgres.js";
import { temporaryProject } from "../support/project.js";
import { ask, importedServer, rowsIn } from "../support/servers.js";

const rounds = Number(process.env["ROUNDS"] ?? 300);
const warmUps = 300;
const rows = 1_000_000;

const series = (count: number) =>
  `with recursive n (id) as (select 1 union all select id + 1 from n where id < ${count})`;

const tables = (day: string) => `
  create table customers (id integer primary key, name text not null, city text not null);
  create table orders (id integer primary key, customer_id integer not null references customers,
    placed_on date not null, status text not null, units integer not null);
  ${series(10_000)} insert into customers select id, 'Customer ' || id, 'City ' || (id % 50) from n;
  ${series(rows)} insert into orders select id, id % 10000 + 1, ${day},
    case id % 3 when 0 then 'open' else 'paid' end, id % 7 from n;
  create index by_customer on orders (customer_id);
  create index by_day on orders (placed_on);
  analyze;`;

const dayOf = (count: number) => new Date(Date.UTC(2020, 0, 1 + count)).toISOString().slice(0, 10);

/** Each round has another text, which is sent twice. */
const queries: Record<string, (round: number) => string> = {
  "One row by its key": (round) => `select status, units from orders where id = ${round * 997 + 1}`,
  "A customer's 100 orders, by status": (round) =>
    `select status, sum(units) from orders where customer_id = ${round + 1} group by 1 order by 1`,
  "A day's 1,000 orders, joined and grouped": (round) =>
    `select city, count(*) from orders join customers c on c.id = customer_id where placed_on = '${dayOf(round % 1000)}' group by 1 order by 2 desc, 1 limit 5`,
  "A month's 30,000 orders, by status": (round) =>
    `select status, count(*), sum(units) from orders where placed_on >= '${dayOf(round % 900)}' and placed_on < '${dayOf((round % 900) + 30)}' group by 1 order by 1`,
  "The latest five orders before a day": (round) =>
    `select id, units from orders where placed_on < '${dayOf(1 + round)}' order by placed_on desc, id desc limit 5`,
};

interface Direct {
  readonly source: string;
  run(sql: string): Promise<unknown[]> | unknown[];
  close(): unknown;
}

export function inSqliteFile(): Direct {
  const source = join(temporaryProject({}), "orders.db");
  const database = new Sqlite(source).exec(tables("date('2020-01-01', (id / 1000) || ' days')"));
  return { source, run: (sql) => database.prepare(sql).raw().all(), close: () => database.close() };
}

export async function inCluster(cluster: string): Promise<Direct> {
  const source = urlOf(cluster, "orders");
  await inPostgres(urlOf(cluster, "postgres"), "create database orders");
  await inPostgres(source, tables("date '2020-01-01' + id / 1000"));
  await inPostgres(source, "vacuum");
  const client = new pg.Client(source);
  await client.connect();
  const run = async (text: string) => (await client.query({ text, rowMode: "array" })).rows;
  return { source, run, close: () => client.end() };
}

async function timed<T>(times: number[], work: () => Promise<T> | T): Promise<T> {
  const start = performance.now();
  const result = await work();
  times.push(performance.now() - start);
  return result;
}

/** Prints the median times of each query through a server and directly, taken in turn. */
export async function printTimes(title: string, direct: Direct): Promise<void> {
  const server = await importedServer(direct.source)();
  const lines = [];
  for (const [label, sqlOf] of Object.entries(queries)) {
    const [first, again, directly, got]: [number[], number[], number[], number[]] = [
      [],
      [],
      [],
      [],
    ];
    for (let round = 0; round < warmUps + rounds; round++) {
      const sql = sqlOf(round);
      // This puts the rows into the cache for all that follow.
      const expected = (await direct.run(sql)).map(String);
      for (const times of [first, again]) {
        const reply = await timed(times, () => ask(server, "query", { sql }));
        deepStrictEqual(rowsIn(reply).map(String), expected);
      }
      await timed(directly, () => direct.run(sql));
      await timed(got, () => ask(server, "get_order", { order_id: round * 991 + 1 }));
    }
    const medians = [directly, got, first, again].map((it) => median(it.slice(warmUps)));
    const [plain = NaN, get = NaN, ...queried] = medians;
    const figures = [...medians, ...queried.map((it) => it / (1.5 * plain + get))];
    lines.push([label, ...figures.map((it) => it.toFixed(2))]);
  }
  const times = ["Directly", "A get", "New query", "Repeated"].map((it) => `${it}, ms`);
  printTable([[title, ...times, "New ÷ (1.5 × directly + get)", "Repeated ÷ that"], ...lines]);
  await stop(server.child);
  await direct.close();
}
