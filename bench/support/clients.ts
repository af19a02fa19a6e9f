import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "../../src/runtime/values/json.js";

// Bare clients, so that little of what is measured is the client's own time.

export const [oldRevision, newRevision] = ["2025-11-25", "2026-07-28"];

export type Result = Record<string, unknown>;
export type Send = (method: string, params: Result) => Promise<Result>;

const clientInfo = { name: "bench", version: "1" };
const handshake = { protocolVersion: oldRevision, capabilities: {}, clientInfo };
const initialized = { jsonrpc: "2.0", method: "notifications/initialized" };

function resultIn(text: string): Result {
  const message: unknown = JSON.parse(text);
  if (isObject(message) && isObject(message["result"])) return message["result"];
  throw new Error(`The reply has no result: ${text.slice(0, 300)}`);
}

/** One request at a time. */
export async function overStdio(
  [command = "", ...args]: readonly string[],
  cwd: string,
  variables: Readonly<Record<string, string>> = {},
): Promise<{ child: ChildProcess; send: Send }> {
  const env = { ...process.env, ...variables };
  const child = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  let [id, answered] = [0, (_: string): void => undefined];
  createInterface({ input: child.stdout }).on("line", (line) => answered(line));
  child.once("exit", () => answered('"The server has ended"'));
  const send: Send = (method, params) =>
    new Promise<string>((resolve) => {
      answered = resolve;
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    }).then(resultIn);
  await send("initialize", handshake);
  child.stdin.write(`${JSON.stringify(initialized)}\n`);
  return { child, send };
}

/** One caller on a connection of its own. It keeps a session where the server gives one. */
export async function overHttp(port: number, revision: string, token?: string): Promise<Send> {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const always: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": revision,
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  };
  const post = (message: object, headers = always) =>
    new Promise<[IncomingMessage, string]>((resolve, reject) => {
      request(
        { host: "127.0.0.1", port, path: "/mcp", method: "POST", agent, headers },
        (response) => {
          let text = "";
          response
            .setEncoding("utf8")
            .on("data", (chunk: string) => (text += chunk))
            .on("end", () => resolve([response, /^data: (.+)/m.exec(text)?.[1] ?? text]));
        },
      )
        .on("error", reject)
        .end(JSON.stringify(message));
    });
  let id = 0;
  if (revision === newRevision) {
    const meta = { protocolVersion: revision, clientCapabilities: {}, clientInfo };
    const _meta = Object.fromEntries(
      Object.entries(meta).map(([name, value]) => [`io.modelcontextprotocol/${name}`, value]),
    );
    return async (method, params) => {
      const headers = { ...always, "mcp-method": method, "mcp-name": String(params["name"]) };
      return resultIn(
        (
          await post({ jsonrpc: "2.0", id: ++id, method, params: { ...params, _meta } }, headers)
        )[1],
      );
    };
  }
  const [{ headers }] = await post({ jsonrpc: "2.0", id, method: "initialize", params: handshake });
  if (typeof headers["mcp-session-id"] === "string")
    always["mcp-session-id"] = headers["mcp-session-id"];
  await post(initialized);
  return async (method, params) =>
    resultIn((await post({ jsonrpc: "2.0", id: ++id, method, params }))[1]);
}

/** Starts a server on a free loopback port, and waits until it answers. */
export async function listening(
  words: (port: number) => readonly string[],
  cwd: string,
): Promise<{ child: ChildProcess; port: number }> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = probe.address();
  const port = typeof address === "object" && address ? address.port : 0;
  await once(probe.close(), "close");
  const [command = "", ...args] = words(port);
  const child = spawn(command, args, { cwd, stdio: "ignore" });
  while (!(await overHttp(port, oldRevision).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`${command} has ended`);
    await sleep(50);
  }
  return { child, port };
}

export async function stop(child: ChildProcess): Promise<void> {
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** What a model is given of a tool's result. */
export function textIn({ content }: Result): string {
  return Array.isArray(content)
    ? content.map((block: unknown) => (isObject(block) ? String(block["text"]) : "")).join("\n")
    : "";
}

/** What a model is shown of the tools. */
export async function shownTools(send: Send): Promise<Result[]> {
  const { tools } = await send("tools/list", {});
  return (Array.isArray(tools) ? tools : [])
    .filter(isObject)
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
}
