import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { compile, designed, withFields } from "../support/compile.js";
import { fixture } from "../support/project.js";

const { tools } = await compile(
  fixture("test/fixtures/shop.yaml").replace("name: shop", "name: s"),
);

function schemasIn(schema) {
  const inner = [
    ...Object.values(schema.properties ?? {}),
    ...(schema.items ? [schema.items] : []),
  ];
  return [schema, ...inner.flatMap(schemasIn)];
}

describe.for(Object.values(tools))("$name", ({ name, description, inputSchema, outputSchema }) => {
  test("takes the portable subset of JSON Schema", () => {
    expect(name).toMatch(/^[a-z][a-z0-9_]{0,63}$/);
    expect(description.length).toBeLessThanOrEqual(1024);
    addFormats(new Ajv({ strict: true })).compile(inputSchema);
    for (const schema of schemasIn(inputSchema)) {
      expect(typeof schema.type).toBe("string");
      expect(Object.keys(schema).filter((key) => /^\$|Of$/.test(key))).toEqual([]);
      expect("items" in schema).toBe(schema.type === "array");
      expect(schema.additionalProperties).toBe(schema.type === "object" ? false : undefined);
    }
  });

  test("returns an open schema without bounds", () => {
    const keys = new Set(schemasIn(outputSchema).flatMap((schema) => Object.keys(schema)));
    expect(["type", "properties", "required", "items"]).toEqual(expect.arrayContaining([...keys]));
  });
});

test("a list of objects that hold lists has items at every level", () => {
  expect(tools.create_product.inputSchema.properties.variants.items.properties.sizes.items).toEqual(
    { type: "string", enum: ["S", "M", "L"] },
  );
});

test("annotations follow from what a tool does", () => {
  const hints = (name) =>
    Object.keys(tools[name].annotations)
      .filter((hint) => tools[name].annotations[hint])
      .join();
  expect(
    [
      "browse",
      "create_account",
      "update_account",
      "update_product",
      "close_ticket",
      "delete_account",
    ].map(hints),
  ).toEqual([
    "readOnlyHint,idempotentHint",
    "",
    "destructiveHint,idempotentHint",
    "destructiveHint",
    "destructiveHint",
    "destructiveHint,idempotentHint",
  ]);
});

test.for([
  [
    "find_product",
    "Returns sku, name, price and size.width of one product. Only where in_stock is true. To find its sku, use search_products. Fields: price (EUR), size.width (cm).",
  ],
  [
    "search_customers",
    "Lists customers: id, name, email. Text filters match exactly; ranges are inclusive. For all fields of one, use get_customer.",
  ],
  [
    "create_reading",
    "Adds one reading. Fails if one with that city and date exists; update_reading changes it.",
  ],
  [
    "close_ticket",
    "On one ticket, sets status to closed and closed_at to now. Only where status is open.",
  ],
  [
    "edit_ticket",
    "Changes only the given fields of one ticket. To change status or closed_at, use close_ticket or reopen_ticket. Asks the person to confirm first.",
  ],
  [
    "get_photo",
    "Deprecated: use find_product. Returns id and photo of one product. To find its id, use search_products.",
  ],
])(
  "%s says what it does, what it leaves out, and which sibling to use instead",
  ([name, description]) => {
    expect(tools[name].description).toBe(description);
  },
);

test("an argument's description holds what hosts strip from its schema, and nothing that its name says", () => {
  const described = (tool, argument) => tools[tool].inputSchema.properties[argument].description;
  expect(described("create_product", "price")).toBe(
    "EUR; decimal in a string; 0 to 99999.99; at most 2 decimal places",
  );
  expect(described("open_ticket", "priority")).toBe("1 to 5; default 3");
  expect(described("browse", "under")).toBe(
    "The buyer's budget; price is below this; EUR; decimal in a string",
  );
  expect(described("search_customers", "email")).toBeUndefined();
});

test("a description leaves out what a model can guess, and the schema still has it", async () => {
  const rest = `tools:
  add_item: { create: item, returns: [id] }
  cheap_items: { search: item, sort: [price], filters: { max_price: { field: price, op: lt } } }
prompts:
  advise: { arguments: { budget: { type: integer, minimum: 0 } }, description: Advises., text: "Spend {{budget}}." }`;
  const fields = "price: { type: number, minimum: 0 }\nseats: { type: integer, minimum: 1 }";
  const spec = withFields(fields, rest);
  const { add_item, cheap_items } = (await compile(spec)).tools;
  expect(add_item.description).toBe("Adds one item, and returns its id.");
  expect(add_item.inputSchema.properties).toEqual({
    price: { type: "number", minimum: 0 },
    seats: { type: "integer", minimum: 1, description: "at least 1" },
  });
  expect(cheap_items.inputSchema.properties).toMatchObject({
    max_price: { description: "exclusive" },
    sort: { default: "price", description: "- for descending" },
    limit: { minimum: 1, maximum: 100, default: 20, description: "max 100" },
  });
  // A prompt's arguments have no schema.
  const [{ declaration }] = designed(spec).surface.prompts;
  expect(declaration.arguments.budget.description).toBe("whole number; at least 0");
});

test("default filters follow the field's type, and give way to the built-in arguments", async () => {
  const fields =
    "sort: string\nsize: { fields: { w: integer } }\nseen: date\ntags: { type: string, list: true }\nbody: text\nlink: url";
  const { search_items } = (await compile(withFields(fields))).tools;
  expect(Object.keys(search_items.inputSchema.properties).join(" ")).toBe(
    "item_sort min_size_w max_size_w seen_from seen_to tags query sort fields limit cursor",
  );
});

test("an argument with nothing to choose is not offered", async () => {
  const rest = "    key: []\ntools:\n  search_items: { search: item, where: { open: true } }";
  const { search_items } = (await compile(withFields("open: boolean", rest))).tools;
  expect(Object.keys(search_items.inputSchema.properties)).toEqual(["limit", "cursor"]);
});
