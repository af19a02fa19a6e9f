import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { isObject } from "../../src/runtime/values/json.js";
import { oldRevision, type Result } from "../support/clients.js";

export interface Reply {
  readonly result: Result;
  /** The request and the reply, as they were sent. */
  readonly frames: readonly string[];
}

/** A bare MCP client on stdio, which may have many requests in flight. */
export async function connect(script: string, cwd: string) {
  const child = spawn(process.execPath, [script], { cwd, stdio: ["pipe", "pipe", "ignore"] });
  const waiting = new Map<unknown, (line: string, result?: unknown) => void>();
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, result }: Result = JSON.parse(line);
    waiting.get(id)?.(line, result);
  });
  child.once("exit", () => waiting.forEach((settle) => settle("The server has ended")));
  const write = (message: object) => {
    const frame = JSON.stringify({ jsonrpc: "2.0", ...message });
    child.stdin.write(`${frame}\n`);
    return frame;
  };
  let last = 0;
  const send = (method: string, params: object) =>
    new Promise<Reply>((resolve, reject) => {
      const id = ++last;
      const request = write({ id, method, params });
      waiting.set(id, (line, result) => {
        waiting.delete(id);
        if (isObject(result)) resolve({ result, frames: [request, line] });
        else reject(new Error(`${request} has no result: ${line}`));
      });
    });
  const clientInfo = { name: "bench", version: "1" };
  const greeting = await send("initialize", {
    protocolVersion: oldRevision,
    capabilities: {},
    clientInfo,
  });
  write({ method: "notifications/initialized" });
  return { child, send, greeting };
}
