// One workload on the built server and on its peers, in interleaved rounds. Every reply is checked.
import { execFileSync } from "node:child_process";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { isObject } from "../../src/runtime/values/json.js";
import {
  listening,
  newRevision,
  oldRevision,
  overHttp,
  overStdio,
  type Send,
  stop,
  textIn,
} from "../support/clients.js";
import { machine, median, printTable, withSpread } from "../support/figures.js";
import { type Contender, prepare } from "./contenders.js";

const rounds = Number(process.env["ROUNDS"] ?? 5);
const [warmUpMs, measuredMs, callers] = [1000, 1500, 16];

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
type Round = Record<(typeof measures)[number], number>;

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

/** Of what a model is shown. The floor has no list. */
async function listTokens(send: Send): Promise<number> {
  const { tools } = await send("tools/list", {});
  if (!Array.isArray(tools)) return 0;
  const shown = tools
    .filter(isObject)
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return encode(JSON.stringify(shown)).length;
}

/** Each caller makes one call after another. */
async function perSecond(calls: readonly (() => Promise<unknown>)[]): Promise<number> {
  const run = async (ms: number) => {
    let count = 0;
    const start = performance.now();
    await Promise.all(
      calls.map(async (call) => {
        for (; performance.now() - start < ms; count++) await call();
      }),
    );
    return (count / (performance.now() - start)) * 1000;
  };
  await run(warmUpMs);
  return run(measuredMs);
}

async function round(contender: Contender, cwd: string): Promise<Round> {
  const start = performance.now();
  const { child, send } = await overStdio(contender.stdio, cwd);
  await get(send, contender);
  const onStdio = {
    "Start, ms": performance.now() - start,
    "Memory, MB": Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    "stdio get/s": await perSecond([() => get(send, contender)]),
    "stdio search/s": await perSecond([() => search(send)]),
    "Search tokens": encode(await search(send)).length,
    "Tool list tokens": await listTokens(send),
  };
  await stop(child);
  const server = await listening(contender.http, cwd);
  const overRevision = async (revision: string) => {
    const sends = await Promise.all(
      Array.from({ length: callers }, () => overHttp(server.port, revision)),
    );
    return perSecond(sends.map((it) => () => get(it, contender)));
  };
  try {
    return {
      ...onStdio,
      "HTTP get/s, old": await overRevision(oldRevision),
      "HTTP get/s, new": await overRevision(newRevision),
    };
  } finally {
    await stop(server.child);
  }
}

const { cwd, contenders } = await prepare();
const results = new Map(contenders.map((it): [string, Round[]] => [it.name, []]));
for (let count = 0; count < rounds; count++)
  for (const it of contenders) results.get(it.name)?.push(await round(it, cwd));

const valuesOf = (name: string, measure: keyof Round) =>
  results.get(name)?.map((it) => it[measure]) ?? [];
const ratio = (measure: keyof Round, to: string) =>
  (median(valuesOf("mcpgen", measure)) / median(valuesOf(to, measure))).toFixed(2);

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
