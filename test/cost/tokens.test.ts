import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { overBudget } from "../../src/cost/budget.js";
import { costReportOf } from "../../src/cost/report.js";
import { compile } from "../../src/workspace/compile.js";
import { Disk } from "../../src/workspace/disk.js";
import { locate } from "../../src/workspace/project.js";
import { designed, head, withFields } from "../support/compile.js";
import { eventually, handshake, launch } from "../support/process.js";
import { examples, fixture, Project, repository } from "../support/project.js";
import { launchOf, serve } from "../support/server.js";

const count = (value) => countTokens(JSON.stringify(value));

async function costIn(cwd, name) {
  const [entry] = (await compile(locate({ cwd, specs: [`specs/${name}.yaml`] }), new Disk()))
    .surfaces;
  return costReportOf(...entry);
}

function costFor(spec, others) {
  const { server, surface, diagnostics } = designed(spec, others);
  expect(diagnostics).toEqual([]);
  return costReportOf(server, surface);
}

/** From the bytes on the wire, as a client's parser may reorder keys. */
async function listed(project, name, flags = []) {
  const server = launch(launchOf(project, name, ["--storage", "memory", ...flags]));
  server.send(...handshake(), { id: 1, method: "tools/list" });
  await eventually(() => expect(server.replies()).toHaveLength(2));
  const { result } = server.replies()[1];
  const shown = result.tools.map(({ name: tool, description, inputSchema }) => ({
    name: tool,
    description,
    inputSchema,
  }));
  return {
    total: { shown: count(shown), whole: count(result) },
    tools: result.tools.map((it, at) => ({
      name: it.name,
      shown: count(shown[at]),
      whole: count(it),
    })),
  };
}

test("the figures of the tool list, each tool and a toolset are those of a running server", async () => {
  const cost = await costIn(repository, "park");
  const { total, tools } = await listed(examples, "park");
  expect(cost).toMatchObject({ tokenizer: "o200k_base", toolList: total, tools });
  expect(cost.toolsets).toEqual([
    { name: "visitor", ...(await listed(examples, "park", ["--toolset", "visitor"])).total },
  ]);
});

test("on demand, the list is the three tools; results on data are those of real calls", async () => {
  const rows = Array.from(
    { length: 30 },
    (_, at) => `${at + 1},Item ${at},${at < 4 ? "Oslo" : "Rome"},1`,
  );
  const project = await new Project({
    "specs/items.csv": `id,name,city,owner_id\n${rows.join("\n")}`,
    "specs/owners.csv": "id,name\n1,Owner",
    "specs/s.yaml": withFields(
      "name: string\ncity: string\nowner_id: { ref: owner }\nnotes: text?",
      `    data: items.csv
    tools: [get, search, aggregate, create]
  owner: { data: owners.csv, tools: [], fields: { name: string } }
storage: memory
discovery: on_demand
tools:
  in_city: { search: item, format: objects, returns: [name, owner.name], filters: { city: { required: true } } }
  with_owner: { get: item, returns: [name, owner.name] }
  cities: { description: Cities, sql: SELECT DISTINCT city FROM items, output: { city: string } }`,
    ),
  }).generate();
  const cost = await costIn(project.root, "s");
  expect(cost.toolList).toEqual((await listed(project, "s")).total);
  expect(cost.results.map(({ source }) => source)).toEqual(Array(6).fill("data"));
  expect(cost.results.find(({ tool }) => tool === "in_city")).toMatchObject({
    input: { city: "Rome" },
    rows: 20,
  });
  const server = await serve(project, "s");
  for (const { tool, input, tokens } of cost.results)
    expect([tool, count(await server.call(tool, input))]).toEqual([tool, tokens]);

  const { tokens, fields } = cost.results.find(({ tool }) => tool === "search_items");
  expect(fields[0].name).toBe("name");
  expect(count(await server.call("search_items", { fields: ["id", "city", "owner_id"] }))).toBe(
    tokens - fields[0].saves,
  );
});

test("leaving an argument out saves what the report says", async () => {
  const toolWith = async (input) =>
    (
      await costFor(
        `${head}tools:\n  run: { custom: true, description: Runs <|endoftext|>, input: { a: string, ${input} } }`,
      )
    ).tools[0];
  const [full, lean] = [await toolWith("mood: { enum: [calm, eager, weary] }"), await toolWith("")];
  expect(full.arguments[0]).toEqual({ name: "mood", saves: full.shown - lean.shown });
});

test("without data it measures samples and says so, and touches no database or API", async () => {
  const project = new Project({
    "specs/real.db": "Not a database, so opening it would fail.",
    "specs/s.yaml": withFields(
      "name: string",
      `storage: { type: sqlite, path: real.db, managed: false }
apis: { a: { url: { env: NOT_SET_ANYWHERE } } }
tools:
  pets: { description: Pets, http: GET /pets, list: true, output: { name: string } }
  ping: { description: Pings, http: GET /ping }`,
    ),
  });
  const before = project.snapshot("specs");
  const { status, stdout } = await project.mcpgen("cost");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^s, in o200k_base tokens/);
  expect(stdout).toMatch(/search_items +\d+ +█+ +20 rows of samples/);
  expect(stdout).toMatch(/pets +\d+ +█+ +20 rows of samples/);
  expect(stdout).toContain("Not measured, because there is no output or example to go by: ping.");
  expect(project.snapshot("specs")).toEqual(before);
});

test("a page that crosses into an entity without data is measured on samples", async () => {
  const { results } = await costFor(
    withFields(
      "owner_id: { ref: owner }",
      "    data: items.csv\n    summary: [id, owner.name]\n  owner: { tools: [], fields: { name: string } }",
    ),
    { "items.csv": "id,owner_id\n1,7" },
  );
  expect(results).toMatchObject([
    { tool: "get_item", source: "data" },
    { tool: "search_items", source: "samples" },
  ]);
});

test("a budget is met at its figure, and passed one token above", async () => {
  const cost = await costFor(withFields("name: string"));
  const passed = (less) => {
    const budget = { toolList: cost.toolList.shown - less, result: cost.results[1].tokens - less };
    const { server } = designed(withFields("name: string", `budget: ${JSON.stringify(budget)}`));
    return overBudget(server, cost).map(({ message }) => message);
  };
  expect(passed(0)).toEqual([]);
  expect(passed(1)).toEqual([
    expect.stringContaining("the tool list"),
    expect.stringMatching(/`search_items` has \d+ tokens on samples/),
  ]);
});

test("the guide's figures are what cost gives", async () => {
  const travel = fixture("specs/travel.yaml");
  const data = Object.fromEntries(
    ["data/hotels.json", "data/weather.json"].map((it) => [it, fixture(`specs/${it}`)]),
  );
  const search = (keys) => travel.replace("    search: hotel\n", `$&    ${keys}\n`);
  const variants = {
    "As it is": travel,
    "Without `summary`": travel.replace(/ {4}summary: \[id.*\n/, ""),
    "With `format: objects`": search("format: objects"),
    "With `returns: [id, name, price.low]`": search("returns: [id, name, price.low]"),
    "With `limit: { default: 10 }`": search("limit: { default: 10 }"),
    "Without its `filters`, `sort` and `query`": travel.replace(
      / {4}query: \[name.*?(?=\n {2}search_weather)/s,
      "",
    ),
    "With `discovery: on_demand`": `${travel}discovery: on_demand`,
  };
  const rows = [];
  for (const [label, spec] of Object.entries(variants)) {
    const { toolList, results } = await costFor(spec, data);
    rows.push(
      `| ${label} | ${toolList.shown} | ${results.find(({ tool }) => tool === "search_hotels").tokens} |`,
    );
  }
  expect(
    fixture("docs/cheap-tools.md")
      .match(/^\|.*\| \d+ \| \d+ \|$/gm)
      .join("\n"),
  ).toBe(rows.join("\n"));
});

test("a report and a query are measured on their examples, as the server answers them", async () => {
  const sql = "select name, length(name) as size from items order by 1";
  const project = new Project({
    "specs/s.yaml": `${head}entities:
  item: { tools: [], data: items.csv, fields: { name: string } }
tools:
  query: { explore: all, examples: [{ input: { sql: "${sql}" }, expect: {} }] }
  sizes: { description: Sizes., report: "${sql}" }
`,
    "specs/items.csv": "name\nHeron\nOwl\n",
  });
  const server = await serve(await project.generate(), "s");
  expect((await costIn(project.root, "s")).results).toMatchObject([
    { tool: "query", tokens: count(await server.call("query", { sql })) },
    { tool: "sizes", tokens: count(await server.call("sizes")) },
  ]);
});

test("with on-demand discovery, an exceeded budget names the tools that stay in the list", async () => {
  const hintWith = async (tools) => {
    const spec = withFields("a: string", `discovery: on_demand\nbudget: { toolList: 1 }\n${tools}`);
    return overBudget(designed(spec).server, await costFor(spec))[0].hint;
  };
  expect(await hintWith("tools: { query: { explore: all } }")).toMatch(
    /^the largest costs are `query` \(\d+\);/,
  );
  expect(await hintWith("")).toContain("cannot be made smaller");
});
