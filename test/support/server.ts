import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { Service } from "../../src/runtime/server/service.js";
import { Caller } from "../../src/runtime/testing/caller.js";
import { Host } from "../../src/runtime/testing/clients.js";
import { routeTo } from "../../src/runtime/testing/routes.js";
import { eventually, launch } from "./process.js";
import { transpile } from "./transpile.js";

export const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

// Node 20 has no WebSocket of its own, and the SDK's transport looks for the global one.
globalThis.WebSocket ??= WebSocket;
const { WebSocketClientTransport } = await import("@modelcontextprotocol/sdk/client/websocket.js");

class Session extends Caller {
  async tool(name) {
    return (await this.client.listTools()).tools.find((tool) => tool.name === name);
  }
}

/** A real client that has listed the tools, until the test ends. A `ws:` URL gets a WebSocket. */
export async function connect(sdk, route) {
  const isSocket = route.url?.startsWith("ws:");
  const host = await new Host(sdk).connect(
    isSocket ? { transport: new WebSocketClientTransport(new URL(route.url)) } : route,
  );
  onTestFinished(() => host.client.close());
  await host.client.listTools();
  return new Session(host);
}

/** A project's generated server and its store, in this process, until the test ends. */
export async function open(project, name, options = {}) {
  const application = await import(project.path(`generated/${name}/index.ts`));
  const backend = await application.openStore({ storage: "memory", ...options });
  onTestFinished(() => backend.close());
  return {
    ...application,
    backend,
    service: new Service(application.definition, backend, options),
  };
}

export async function serve(project, name, { sdk = "1.x", transport = "stdio", ...options } = {}) {
  const opened = await open(project, name, options);
  return serveOpened(opened, { sdk, transport, ...options });
}

/** A further server and client on a store that is open already. */
export async function serveOpened(
  { definition, backend },
  { sdk = "1.x", transport = "stdio", ...options },
) {
  const route = await routeTo(new Service(definition, backend, options), transport);
  onTestFinished(route.close);
  return Object.assign(await connect(sdk, route), { backend, store: backend.store });
}

/** The command that starts the server, as its files are now. */
export function launchOf(project, name, flags = []) {
  return { command: process.execPath, args: [transpile(project, name), ...flags] };
}

/** The command that users run during development, for tests in which the loader plays a part. */
export function tsxLaunchOf(project, name, flags = []) {
  return {
    command: process.execPath,
    args: ["--import", tsx, project.path(`generated/${name}/main.ts`), ...flags],
  };
}

/** A real client on the server as a process of its own. */
export function start(project, name, { sdk = "1.x", flags = [], ...options } = {}) {
  return connect(sdk, { launch: { ...launchOf(project, name, flags), ...options } });
}

/** The server as a process that listens on a free loopback port. */
export async function listen(project, name, flags = []) {
  const server = launch(launchOf(project, name, ["--http", "0", ...flags]));
  await eventually(() => expect(server.stderr).toMatch(/"Listening".*\n/));
  return Object.assign(server, JSON.parse(/.*"Listening".*/.exec(server.stderr)[0]));
}
