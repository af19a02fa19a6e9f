import { beforeAll, expect, test } from "vitest";
import { compile, withFields } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const spec = (name, discovery) => `
mcpgen: 1
name: ${name}
storage: memory
discovery: ${discovery}
entities:
  invoice: { tools: [get, search, create, update, delete, aggregate], fields: { total: decimal, due_on: date } }
  invoice_line: { tools: crud, fields: { quantity: integer } }
  post: { tools: crud, fields: { body: string } }
  category: { description: 商品の分類, fields: { label: string } }
tools:
  delete_invoice: { delete: invoice, confirm: true }
toolsets:
  billing: [get_invoice, create_invoice]
  catalogue: [search_categories]
`;

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/a.yaml": spec("found", "on_demand"),
    "specs/b.yaml": spec("listed", "list"),
  }).generate();
});

const names = ({ tools }) => tools.map(({ name }) => name);
const invoice = { total: "9.50", due_on: "2026-03-01" };

test.for(["1.x", "2.x"])(
  "a %s client is shown three tools, and finds the others whole",
  async (sdk) => {
    const [server, listed] = [
      await serve(project, "found", { sdk }),
      await serve(project, "listed", { sdk }),
    ];
    expect(names(await server.client.listTools())).toEqual([
      "find_tools",
      "call_read_tool",
      "call_write_tool",
    ]);
    const { name, description, inputSchema } = await listed.tool("create_invoice");
    expect(await server.call("find_tools", { query: name })).toEqual({
      tools: [{ name, description, inputSchema, call: "call_write_tool" }],
    });
  },
);

test.for([
  ["add a new invoice", "create_invoice"],
  ["Remove an invoice line", "delete_invoice_line"],
  ["how many invoices are there?", "aggregate_invoices"],
  ["browse all categories", "search_categories"],
  ["change the quantity", "update_invoice_line"],
  ["show the invoise", "get_invoice"],
  ["create a post", "create_post"],
  ["posts about cats", "search_posts"],
  ["post an invoice", "create_invoice"],
  ["overdue invoices", "search_invoices"],
  ["分類", "search_categories"],
])("%s finds %s", async ([query, tool]) => {
  const server = await serve(project, "found");
  expect(names(await server.call("find_tools", { query }))[0]).toBe(tool);
});

test("a request without a verb is offered the tools that read", async () => {
  const server = await serve(project, "found");
  const { tools } = await server.call("find_tools", { query: "invoice 7" });
  expect(tools.map(({ call }) => call)).toEqual(Array(3).fill("call_read_tool"));
});

test("a query that matches nothing says so, and names some tools", async () => {
  const server = await serve(project, "found");
  expect(await server.call("find_tools", { query: "zebra" })).toMatchObject({
    tools: [],
    others: expect.arrayContaining(["get_invoice"]),
    hint: expect.stringMatching(/^Nothing matches/),
  });
});

test.for(["1.x", "2.x"])(
  "for a %s client, each reply and question is that of a direct call",
  async (sdk) => {
    const [server, listed] = [
      await serve(project, "found", { sdk }),
      await serve(project, "listed", { sdk }),
    ];
    for (const [dispatcher, name, args] of [
      ["call_write_tool", "create_invoice", invoice],
      ["call_write_tool", "create_invoice", { totl: 1, due_on: "soon" }],
      ["call_read_tool", "search_invoices", undefined],
      ["call_read_tool", "search_invoices", { limit: "5", min_total: null }],
      ["call_read_tool", "get_invoice", { invoice_id: 9 }],
      ["call_write_tool", "delete_invoice", { invoice_id: 1 }],
    ]) {
      const { content, structuredContent, isError } = await listed.client.callTool({
        name,
        arguments: args,
      });
      const given = sdk === "1.x" ? args : JSON.stringify(args);
      const reply = await server.client.callTool({
        name: dispatcher,
        arguments: { name, arguments: given },
      });
      expect([reply.content, reply.structuredContent, reply.isError]).toEqual([
        content,
        structuredContent,
        isError,
      ]);
    }
    expect(server.host.questions).toEqual(listed.host.questions);
    expect(server.host.questions).toHaveLength(1);
  },
);

test("a wrong call says what would be right, and the reading dispatcher never writes", async () => {
  const server = await serve(project, "found");
  const read = (args) => server.failure("call_read_tool", args);
  expect(await read({ name: "create_invoice", arguments: invoice })).toBe(
    "invalid_input: name: create_invoice is called through call_write_tool.",
  );
  expect(await read({ name: "get_invoise" })).toContain("Did you mean get_invoice?");
  expect(await read({ name: "get_invoice", invoice_id: 1 })).toContain(
    "Put the tool's own arguments inside `arguments`.",
  );
  expect(await read({ name: "get_invoice", arguments: "[1]" })).toContain("expected a JSON object");
  expect((await server.store.invoices.search()).items).toEqual([]);
});

test("what the server was started without cannot be found or called", async () => {
  const server = await serve(project, "found", { readOnly: true, toolsets: ["billing"] });
  const { tools } = await server.client.listTools();
  expect(names({ tools })).toEqual(["find_tools", "call_read_tool"]);
  expect(tools[0].description).toMatch(/cover billing\.$/);
  expect(await server.call("find_tools", { query: "create invoice categories" })).toEqual({
    tools: [expect.objectContaining({ name: "get_invoice" })],
  });
  for (const name of ["create_invoice", "search_categories"])
    expect(await server.failure("call_read_tool", { name })).toContain("there is no tool");
  await expect(
    server.call("call_write_tool", { name: "create_invoice", arguments: invoice }),
  ).rejects.toThrow("There is no tool");
});

test("a tool cannot have the name of one of the three", async () => {
  const { findings } = await compile(
    withFields("name: string", "discovery: on_demand\ntools:\n  find_tools: { search: item }"),
  );
  expect(findings).toEqual([
    expect.stringContaining("on-demand discovery has a tool called `find_tools`"),
  ]);
});
