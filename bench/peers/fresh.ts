import { execFileSync } from "node:child_process";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { overStdio, shownTools, stop } from "../support/clients.js";
import { get, search } from "./calls.js";
import type { Contender } from "./contenders.js";
import { repeated, type Row } from "./table.js";

const firstCalls = 50;

/** What one conversation costs, from the start of the process. Gets and searches alternate. */
async function conversation(contender: Contender): Promise<Record<string, number>> {
  const start = performance.now();
  const { child, send } = await overStdio(contender.stdio, contender.cwd);
  const tools = await shownTools(send);
  await get(send, contender);
  const firstMs = performance.now() - start;
  const kilobytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)]));
  const resumed = performance.now();
  for (let count = 1; count < firstCalls; count++)
    await (count % 2 ? search : get)(send, contender);
  const restMs = performance.now() - resumed;
  const found = await search(send, contender);
  await stop(child);
  return {
    "Start to the first answer, ms": firstMs,
    [`Start to the ${firstCalls}th answer, ms`]: firstMs + restMs,
    "Resident memory after the first, MB": kilobytes / 1024,
    "Tokens of the search's result": encode(found).length,
    // The floor has no list.
    "Tokens of the tool list": tools.length > 0 ? encode(JSON.stringify(tools)).length : 0,
  };
}

export async function freshProcess(contenders: readonly Contender[]): Promise<Row[]> {
  const run = async () => {
    const costs = [];
    for (const contender of contenders) costs.push(await conversation(contender));
    return costs;
  };
  // This puts the programs into the file cache.
  const [labels = {}] = await run();
  const all = await repeated(run);
  return Object.keys(labels).map((label) => [
    label,
    all.map((costs) => costs.map((it) => it[label] ?? NaN)),
  ]);
}
