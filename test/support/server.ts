import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { Caller } from "../../src/runtime/testing/caller.js";
import { connectInProcess, connectOverStdio } from "../../src/runtime/testing/clients.js";

export const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

class Session extends Caller {
  constructor(connected, store) {
    super();
    this.connected = connected;
    this.store = store;
  }

  get client() {
    return this.connected;
  }

  async tool(name) {
    return (await this.client.listTools()).tools.find((tool) => tool.name === name);
  }
}

/** A real client on a project's generated server, in this process, until the test ends. */
export async function serve(project, name, { sdk = "1.x", ...options } = {}) {
  const { createServer, openStore } = await import(project.path(`generated/${name}/index.ts`));
  const opened = await openStore({ storage: "memory", ...options });
  const client = await connectInProcess(sdk, () => createServer(opened.store));
  onTestFinished(async () => {
    await client.close();
    await opened.close();
  });
  await client.listTools();
  return new Session(client, opened.store);
}

export function launchOf(project, name, flags = []) {
  return {
    command: process.execPath,
    args: ["--import", tsx, project.path(`generated/${name}/main.ts`), ...flags],
  };
}

/** A real client on the server as a process of its own. */
export async function start(project, name, { sdk = "1.x", flags = [], ...options } = {}) {
  const client = await connectOverStdio(sdk, { ...launchOf(project, name, flags), ...options });
  onTestFinished(() => client.close());
  await client.listTools();
  return new Session(client);
}
