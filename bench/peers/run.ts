// One workload on the built server and on its peers, in interleaved rounds. Every reply is checked.
import { execFileSync } from "node:child_process";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import {
  listening,
  newRevision,
  oldRevision,
  overHttp,
  overStdio,
  type Send,
  shownTools,
  stop,
  textIn,
} from "../support/clients.js";
import { machine, medianRatio, printTable, withSpread } from "../support/figures.js";
import { type Contender, prepare } from "./contenders.js";

const rounds = Number(process.env["ROUNDS"] ?? 5);
const [warmUpMs, sliceMs, slices, callers] = [2000, 250, 8, 16];

const measures = [
  "Start, ms",
  "Memory, MB",
  "stdio get/s",
  "stdio search/s",
  "HTTP get/s, old",
  "HTTP get/s, new",
  "Search tokens",
  "Tool list tokens",
] as const;
type Measure = (typeof measures)[number];
type Calls = readonly (() => Promise<unknown>)[];

async function get(send: Send, { key }: Contender): Promise<void> {
  const text = textIn(await send("tools/call", { name: "get_employee", arguments: { [key]: 1 } }));
  if (!text.includes("ada@example.com")) throw new Error(`A get was answered with ${text}`);
}

async function search(send: Send): Promise<string> {
  const text = textIn(
    await send("tools/call", {
      name: "search_hotels",
      arguments: { city: "Bangkok", max_price: 10_000 },
    }),
  );
  if (text.split("Bangkok").length !== 21 || !text.includes("143 Temple Road"))
    throw new Error(`A search was answered with ${text}`);
  return text;
}

/** The floor has no list. */
async function listTokens(send: Send): Promise<number> {
  const shown = await shownTools(send);
  return shown.length > 0 ? encode(JSON.stringify(shown)).length : 0;
}

/** Each caller makes one call after another. */
async function perSecond(calls: Calls, ms: number): Promise<number> {
  let count = 0;
  const start = performance.now();
  await Promise.all(
    calls.map(async (call) => {
      for (; performance.now() - start < ms; count++) await call();
    }),
  );
  return (count / (performance.now() - start)) * 1000;
}

const { cwd, contenders } = await prepare();
const results = new Map<string, number[]>();
const valuesOf = (name: string, measure: Measure) => results.get(`${name}: ${measure}`) ?? [];
const record = ({ name }: Contender, measure: Measure, value: number) =>
  results.set(`${name}: ${measure}`, [...valuesOf(name, measure), value]);

/** The machine's speed drifts from second to second, so the servers take short turns. */
async function race(
  measure: Measure,
  entries: readonly (readonly [Contender, Calls])[],
): Promise<void> {
  for (const [, calls] of entries) await perSecond(calls, warmUpMs);
  const rates = entries.map(() => 0);
  for (let slice = 0; slice < slices; slice++)
    for (const [at, [, calls]] of entries.entries())
      rates[at] = (rates[at] ?? 0) + (await perSecond(calls, sliceMs)) / slices;
  for (const [at, [contender]] of entries.entries()) record(contender, measure, rates[at] ?? 0);
}

async function stdioRound(): Promise<void> {
  const servers = [];
  for (const contender of contenders) {
    const start = performance.now();
    const { child, send } = await overStdio(contender.stdio, cwd);
    await get(send, contender);
    record(contender, "Start, ms", performance.now() - start);
    record(
      contender,
      "Memory, MB",
      Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    );
    record(contender, "Search tokens", encode(await search(send)).length);
    record(contender, "Tool list tokens", await listTokens(send));
    servers.push({ contender, child, send });
  }
  await race(
    "stdio get/s",
    servers.map(({ contender, send }) => [contender, [() => get(send, contender)]]),
  );
  await race(
    "stdio search/s",
    servers.map(({ contender, send }) => [contender, [() => search(send)]]),
  );
  for (const { child } of servers) await stop(child);
}

async function httpRound(): Promise<void> {
  const servers = [];
  try {
    for (const contender of contenders)
      servers.push({ contender, ...(await listening(contender.http, cwd)) });
    for (const [measure, revision] of [
      ["HTTP get/s, old", oldRevision],
      ["HTTP get/s, new", newRevision],
    ] as const) {
      const entries: [Contender, Calls][] = [];
      for (const { contender, port } of servers) {
        const sends = await Promise.all(
          Array.from({ length: callers }, () => overHttp(port, revision)),
        );
        entries.push([contender, sends.map((send) => () => get(send, contender))]);
      }
      await race(measure, entries);
    }
  } finally {
    for (const { child } of servers) await stop(child);
  }
}

for (let count = 0; count < rounds; count++) {
  await stdioRound();
  await httpRound();
}

const ratio = (measure: Measure, to: string) =>
  medianRatio(valuesOf("mcpgen", measure), valuesOf(to, measure)).toFixed(2);

console.log(`${machine()}; ${rounds} rounds\n`);
printTable([
  ["", ...contenders.map(({ name }) => name), "mcpgen ÷ Toolbox", "mcpgen ÷ plain"],
  ...measures.map((measure) => [
    measure,
    ...contenders.map(({ name }) => withSpread(valuesOf(name, measure))),
    ratio(measure, "Toolbox"),
    ratio(measure, "Plain SDK"),
  ]),
]);
process.exit();
