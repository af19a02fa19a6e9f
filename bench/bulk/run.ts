// The time of one call with 100 items, as a share of the time of 100 calls with one.
// npm run bench:bulk -- sqlite|postgres. PostgreSQL needs MCP_TEST_POSTGRES_URL.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { overStdio, type Result, stop, textIn } from "../support/clients.js";
import { machine, median, medianRatio, printTable } from "../support/figures.js";
import { inPostgres } from "../support/postgres.js";
import { mcpgen, temporaryProject, transpile } from "../support/project.js";

const [storage = "sqlite"] = process.argv.slice(2);
const [size, warmUps, rounds, maxRatio] = [100, 5, 15, 0.1];
const url = storage === "postgres" ? process.env["MCP_TEST_POSTGRES_URL"] : "";
if (url === undefined) throw new Error("Set MCP_TEST_POSTGRES_URL");
const schema = `bulk_${randomUUID().slice(0, 8)}`;

const root = temporaryProject({
  "specs/bulk.yaml": `mcpgen: 1
name: bulk
storage: ${url ? `{ type: postgres, schema: ${schema} }` : "sqlite"}
entities:
  product:
    key: sku
    tools: []
    fields:
      sku: string
      name: string
      stock: { type: integer, minimum: 0 }
      reserved: { type: integer, default: 0 }
    checks: [reserved <= stock]
tools:
  create_one: { create: product }
  create_many: { create: product, many: ${size} }
  update_one: { update: product }
  update_many: { update: product, many: ${size} }
  upsert_one: { upsert: product }
  upsert_many: { upsert: product, many: ${size} }
  delete_one: { delete: product }
  delete_many: { delete: product, many: ${size} }
`,
});
mcpgen(root, "generate");
const main = await transpile(
  join(root, "generated/bulk/main.ts"),
  join(root, "generated/bulk/main.mjs"),
);
if (url) await inPostgres(url, `create schema ${schema}`);
const { child, send } = await overStdio([process.execPath, main], root, { DATABASE_URL: url });

async function call(name: string, input: Result): Promise<void> {
  const result = await send("tools/call", { name, arguments: input });
  if (result["isError"]) throw new Error(`${name}: ${textIn(result)}`);
}

async function timed(work: () => Promise<void>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

// Half of the upserted records exist.
const writes = Object.entries({
  create: (sku: string) => ({ sku, name: `Product ${sku}`, stock: 5 }),
  update: (sku: string, at: number) => ({ sku, stock: 6 + at }),
  upsert: (sku: string, at: number) => ({ sku: at % 2 ? sku : `${sku}+`, name: sku, stock: at }),
  delete: (sku: string) => ({ sku }),
}).map(([kind, itemOf]) => ({ kind, itemOf, one: Array<number>(), many: Array<number>() }));

try {
  for (let round = -warmUps; round < rounds; round++) {
    for (const { kind, itemOf, one, many } of writes) {
      const itemsOf = (way: string) =>
        Array.from({ length: size }, (_, at) => itemOf(`${way}/${round}/${at}`, at));
      const [singles, items] = [itemsOf("one"), itemsOf("many")];
      const oneByOne = await timed(async () => {
        for (const item of singles) await call(`${kind}_one`, item);
      });
      const together = await timed(() => call(`${kind}_many`, { items }));
      if (round < 0) continue;
      one.push(oneByOne);
      many.push(together);
    }
  }
} finally {
  await stop(child);
  if (url) await inPostgres(url, `drop schema ${schema} cascade`);
}

console.log(`${storage}, ${machine()}\n`);
printTable([
  ["Write", `${size} calls, ms`, "One call, ms", "Ratio"],
  ...writes.map(({ kind, one, many }) => [
    kind,
    median(one).toFixed(1),
    median(many).toFixed(1),
    medianRatio(many, one).toFixed(3),
  ]),
]);
if (writes.some(({ one, many }) => medianRatio(many, one) > maxRatio)) {
  console.error(`A call with ${size} items took more than ${maxRatio} of the time.`);
  process.exitCode = 1;
}
