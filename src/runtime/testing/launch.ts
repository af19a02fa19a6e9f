import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isObject } from "../values/json.js";
import { Host, type Sdk } from "./clients.js";

/** What a host learns from a server that it starts, in the shape of `surface.json`. */
export async function advertisedSurface(
  sdk: Sdk,
  main: URL,
  env: Record<string, string> = {},
): Promise<object> {
  const tsx = pathToFileURL(createRequire(main).resolve("tsx")).href;
  const args = ["--import", tsx, fileURLToPath(main), "--storage", "memory"];
  const { client } = await new Host(sdk).connect({
    launch: { command: process.execPath, args, cwd: tmpdir(), env },
  });
  try {
    const { resources, prompts } = client.getServerCapabilities() ?? {};
    return {
      server: client.getServerVersion(),
      instructions: client.getInstructions(),
      tools: (await client.listTools()).tools,
      resources: resources ? (await client.listResources()).resources : [],
      resourceTemplates: resources ? (await client.listResourceTemplates()).resourceTemplates : [],
      prompts: prompts ? (await client.listPrompts()).prompts : [],
    };
  } finally {
    await client.close();
  }
}

export function committedSurface(file: URL): object {
  const document: unknown = JSON.parse(readFileSync(file, "utf8"));
  if (!isObject(document)) throw new Error(`${file.href} is not a surface`);
  const { $comment: _comment, format: _format, listed, ...surface } = document;
  return listed === undefined ? surface : { ...surface, tools: listed };
}
