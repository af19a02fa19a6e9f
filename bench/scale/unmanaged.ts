import { deepStrictEqual } from "node:assert";
import type { Client } from "@modelcontextprotocol/client";
import Sqlite from "better-sqlite3";
import { list } from "../../src/runtime/client/calls.js";
import { inPostgres } from "../support/postgres.js";
import { type Calls, type Place, type Subject } from "./compare.js";

const perDay = 100;
const dayMs = 86_400_000;
const start = Date.parse("2000-01-01");

export const unmanaged: Subject = { name: "events", sizes: [10_000, 1_000_000], fill, callsOf };

/** What `fill` stores. The optional fields have ten values each, and three rows in ten have none. */
const valuesOf = {
  day: (id: number) => Math.floor(id / perDay),
  at: (id: number) => id,
  due: (id: number) => (id % 10 < 3 ? undefined : Math.floor(id / 10) % 10),
  rank: (id: number) => (id % 10 > 6 ? undefined : Math.floor(id / 100) % 10),
};

async function fill({ storage, database }: Place, rows: number): Promise<void> {
  const isSqlite = storage === "sqlite";
  const seconds = `${start / 1000} + id * ${dayMs / 1000 / perDay}`;
  const day = (days: string) =>
    isSqlite ? `date('2000-01-01', (${days}) || ' days')` : `date '2000-01-01' + ${days}`;
  const at = isSqlite ? `datetime(${seconds}, 'unixepoch')` : `to_timestamp(${seconds})`;
  const statements = `
    create table events (
      id integer primary key, title text not null, day date not null,
      at ${isSqlite ? "datetime" : "timestamptz"} not null, due date, rank integer);
    with recursive n (id) as (select 0 union all select id + 1 from n where id + 1 < ${rows})
    insert into events select id, 'Event ' || id, ${day(`id / ${perDay}`)}, ${at},
      case when id % 10 >= 3 then ${day("id / 10 % 10")} end, case when id % 10 <= 6 then id / 100 % 10 end from n;
    ${Object.keys(valuesOf)
      .map((name) => `create index events_${name} on events (${name});`)
      .join(" ")}`;
  if (isSqlite) return void new Sqlite(database).exec(statements).close();
  await inPostgres(database, statements);
  await inPostgres(database, "vacuum analyze");
}

async function callsOf(client: Client, rows: number): Promise<Calls> {
  const ids = Array.from({ length: rows }, (_, id) => id);
  const gives = (input: object, expected: readonly number[]) => async () => {
    const { items } = await list<{ id: number }>(client, "search_events", input);
    deepStrictEqual(
      items.map(({ id }) => id),
      expected,
    );
  };
  const sorted = (name: keyof typeof valuesOf, sign: number) => {
    const place = (id: number) => sign * (valuesOf[name](id) ?? sign * rows);
    return [...ids].sort((a, b) => place(a) - place(b) || a - b);
  };
  const middle = rows / 2;
  const time = new Date(start + (middle / perDay) * dayMs).toISOString();
  const day = time.slice(0, 10);
  const ofDay = ids.slice(middle, middle + 20);
  const calls: Calls = {
    "one day, by date": gives({ day_from: day, day_to: day }, ofDay),
    "one day, by datetime": gives({ at_from: time, at_to: `${day}T23:59:59Z` }, ofDay),
  };
  const directions = [
    ["", 1],
    ["-", -1],
  ] as const;
  for (const name of ["day", "at"] as const)
    for (const [minus, sign] of directions)
      calls[`sort ${minus}${name}`] = gives(
        { sort: minus + name },
        sorted(name, sign).slice(0, 20),
      );
  for (const name of ["due", "rank"] as const) {
    for (const [minus, sign] of directions) {
      const [sort, order] = [minus + name, sorted(name, sign)];
      let [cursor, skipped]: [string | undefined, number] = [undefined, 0];
      for (const [label, depth] of [
        ["page 2", 20],
        ["in ties, at 30%", rows * 0.3],
        ["in nulls, at 90%", rows * 0.9],
      ] as const) {
        while (skipped < depth) {
          const limit = Math.min(1000, depth - skipped);
          ({ next_cursor: cursor } = await list(client, "skip_events", { sort, limit, cursor }));
          skipped += limit;
        }
        calls[`sort ${sort}, ${label}`] = gives({ sort, cursor }, order.slice(depth, depth + 20));
      }
    }
  }
  return calls;
}
