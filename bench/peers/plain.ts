// The six tools as one would write them on the SDK, following its documentation.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { asResult, queries } from "./queries.js";

const [id, salary, city] = [
  z.int().describe("Employee id"),
  z.number().min(0).describe("Annual salary"),
  z.string().describe("City name"),
];
const employee = z.object({
  name: z.string().describe("Full name"),
  email: z.email(),
  department: z.enum(["engineering", "sales", "hr"]),
  salary,
});
const search = z.object({
  city,
  max_price: z.int().describe("Price per night must be below this"),
  limit: z.int().default(20),
});

const tools = [
  ["create_employee", "Create an employee and return it.", employee, queries.create],
  ["get_employee", "Get one employee by id.", z.object({ id }), queries.get],
  [
    "update_salary",
    "Set an employee's salary and return the employee.",
    z.object({ id, salary }),
    queries.update,
  ],
  ["delete_employee", "Delete an employee by id.", z.object({ id }), queries.remove],
  ["search_hotels", "Find hotels in a city under a price, cheapest first.", search, queries.hotels],
  ["get_weather", "Get the current weather in a city.", z.object({ city }), queries.weather],
] as const;

function factory(): McpServer {
  const server = new McpServer({ name: "plain", version: "1.0.0" });
  for (const [name, description, inputSchema, query] of tools)
    server.registerTool(name, { description, inputSchema }, (input: object) =>
      asResult(query === queries.hotels ? query.all(input) : query.get(input)),
    );
  return server;
}

const port = process.argv[2];
if (port === undefined) serveStdio(factory);
else {
  const handle = toNodeHandler(createMcpHandler(factory));
  createServer(
    (request, response) =>
      void handle(
        Object.assign(request, { method: request.method ?? "GET", url: "/mcp" }),
        response,
      ),
  ).listen(Number(port), "127.0.0.1");
}
