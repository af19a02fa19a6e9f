import type { ChildProcess } from "node:child_process";
import { tmpdir } from "node:os";
import { isObject } from "../../src/runtime/values/json.js";
import { overStdio, type Send, textIn } from "./clients.js";
import { mcpgen, temporaryProject, toolboxProgram } from "./project.js";

export interface Server {
  readonly child: ChildProcess;
  readonly send: Send;
}

/** Imports a database and builds its server. Returns a function that starts it. */
export function importedServer(source: string, ...flags: string[]): () => Promise<Server> {
  const cwd = temporaryProject({});
  mcpgen(cwd, "import", source, "--name", "db", ...flags);
  mcpgen(cwd, "generate");
  mcpgen(cwd, "build");
  return () => overStdio([process.execPath, "dist/db.mjs", "--database", source], cwd);
}

export function toolbox(prebuilt: string, env: Readonly<Record<string, string>>): Promise<Server> {
  const flags = ["--prebuilt", prebuilt, "--stdio", "--disable-version-check"];
  return overStdio([toolboxProgram(), ...flags], tmpdir(), env);
}

/** Returns the text that a model gets, and throws for an error. */
export async function ask({ send }: Server, name: string, input: object): Promise<string> {
  const result = await send("tools/call", { name, arguments: input });
  if (result["isError"]) throw new Error(`${JSON.stringify(input)}: ${textIn(result)}`);
  return textIn(result);
}

export function rowsIn(text: string): unknown[][] {
  const result: unknown = JSON.parse(text);
  return isObject(result) && Array.isArray(result["rows"]) ? result["rows"] : [];
}
