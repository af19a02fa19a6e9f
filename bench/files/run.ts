// What one update of a large JSON file costs with `file` storage, beside a plain parse and rewrite.
// It counts processor time, which a busy machine disturbs little, and reads that from Linux's /proc.
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { overStdio } from "../support/clients.js";
import { machine, median, printTable, whole } from "../support/figures.js";
import { mcpgen, temporaryProject } from "../support/project.js";

const updates = 7;

const spec = `
mcpgen: 1
name: shop
storage: file
entities:
  item:
    tools: crud
    data: items.json
    fields: { name: string, city: string, price: number, stock: integer, added: date, note: text }
`;

const item = (id: number, hasId: boolean) => ({
  ...(hasId && { id }),
  name: `Item ${id}`,
  city: ["Oslo", "Lima", "Zürich", "Казань"][id % 4],
  price: (id % 10_000) / 4,
  stock: id % 100,
  added: `2026-0${1 + (id % 9)}-1${id % 10}`,
  note: `Kept on shelf ${id % 977}.`,
});

function fileOf(megabytes: number, hasIds: boolean): string {
  const text = (count: number) =>
    JSON.stringify(
      Array.from({ length: count }, (_, at) => item(at + 1, hasIds)),
      null,
      2,
    );
  return text(Math.round((megabytes * 1e6 * 20_000) / Buffer.byteLength(text(20_000))));
}

/** Of all its threads, in milliseconds. */
function cpuOf(pid: number): number {
  return readdirSync(`/proc/${pid}/task`)
    .map((task) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8")))
    .reduce((sum, nanoseconds) => sum + nanoseconds / 1e6, 0);
}

async function cpuDuring(pid: number, work: () => unknown): Promise<number> {
  const before = cpuOf(pid);
  await work();
  return cpuOf(pid) - before;
}

const root = temporaryProject({ "specs/shop.yaml": spec, "specs/items.json": "[]" });
const file = join(root, "specs/items.json");
mcpgen(root, "generate");

function rewritePlainly(): void {
  const items: unknown = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(join(root, "plain.json"), JSON.stringify(items, null, 2));
}

async function measure(megabytes: number, hasIds: boolean): Promise<string[]> {
  for (const path of [`${file}.ids`, join(root, ".data")])
    rmSync(path, { recursive: true, force: true });
  writeFileSync(file, fileOf(megabytes, hasIds));
  const command = [process.execPath, "--import", "tsx", "generated/shop/main.ts"];
  const { child, send } = await overStdio(command, root);
  const { pid = 0 } = child;
  const start = cpuOf(pid);
  const [own, plain]: [number[], number[]] = [[], []];
  for (let round = 1; round <= updates; round++) {
    plain.push(await cpuDuring(process.pid, rewritePlainly));
    const call = { name: "update_item", arguments: { item_id: round * 1000, stock: 1000 + round } };
    own.push(await cpuDuring(pid, () => send("tools/call", call)));
    if (!readFileSync(file, "utf8").includes(`"stock": ${1000 + round}`))
      throw new Error("The update is not in the file");
  }
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  child.stdin?.end();
  await once(child, "exit");
  const [first = 0, ...later] = own.map((ms) => ms / median(plain));
  return [
    `${megabytes} MB, ${hasIds ? "with" : "without"} ids`,
    `${whole(median(plain))} ms`,
    `${first.toFixed(1)}×`,
    `${Math.min(...later).toFixed(1)} to ${Math.max(...later).toFixed(1)}×`,
    `${(start / 1000).toFixed(1)} s`,
    `${whole((Number(peak) * 1024) / 1e6)} MB`,
  ];
}

const rows = [["File", "Plain rewrite", "First update", "Later updates", "Start", "Peak memory"]];
for (const megabytes of [3.4, 17])
  for (const hasIds of [true, false]) rows.push(await measure(megabytes, hasIds));
console.log(`${machine()}\n`);
printTable(rows);
