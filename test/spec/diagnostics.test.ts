import { describe, expect, test } from "vitest";
import { compile, head, withFields } from "../support/compile.js";

const item = "name: string\nprice: number?\nsecret: { type: string, hidden: true, optional: true }";
/** The tool `t` is on line 10. */
const withTool = (tool) => withFields(item, `tools:\n  t: ${tool}`);

async function expectOnly([spec, finding]) {
  const { findings, files } = await compile(spec);
  expect(findings).toEqual([expect.stringContaining(finding)]);
  expect(files).toBeUndefined();
}

describe("a mistake gets one finding, at its place", () => {
  test.for([
    ["", "1:1 invalid-value: the file is empty"],
    [`Here it is:\n\`\`\`yaml\n${head}\`\`\`\n`, "2:1 syntax: this line is a Markdown code fence"],
    [withFields("a:\u00a0string\nb: string"), "; it has a no-break space (U+00A0)"],
    [withFields("a: \u3000string"), "; it has a special space (U+3000)"],
    [`${withFields("a: string")}\u00a0\u00a0other: {}\n`, "; it has a no-break space (U+00A0)"],
    ["- a", "1:1 invalid-value: the file is not a mapping"],
    ["mcpgen: 1\nname: [s\n", "syntax: this is not valid YAML"],
    ["mcpgen: 1\n\tname: s\n", "2:1 syntax: this is not valid YAML: Tabs are not allowed"],
    [
      `${head}---\nname: t`,
      "3:1 syntax: this is not valid YAML: the file holds more than one document",
    ],
    [
      "mcpgen: 2\nname: s\nnovel: true",
      "1:9 newer-language: the spec is written in version 2 of the language, and this mcpgen reads version 1; upgrade mcpgen",
    ],
    ["name: s", "missing-key: `mcpgen` is missing; start the spec with `mcpgen: 1`"],
    ["mcpgen: 1\nname: ../up", "2:7 invalid-name: `../up` is not a valid server name"],
    [`${head}entites: {}`, "3:1 unknown-key: unknown key `entites`; did you mean `entities`?"],
    [`${head}name: t`, "3:1 duplicate-name: `name` is defined twice"],
    [
      `${head}format: tabel`,
      '3:9 invalid-value: `format` cannot be "tabel"; did you mean `table`?',
    ],
    [`${head}title: 2026`, "3:8 invalid-value: `title` cannot be 2026; put it in quotes"],
    [
      `${head}storage: { type: memory, path: a.db }`,
      "3:26 unknown-key: `path` applies only to the storage sqlite",
    ],
    [`${head}include: nowhere.yaml`, "3:10 unreadable-file: `nowhere.yaml` does not exist"],
    [`${head}include: [parts/*.yaml]`, "3:11 unreadable-file: no file matches `parts/*.yaml`"],
  ])("in the file: $1", expectOnly);

  test.for([
    ["name: strng", "6:13 unknown-type: unknown type `strng`; did you mean `string`?"],
    ["name: { type: int? }", "6:21 unknown-type: unknown type `int`; did you mean `integer`?"],
    ["name: { type: array }", "unknown type `array`; give the type of one item, and `list: true`"],
    ["boss: { ref: iten }", "unknown entity `iten`; did you mean `item`?"],
    ["boss: { ref: item }", "`boss` is in a cycle of required references"],
    ["boss: { ref: item, onDelete: clear }", "`onDelete: clear` needs the field to be optional"],
    ["boss: { ref: item, list: true }", "a reference cannot be a list"],
    ["boss: item?", "unknown type `item`; to refer to that entity, write `{ ref: item }`"],
    ["state: [new, old]", "write the choices as `{ enum: [a, b] }`"],
    ["state: { type: string, values: [a] }", "write the choices as `{ enum: [a, b] }`"],
    ["at: { type: string, format: date-time }", "a format is a `type` here"],
    ["name: { type: string, primary: true }", "name the field in its entity's `key`"],
    ["name: string[]", "give the type of one item, and `list: true`"],
    ["at: { type: datetime, default: now }", "use `auto: created`"],
    ["name:", "6:7 invalid-value: `name` cannot be empty; expected a type such as `string`"],
    ["name: { optional: true }", "6:7 missing-key: the field has no type"],
    [
      "name: { type: string, maxlength: 3 }",
      "6:29 unknown-key: unknown key `maxlength`; did you mean `maxLength`?",
    ],
    ["name: { type: string, required: true }", "fields are required unless they are `optional`"],
    [
      "name: { type: string, description: Given, then family }",
      "a string that contains a comma needs quotes",
    ],
    [
      "name: { type: string, minimum: 1 }",
      "6:29 invalid-field: `minimum` does not apply to the type string; use `minLength` and `maxLength`",
    ],
    ["name: { type: integer, enum: [a] }", "a field has only one of `type`, `enum` and `fields`"],
    ["name: { type: string, maxItems: 2 }", "`maxItems` needs `list: true`"],
    [
      "name: { type: string, pattern: '(' }",
      "the pattern is not a regular expression: unterminated group",
    ],
    ["name: { enum: [a, a] }", "the choice `a` is listed twice"],
    ["age: { type: integer, minimum: 5, maximum: 4 }", "`maximum` is less than `minimum`"],
    [
      "age: { type: integer, maximum: 4, default: 5 }",
      "6:50 invalid-value: `default`: got 5; expected an integer, at most 4",
    ],
    [
      "day: { type: date, example: 2026-02-30 }",
      '`example`: got "2026-02-30"; expected a real date',
    ],
    ["at: { type: string, auto: created }", "`auto: created` needs the type datetime or date"],
    [
      "n: { type: integer, auto: increment }",
      "only a key of one field can be `auto: increment`; add `key: n`",
    ],
    ["id: string?", "6:7 unusable-field: `id` is optional, so it cannot be in the key"],
    ["ID: string", "`ID` is stored as `id`, like the automatic key; add `key: ID`"],
    ["a: string\nA: string", "7:7 duplicate-name: two fields are stored as `A`"],
    [
      "Unit Price: number",
      "6:7 invalid-name: `Unit Price` is not a valid field name; did you mean `unit_price`?",
    ],
    ["constructor: string", "every JavaScript object has a property of that name"],
    ["a: string\n__proto__: string", "7:7 invalid-name: `__proto__` cannot be a name"],
    ["age: integer\nmin_age: string", "`search_items` would have two arguments called `min_age`"],
    [
      "pin: { type: string, pattern: '^(?=.*\\d)(?=.*Z)(?=.*!).{3}$' }",
      "6:7 needs-example: no value was found that `pin` allows",
    ],
  ])("in a field: $1", ([fields, finding]) => expectOnly([withFields(fields), finding]));

  test.for([
    ["    key: nam", "9:10 unknown-name: unknown field `nam`; did you mean `name`?"],
    ["    tools: [get, serch]", "did you mean `search`?"],
    ["    tools: [get, list]", "did you mean `search`?"],
    ["    filters: [name]", "it belongs to a tool: declare one with `search: <entity>`"],
    ["    tools: all", "expected `crud`"],
    ["    summary: [name, secret]", "9:21 unusable-field: `secret` is hidden from callers"],
    ["    key: []\n    tools: [get]", "`item` has no key, so it cannot have the tool `get_item`"],
    [
      "    access: { constructor: all }\n  tag: { fields: { a: string }, access: { admin: all } }",
      "`constructor` is not a valid role name; every JavaScript object has a property of that name",
    ],
    ["    table: sqlite_items", "the table name `sqlite_items` is reserved"],
    ["storage: file", "`item` has no `data`, and file storage keeps its records there"],
    ["toolsets: { few: [get_iten] }", "unknown tool `get_iten`; did you mean `get_item`?"],
    [
      "storage: { type: postgres, url: 'postgres://me:secret@db/x' }",
      "`storage.url` holds a password",
    ],
    ["handlers: code.js", "the handlers module is a .ts or .mts file"],
    ["    data: items.xml", "the format of `items.xml` is not known"],
    ["    data: items.csv", "9:11 unreadable-file: `items.csv` does not exist"],
    ["  items:\n    fields: { a: string }", "two entities have the plural `items`"],
  ])("in an entity: $1", ([rest, finding]) => expectOnly([withFields(item, rest), finding]));

  test.for([
    [
      '{ uri: "my_item://{item_id}", entity: item }',
      "10:13 invalid-value: a URI starts with a scheme",
    ],
    ['{ uri: "item://{#part}", entity: item }', "a variable is a plain name in braces"],
    ['{ uri: "item://all{?a}/b", entity: item }', "`{?city,zip}` at the end is a query"],
    ['{ uri: "item://{+a}/{+b}", entity: item }', "only one variable may hold slashes"],
    ['{ uri: "item://{a}{?a}", entity: item }', "a variable appears twice"],
    ['{ uri: "item://{name}-{item_id}", entity: item }', "two variables need a / between them"],
    ['{ uri: "item://{id}", entity: item }', "unknown variable `id`; did you mean `item_id`?"],
    ['{ uri: "item://{secret}", entity: item }', "`secret` is hidden from callers"],
    ['{ uri: "item://{name}", text: Hi }', "only a resource with an `entity` can have variables"],
    ['{ uri: "item://a" }', "exactly one of `entity`, `text` and `file`"],
    ['{ uri: "item://a", file: a.md }', "`a.md` does not exist"],
    ['{ uri: "item://a", entity: item, mimeType: text/csv }', "records are served as"],
    [
      '{ uri: "item://{name}", entity: item }\n  s: { uri: "item://{item_id}", entity: item }',
      "two resources have URIs of the same form",
    ],
  ])("in a resource: $1", ([resource, finding]) =>
    expectOnly([withFields(item, `resources:\n  r: ${resource}`), finding]),
  );

  test.for([
    ["{ description: Hi }", "a prompt has exactly one of `text` and `messages`"],
    [
      '{ arguments: { city: string }, text: "Go to {{ cty }}" }',
      "unknown argument `cty`; did you mean `city`?",
    ],
    ["{ arguments: { a: { type: string, complete: item.nam } }, text: Hi }", "unknown field `nam`"],
    [
      "{ arguments: { a: { type: string, complete: item.secret } }, text: Hi }",
      "`secret` is hidden from callers",
    ],
    ['{ messages: [{ resource: "no://where" }] }', "unknown resource `no://where`"],
  ])("in a prompt: $1", ([prompt, finding]) =>
    expectOnly([withFields(item, `prompts:\n  p: ${prompt}`), finding]),
  );

  test.for([
    ["{ aggregate: item, metrics: [name] }", "`name` is not a number"],
    [
      "{ description: d, sql: select nmae from items, output: { nmae: string } }",
      "invalid-sql: SQLite refuses the statement: no such column: nmae; did you mean `name`?",
    ],
    [
      "{ description: d, sql: select name from items, output: { title: string } }",
      "`output` has title, which it does not return",
    ],
    [
      "{ description: d, sql: select name from items, output: { name: integer } }",
      "`name` is a column of text, and `output` says integer",
    ],
    [
      "{ description: d, sql: delete from items returning name, output: { name: string } }",
      "the statement writes",
    ],
    [
      "{ description: d, sql: 'select :b as a', input: { c: string }, output: { a: string } }",
      "unknown parameter `b`",
    ],
    [
      "{ description: d, sql: select 1 as a, input: { c: string }, output: { a: integer } }",
      "the SQL does not use `c`",
    ],
    ["{ get: item, confirm: true }", "`t` writes nothing, so there is nothing to confirm"],
    [
      "{ custom: true, description: Hi, input: { a: { type: string, hidden: true } } }",
      "`hidden` applies only to the fields of an entity",
    ],
    ["{ search: item, limit: 5 }", "write `{ default: 5 }`"],
    ["{ search: item, filters: { low: price } }", "write `{ field: price }`"],
    ["{ custom: true, description: d, parameters: { a: string } }", "did you mean `input`?"],
    ["{ get: iten }", "10:13 unknown-name: unknown entity `iten`; did you mean `item`?"],
    ["{ description: Hi }", "10:3 missing-key: `t` does not say what it does"],
    ["{ get: item, delete: item }", "a tool cannot be both `get` and `delete`"],
    ["{ get: item, sort: [name] }", "10:19 unknown-key: `sort` does not apply to a get tool"],
    ["{ get: item, by: name }", "`name` is not `unique`"],
    ["{ get: item, returns: [secret] }", "`secret` is hidden from callers"],
    ["{ search: item, filters: [secret] }", "`secret` is hidden from callers"],
    ["{ search: item, sort: [-secret] }", "`secret` is hidden from callers"],
    ["{ search: item, query: [price] }", "`price` is not a string"],
    [
      "{ search: item, filters: { a: { field: price, op: prefix } } }",
      "`price` is not a string, so `prefix` does not apply",
    ],
    [
      "{ search: item, filters: { limit: { field: price } } }",
      "would have two arguments called `limit`",
    ],
    [
      "{ search: item, where: { price: { gtee: 1 } } }",
      "unknown operator `gtee`; did you mean `gte`?",
    ],
    ["{ search: item, where: { price: cheap } }", '`price`: got "cheap"; expected a number'],
    [
      "{ search: item, where: { price: { gt: 2, lt: 1 } } }",
      "no record was found that `t` could reach",
    ],
    ["{ search: item, limit: { default: 9, max: 5 } }", "the default limit is greater than `max`"],
    ["{ create: item, fields: [price] }", "`t` has no value for the required field `name`"],
    ["{ update: item, fields: [id] }", "`id` is filled in by the server"],
    ["{ update: item, fields: [] }", "`t` has nothing to change"],
    [
      "{ update: item, fields: [name], required: [price] }",
      "`price` is not among the tool's `fields`",
    ],
    ["{ update: item, set: { name: { auto: now } } }", "`now` needs a date or a datetime"],
    [
      "{ get: item, examples: [{ input: { id: 1, item_id: 1 }, expect: {} }] }",
      "invalid-example: `id`: unknown argument",
    ],
    [
      "{ get: item, examples: [{ input: { item_id: 1 }, expect: { nme: a } }] }",
      "the result has no `nme`; did you mean `name`?",
    ],
    [
      "{ get: item, examples: [{ input: { item_id: 1 } }] }",
      "an example has either `expect` or `error`",
    ],
    [`{ get: item, description: ${"a".repeat(1100)} }`, "is 77 characters over the limit of 1024"],
  ])("in a tool: $1", ([tool, finding]) => expectOnly([withTool(tool), finding]));
});

test("one run reports faults of form, of meaning and in data, in the order of the file", async () => {
  const spec = `${head}entities:
  item:
    sumary: [name]
    fields: { name: strng, age: { type: integer, pattern: a } }
  shop:
    data: shops.csv
    fields: { size: integer }
tools:
  rename: { update: item, fields: [name] }
  find: { search: shop, sort: [sise] }`;
  const { findings } = await compile(spec, { "specs/shops.csv": "size\n1\nbig\n" });
  expect(findings.map((it) => it.split(": ")[0])).toEqual([
    "5:5 unknown-key",
    "6:21 unknown-type",
    "6:50 invalid-field",
    "12:32 unknown-name",
    "shops.csv:3:1 invalid-data",
  ]);
});

describe("include", () => {
  const part = "entities:\n  item:\n    data: ../data/items.csv\n    fields: { name: string }";

  test("merges globs and nested files once each, with paths from the file they stand in", async () => {
    const { findings, tools, files } = await compile(`${head}include: [parts/*.yaml, tools.yaml]`, {
      "specs/parts/item.yaml": `include: ../tools.yaml\n${part}`,
      "specs/tools.yaml": "include: s.yaml\ntools:\n  drop_item: { delete: item }",
      "specs/data/items.csv": "name\na\n",
    });
    expect(findings).toEqual([]);
    expect(Object.keys(tools)).toEqual(["get_item", "search_items", "drop_item"]);
    expect(files.get("s/entities/item.ts")).toContain('dataFile("specs/data/items.csv", csv)');
  });

  test("shows both places of a name that is defined twice", async () => {
    const spec = withFields("name: string", "include: parts/a.yaml");
    const { reports } = await compile(spec, { "specs/parts/a.yaml": `\n${part}` });
    expect(reports).toMatchObject([
      {
        code: "duplicate-name",
        file: "parts/a.yaml",
        line: 3,
        related: { file: "s.yaml", line: 4 },
      },
    ]);
  });
});

describe("limits", () => {
  const laughs = Array.from(
    { length: 12 },
    (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`,
  );

  test.for([
    [`${head}#${"x".repeat(2 ** 20)}`, "too-large: the file is larger than the limit of 1 MB"],
    [`${head}a: ${"[".repeat(200_000)}`, "syntax: values are nested more than 64 deep"],
    [`${head}a:\n${"- ".repeat(200_000)}`, "syntax: values are nested more than 64 deep"],
    [`${head}a0: &a0 x\n${laughs.join("\n")}`, "syntax: aliases expand to more than 100000 values"],
    [`${head}a: &a [*a]`, "syntax: no complete value before this is marked &a"],
    [
      withFields(`a: ${"{ fields: { a: ".repeat(9)}string${" } }".repeat(9)}`),
      "objects nest at most 8 deep",
    ],
  ])("$1", expectOnly);

  test("anchors and merges are welcome below them", async () => {
    const { tools } = await compile(
      withFields("a: &money { type: number, unit: EUR }\nb: { <<: *money, unit: USD }"),
    );
    expect(tools.get_item.description).toContain("a (EUR), b (USD)");
  });
});

test("a spec with a byte-order mark and CRLF gives the same files as a clean one", async () => {
  const spec = withFields("name: string", "description: |\n  Two\n  lines.\n");
  const [clean, saved] = await Promise.all([
    compile(spec),
    compile(`\ufeff${spec.replaceAll("\n", "\r\n")}`),
  ]);
  expect(saved.files).toEqual(clean.files);
});

test("a value is read as its field's type, not as YAML would guess", async () => {
  const fields =
    "zip: { type: string, default: 00501 }\nfee: { type: decimal, default: 12345678901234567890.10 }\nsize: { enum: [1.0, true] }";
  const { tools, surface } = await compile(
    withFields(fields, "    tools: [create]\nversion: 1.10"),
  );
  expect(tools.create_item.inputSchema.properties).toMatchObject({
    zip: { default: "00501" },
    fee: { default: "12345678901234567890.10" },
    size: { enum: ["1.0", "true"] },
  });
  expect(surface.server.version).toBe("1.10");
});

test.for([
  ["items.csv", "name\na"],
  ["items.yaml", "- name: a"],
])("a write tool on the live file %s is an error", async ([file, content]) => {
  const spec = withFields("name: string", `    data: ${file}\n    tools: [create]\nstorage: file`);
  const { findings } = await compile(spec, { [`specs/${file}`]: content });
  expect(findings).toEqual([
    expect.stringContaining(
      `invalid-tool: \`create_item\` writes, and file storage only reads \`${file}\``,
    ),
  ]);
});

test("a tool whose whole effect is hidden is asked for a description", async () => {
  const { findings } = await compile(withTool("{ update: item, set: { secret: gone } }"));
  expect(findings).toEqual([expect.stringContaining("10:3 needs-description")]);
});

test("an email's pattern may name only its domain", async () => {
  expect(
    (await compile(withFields("mail: { type: email, pattern: '@acme\\.com$' }"))).findings,
  ).toEqual([]);
});
