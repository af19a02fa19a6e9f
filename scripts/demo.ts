import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const calls: [string, Record<string, unknown>][] = [
  ["create_employee", { name: "Смирнов Николай Викторович", position: "Аналитик", salary: 70000 }],
  ["search_employees", { query: "смирнов" }],
  ["update_salary", { employee_id: 4, salary: 85000 }],
  ["search_employees", { min_salary: 50000, sort: "-salary", limit: 2 }],
  ["search_employees", { position: "менеджер" }],
  ["create_employee", { nmae: "Ada", age: 7 }],
  ["delete_employee", { employee_id: 4 }],
  ["get_employee", { employee_id: 4 }],
];

console.log("$ mcpgen generate specs/hr.yaml");
execFileSync(
  process.execPath,
  ["--import", "tsx", "src/cli/main.ts", "generate", "specs/hr.yaml"],
  { stdio: "inherit" },
);

const client = new Client({ name: "demo", version: "1.0.0" });
const args = ["--import", "tsx", "generated/hr/main.ts", "--storage", "memory"];
await client.connect(new StdioClientTransport({ command: process.execPath, args }));

console.log("\nAn MCP client starts generated/hr/main.ts, and is offered:\n");
for (const { name, description } of (await client.listTools()).tools)
  console.log(`  ${name.padEnd(17)} ${description}`);

for (const [name, input] of calls) {
  const { content } = await client.callTool({ name, arguments: input });
  const text = content.flatMap((block) => (block.type === "text" ? block.text.split("\n") : []));
  console.log(`\n→ ${name} ${JSON.stringify(input)}\n← ${text.join("\n  ")}`);
}
await client.close();
