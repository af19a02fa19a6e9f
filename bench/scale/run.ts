// How the time of a call and the server's memory grow from 50,000 hotels to 5,000,000.
// npm run bench:scale -- sqlite, or with MCP_TEST_POSTGRES_URL set: npm run bench:scale -- postgres
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { list } from "../../src/runtime/client/calls.js";
import { median, printTable, whole } from "../support/figures.js";
import { mcpgen, temporaryProject } from "../support/project.js";

const storage = process.argv[2] ?? "sqlite";
const [perCity, rounds] = [10_000, 300];
const sizes = [5, Number(process.env["CITIES"] ?? 500)];

const project = temporaryProject({
  "specs/hotels.yaml": readFileSync("bench/scale/specs/hotels.yaml", "utf8"),
});
mcpgen(project, "generate");

async function inPostgres(url: string, text: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(text).finally(() => client.end());
}

/** The cities' hotels are mixed through the table, and ten hotels of any size have the rare word. */
function seeding(cities: number): string {
  const total = cities * perCity;
  const words = ["Grand", "River", "Park", "Royal", "Garden", "Palace", "Harbor"]
    .map((word, at) => `when ${at} then '${word}'`)
    .join(" ");
  const name = `(case at % 7 ${words} end) || (case when at % ${total / 10} = 0 then ' Quixote' else ' Hotel' end)`;
  return `with recursive n (at) as (select 1 union all select at + 1 from n where at < ${total})
    insert into hotels (name, city, price) select ${name}, 'City ' || (at % ${cities}), at / ${cities} % ${perCity} * 7919 % ${perCity} from n`;
}

const base = process.env["MCP_TEST_POSTGRES_URL"] ?? "";

async function serverWith(cities: number): Promise<{ client: Client; pid: number | null }> {
  const name = `mcpgen_bench_${cities}`;
  const database =
    storage === "sqlite" ? join(project, `${name}.db`) : base.replace(/\/\w*(?=\?|$)/, `/${name}`);
  const args = [
    "--import",
    "tsx",
    "generated/hotels/main.ts",
    "--storage",
    storage,
    "--database",
    database,
  ];
  const migrate = () => execFileSync(process.execPath, [...args, "migrate"], { cwd: project });
  if (storage === "postgres") await inPostgres(base, `create database ${name}`);
  migrate();
  if (storage === "sqlite")
    new Sqlite(database).exec(`pragma cache_size = -500000; ${seeding(cities)}; analyze`).close();
  // Built afterwards, the word index takes a fraction of the time.
  else
    await inPostgres(
      database,
      `do $$ begin execute 'drop index ' || (select indexname from pg_indexes where indexname like '\\_mcpgen\\_words%'); end $$; ${seeding(cities)}`,
    );
  migrate();
  if (storage === "postgres") await inPostgres(database, "vacuum analyze");
  const transport = new StdioClientTransport({ command: process.execPath, args, cwd: project });
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(transport);
  return { client, pid: transport.pid };
}

/** Each makes one call, and throws unless the reply is right. */
async function callsOf(
  client: Client,
  cities: number,
): Promise<Record<string, (round: number) => Promise<void>>> {
  const search = { city: "City 3", max_price: 4999 };
  const expectItems = async (count: number, tool: string, input: object) => {
    const { items } = await list(client, tool, input);
    if (items.length !== count)
      throw new Error(`${tool} gave ${items.length} records, not ${count}`);
  };
  let cursor: string | undefined;
  for (let page = 0; page < 45; page++)
    ({ next_cursor: cursor } = await list(client, "search_hotels", {
      ...search,
      limit: 100,
      cursor,
    }));
  return {
    async get(round) {
      const { isError } = await client.callTool({
        name: "get_hotel",
        arguments: { hotel_id: 1 + ((round * 104_729) % (cities * perCity)) },
      });
      if (isError) throw new Error("get_hotel failed");
    },
    "search by city and price": () => expectItems(20, "search_hotels", search),
    "its page after 4,500": () => expectItems(20, "search_hotels", { ...search, cursor }),
    "rare word": () => expectItems(10, "find_hotels", { query: "quixote" }),
  };
}

const servers = [];
try {
  for (const cities of sizes) {
    const server = await serverWith(cities);
    servers.push({ ...server, calls: await callsOf(server.client, cities) });
  }
  const rows: [string, number[]][] = [];
  for (const name of Object.keys(servers[0]?.calls ?? {})) {
    const times = servers.map((): number[] => []);
    for (let round = 0; round < rounds; round++) {
      for (const [index, { calls }] of servers.entries()) {
        const start = performance.now();
        await calls[name]?.(round);
        times[index]?.push(performance.now() - start);
      }
    }
    rows.push([`${name}, ms`, times.map(median)]);
  }
  rows.push([
    "memory, MB",
    servers.map(({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024),
  ]);
  printTable([
    [storage, ...sizes.map((cities) => whole(cities * perCity)), "Ratio"],
    ...rows.map(([name, [small = NaN, large = NaN]]) => [
      name,
      ...[small, large, large / small].map((it) => it.toFixed(2)),
    ]),
  ]);
} finally {
  for (const { client } of servers) await client.close();
  for (const cities of storage === "postgres" ? sizes : [])
    await inPostgres(base, `drop database if exists mcpgen_bench_${cities} with (force)`);
}
