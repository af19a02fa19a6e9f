import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { encodeCursor } from "../../src/runtime/query/cursor.js";
import { UriPattern } from "../../src/runtime/resources/uri.js";
import { splitAtParameters } from "../../src/runtime/sql/parameters.js";
import { freshStore } from "../support/postgres.js";
import { fixture, Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { anyScalar, anyText, anyValue, argumentsFor, mangled, valueFor } from "./hostile.js";

const runs = Number(process.env.RUNS ?? 60);
const settings = { seed: Number(process.env.SEED ?? 1), numRuns: runs, endOnFailure: true };
vi.setConfig({ testTimeout: Math.max(120_000, runs * 1000) });

const spec = fixture("test/operations/fuzz.yaml");
const project = new Project({
  "specs/owned.yaml": spec,
  "specs/foreign.yaml": spec.replace("owned", "foreign").replace("fuzz.db", "$&, managed: false"),
});

/** What the server has last made a cursor of. With it, any position gets a valid checksum. */
let signed;

vi.mock("../../src/runtime/query/cursor.js", async (original) => {
  const cursors = await original();
  const encodeCursor = (search, position) => {
    signed = { search, position };
    return cursors.encodeCursor(search, position);
  };
  return { ...cursors, encodeCursor };
});

beforeAll(() => project.generate());

/** `ok`, or the code of a refusal. Anything else is a fault: a hang is `unavailable` in the end. */
async function expectAnswer(request) {
  const text = await request.then(
    ({ isError, content }) => (isError ? content[0].text : "ok: "),
    ({ message }) => message.replace(/^(MCP error -\d+: )+/, ""),
  );
  expect(text).toMatch(/^(ok|invalid_input|not_found|conflict): /);
  return text.slice(0, text.indexOf(":"));
}

/** Tries each input, and returns the outcomes that came up. */
async function fuzz(inputs, request, numRuns = runs) {
  const seen = new Set();
  const property = fc.asyncProperty(
    inputs,
    async (it) => void seen.add(await expectAnswer(request(it))),
  );
  await fc.assert(property, { ...settings, numRuns });
  return [...seen];
}

const both = expect.arrayContaining(["ok", "invalid_input"]);

describe.for([
  ["sqlite", "owned"],
  ["sqlite", "foreign"],
  ["postgres", "owned"],
  ["postgres", "foreign"],
])("on %s, with %s tables", ([storage, name]) => {
  async function filled() {
    const server = await serve(project, name, await freshStore(storage));
    for (const code of ["a", "b"]) {
      await server.call("create_box", { code, size: { width: 1.5 } });
      await server.call("create_thing", { name: code, box_code: code, made: "2026-03-01" });
      await server.store.remarks.create({ text: code });
    }
    const use = (tool, args) => server.client.callTool({ name: tool, arguments: args });
    return Object.assign(server, { use });
  }

  test("cursors, mangled or with a valid checksum around anything", async () => {
    const server = await filled();
    const sorts = (await server.tool("sorted_things")).inputSchema.properties.sort.enum;
    const searches = [];
    for (const [tool, sort] of [
      ["search_boxes"],
      ["search_remarks"],
      ...sorts.map((it) => ["sorted_things", it]),
    ]) {
      const { next_cursor: cursor } = await server.call(tool, { sort, limit: 1 });
      searches.push({ tool, sort, cursor, ...signed });
    }
    const tagged = fc.tuple(fc.constantFrom("bytes", "number", "bigint"), anyScalar);
    const cursors = ({ cursor, search, position, sort = "" }) => {
      const marks = fc.oneof(valueFor(sort, { type: "string" }), anyValue, tagged);
      const forged = fc.tuple(...position.map((it) => fc.oneof(fc.constant(it), marks)));
      return fc.oneof(mangled(cursor), {
        arbitrary: forged.map((it) => encodeCursor(search, it)),
        weight: 5,
      });
    };
    const calls = fc
      .oneof(fc.constantFrom(...searches.slice(0, 2)), {
        arbitrary: fc.constantFrom(...searches),
        weight: 3,
      })
      .chain((it) => cursors(it).map((cursor) => [it.tool, { sort: it.sort, cursor }]));
    expect(await fuzz(calls, (call) => server.use(...call), runs * 2)).toEqual(both);
  });

  test("the arguments of every tool", async () => {
    const server = await filled();
    const { tools } = await server.client.listTools();
    const calls = fc.oneof(
      ...tools.map((it) => fc.tuple(fc.constant(it.name), argumentsFor(it.inputSchema))),
    );
    expect(await fuzz(calls, (call) => server.use(...call), runs * 3)).toEqual(both);
  });

  test("paths, URIs and their completions", async () => {
    const { use, client } = await filled();
    const path = fc.oneof(anyText, mangled("box_code.size.width"), fc.constant("name"));
    const paths = fc.oneof(
      fc.tuple(
        fc.constant("sorted_things"),
        fc.record({ sort: path, fields: fc.array(path) }, { requiredKeys: [] }),
      ),
      fc.tuple(fc.constant("aggregate_things"), fc.record({ group_by: fc.array(path) })),
    );
    expect(await fuzz(paths, (call) => use(...call), runs / 2)).toEqual(both);

    const templates = (await client.listResourceTemplates()).resourceTemplates;
    const references = templates.map(({ uriTemplate: uri }) => {
      const names = new UriPattern(uri).variables;
      const texts = names.map((it) => [
        it,
        valueFor(it, { type: /count|_id/.test(it) ? "integer" : "string" }).map(textOf),
      ]);
      return fc.record({
        uri: fc.constant(uri),
        name: fc.constantFrom(...names),
        values: fc.record(Object.fromEntries(texts)),
      });
    });
    const uris = fc.oneof(...references).chain(({ uri, values }) => {
      const whole = uri.replace(/\{(\w+)\}/g, (_, it) =>
        encodeURIComponent(values[it].toWellFormed()),
      );
      return fc.oneof(fc.constant(whole), mangled(whole));
    });
    expect(await fuzz(uris, (uri) => client.readResource({ uri }))).toEqual(both);
    const complete = ({ uri, name: variable, values }) =>
      client.complete({
        ref: { type: "ref/resource", uri },
        argument: { name: variable, value: values[variable] },
        context: { arguments: values },
      });
    expect(await fuzz(fc.oneof(...references), complete, runs / 2)).toContain("ok");
  });

  test("arguments of great size", async () => {
    const { use } = await filled();
    const many = Array.from({ length: 70_000 }, (_, at) => `w${at}`);
    for (const [tool, args] of [
      ["sorted_things", { names: many }],
      ["sorted_things", { query: many.join(" ") }],
      ["sorted_things", { part: many.join("%") }],
      ["sorted_things", { fields: many.map(() => "name") }],
      ["sorted_things", { cursor: many.join("") }],
      ["sorted_things", { sort: many.join(".") }],
      ["aggregate_things", { group_by: many.map(() => "state") }],
      ["get_box", { code: many.join("") }],
      ["create_box", { code: many.join("") }],
      ["create_thing", { name: "a", extra: JSON.stringify("\n".repeat(4_000_000)) }],
      ["create_thing", Object.fromEntries(many.map((it) => [it, 1]))],
    ])
      await expectAnswer(use(tool, args));
  });

  test("an SQL parameter comes back as the text that it was", async () => {
    const server = await filled();
    const texts = anyText.filter((text) => text.isWellFormed() && !text.includes("\0"));
    const property = fc.asyncProperty(texts, async (text) => {
      expect(await server.call("echo", { name: text })).toEqual({ name: text, mark: ":name" });
    });
    await fc.assert(property, { ...settings, numRuns: runs / 2 });
    for (const args of [
      { count: 0, serial: "1" },
      { count: 1, serial: "9223372036854775807" },
    ])
      await expectAnswer(server.use("divide", args));
  });
});

function textOf(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

test("a statement's parameters are found, whatever its texts and comments hold", () => {
  const inner = fc.string({
    unit: fc.constantFrom(":x", "'", '"', "`", "\\", "--", "$", "/*", " ", ";"),
  });
  const quoted = (mark) => inner.map((it) => mark + it.replaceAll(mark, mark + mark) + mark);
  const inert = fc.oneof(
    ...["'", '"', "`"].map(quoted),
    inner.map((it) => `E'${it.replace(/['\\]/g, "\\$&")}'`),
    inner.map((it) => `$q$ ${it} $q$`),
    inner.map((it) => `--${it}\n`),
    inner.map((it) => `/* ${it.replaceAll("/*", "")} */`),
    fc.constantFrom("a::text", "a$b$", "date'\\'", "1"),
  );
  const property = fc.property(fc.array(fc.tuple(inert, fc.constantFrom("a", "b_1"))), (all) => {
    const statement = all.map(([text, name]) => ` ${text} :${name}`).join("");
    expect(splitAtParameters(`${statement} ;\n`)).toEqual([
      ...all.flatMap(([text, name]) => [` ${text} `, name]),
      "\n",
    ]);
  });
  fc.assert(property, { ...settings, numRuns: runs * 10 });
});
