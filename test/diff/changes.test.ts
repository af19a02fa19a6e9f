import { expect, test } from "vitest";
import { changeRules } from "../../src/diagnostics/rules.js";
import { changesBetween } from "../../src/diff/compare.js";
import { placeOf } from "../../src/diff/places.js";
import { documentOf } from "../../src/workspace/diff.js";
import { designed } from "../support/compile.js";
import { fixture } from "../support/project.js";

const base = `mcpgen: 1
name: s
apis: { a: { url: "https://example.com" } }
entities:
  item:
    tools: []
    fields: { name: string, city: string, size: { type: integer, unit: cm } }
tools:
  find: { search: item, returns: [id, name], sort: [id], query: false, filters: { least: { field: size, op: gte } } }
  tally: { description: Counts, sql: SELECT 1 AS n, output: { n: integer } }
  ping: { description: Pings, http: GET /ping }
  run:
    custom: true
    description: Runs
    input:
      mood: { enum: [calm, eager] }
      count: { type: integer, maximum: 9, default: 1 }
      code: { type: string, pattern: "^a", optional: true }
      fee: { type: decimal, minimum: "0.5", scale: 2, unit: EUR }
      tags: { type: string, list: true, maxItems: 3 }
      box: { fields: { side: number } }
    output: { done: boolean, score: number, note: string? }
toolsets: { some: [find, tally] }
resources:
  item: { uri: "item://{item_id}", entity: item, returns: [name, city] }
prompts:
  plan: { arguments: { days: integer }, text: "Plan {{days}} days." }
`;

function changed(old, replacement, from = base) {
  const next = from.replace(old, replacement);
  const [before, after] = [from, next].map((spec) => designed(spec));
  expect(after.diagnostics).toEqual([]);
  const documents = [before, after].map(({ server, surface }) => documentOf(server, surface));
  return { changes: changesBetween(...documents), documents, server: after.server };
}

/** An edit, and all that it changes but for wording that follows from it. */
const edits = [
  [/$/, "discovery: on_demand", "discovery-changed s"],
  ["[find, tally]", "[find]", "toolset-narrowed some"],
  [/$/, "auth: { keys: { a: { env: KEY } } }", "access-narrowed s"],
  ["description: Pings,", "description: Pings, roles: [a],", "access-narrowed s"],
  [/ {2}ping:.*\n/, "", "tool-removed ping"],
  ["ping:", "knock:", "tool-removed ping"],
  ["mood:", "temper:", "argument-removed run.mood"],
  ["{ side: number }", "{ side: number, top: number }", "argument-required run.box.top"],
  [", optional: true", "", "argument-required run.code"],
  ["[calm, eager]", "[calm, weary]", "argument-narrowed run.mood", "argument-widened run.mood"],
  ["maximum: 9", "maximum: 8", "argument-narrowed run.count"],
  ['"^a"', '"^ab"', "argument-narrowed run.code"],
  ["string, pattern", "email, pattern", "argument-narrowed run.code"],
  ['"0.5"', '"0.75"', "argument-narrowed run.fee"],
  ["scale: 2", "scale: 1", "argument-narrowed run.fee"],
  ["maxItems: 3", "maxItems: 2", "argument-narrowed run.tags"],
  ["side: number", "side: integer", "argument-narrowed run.box.side"],
  ["days: integer", "days: { type: integer, minimum: 1 }", "argument-narrowed plan.days"],
  ["default: 1", "default: 2", "default-changed run.count"],
  ["sort: [id]", "sort: [-id]", "default-changed find.sort"],
  ["done: boolean, ", "", "output-removed run.done"],
  ["[id, name]", "[id]", "output-removed find.name"],
  ["[name, city]", "[name]", "output-removed item.city"],
  ["done: boolean", "done: boolean?", "output-widened run.done"],
  ["n: integer", "n: number", "output-widened tally.n"],
  ["search: item,", "search: item, format: objects,", "format-changed find"],
  ["entity: item,", "entity: item, mimeType: text/markdown,", "format-changed item"],
  ["custom: true", "custom: true\n    writes: true", ...Array(3).fill("annotation-weakened run")],
  ["item: { uri", "thing: { uri", "resource-removed item"],
  ["item://", "thing://", "uri-changed item"],
  ["{item_id}", "{item_id}{?city}", "argument-widened item"],
  ["plan:", "scheme:", "prompt-removed plan"],
  ["search: item,", "search: item, where: { city: Oslo },", "behaviour-changed find"],
  ["unit: cm", "unit: mm", "unit-changed item.size"],
  ["unit: EUR", "unit: cents", "unit-changed run.fee"],
  [", unit: EUR", "", "reworded run.fee"],
  ["op: gte", "op: gt", "behaviour-changed find.least"],
  ["SELECT 1", "SELECT 2", "behaviour-changed tally"],
  ["GET /ping", "GET /pong", "behaviour-changed ping"],
  ["GET /ping", "GET /ping, accept: text/plain", "behaviour-changed ping"],
  ["GET /ping", "GET /ping, paged: true", "added ping.cursor", "added ping.next_cursor"],
  ["[id, name]", "[name, id]", "columns-moved find"],
  ["description: Runs", "description: Walks", "reworded run"],
  ["custom: true", "custom: true\n    deprecated: use find", "deprecated run"],
  ["[id, name]", "[id, name, city]", "added find.city"],
  ["mood:", "extra: string?\n      mood:", "added run.extra"],
  ["type: integer, max", "type: number, max", "argument-widened run.count"],
  ['"0.5"', '"0.25"', "argument-widened run.fee"],
  ["{ enum: [calm, eager] }", "string", "argument-widened run.mood"],
  ["score: number", "score: integer", "output-narrowed run.score"],
  ["note: string?", "note: string", "output-narrowed run.note"],
  [
    "http: GET /ping",
    "sql: SELECT 1 AS result, one: true, output: { result: integer }",
    "behaviour-changed ping",
    "behaviour-changed ping",
    "behaviour-changed ping",
    "output-narrowed ping.result",
    "annotation-strengthened ping",
  ],
];

test.for(edits)("%s to %j", ([old, replacement, ...expected]) => {
  const found = changed(old, replacement).changes.map(({ rule, at }) => `${rule} ${at}`);
  const telling = found.filter((it) => !it.startsWith("reworded"));
  expect(telling.length > 0 ? telling : found).toEqual(expected);
});

test.for(["as: tenant", "in: header"])("an input from a claim that is sent with %s", (key) => {
  const claimed = base.replace(
    "GET /ping",
    "GET /ping, input: { org: { type: string, claim: org } }",
  );
  const { changes, server } = changed("claim: org", `claim: org, ${key}`, claimed);
  expect(changes.map(({ rule, at }) => `${rule} ${at}`)).toEqual(["behaviour-changed ping.org"]);
  expect(placeOf(changes[0], server)).toBeDefined();
});

const guarded = `mcpgen: 1
name: s
auth: { keys: { a: { env: A }, b: { env: B } } }
entities:
  item:
    tools: [get, delete]
    fields: { name: string, size: integer }
    access: { a: all, b: { can: [read, delete] } }
`;

const roleEdits = [
  ["[read, delete]", "[read]", "access-narrowed b.delete_item", "access-tightened b.item"],
  [
    "delete] } }",
    "delete], hide: [size] } }",
    "access-narrowed b.get_item.size",
    "access-narrowed b.delete_item.deleted.size",
    "access-tightened b.item",
  ],
  ["delete] } }", "delete], where: { size: 1 } } }", "access-tightened b.item"],
  [", b: { env: B }", "", "access-narrowed s"],
  [/auth.*\n/, "", "access-changed s"],
];

test.for(roleEdits)("with roles, %s to %j", ([old, replacement, ...expected]) => {
  const { changes, server } = changed(old, replacement, guarded);
  expect(changes.map(({ rule, at }) => `${rule} ${at}`)).toEqual(expected);
  const { text, start, end } = placeOf(changes[0], server).location.excerpt;
  expect(text.slice(start, end)).toBe(changes[0].at.split(".")[0]);
});

test("a change to the rule of a role with a dot in its name is at that role", () => {
  const dotted = guarded.replaceAll(" b: ", " s.read: ");
  const { changes, server } = changed("delete] } }", "delete], where: { size: 1 } } }", dotted);
  const { text, start, end } = placeOf(changes[0], server).location.excerpt;
  expect([changes[0].at, text.slice(start, end)]).toEqual(["s.read.item", "s.read"]);
});

test("every kind of change between two surfaces has an edit above", () => {
  const met = [...edits, ...roleEdits].flatMap((edit) =>
    edit.slice(2).map((it) => it.split(" ")[0]),
  );
  expect(Object.keys(changeRules).filter((it) => !met.includes(it))).toEqual([
    "server-removed",
    "data-loss",
  ]);
});

test("the same spec, or its keys in another order, changes nothing", () => {
  expect(changed("done: boolean, score: number", "score: number, done: boolean").changes).toEqual(
    [],
  );
});

test("a renaming is called one, at the line of its tool", () => {
  const { changes, server } = changed("mood:", "temper:");
  const { text, start, end } = placeOf(changes[0], server).location.excerpt;
  expect([changes[0].message, text.slice(start, end)]).toEqual([
    "the argument is renamed to temper",
    "run",
  ]);
});

test("against a surface without details, what the listings say is still compared", () => {
  const [before, after] = changed("maximum: 9", "maximum: 8").documents;
  expect(changesBetween({ ...before, details: undefined }, after)).toMatchObject([
    { rule: "argument-narrowed" },
  ]);
});

test("the manual lists each kind of change as its table has it", () => {
  expect(
    fixture("docs/lint-rules.md").match(/^\| `.*` \| (?:breaking|behavioural|wording|safe) \|.*/gm),
  ).toEqual(
    Object.entries(changeRules).map(
      ([id, { impact, finds }]) => `| \`${id}\` | ${impact} | ${finds} |`,
    ),
  );
});
