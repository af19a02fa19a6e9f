// The same questions put to three designs of one service. `--chart` also writes docs/story.svg.
import { deepStrictEqual } from "node:assert";
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { tokenizer, countTextTokens } from "../../src/cost/tokens.js";
import { stop } from "../support/clients.js";
import { machine, median, printTable, quantile, whole } from "../support/figures.js";
import { chartOf } from "./chart.js";
import { forecasts, getWeather, hotels, pageSize, searchHotels } from "./data.js";
import { type Design, startDesigns, type Traffic } from "./designs.js";
import { type Question, questionsFrom } from "./questions.js";

const { values: flags } = parseArgs({ options: { chart: { type: "boolean" } } });
const [seed, ofEach, warmUps] = [Number(process.env["SEED"] ?? 1), 100, 5];
const kinds = { search_hotels: "Searches", get_weather: "Look-ups" };

interface Answered extends Traffic {
  readonly design: Design;
  readonly kind: string;
  readonly ms: number;
}

async function put(question: Question, design: Design): Promise<Answered> {
  const start = performance.now();
  const traffic = await design.ask(question);
  const ms = performance.now() - start;
  const { name, arguments: given } = question;
  deepStrictEqual(
    design.answerIn(traffic.read, question),
    name === "get_weather" ? getWeather(given) : searchHotels(given),
  );
  return { ...traffic, design, kind: kinds[name], ms };
}

const designs = await startDesigns();
const questions = questionsFrom(seed, ofEach);

/** Each question goes to all designs in turn, and they take turns at being first. */
async function pass(): Promise<Answered[]> {
  const answered = [];
  for (const [at, question] of questions.entries()) {
    const first = at % designs.length;
    for (const design of [...designs.slice(first), ...designs.slice(0, first)])
      answered.push(await put(question, design));
  }
  return answered;
}

for (let count = 0; count < warmUps; count++) await pass();
const answered = await pass();
await Promise.all(designs.map(({ child }) => stop(child)));

const sum = (values: readonly number[]) => values.reduce((total, it) => total + it, 0);
const of = (design: Design, kind?: string) =>
  answered.filter((it) => it.design === design && it.kind === (kind ?? it.kind));
const tokens = (traffic: readonly Traffic[], part: keyof Traffic) =>
  sum(traffic.flatMap((it) => it[part]).map(countTextTokens));
const total = (design: Design) =>
  tokens([design.list, ...of(design)], "read") + tokens(of(design), "written");
const times = (design: Design, kind?: string) => of(design, kind).map(({ ms }) => ms);
const row = (name: string, count: (design: Design) => number) => [
  name,
  ...designs.map((it) => whole(count(it))),
];
const found = questions.flatMap((it) =>
  it.name === "search_hotels" ? searchHotels(it.arguments).items.length : [],
);

console.log(`${machine()}; seed ${seed}

${ofEach} searches of ${hotels.length} hotels by city, category and price, ${pageSize} a page, and ${ofEach} look-ups among ${forecasts.length} forecasts.
A search finds ${(sum(found) / ofEach).toFixed(1)} hotels on average, and ${found.filter((it) => it === 0).length} find none. All designs give the same fields, in JSON
without spaces, and each reply is checked against the data. No answer is reused for a later question.
A city is searched as often as it has hotels, and each other filter is given half of the time.

- Resources: on the SDK, over stdio. A search reads all of the city's hotels at once, and the reader filters them.
- mcpgen: the built travel server, over stdio.
- Bare WebSocket: on loopback, with no envelope and no checks.

Tokens (${tokenizer}) are those that a model reads (in) and writes (out):

- The list, once: each resource's name and URI; or the instructions and each tool's name, description and
  input schema. The socket is charged nothing for describing itself.
- In: the text of each resource or result, or the socket's reply.
- Out: each request's \`params\`, or the socket's request.
- Whole messages are the list and the calls as they are sent, both ways, with JSON-RPC's envelope, output schemas
  and the second copy of a result in \`structuredContent\`. They are not part of the total.
`);
printTable([
  ["Tokens", ...designs.map(({ name }) => name)],
  row("List, in", (it) => tokens([it.list], "read")),
  ...Object.values(kinds).flatMap((kind) => [
    row(`${kind}, in`, (it) => tokens(of(it, kind), "read")),
    row(`${kind}, out`, (it) => tokens(of(it, kind), "written")),
  ]),
  row("**Total**", total),
  row("Whole messages", (it) => tokens([it.list, ...of(it)], "frames")),
]);
console.log(
  `Latency runs from a question's first request to its last reply, after ${warmUps} unmeasured passes.\n`,
);
printTable([
  ["Latency, ms", "Mean", "Min", "Max", "p50", "p95"],
  ...Object.values(kinds).flatMap((kind) =>
    designs.map((design) => {
      const all = times(design, kind);
      const figures = [sum(all) / all.length, ...[0, 1, 0.5, 0.95].map((it) => quantile(all, it))];
      return [`${kind}, ${design.name}`, ...figures.map((it) => it.toFixed(2))];
    }),
  ),
]);

if (flags.chart) {
  const bars = (measure: (design: Design) => number, label: (value: number) => string) =>
    designs.map((design) => {
      const [{ name }, value] = [design, measure(design)];
      return { name, value, label: label(value), isOurs: name === "mcpgen" };
    });
  const panels = [
    {
      title: `Tokens for ${ofEach} searches and ${ofEach} look-ups, with the list`,
      bars: bars(total, whole),
    },
    ...Object.values(kinds).map((kind) => ({
      title: `${kind}: median latency`,
      bars: bars(
        (it) => median(times(it, kind)),
        (ms) => `${ms.toFixed(2)} ms`,
      ),
    })),
  ];
  writeFileSync("docs/story.svg", chartOf(panels));
}
