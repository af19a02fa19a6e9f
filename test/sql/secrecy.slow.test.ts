import { describe, expect, test } from "vitest";
import { serveOpened } from "../support/server.js";
import { RandomQueries } from "./support/random-queries.js";
import { Random } from "./support/random.js";
import { randomRows, shopOn, shopRows, shopSpec, storages } from "./support/shop.js";
import { statements } from "./support/statements.js";

/** `SEED=7 CASES=3000` tries more than the suite does. */
const seed = Number(process.env.SEED ?? 1);
const caseCount = Number(process.env.CASES ?? 300);

const spec = `${shopSpec}tools:\n  query: { explore: all }\n`
  .replace(
    "  customer:\n",
    `$&    indexes: [[score], [joined_on]]
    access:
      clerk: { where: { is_active: true }, hide: [score, joined_on] }
      local: { where: { is_active: true, city: { claim: city } }, hide: [joined_on] }
`,
  )
  .replace(
    "  sale:\n",
    `$&    access:
      clerk: { where: { status: { ne: void }, customer.is_active: true } }
      local: { where: { status: paid, customer.is_active: true } }
`,
  );

/** The values that a caller sees make few expressions fail, so that a failure elsewhere would stand out. */
const visible = {
  customers: [
    ["12", "1", "2024-02-29", true, 1.5, null],
    ["7", "1", "2025-12-31", true, 4, 1],
    ["3", "2", "2026-01-01", true, 9, 1],
    ["3", "2", "2026-01-01", true, 1, 2],
  ],
  sales: shopRows.sales.map(([, , , , soldAt, packedAt], at) => [
    (at % 4) + 1,
    at % 3 ? "paid" : "open",
    `${at % 3}.5`,
    (at % 2) + 1,
    soldAt,
    packedAt,
  ]),
};

/** The visible rows, among others and with other hidden values. */
function world(random, sizes) {
  const noise = randomRows(random);
  const day = () => random.pick(shopRows.customers)[2];
  // With the role `local`, a caller sees the scores of one city.
  const customers = visible.customers.map(([name, city, , isActive, score, manager]) => [
    name,
    city,
    day(),
    isActive,
    city === "1" ? score : random.pick([0, -1, 7, null]),
    manager,
  ]);
  const inactive = noise.customers
    .slice(0, sizes.customers)
    .map((row) => row.with(3, random.pick([false, null])));
  const hidden = noise.sales
    .slice(0, sizes.sales)
    .map((row, at) =>
      at % 2 ? row.with(0, 1).with(1, "void") : row.with(0, sizes.customers > 0 ? 5 : null),
    );
  return { customers: [...customers, ...inactive], sales: [...visible.sales, ...hidden] };
}

const probes = [
  "select score from customers",
  "select count(*) from customers where joined_on is null",
  "select id from customers where city = 'Osloo'",
  "select id from customers where city = 'Oslo'",
  "select id from sales where 1 / quantity > 0",
  "select id from customers where name::int > 0",
  "select s.id from sales s join customers c on c.city::int = s.quantity",
  "select name from customers limit 2",
  "select string_agg(name, ',') from customers",
];

const replyOf = async (server, sql) =>
  (await server.client.callTool({ name: "query", arguments: { sql } })).content[0].text;

describe.for(storages)("on %s", (storage) => {
  test("a caller cannot tell apart databases that differ only in what it may not see", async () => {
    const random = new Random(seed);
    const openWith = await shopOn(storage, spec);
    const worlds = [
      await openWith(world(random, { customers: 0, sales: 0 })),
      await openWith(world(random, { customers: 9, sales: 20 })),
    ];
    for (const [role, omitted] of [
      ["clerk", ["score", "joined_on"]],
      ["clerk,local", ["joined_on"]],
    ]) {
      const queries = new RandomQueries(random, { isWild: true, omitted });
      const servers = await Promise.all(
        worlds.map((it) => serveOpened(it, { role, claims: { city: "1" } })),
      );
      const outcomes = [];
      for (const sql of [...probes, ...random.several(caseCount, () => queries.next().sql)])
        outcomes.push({
          sql,
          replies: [await replyOf(servers[0], sql), await replyOf(servers[1], sql)],
        });
      const telling = outcomes.filter(
        ({ replies: [a, b] }) => a !== b || /^(?:internal|unavailable)/.test(a),
      );
      expect(telling.sort((a, b) => a.sql.length - b.sql.length).slice(0, 5)).toEqual([]);
      const share = (pattern) =>
        outcomes.filter(({ replies: [it] }) => pattern.test(it)).length / outcomes.length;
      expect(share(/"rows":\[\[/)).toBeGreaterThan(0.4);
      expect(share(/^invalid_input: (?!sql)/)).toBeGreaterThan(0.03);
    }
  }, 600_000);

  test("a mutated or truncated statement is answered or refused, and changes nothing", async () => {
    const random = new Random(seed);
    const opened = await (
      await shopOn(
        storage,
        `${shopSpec}tools:\n  query: { explore: all }\nlimits: { timeoutMs: 3000 }\n`,
      )
    )(shopRows);
    const server = await serveOpened(opened, {});
    const stored = () => Promise.all(["customers", "sales"].map((it) => server.store[it].search()));
    const before = JSON.stringify(await stored());
    const tokensOf = (text) => text.match(/'[^']*'|\w+|\S/g);
    const intruders = [
      ...`; ' " ( ) , * -- /* $1 $$ :x \\ \0 😀 null into delete returning 1e999 ::regclass pg_sleep(1) over for update`.split(
        " ",
      ),
      "; drop table sales",
    ];
    const sources = statements.filter((it) => !it.includes("recursive"));
    const failures = [];
    for (let count = 0; count < 3 * caseCount; count++) {
      const tokens = tokensOf(random.pick(sources));
      const at = random.below(tokens.length);
      const other = random.pick(random.isOneIn(3) ? intruders : tokensOf(random.pick(sources)));
      const mutations = [
        tokens.slice(0, at),
        tokens.toSpliced(at, 1),
        tokens.with(at, other),
        tokens.toSpliced(at, 0, other),
      ];
      const sql = random
        .pick(mutations)
        .join(" ")
        .replace(/([:|<>!]) (?=[:|=>])/g, "$1")
        .replace(/(?<=\d) \. (?=\d)/g, ".");
      const reply = await replyOf(server, sql);
      if (!/^(?:\{"columns"|invalid_input: )/.test(reply)) failures.push({ sql, reply });
    }
    expect(failures.slice(0, 8)).toEqual([]);
    expect(JSON.stringify(await stored())).toBe(before);
  }, 600_000);
});
