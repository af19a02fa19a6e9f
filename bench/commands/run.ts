// How long the command line takes, beside Node itself and beside a spec a tenth of the size.
import { execFileSync, spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stop } from "../support/clients.js";
import { machine, medianRatio, printTable, withSpread } from "../support/figures.js";
import { cli, mcpgen, temporaryProject } from "../support/project.js";

const rounds = Number(process.env["ROUNDS"] ?? 5);

function specOf(count: number, edit = 0): string {
  const entity = (at: number) => `
  thing${at}:
    tools: crud
    fields:
      name: { type: string, description: Name ${at === 0 ? edit : 0} }
      status: { enum: [new, open, done] }
      size${at}: { type: integer, minimum: 0 }
      due_on: date?
      note: text?`;
  return `mcpgen: 1\nname: things\nentities:${Array.from({ length: count }, (_, at) => entity(at)).join("")}\n`;
}

const [small, large] = [
  temporaryProject({ "specs/s.yaml": specOf(10) }),
  temporaryProject({ "specs/s.yaml": specOf(100) }),
];

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function cold(root: string): Promise<number> {
  for (const folder of ["generated", "specs/migrations"])
    rmSync(join(root, folder), { recursive: true, force: true });
  return timed(() => mcpgen(root, "generate"));
}

/** From saving a changed description until the watcher has written its files. */
async function oneEdit(): Promise<number> {
  const child = spawn(process.execPath, [cli, "generate", "--watch"], {
    cwd: large,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const until = async (text: string) => {
    for (let line; !(line = await lines.next()).done;) if (line.value.includes(text)) return;
    throw new Error("The watcher has ended");
  };
  await until("Watching");
  const ms = await timed(() => {
    writeFileSync(join(large, "specs/s.yaml"), specOf(100, 1));
    return until("files written");
  });
  await stop(child);
  writeFileSync(join(large, "specs/s.yaml"), specOf(100));
  return ms;
}

/** Each with the one that it is compared with. */
const measures: [name: string, measure: () => Promise<number>, base?: number][] = [
  ["`node -e 0`", () => timed(() => execFileSync(process.execPath, ["-e", "0"]))],
  ["`mcpgen --help`", () => timed(() => mcpgen(small, "--help")), 0],
  ["`generate`, 10 entities", () => cold(small)],
  ["`generate`, 100 entities", () => cold(large), 2],
  ["`check`, 100 entities", () => timed(() => mcpgen(large, "check")), 3],
  ["`--watch`, one edit of those", oneEdit, 3],
];

const times = measures.map((): number[] => []);
for (let count = 0; count < rounds; count++)
  for (const [at, [, measure]] of measures.entries()) times[at]?.push(await measure());

console.log(`${machine()}; ${rounds} rounds\n`);
printTable([
  ["", "ms", "Ratio"],
  ...measures.map(([name, , base], at) => [
    name,
    withSpread(times[at] ?? []),
    base === undefined
      ? ""
      : `${medianRatio(times[at] ?? [], times[base] ?? []).toFixed(2)} × ${measures[base]?.[0]}`,
  ]),
]);
