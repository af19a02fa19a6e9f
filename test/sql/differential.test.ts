import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { freshDatabase } from "../support/postgres.js";
import { serveOpened } from "../support/server.js";
import { runDirectly, unordered } from "./support/direct.js";
import { RandomQueries } from "./support/random-queries.js";
import { Random } from "./support/random.js";
import { randomRows, shopOn, shopSpec, shopSql, storages } from "./support/shop.js";

/** `SEED=7 CASES=3000` tries more than the suite does. */
const seed = Number(process.env.SEED ?? 1);
const caseCount = Number(process.env.CASES ?? 150);

const timeZone = ["America/St_Johns", "Europe/Oslo", "UTC"][seed % 3];
const spec = `${shopSpec}timeZone: ${timeZone}\ntools:\n  query: { explore: all, limit: { max: 1000 } }\nlimits: { resultChars: 1000000 }\n`;

const isMysql = (storage) => storage.endsWith("mysql");

// A decimal of MySQL has 27 digits before its point, and a quotient is not cut at PostgreSQL's digit.
const groups = [
  { name: "sqlite and postgres", own: storages.filter((it) => !isMysql(it)) },
  { name: "mysql", own: storages.filter(isMysql), largest: "123456.12", digits: 13 },
].filter(({ own }) => own.length > 0);

test.for(groups)(
  "random queries give on $name what PostgreSQL gives when it runs them itself",
  { timeout: 600_000 },
  async ({ own, largest, digits }) => {
    const random = new Random(seed);
    const [rows, queries] = [randomRows(random), new RandomQueries(random)];
    for (const sale of largest ? rows.sales : []) if (Number(sale[2]) > 1e6) sale[2] = largest;
    const client = new pg.Client(await freshDatabase());
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(`${shopSql(rows)}; set timezone = '${timeZone}'`);
    const servers = [];
    for (const storage of own)
      servers.push([storage, await serveOpened(await (await shopOn(storage, spec))(rows), {})]);

    const differences = [];
    let [compared, withRows] = [0, 0];
    for (const { sql, isSorted } of random.several(caseCount, () => queries.next())) {
      const direct = await runDirectly(client, sql, digits).catch(() => undefined);
      if (!direct) continue;
      [compared, withRows] = [compared + 1, withRows + Number(direct.rows.length > 1)];
      const arranged = (all) => JSON.stringify(isSorted ? all : unordered(all));
      for (const [storage, server] of servers) {
        const reply = await server.client.callTool({ name: "query", arguments: { sql } });
        const ours = reply.isError
          ? reply.content[0].text
          : arranged(direct.alike(reply.structuredContent.rows));
        const theirs = arranged(direct.rows);
        if (ours !== theirs) differences.push({ storage, sql, ours, theirs });
      }
    }
    expect(differences.sort((a, b) => a.sql.length - b.sql.length).slice(0, 8)).toEqual([]);
    expect(compared).toBeGreaterThan(0.9 * caseCount);
    expect(withRows).toBeGreaterThan(0.4 * caseCount);
  },
);
