import type { ChildProcess } from "node:child_process";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isObject } from "../../src/runtime/values/json.js";
import { overStdio, type Send, textIn } from "../support/clients.js";
import { mcpgen, temporaryProject, toolboxProgram } from "../support/project.js";

export interface Server {
  readonly child: ChildProcess;
  readonly send: Send;
}

/** A server that `import` has written for a database, built and started. */
export function importedServer(source: string, ...flags: string[]): Promise<Server> {
  const cwd = temporaryProject({});
  mcpgen(cwd, "import", source, "--name", "db", ...flags);
  mcpgen(cwd, "generate");
  mcpgen(cwd, "build");
  return overStdio([process.execPath, "dist/db.mjs", "--database", source], cwd);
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

/** Starts a PostgreSQL cluster on a socket in a temporary folder, until the exit. Returns that folder. */
export function temporaryCluster(): string {
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-bench-"));
  chmodSync(folder, 0o755);
  const script = (...args: string[]) => execFileSync("test/support/postgres-server.sh", args);
  script("start", folder);
  process.on("exit", () => {
    script("stop", folder);
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export const urlOf = (cluster: string, database: string): string =>
  `postgres://postgres@/${database}?host=${cluster}`;
