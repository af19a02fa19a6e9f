import { cpSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { onOneClient } from "../support/contract-tests.js";
import { postgresUrl } from "../support/postgres.js";
import { fixture, Project, run } from "../support/project.js";
import { tsx } from "../support/server.js";
import { agencySpec } from "./agency.js";

test("a server with every kind of relation compiles, and passes its contract tests on both databases", async () => {
  const project = await new Project({ "specs/s.yaml": agencySpec }).generate();
  project.env = { ...process.env, MCP_TEST_POSTGRES_URL: await postgresUrl() };
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const { passed, failed } = await project.contractTests("-t", onOneClient);
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(300);
  expect(project.read("generated/s/test/server.relations.test.ts")).toContain(
    "follows the rules of worker",
  );
});

const shopFiles = Object.fromEntries(
  [
    "shop.yaml",
    ...["customers", "products", "orders", "order_lines"].map((it) => `data/${it}.csv`),
  ].map((name) => [`specs/${name}`, fixture(`specs/${name}`)]),
);

test("the store and the client have exact types for relations and computed fields", async () => {
  const project = await new Project({
    ...shopFiles,
    "specs/app.ts": `
      import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
      import { createClient } from "../generated/shop/client.js";
      import { createServer, openStore } from "../generated/shop/index.js";

      type Same<A, B> = [A, B] extends [B, A] ? true : false;
      const exactly = <Expected,>() => <Actual,>(_: Actual, ..._same: Same<Actual, Expected> extends true ? [] : [never]) => {};
      const backend = await openStore({ storage: "memory" });
      const { store } = backend;

      const plain = await store.orders.get({ id: 1 });
      exactly<string | undefined>()(plain.total);
      exactly<false>()(false as "lines" extends keyof typeof plain ? true : false);
      const lean = await store.orders.get({ id: 1 }, { computed: false });
      exactly<false>()(false as "total" extends keyof typeof lean ? true : false);

      const whole = await store.orders.get({ id: 1 }, { with: ["lines"] });
      exactly<{ id: number; order_id: number; product_id: number; quantity: number; unit_price: string; amount: string }[]>()(whole.lines.items);
      const { items } = await store.orders.search({
        select: ["id", "lines.quantity", "lines.product.name"],
        where: [["lines.amount", "gte", "300"], ["lines", "missing", false]],
        sort: "-total",
      });
      exactly<{ id: number; lines: { items: { quantity: number; "product.name"?: string }[]; total: number; columns: string[] } }[]>()(items);

      const [near, far] = InMemoryTransport.createLinkedPair();
      await createServer(backend).connect(far);
      const connection = new Client({ name: "app", version: "1" });
      await connection.connect(near);
      const client = createClient(connection);
      const order = await client.getOrder({ order_id: 1 });
      exactly<{ items: { "product.name": string; quantity: number; amount: string }[]; total: number }>()(order.lines);
      const sales = await client.sales({ metrics: ["distinct_order_id"], sort: "-count" });
      exactly<number | undefined>()(sales.items[0]?.distinct_order_id);

      console.log(JSON.stringify([Object.keys(lean), whole.lines.items[1], items, order.lines.items[0]]));
      await connection.close();
      await backend.close();`,
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const { output } = await run(process.execPath, ["--import", tsx, "specs/app.ts"], {
    cwd: project.root,
  });
  expect(JSON.parse(output)).toMatchObject([
    ["id", "customer_id", "placed_on", "status"],
    { id: 2, amount: "189.00" },
    [{ id: 3, lines: { total: 3 } }],
    { "product.name": "House espresso 1 kg", quantity: 6, amount: "138.00" },
  ]);

  const wrong = [
    'store.orders.get({ id: 1 }, { with: ["line"] })',
    'store.orders.search({ where: [["lines.quantity", "gte", "many"]] })',
    'store.orders.search({ sort: "lines.quantity" })',
    'store.orders.update({ id: 1 }, { total: "1" })',
    'client.sales({ sort: "-sum_price" })',
  ];
  project.write({
    "specs/app.ts": `${project.read("specs/app.ts")}\n${wrong.map((it) => `await ${it};`).join("\n")}`,
  });
  expect((await project.typecheck()).output.match(/^specs\/app\.ts/gm)).toHaveLength(wrong.length);
});

/** What is broken, in which file and how, and the contract test that must then fail. */
const mutations = [
  [
    "the children of another record",
    "entities/order.ts",
    'by: "order_id"',
    'by: "product_id"',
    "get_order shows total, lines",
  ],
  [
    "children in the wrong order",
    "entities/customer.ts",
    '"-placed_on"',
    '"placed_on"',
    "get_customer shows spent, orders",
  ],
  [
    "missing children",
    "entities/customer.ts",
    "limit: 5",
    "limit: 1",
    "get_customer shows spent, orders",
  ],
  [
    "a child's wrong field",
    "tools/get-order.ts",
    /"lines.quantity"(?=, )/,
    '"lines.id"',
    "get_order shows total, lines",
  ],
  [
    "a wrong operator",
    "compiled-fields.ts",
    "*(numeric,numeric)",
    "+(numeric,numeric)",
    "get_order shows total, lines",
  ],
  [
    "a wrong aggregate",
    "compiled-fields.ts",
    /sum\(numeric\)/g,
    "max(numeric)",
    "search_orders shows id, total",
  ],
  [
    "a wrong condition in an aggregate",
    "compiled-fields.ts",
    '"cancelled"',
    '"open"',
    "search_customers shows id, spent",
  ],
  [
    "an ignored filter through a relation",
    "tools/search-orders.ts",
    /\["lines.product.name".*/,
    "",
    "search_orders filters by what is derived",
  ],
  [
    "a wrong period",
    "tools/sales.ts",
    "groupBy: input.group_by",
    'groupBy: input.group_by?.map((it) => it.replace("month", "year"))',
    "sales groups by what is derived",
  ],
];

describe("the contract tests", () => {
  let failed;
  beforeAll(async () => {
    const project = await new Project(shopFiles).generate();
    for (const [index, [, file, old, replacement]] of mutations.entries()) {
      cpSync(project.path("generated/shop"), project.path(`generated/mutant-${index}`), {
        recursive: true,
      });
      project.replace(`generated/mutant-${index}/${file}`, old, replacement);
    }
    ({ failed } = await project.contractTests("server.relations"));
  });

  test("pass on the server that was not broken", () => {
    expect(failed.filter((it) => !it.startsWith("mutant-"))).toEqual([]);
  });

  test.for(mutations.map(([name, , , , caughtBy], index) => ({ index, name, caughtBy })))(
    "catch $name",
    ({ index, caughtBy }) => {
      expect(failed.filter((it) => it.startsWith(`mutant-${index}/`))).toContainEqual(
        expect.stringContaining(caughtBy),
      );
    },
  );
});
