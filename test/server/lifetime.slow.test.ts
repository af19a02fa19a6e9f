import { once } from "node:events";
import Sqlite from "better-sqlite3";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { eventually, handshake, launch, toolCall } from "../support/process.js";
import { cli, Project } from "../support/project.js";
import { connect, launchOf, listen } from "../support/server.js";

// A call may take an hour here, so a server that waited for one would fail its test.
const project = new Project({
  "specs/s.yaml": `
mcpgen: 1
name: s
limits: { timeoutMs: 3600000 }
entities:
  note: { tools: crud, fields: { text: string } }
tools:
  hang: { custom: true, description: Hangs., output: { ok: boolean } }
  shout: { custom: true, description: Logs., output: { ok: boolean } }
`,
  "specs/s.handlers.ts": `
console.error("Loaded");
export const tools = {
  hang(_, { log }) {
    log.info("Hanging", { pid: process.pid });
    return new Promise(() => setInterval(() => undefined, 1000));
  },
  async shout(_, { log }) {
    log.info("Shouting");
    console.log("Shouting");
    await new Promise((resolve) => setTimeout(resolve, 20));
    return { ok: true };
  },
};`,
});

beforeAll(() => project.generate());

async function greeted() {
  const server = launch(launchOf(project, "s", ["--storage", "memory", "--log-calls"]));
  server.send(...handshake());
  await eventually(() => expect(server.replies()).toHaveLength(1));
  return server;
}

const close = ({ child }, ...names) => names.forEach((name) => child[name].destroy());

async function statusOf({ child }) {
  await eventually(() => expect(child.exitCode).not.toBeNull());
  return child.exitCode;
}

test.for(["shout", "hang"])("a server whose host dies during %s exits", async (tool) => {
  const server = await greeted();
  await new Promise((resolve) => server.child.stdin.write(line(toolCall(1, tool, {})), resolve));
  close(server, "stdin", "stdout", "stderr");
  expect(await statusOf(server)).toBe(0);
});

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

test("a server whose output is closed exits, though its input is open and a call hangs", async () => {
  const server = await greeted();
  close(server, "stdout");
  server.send(toolCall(1, "hang", {}), toolCall(2, "shout", {}));
  expect(await statusOf(server)).toBe(0);
});

test("a server whose log is closed serves on, and stops on SIGTERM", async () => {
  const server = await greeted();
  close(server, "stderr");
  for (const id of [1, 2]) {
    server.send(toolCall(id, "shout", {}));
    await eventually(() => expect(server.replies()[id]).toMatchObject({ id }));
  }
  server.child.kill("SIGTERM");
  expect(await statusOf(server)).toBe(0);
});

test("so does an HTTP server", async () => {
  const server = await listen(project, "s", ["--storage", "memory"]);
  close(server, "stdin", "stdout", "stderr");
  const session = await connect("2.x", server);
  expect([await session.call("shout"), await session.call("shout")]).toEqual([
    { ok: true },
    { ok: true },
  ]);
  server.child.kill("SIGTERM");
  expect(await statusOf(server)).toBe(0);
});

test("SIGTERM ends a server whose host reads neither replies nor logs", async () => {
  const server = await greeted();
  for (const stream of [server.child.stdout, server.child.stderr]) stream.pause();
  const calls = Array.from({ length: 3000 }, (_, id) => toolCall(id + 1, "x".repeat(500), {}));
  await new Promise((resolve) => server.child.stdin.write(calls.map(line).join(""), resolve));
  server.child.kill("SIGTERM");
  expect(await statusOf(server)).toBe(0);
});

test.for(["SIGTERM", "its host's death"])(
  "a server that waits for its database at the start ends with %s",
  async (end) => {
    const name = `${end.length}.db`;
    const other = new Sqlite(project.path(name)).exec("begin exclusive");
    onTestFinished(() => other.close());
    const server = launch(launchOf(project, "s", ["--database", name]));
    await eventually(() => expect(server.stderr).toContain("Loaded"));
    await new Promise((resolve) => setTimeout(resolve, 500));
    if (end === "SIGTERM") server.child.kill("SIGTERM");
    else close(server, "stdin", "stdout", "stderr");
    await eventually(() => expect(server.child.exitCode ?? server.child.signalCode).not.toBeNull());
  },
);

test("the server of `mcpgen call` does not outlive it", async () => {
  const command = launch(
    {
      command: process.execPath,
      args: [cli, "call", "specs/s.yaml", "hang", "--storage", "memory"],
    },
    { cwd: project.root },
  );
  await eventually(() => expect(command.stderr).toMatch(/"Hanging".*\n/));
  const { pid } = JSON.parse(/.*"Hanging".*/.exec(command.stderr)[0]);
  // The server shares the command's standard error, which closes once both have ended.
  let hasEnded = false;
  void once(command.child.stderr, "close").then(() => (hasEnded = true));
  onTestFinished(() => {
    if (!hasEnded) process.kill(pid, "SIGKILL");
  });
  command.child.kill("SIGKILL");
  await eventually(() => expect(hasEnded).toBe(true));
});
