import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

async function connect(name: string, ...flags: string[]): Promise<Client> {
  const client = new Client({ name: "demo", version: "1.0.0" });
  const args = ["--import", "tsx", `generated/${name}/main.ts`, "--storage", "memory", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return client;
}

async function show(client: Client, name: string, input: Record<string, unknown>): Promise<void> {
  const { content } = await client.callTool({ name, arguments: input });
  const text = content.flatMap((block) => (block.type === "text" ? block.text.split("\n") : []));
  console.log(`\n→ ${name} ${JSON.stringify(input)}\n← ${text.join("\n  ")}`);
}

console.log("$ mcpgen generate specs/hr.yaml");
execFileSync(
  process.execPath,
  ["--import", "tsx", "src/cli/main.ts", "generate", "specs/hr.yaml"],
  { stdio: "inherit" },
);

const hr = await connect("hr");
console.log("\nAn MCP client starts generated/hr/main.ts, and is offered:\n");
for (const { name, description } of (await hr.listTools()).tools)
  console.log(`  ${name.padEnd(17)} ${description}`);

const employee = { name: "Смирнов Николай Викторович", position: "Аналитик", salary: 70000 };
await show(hr, "create_employee", employee);
await show(hr, "search_employees", { query: "смирнов" });
await show(hr, "update_salary", { employee_id: 4, salary: 85000 });
await show(hr, "search_employees", { min_salary: 50000, sort: "-salary", limit: 2 });
await show(hr, "search_employees", { position: "менеджер" });
await show(hr, "create_employee", { nmae: "Ada", age: 7 });
await show(hr, "delete_employee", { employee_id: 4 });
await show(hr, "get_employee", { employee_id: 4 });
await hr.close();

const sql =
  "select teams.name, count(*) as tickets, round(100.0 * count(*) filter (where status = 'open') / count(*)) as percent_open " +
  "from tickets join teams on teams.id = team_id group by 1 order by 3 desc";

console.log("\nAn admin of the helpdesk asks: what share of each team's tickets is open?");
const admin = await connect("helpdesk", "--role", "admin");
await show(admin, "query", { sql });
await admin.close();

console.log("\nAn agent of team 1 asks the same, and then for a field that its role hides:");
const agent = await connect("helpdesk", "--role", "agent", "--claim", "team=1");
await show(agent, "query", { sql });
await show(agent, "query", { sql: "select requester from tickets" });
await agent.close();
