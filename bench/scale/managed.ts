import type { Client } from "@modelcontextprotocol/client";
import Sqlite from "better-sqlite3";
import { list } from "../../src/runtime/client/calls.js";
import { inPostgres } from "../support/postgres.js";
import { type Calls, type Place, type Subject } from "./compare.js";

const perCity = 10_000;

export const managed: Subject = {
  name: "hotels",
  sizes: [5 * perCity, Number(process.env["CITIES"] ?? 500) * perCity],
  fill,
  callsOf,
};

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

async function fill({ storage, database, migrate }: Place, rows: number): Promise<void> {
  const cities = rows / perCity;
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
}

async function callsOf(client: Client, rows: number): Promise<Calls> {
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
        arguments: { hotel_id: 1 + ((round * 104_729) % rows) },
      });
      if (isError) throw new Error("get_hotel failed");
    },
    "search by city and price": () => expectItems(20, "search_hotels", search),
    "its page after 4,500": () => expectItems(20, "search_hotels", { ...search, cursor }),
    "rare word": () => expectItems(10, "find_hotels", { query: "quixote" }),
  };
}
