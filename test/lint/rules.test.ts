import { expect, test } from "vitest";
import { asJson } from "../../src/diagnostics/print.js";
import { lintRules } from "../../src/diagnostics/rules.js";
import { compile } from "../../src/workspace/compile.js";
import { Disk } from "../../src/workspace/disk.js";
import { withLint } from "../../src/workspace/lint.js";
import { locate } from "../../src/workspace/project.js";
import { designed, head, withFields } from "../support/compile.js";
import { fixture, repository } from "../support/project.js";

const reports = (spec) => withLint(designed(spec)).map((it) => asJson(it, "/nowhere"));
const findings = (spec) => reports(spec).map(({ code, at, message }) => `${code} ${at ?? message}`);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const long = (length) => "a".repeat(length);
const strings = (count) => times(count, (index) => `f${index}: string`).join("\n");
const withTools = (...tools) => `${head}tools:\n${tools.map((it) => `  ${it}\n`).join("")}`;
const custom = (name, description, rest = "") =>
  `${name}: { custom: true, description: ${description}, ${rest} }`;
const jobs = (count) =>
  withTools(...times(count, (index) => custom(`job${index}`, `Runs job ${index}`)));
const jobNames = (from, count) => times(count, (index) => `job${from + index}`).join();
const taking = (count) =>
  withTools(custom("run", "Runs", `input: { ${strings(count).replaceAll("\n", ", ")} }`));
const searching = (fields, keys, rest = "") =>
  withFields(fields, `${rest}tools:\n  search_items: { search: item, ${keys} }\n`);
const exploring = (fields, keys, more = "") =>
  `${searching(fields, keys, "    tools: []\n")}  query: { explore: all${more} }\n`;
const pages = (count, uri) =>
  `${head}resources:\n${times(count, (index) => `  r${index}: { uri: "${uri(index)}", text: x }\n`).join("")}`;
const owner = (keys = "") => `  owner: { ${keys} fields: { name: string } }\n`;
const withMembers = (access, rest = "") => `${head}entities:
  item: { fields: { a: string }, relations: { members: member.item_id }, access: ${access} }
  member: { tools: [], fields: { item_id: { ref: item }, login: string }, access: { user: all } }
${rest}`;
const contains = "filters: { part: { field: name, op: contains } }";
const pair = (a, b) => withTools(custom(...a), custom(...b));
const staffed = (clerk, fields = "") => `${head}auth:
  jwt: { issuer: "https://id.example.com", audience: a }
  caller: { entity: person, by: { login: { claim: sub } }, role: role }
entities:
  person:
    tools: [get, search]
    fields: { login: string, role: string, name: string }
    access: { admin: all, clerk: ${clerk} }
tools:
  update_person: { update: person, ${fields} }
`;
const editing = (
  sql,
  roles = "admin, clerk",
) => `${staffed("{ can: [read], where: { role: clerk } }")}  edit:
    description: Edits.
    sql: "${sql}"
    input: { value: string, me: { type: string, claim: sub } }
    writes: true
    roles: [${roles}]
`;
const updating = "{ can: [read, update] }";

/** By rule: where it fires, a spec that trips it, and specs close to that one which do not. */
const cases = {
  "too-many-tools": [
    [
      "s",
      jobs(41),
      jobs(40),
      `${jobs(41)}discovery: on_demand`,
      `${jobs(41)}toolsets: { a: [${jobNames(0, 20)}], b: [${jobNames(20, 21)}] }`,
    ],
    ["s", `${jobs(41)}toolsets: { a: [job0] }`, jobs(40)],
    [
      "s",
      ...[38, 37].map(
        (count) =>
          `${jobs(count).replaceAll("custom: true", "custom: true, listed: true")}discovery: on_demand`,
      ),
    ],
  ],
  "too-many-arguments": [
    ["run", taking(21), taking(20)],
    [
      "search_items",
      searching(strings(21), "returns: [id]"),
      searching(strings(20), "returns: [id]"),
    ],
  ],
  "long-name": [
    [
      "a".repeat(59),
      withTools(custom("a".repeat(59), "Runs")),
      withTools(custom("a".repeat(58), "Runs")),
      `${withTools(custom("a".repeat(59), "Runs"))}discovery: on_demand`,
    ],
    [
      "a".repeat(59),
      `${withTools(custom("a".repeat(59), "Runs", "listed: true"))}discovery: on_demand`,
    ],
    [
      "call_write_tool",
      ...[45, 44].map((length) =>
        `${jobs(1)}discovery: on_demand`.replace("name: s", `name: ${"s".repeat(length)}`),
      ),
    ],
  ],
  "long-argument": [
    [
      `search_items.${long(60)}_name`,
      ...[60, 59].map((length) =>
        searching(
          `${long(length)}: { fields: { name: string } }`,
          `returns: [id], filters: [${long(length)}.name]`,
        ),
      ),
    ],
    [
      `get_it.${long(62)}_id`,
      ...[62, 61].map(
        (length) =>
          `${head}entities:\n  ${long(length)}: { plural: things, tools: [], fields: { a: string } }\ntools:\n  get_it: { get: ${long(length)} }\n  add_it: { create: ${long(length)} }\n`,
      ),
    ],
  ],
  "long-instructions": [
    ["s", ...[2049, 2048].map((length) => `${jobs(1)}instructions: ${long(length)}`)],
    [
      "s",
      `${jobs(1)}description: ${long(2900)}`,
      `${jobs(1)}description: ${long(2900)}\ninstructions: Run jobs.`,
    ],
  ],
  "long-results": [
    ["s", ...[100_001, 100_000].map((most) => `${jobs(1)}limits: { resultChars: ${most} }`)],
  ],
  "needs-description": [
    ["run", withTools("run: { custom: true }"), withTools(custom("run", "Runs"))],
    [
      "tally",
      withFields("a: string", "tools:\n  tally: { sql: SELECT 1 AS n, output: { n: integer } }"),
      withFields("a: string", "tools:\n  tally: { search: item, returns: [a] }"),
    ],
    [
      "ping",
      `${withTools("ping: { http: GET /ping }")}apis: { a: { url: "https://example.com" } }`,
      `${withTools("ping: { http: GET /ping, description: Pings }")}apis: { a: { url: "https://example.com" } }`,
    ],
  ],
  "similar-tools": [
    [
      "b",
      pair(["a", "Finds the orders"], ["b", "Search for an order."]),
      pair(["a", "Finds the orders"], ["b", "Finds the invoices"]),
      pair(["a", "Converts to EUR"], ["b", "Converts from EUR"]),
      pair(["a", "Converts EUR to USD"], ["b", "Converts USD to EUR"]),
      pair(["a", "Finds orders", "deprecated: true"], ["b", "Finds orders"]),
    ],
    [
      "report",
      pair(
        ["weather", "Get the weather for a city"],
        ["report", "Get the current weather for a city"],
      ),
      pair(
        ["weather", "Get the weather for a city"],
        ["current_weather", "Get the current weather for a city"],
      ),
    ],
    [
      "fetch_user",
      pair(["get_user", "Get a user account by id"], ["fetch_user", "Fetch a user account by key"]),
      pair(["get_user", "Get a user by id"], ["get_users", "List users"]),
    ],
    [
      "find_items",
      withFields("a: string", "tools:\n  find_items: { search: item }"),
      withFields("a: string", "tools:\n  find_items: { search: item, where: { a: x } }"),
      withFields("a: { type: string, unique: true }", "tools:\n  by_a: { get: item, by: a }"),
    ],
    [
      "find_items",
      withFields("a: string", "    description: A thing\ntools:\n  find_items: { search: item }"),
      withFields("a: string", "    description: A thing"),
    ],
  ],
  "needs-unit": [
    [
      "item.price",
      ...[
        "price: number",
        "price: { type: number, unit: EUR }",
        "price: { type: number, description: In euros }",
        "price: number\ncurrency: string",
        "price_usd: number",
        "price_rank: integer",
        "price: string",
        "price: { type: number, hidden: true }",
        "age: integer",
      ].map((it) => withFields(it)),
    ],
    [
      "item.costPerNight.low",
      ...[
        "costPerNight: { fields: { low: integer } }",
        "costPerNight: { unit: EUR, fields: { low: integer } }",
      ].map((it) => withFields(it)),
    ],
    [
      "run.timeout",
      ...["timeout", "timeout_ms"].map((it) =>
        withTools(custom("run", "Runs", `input: { ${it}: integer }`)),
      ),
    ],
  ],
  "wide-summary": [
    [
      "item",
      withFields(strings(12)),
      withFields(strings(11)),
      withFields(strings(12), "    summary: [id, f0]"),
      withFields(`${strings(11)}\nnotes: text`),
      searching(strings(12), "limit: { default: 5 }"),
    ],
  ],
  "long-summary": [
    [
      "item.notes",
      withFields("notes: text", "    summary: [id, notes]"),
      withFields("notes: text"),
      withFields("notes: { type: text, maxLength: 200 }", "    summary: [id, notes]"),
    ],
    [
      "search_items.photo",
      searching("photo: bytes", "returns: [id, photo]"),
      withFields("photo: bytes", "    summary: [id, photo]"),
    ],
  ],
  "many-resources": [
    [
      "r0",
      pages(11, (it) => `doc://page/${it}`),
      pages(10, (it) => `doc://page/${it}`),
      pages(11, (it) => `doc://part${it}/index`),
    ],
  ],
  "exposed-secret": [
    [
      "item.password_hash",
      ...[
        "password_hash: string",
        "password_hash: { type: string, hidden: true, optional: true }",
        "password_changed_at: datetime",
        "token_count: integer",
      ].map((it) => withFields(it)),
    ],
    // A filter gives a secret away one guess at a time.
    [
      "item.api_key",
      ...["api_key", "name"].map((it) =>
        searching(
          "name: string\napi_key: string",
          `returns: [id], query: false, filters: [${it}]`,
          "    tools: []\n",
        ),
      ),
    ],
    [
      "item.login.token",
      ...["token", "next_token"].map((it) => withFields(`login: { fields: { ${it}: string } }`)),
    ],
  ],
  "secret-in-output": [
    [
      "run.password",
      ...["output", "input"].map((it) =>
        withTools(custom("run", "Runs", `${it}: { password: string }`)),
      ),
    ],
  ],
  "editable-caller": [
    [
      "person.role",
      staffed(updating, "fields: [role]"),
      staffed(updating, "fields: [name]"),
      staffed(updating, "fields: [role], roles: [admin]"),
      staffed("{ can: [read] }"),
      staffed("{ can: [read, update], where: { role: clerk } }"),
    ],
    ["person.role", staffed(updating, "fields: [name], set: { role: admin }")],
    ["person.login", staffed("{ can: [read, update], hide: [role] }")],
    [
      "admin",
      `${staffed("{ can: [read] }")}storage: { type: postgres, session: { a.b: { claim: c } } }`,
    ],
    ["admin", editing("update people set name = :value where login = :me", "clerk")],
    [
      "edit",
      editing("update people set role = :value where login = :me"),
      editing("update people set name = :value where login = :me and role = 'clerk'"),
      editing("update people set role = :value where login = :me", "admin"),
      editing("insert into people (login, role, name) values (:me, 'clerk', :value)"),
    ],
  ],
  "explore-reaches-more": [
    [
      "query.item",
      exploring("name: string\nstars: integer", "returns: [id, name], filters: [name], sort: [id]"),
      exploring("name: string\nstars: { type: integer, hidden: true }", "returns: [id, name]"),
      exploring("name: string\nstars: integer", "returns: [id, name], filters: [stars]"),
    ],
    [
      "query.item",
      exploring("is_open: boolean", "where: { is_open: true }"),
      exploring("is_open: boolean", "where: { is_open: true }").replace(
        "tools: []",
        "tools: [get]",
      ),
    ],
    [
      "query.item",
      ...["[admin]", "[admin, guest]"].map((roles) =>
        exploring("name: string", `roles: ${roles}`, ", roles: [admin, guest]"),
      ),
    ],
  ],
  "unindexed-filter": [
    [
      "search_items.part",
      searching("name: string", contains),
      searching("name: string", "filters: [name]"),
      `${searching("name: string", contains)}storage: memory`,
      `${searching("name: string", contains)}storage: { type: sqlite, managed: false, path: a.db }`,
      searching(
        "name: string\ncity: string",
        "filters: { city: { required: true }, part: { field: name, op: contains } }",
      ),
    ],
    [
      "search_items.tags",
      searching("tags: { type: string, list: true }", "filters: [tags]"),
      withFields("tags: { type: string, list: true }"),
    ],
    [
      "search_items.owner_name",
      ...["tools: [],", "tools: [], indexes: [[name]],", ""].map((it) =>
        searching("owner_id: { ref: owner }", "filters: [owner.name]", owner(it)),
      ),
    ],
  ],
  "unreachable-entity": [
    [
      "owner",
      withFields("a: string", owner("tools: [],")),
      withFields("a: { ref: owner }", owner("tools: [],")),
      withFields("a: string", `${owner("tools: [],")}handlers: h.ts`),
      withFields(
        "a: string",
        `${owner("tools: [],")}resources: { o: { uri: "o://{owner_id}", entity: owner } }`,
      ),
      withFields(
        "a: string",
        `${owner("tools: [],")}auth:
  jwt: { issuer: "https://id.example.com", audience: a }
  caller: { entity: owner, by: { name: { claim: sub } } }`,
      ),
    ],
    [
      "member",
      withMembers("{ user: all }"),
      withMembers("{ user: { where: { members.login: { claim: sub } } } }"),
      withMembers("{ user: all }", "tools: { own: { get: item, where: { members.login: a } } }"),
      withMembers(
        "{ user: all }",
        "tools: { add: { create: item, with: [members], returns: [id] } }",
      ),
    ],
  ],
  "unreachable-tool": [
    [
      "get_item",
      withFields("a: string", "    tools: [get]"),
      withFields("a: string", "    tools: [get, create]"),
      withFields("id: string", "    tools: [get]"),
      withFields("a: string", "    tools: [get]\n  part: { fields: { item_id: { ref: item } } }"),
    ],
    [
      "get_item",
      searching("a: string", "returns: [a]"),
      searching("a: string", "returns: [id, a]"),
    ],
  ],
};

test.for(Object.keys(lintRules))("%s has specs that trip it and near ones that do not", (rule) => {
  for (const [at, tripping, ...near] of cases[rule]) {
    expect(findings(tripping)).toEqual([`${rule} ${at}`]);
    expect(near.map(findings)).toEqual(near.map(() => []));
  }
});

test("a finding is at the spec's line, with the harm and the fix", () => {
  expect(reports(withFields("name: string\nprice: number"))).toMatchObject([
    {
      line: 7,
      column: 7,
      message: "`item.price` has no unit, so a model has to guess one",
      hint: "give it one, as in `unit: USD`",
    },
  ]);
});

test("a field that is short enough is reported for the names of its filters", () => {
  const field = `${long(62)}: integer`;
  expect(reports(withFields(field))).toMatchObject(
    ["min", "max"].map((bound) => ({
      code: "long-argument",
      at: `search_items.${bound}_${long(62)}`,
      line: 6,
    })),
  );
  expect(findings(withFields(`${long(60)}: integer`))).toEqual([]);
  expect(findings(`${withFields(field)}\ndiscovery: on_demand`)).toEqual([]);
});

test("the examples are clean", async () => {
  const compiled = await compile(locate({ cwd: repository }), new Disk());
  expect(compiled.surfaces.size).toBeGreaterThanOrEqual(4);
  expect(withLint(compiled)).toEqual([]);
});

const ignoring = (entry) =>
  withFields("price: number\nprice_low: number", `lint:\n  ignore:\n    - { ${entry} }`);

test("an ignore covers a place, all below it, or everywhere", () => {
  expect(findings(ignoring("rule: needs-unit, at: item.price, reason: r"))).toEqual([
    "needs-unit item.price_low",
  ]);
  expect(findings(ignoring("rule: needs-unit, at: item, reason: r"))).toEqual([]);
  expect(findings(ignoring("rule: needs-unit, reason: r"))).toEqual([]);
  const undescribed = withTools("a: { custom: true }", "b: { custom: true }");
  expect(
    findings(`${undescribed}lint: { ignore: [{ rule: needs-description, at: a, reason: r }] }`),
  ).toEqual(["needs-description b"]);
});

test.for([
  ["rule: needs-unit", "missing-key", /reason/],
  ["rule: needs-unit, reason: ' '", "invalid-value", /needs a reason/],
  ["rule: needs-units, reason: r", "unknown-name", /did you mean `needs-unit`/],
  ["rule: constructor, reason: r", "unknown-name", /unknown rule/],
  ["rule: needs-unit, at: price, reason: r", "unused-ignore", /did you mean `item.price` or/],
  ["rule: long-name, reason: r", "unused-ignore", /remove this ignore/],
])("the ignore { %s } is reported", ([entry, code, text]) => {
  const found = reports(ignoring(entry)).find((it) => it.code === code);
  expect(found.line).toBe(10);
  expect(`${found.message}; ${found.hint}`).toMatch(text);
});

test("an ignore of a breaking change is left for diff to judge", () => {
  expect(
    findings(withFields("a: string", "lint: { ignore: [{ rule: tool-removed, reason: r }] }")),
  ).toEqual([]);
});

test("the manual lists each rule as its table has it", () => {
  const rows = fixture("docs/lint-rules.md").match(/^\| `.*` \| (?:error|warning) \|.*/gm);
  expect(rows).toEqual(
    Object.entries(lintRules).map(
      ([id, { severity, finds, harm }]) => `| \`${id}\` | ${severity} | ${finds} | ${harm} |`,
    ),
  );
});
