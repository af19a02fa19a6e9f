import { expect, test } from "vitest";
import { stringify } from "yaml";
import { compile, head, withFields } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const text =
  "Reads logs/*/today, `ticks`, ```fences```, ${x}, {{x}}, a | b, \\n, <b>&amp; \u2028\nand a second line.";

test("a description compiles, and reaches tools/list and the README as the same text", async () => {
  const entities = {
    log: { description: text, fields: { line: { type: "string", description: text } } },
  };
  const spec = {
    mcpgen: 1,
    name: "s",
    description: text,
    entities,
    tools: { add_log: { create: "log", description: text } },
  };
  const project = await new Project({ "specs/s.yaml": stringify(spec) }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0 });

  const { description, inputSchema } = await (await serve(project, "s")).tool("add_log");
  expect(description).toBe(`${text} Adds one log.`);
  expect(inputSchema.properties.line.description).toBe(text);
  const readme = project.read("generated/s/README.md");
  expect(readme).toContain(`\`\`\`\`text\n${description}\n\`\`\`\`\n`);
  const [, cell] = /^\| `line` \(required\) \| string \| ([^\n]*) \|$/m.exec(readme);
  expect(cell.replace(/\\(.)|<br>/g, (_, escaped) => escaped ?? "\n")).toBe(text);
});

test("the entities client, schema and error work, with the fields class, order and from", async () => {
  const entity = {
    tools: "crud",
    table: 'a "b"; drop',
    fields: { class: "string", order: "integer", from: { type: "date", column: "a.b ?" } },
  };
  const entities = Object.fromEntries(
    ["client", "schema", "error"].map((name) => [
      name,
      { ...entity, table: `${entity.table} ${name}` },
    ]),
  );
  const project = await new Project({
    "specs/s.yaml": stringify({ mcpgen: 1, name: "s", entities }),
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0 });

  const server = await serve(project, "s");
  const record = { class: "a", order: 2, from: "2026-01-01" };
  for (const name of Object.keys(entities)) {
    await server.call(`create_${name}`, record);
    expect(
      await server.all(`search_${name}s`, {
        class: "a",
        min_order: 2,
        from_to: "2026-01-01",
        sort: "-order",
      }),
    ).toEqual([{ id: 1, ...record }]);
  }
});

test("one new field adds lines to the server, and rewrites only those that list the fields", async () => {
  const [before, after] = await Promise.all(
    ["name: string", "name: string\nage: integer?"].map((it) => compile(withFields(it))),
  );
  const changed = [...after.files]
    .filter(([path, content]) => before.files.get(path) !== content)
    .map(([path]) => path);
  expect(changed).toEqual([
    "s/README.md",
    "s/entities/item.ts",
    "s/migrations.ts",
    "s/surface.json",
    "s/test/item.test.ts",
    "s/test/samples.ts",
    "s/tools/search-items.ts",
  ]);
});

test("a server imports only the entry points of the runtime that it uses", async () => {
  const [plain, empty] = await Promise.all([compile(withFields("name: string")), compile(head)]);
  const entries = ({ files }) =>
    [...new Set([...files.values()].join().match(/(?<=from "mcpgen-runtime\/)\w+/g))].sort();
  expect(entries(plain)).toEqual(["client", "main", "sqlite", "testing"]);
  expect(empty.findings).toEqual([expect.stringContaining("no-tools")]);
  expect(entries(empty)).toEqual(["client", "main", "testing"]);
});

test("a tool keeps its name in the client when a declaration wants the same one", async () => {
  const tools = { item_fields: { get: "item" }, item_fields_input: { search: "item" } };
  const entities = { item: { fields: { name: "string" } } };
  const project = await new Project({
    "specs/s.yaml": stringify({ mcpgen: 1, name: "s", entities, tools }),
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  expect(project.read("generated/s/client.ts")).toMatch(/ itemFields: [^]* itemFieldsInput: /);
});

test("a tool may have the name of what its files import from the runtime", async () => {
  const project = await new Project({
    "specs/s.yaml": `mcpgen: 1
name: s
audit: { file: audit.log }
apis: { up: { url: "https://api.example.com" } }
tools:
  relative_url: { http: GET /a, description: Reads a. }
  refuse_lost_nulls: { http: PATCH /b, description: Changes b., input: { a: string? } }`,
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
});
