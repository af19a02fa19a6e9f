import { join, resolve } from "node:path";
import { Client, ProtocolError } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CannotRun, hasErrors } from "../diagnostics/diagnostic.js";
import { messageOf } from "../runtime/errors.js";
import { series } from "../runtime/text/wording.js";
import { mapFields } from "../runtime/values/field.js";
import { isValues, parseExactJson, type Values } from "../runtime/values/json.js";
import { check } from "../workspace/check.js";
import { Disk } from "../workspace/disk.js";
import { ownPackage } from "../workspace/package.js";
import { locate } from "../workspace/project.js";
import { mendingCommand } from "./check.js";
import { errorCount, print } from "./report.js";
import { resultText } from "./result.js";

interface Options {
  readonly spec: string;
  readonly tool?: string | undefined;
  readonly json?: string | undefined;
  readonly out?: string | undefined;
  readonly storage?: string | undefined;
}

export async function run({ spec, tool, json = "{}", out, storage }: Options): Promise<number> {
  const args = parseArguments(json);
  const request = { cwd: process.cwd(), specs: [spec], out };
  const project = locate(request);
  const command = mendingCommand(request);
  const { diagnostics, servers, drifted } = await check(project, new Disk(), command);
  // An answer from code that no longer matches the spec would mislead.
  if (drifted > 0)
    throw new CannotRun("the generated code is not up to date", `run \`${command}\``);
  const server = servers.find(({ file }) => file === resolve(spec));
  if (hasErrors(diagnostics))
    return print("text", { diagnostics, summary: `${errorCount(diagnostics)}.` });
  if (!server) throw new CannotRun(`${spec} is part of another spec`, "name that one");
  if (tool === undefined)
    throw new CannotRun(
      "no tool is named",
      `add ${
        series(
          server.tools.map(({ name }) => name),
          "or",
        ) || "one to the spec"
      }`,
    );

  const client = await connect(
    join(project.out, server.name, "main.ts"),
    storage === undefined ? [] : ["--storage", storage],
  );
  try {
    const { isError, content, structuredContent } = await client.callTool({
      name: tool,
      arguments: args,
    });
    const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    if (isError) console.error(text);
    else console.log(process.stdout.isTTY ? resultText(structuredContent) : text);
    return Number(isError === true);
  } catch (error) {
    if (!(error instanceof ProtocolError))
      throw new CannotRun(`the server did not answer: ${messageOf(error)}`);
    console.error(error.message);
    return 1;
  } finally {
    await client.close();
  }
}

function parseArguments(json: string): Values {
  const value = parseExactJson(json);
  if (isValues(value)) return value;
  throw new CannotRun(
    "the arguments are not a JSON object, or hold a number that would be rounded",
    `write them like '{"employee_id": 1}', with very long numbers as strings`,
  );
}

async function connect(main: string, flags: string[]): Promise<Client> {
  const client = new Client({ name: "mcpgen", version: ownPackage.version });
  const args = ["--import", import.meta.resolve("tsx"), main, ...flags];
  try {
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args,
        env: mapFields(process.env, (value) => value),
      }),
    );
    return client;
  } catch {
    throw new CannotRun("the server did not start", "its own message is above");
  }
}
