import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isObject } from "../values/json.js";
import { connectOverStdio, type Sdk } from "./clients.js";

/** What a host learns from a server that it starts, in the shape of `surface.json`. */
export async function advertisedSurface(sdk: Sdk, main: URL): Promise<object> {
  const tsx = pathToFileURL(createRequire(main).resolve("tsx")).href;
  const args = ["--import", tsx, fileURLToPath(main), "--storage", "memory"];
  const client = await connectOverStdio(sdk, { command: process.execPath, args, cwd: tmpdir() });
  try {
    const { tools } = await client.listTools();
    return { server: client.getServerVersion(), instructions: client.getInstructions(), tools };
  } finally {
    await client.close();
  }
}

export function committedSurface(file: URL): object {
  const surface: unknown = JSON.parse(readFileSync(file, "utf8"));
  if (!isObject(surface)) throw new Error(`${file.href} is not a surface`);
  return {
    server: surface["server"],
    instructions: surface["instructions"],
    tools: surface["tools"],
  };
}
