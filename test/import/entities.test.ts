import fc from "fast-check";
import { expect, test } from "vitest";
import { entitySections } from "../../src/import/entities.js";
import { EntityNames } from "../../src/import/entity-names.js";
import { printDraft } from "../../src/import/print.js";
import { compile } from "../support/compile.js";

const everything = ["get", "search", "create", "update", "delete", "aggregate"];
const typed = (types) =>
  Object.fromEntries(
    Object.entries(types).map(([name, it]) => [name, typeof it === "string" ? { type: it } : it]),
  );
const numbered = (name, count, type) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${name}_${at}`, type]));

async function compiled(fields, rest = {}, files = {}) {
  const entity = { name: "item", plural: "items", options: {}, key: ["id"], ...rest };
  const spec = entitySections([{ ...entity, fields: typed(fields) }], "typed");
  const yaml = printDraft("s", { spec, omissions: [] });
  const { reports, tools } = await compile(yaml, files);
  expect(
    reports.filter(({ severity }) => severity !== "warning").map(({ message }) => message),
  ).toEqual([]);
  const argumentsOf = (tool) => Object.keys(tools[tool].inputSchema.properties);
  return { spec, yaml, tools, argumentsOf };
}

test("a narrow entity has no summary and no tools of its own", async () => {
  const { yaml } = await compiled({ name: "string", price: "number" });
  expect(yaml).toBe(
    "mcpgen: 1\nname: s\n\nentities:\n  item:\n    fields:\n      name: string\n      price: number\n",
  );
});

test("a wide entity shows and filters by what describes a record", async () => {
  const { spec, argumentsOf, tools } = await compiled(
    {
      ...numbered("extra", 20, "string"),
      ...numbered("reading", 20, "number"),
      updated_at: "datetime",
      notes: "text",
      placed_on: "date",
      total: "decimal",
      parent_id: { ref: "item", optional: true },
      status: { enum: ["open", "paid"] },
      title: "string",
    },
    { options: { tools: everything } },
  );
  const { summary } = spec.entities.item;
  expect(summary.filter((it) => it !== "parent.title")).toHaveLength(8);
  expect(summary[summary.indexOf("parent_id") + 1]).toBe("parent.title");
  expect(summary).toEqual(
    expect.arrayContaining(["id", "placed_on", "total", "parent_id", "status", "title"]),
  );
  expect(argumentsOf("search_items")).toHaveLength(12 + 1 + 5);
  expect(argumentsOf("search_items")).toEqual(
    expect.arrayContaining(["status", "parent_title", "min_total", "placed_on_to", "parent_id"]),
  );
  expect(spec.tools.search_items.query).toHaveLength(8);
  expect(spec.tools.search_items.query).toEqual(expect.arrayContaining(["title", "notes"]));
  expect(tools.aggregate_items.inputSchema.properties.metrics.items.enum).toHaveLength(1 + 6 * 4);
});

test("a search does not grow with the table", async () => {
  const { tools } = await compiled(numbered("reading", 300, "number"));
  expect(JSON.stringify(tools.search_items.inputSchema).length).toBeLessThan(1500);
});

test("filters that would clash each get a name", async () => {
  const { argumentsOf } = await compiled({ price: "number", min_price: "string" });
  expect(argumentsOf("search_items").slice(0, 3)).toEqual([
    "min_price_2",
    "max_price",
    "min_price",
  ]);
});

test("an automatic time keeps its range where the filters are named", async () => {
  const fields = { price: "number", min_price: "string", created_at: { auto: "created" } };
  const { argumentsOf } = await compiled(fields);
  expect(argumentsOf("search_items")).toEqual(
    expect.arrayContaining(["created_at_from", "created_at_to"]),
  );
});

test("a field that has the name of the key's argument is renamed, in its constraints too", async () => {
  const { spec } = await compiled(
    { id: "integer", item_id: "string", size: "integer" },
    { options: { tools: "crud", unique: [["item_id", "size"]] } },
  );
  expect(spec.entities.item).toMatchObject({
    unique: [["item_id_2", "size"]],
    fields: { item_id_2: { column: "item_id" } },
  });
});

test("a required secret is optional in a file, and rules out create in a database", async () => {
  const fields = { name: "string", password: "string" };
  const file = await compiled(
    fields,
    { options: { tools: "crud", data: "items.json" } },
    { "specs/items.json": "[]" },
  );
  expect(file.argumentsOf("create_item")).toEqual(["name"]);
  const { yaml } = await compiled(fields, { options: { tools: "crud" } });
  expect(yaml).toContain(
    "# There is no create tool, because callers cannot set password.\n    tools: [get, search, update, delete]",
  );
});

test("an entity of nothing but secrets can only be counted", async () => {
  const { tools, argumentsOf } = await compiled({ token: "string" }, { key: [] });
  expect(Object.keys(tools)).toEqual(["aggregate_items"]);
  expect(argumentsOf("aggregate_items")).toEqual([]);
});

test("fields compile whatever they are called", async () => {
  const names = `a a_b b min_a max_a a_from a_to sum_a count item_id a_id query item_query
    clear item_clear password id ${"x".repeat(64)}`.split(/\s+/);
  const scalar = fc.constantFrom("string", "number", "date", "text", "boolean", "json");
  const field = fc.oneof(
    scalar.map((type) => ({ type })),
    fc.record({ type: scalar, list: fc.boolean(), optional: fc.boolean() }),
    fc.constant({ ref: "item", optional: true }),
    fc.record({
      list: fc.boolean(),
      fields: fc.dictionary(fc.constantFrom("b", "password"), fc.record({ type: scalar }), {
        minKeys: 1,
      }),
    }),
  );
  const fields = fc.dictionary(fc.constantFrom(...names), field, { minKeys: 6, maxKeys: 16 });
  await fc.assert(
    fc.asyncProperty(fields, async (it) => {
      const id = it.id && { id: "string" };
      const { tools } = await compiled({ ...it, ...id }, { options: { tools: everything } });
      expect(tools).toHaveProperty("search_items");
    }),
    { seed: 5, numRuns: Number(process.env.SPECS ?? 15) },
  );
});

test.each([
  ["InvoiceLines", "invoice_line", "invoice_lines"],
  ["people", "person", "people"],
  ["status", "status", "statuses"],
  ["Customer Data", "customer_data", "customer_data"],
  ["sales-2024", "sales_2024", "sales_2024"],
  ["schemas", "schema", "schemas"],
  ["Заказы", "zakazy", "zakazies"],
  ["?", "record", "records"],
])("%s is the entity %s", (text, name, plural) => {
  expect(new EntityNames([text]).claim(text)).toEqual({ name, plural });
});

test("tables that differ only in number keep their own names", () => {
  const texts = ["Users", "user", "orders"];
  const names = new EntityNames(texts);
  expect(texts.map((text) => names.claim(text))).toEqual([
    { name: "users", plural: "users" },
    { name: "user", plural: "user" },
    { name: "order", plural: "orders" },
  ]);
});

test("entities have distinct names that fit in a tool's", async () => {
  const long = "quarterly_report_".repeat(6);
  const texts = ["user", "users", "person", "people", `${long}a`, `${long}_a`, "sqlite_x"];
  const names = new EntityNames(texts);
  const entities = texts.map((text) => ({
    ...names.claim(text),
    options: { tools: everything },
    key: ["id"],
    fields: typed({ name: "string" }),
  }));
  const { findings, tools } = await compile(
    printDraft("s", { spec: entitySections(entities, "typed") }),
  );
  expect(findings).toEqual([]);
  expect(Object.keys(tools)).toHaveLength(7 * 6);
});

const reads = ["get_item_0", "search_items_0"];
const writes = ["create_item_0", "update_item_0", "delete_item_0"];

test.for([
  [4, undefined, false, [...reads, "query"]],
  [5, undefined, false, ["query"]],
  [5, undefined, true, [...writes, "query"]],
  [5, "both", false, [...reads, "query"]],
  [5, "typed", true, [...reads, ...writes]],
  [1, "query", false, ["query"]],
])("%i entities with --tools %s and --write %s", async ([count, style, write, expected]) => {
  const entities = Array.from({ length: count }, (_, at) => ({
    name: `item_${at}`,
    plural: `items_${at}`,
    options: write ? { tools: "crud" } : {},
    key: ["id"],
    fields: typed({ name: "string" }),
  }));
  const yaml = printDraft("s", { spec: entitySections(entities, style), omissions: [] });
  const { tools } = await compile(yaml);
  expect(Object.keys(tools).filter((it) => !/_[1-4]$/.test(it))).toEqual(expected);
  // The comment's own example must work.
  const [, example] = /# (search_.*)/.exec(yaml) ?? [];
  expect(example === undefined).toBe(expected.includes("search_items_0"));
  const extended = example ? await compile(`${yaml}  ${example}\n`) : { tools };
  expect(extended.tools).toHaveProperty("search_items_0");
});
