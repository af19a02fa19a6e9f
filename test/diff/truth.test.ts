import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { impactOf } from "../../src/diff/change.js";
import { changesBetween } from "../../src/diff/compare.js";
import { Checker } from "../../src/runtime/values/check.js";
import { documentOf } from "../../src/workspace/diff.js";
import { designed } from "../support/compile.js";

const lengths = [{}, { minLength: 2 }, { maxLength: 2 }, { maxLength: 4 }, { pattern: "^a" }];
const bounds = [{}, { minimum: 0 }, { minimum: 2 }, { maximum: 2 }, { maximum: 10 }];
const of = (types, limits) => types.flatMap((type) => limits.map((it) => ({ type, ...it })));

/** Fields are drawn from one family more often than not, as edits tend to stay within one. */
const families = [
  [...of(["string", "text"], lengths), { enum: ["a", "ab"] }, { enum: ["a", "ab", "bcd"] }],
  of(["integer", "number"], bounds),
  [...of(["bigint", "decimal"], bounds), ...of(["decimal"], [{ scale: 0 }, { scale: 1 }])],
  [
    ...of(["string", "email", "url", "uuid", "date", "datetime", "json", "bytes", "boolean"], [{}]),
    { type: "datetime", zone: false },
  ],
  [
    { p: "integer" },
    { p: "number" },
    { p: "integer?" },
    { p: "integer", q: "string" },
    { p: "integer", q: "string?" },
  ].map((fields) => ({ fields })),
];
const shapes = [
  {},
  { optional: true },
  { list: true },
  { list: true, maxItems: 1 },
  { list: true, minItems: 1 },
];

const scalars = [
  ..."a ab bcd abcde b 2 -1 11 0.5 0.25 a@example.com https://example.com 2026-03-01 2026-03-01T09:30:00Z 2026-03-01T09:30:00 YQ== 00000000-0000-4000-8000-000000000001".split(
    " ",
  ),
  -1,
  0,
  0.5,
  2,
  3,
  11,
  true,
  { p: 1 },
  { p: 0.5 },
  { q: "a" },
  { p: 1, q: "a" },
];
const values = [undefined, null, "", [], ...scalars.flatMap((it) => [it, [it], [it, it]])];

const pairs = fc.constantFrom(...families).chain((family) => {
  const [near, shape] = [fc.constantFrom(...family), fc.constantFrom(...shapes)];
  const other = fc.oneof(
    { arbitrary: near, weight: 4 },
    { arbitrary: fc.constantFrom(...families.flat()), weight: 1 },
  );
  return fc
    .tuple(near, fc.option(other, { freq: 4 }), shape, fc.option(shape, { freq: 2 }))
    .map(([a, b, aShape, bShape]) => [
      { ...a, ...aShape },
      { ...(b ?? a), ...(bShape ?? aShape) },
    ]);
});

function compiled(x) {
  const { server, surface } = designed(
    JSON.stringify({
      mcpgen: 1,
      name: "s",
      entities: { item: { tools: "crud", fields: { x } } },
      tools: {
        objects: { search: "item", format: "objects", returns: ["id", "x"] },
        run: { custom: true, description: "Runs", input: { x }, output: { x } },
      },
    }),
  );
  const tools = new Map(surface.tools.map(({ declaration }) => [declaration.name, declaration]));
  return { tools, document: documentOf(server, surface), fields: server.entities[0].table.fields };
}

/** By the check that a server runs on its arguments and records. */
function checked(fields, input, origin) {
  const checker = new Checker(origin);
  const value = checker.object(fields, JSON.parse(JSON.stringify(input)));
  return checker.problems.length === 0 ? value : undefined;
}

function validCalls({ input }) {
  const key = "item_id" in input && { item_id: 1 };
  return Object.keys(input)
    .filter((name) => !["limit", "cursor", "item_id"].includes(name))
    .flatMap((name) =>
      [...values, ...(input[name].values ?? [])].map((it) => ({ ...key, [name]: it })),
    )
    .filter((call) => checked(input, call, "arguments"));
}

function resultOf({ name, output }, record) {
  const page = { items: [record], columns: ["id", "x"], total: 1 };
  return JSON.parse(
    JSON.stringify(output.present(/search|objects/.test(name) ? page : record, 10_000)),
  );
}

test("where nothing is called breaking, old calls stay valid and new results fit the old schema", () => {
  const [ajv, validators] = [new Ajv(), new Map()];
  const met = { calls: 0, results: 0, safe: 0, breaking: 0 };
  const property = fc.property(pairs, (fields) => {
    const [before, after] = fields.map(compiled);
    const changes = changesBetween(before.document, after.document);
    const records = values.flatMap((x) => checked(after.fields, { id: 1, x }, "new") ?? []);
    for (const [name, old] of before.tools) {
      const own = changes.filter(({ at }) => at.split(".")[0] === name);
      const broken = own.filter((it) => impactOf(it) === "breaking").map(({ rule }) => rule);
      met[broken.length > 0 ? "breaking" : "safe"] += Number(own.length > 0);
      const next = after.tools.get(name);
      // Each half is held on its own: a wider field is safe as an argument, and breaking in a result.
      const calls = broken.every((rule) => rule.startsWith("output")) ? validCalls(old) : [];
      const results = broken.every((rule) => rule.startsWith("argument"))
        ? records.map((record) => resultOf(next, record))
        : [];
      const schema = JSON.stringify(old.output.schema);
      if (!validators.has(schema)) validators.set(schema, ajv.compile(JSON.parse(schema)));
      expect({
        name,
        refused: calls.find((call) => !checked(next.input, call, "arguments")),
        misfit: results.find((result) => !validators.get(schema)(result)),
      }).toEqual({ name });
      met.calls += own.length > 0 ? calls.length : 0;
      met.results += own.length > 0 ? results.length : 0;
    }
  });
  fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.SPECS ?? 200),
  });
  // A diff that called everything breaking would pass the above.
  for (const count of Object.values(met)) expect(count).toBeGreaterThan(100);
});
