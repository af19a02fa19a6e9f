import { once } from "node:events";
import { request } from "node:http";
import { serve as serveFetch } from "@hono/node-server";
import { toNodeHandler } from "@modelcontextprotocol/node";
import express from "express";
import { Hono } from "hono";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startListener } from "../../src/runtime/node/http/server.js";
import { deskProject } from "../support/desk.js";
import { eventually, handshake, launch, toolCall } from "../support/process.js";
import { connect, launchOf, listen, open } from "../support/server.js";

const project = deskProject();
const json = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const message = (it) => JSON.stringify({ jsonrpc: "2.0", ...it });
const [initialize] = handshake();

beforeAll(() => project.generate());

/** `fetch` cannot set the Host header. */
async function post(url, body, headers = {}) {
  const [response] = await once(
    request(url, { method: "POST", headers: { ...json, ...headers } })
      .on("error", () => undefined)
      .end(body),
    "response",
  );
  const text = Buffer.concat(await response.toArray()).toString();
  return {
    status: response.statusCode,
    session: response.headers["mcp-session-id"],
    reply: JSON.parse(/\{.*/.exec(text)?.[0] ?? "null"),
  };
}

async function inProcess(options = {}) {
  const { service } = await open(project, "desk");
  const { url, close } = await startListener(service, { port: 0, ws: true, ...options });
  onTestFinished(close);
  return { url, websocket: url.replace(/^http(.*)mcp$/, "ws$1ws") };
}

async function socket(url, options) {
  const opened = new WebSocket(url, "mcp", options);
  onTestFinished(() => opened.terminate());
  await once(opened, "open");
  return opened;
}

test.for([
  [{}, true],
  [{ origin: "http://localhost:5173" }, true],
  [{ host: "mcp.example.com", origin: "https://app.example.com" }, true],
  [{ host: "other.example.com" }, false],
  [{ origin: "https://other.example.com" }, false],
  [{ origin: "null" }, false],
])("HTTP and WebSocket check Host and Origin alike: %j", async ([headers, isAllowed]) => {
  const { url, websocket } = await inProcess({
    allowedHosts: ["mcp.example.com"],
    allowedOrigins: ["https://app.example.com"],
  });
  expect((await post(url, message(initialize), headers)).status).toBe(isAllowed ? 200 : 403);
  expect(
    await socket(websocket, { headers }).then(
      () => "open",
      (error) => error.message,
    ),
  ).toBe(isAllowed ? "open" : "Unexpected server response: 403");
});

test("a malformed or oversized body gets a protocol error, and the server lives on", async () => {
  const { url } = await inProcess();
  expect(await post(url, "{no")).toMatchObject({ status: 400, reply: { error: { code: -32700 } } });
  expect(await post(url, '{"id": 1}')).toMatchObject({
    status: 400,
    reply: { error: { code: -32600 } },
  });
  expect(await post(url, "{}", { "content-type": "text/plain" })).toMatchObject({ status: 415 });
  expect(await post(url, "{}", { "content-length": String(2 ** 25) })).toMatchObject({
    status: 413,
    reply: { error: { code: -32000 } },
  });
  expect(await post(url, message(toolCall(1, "search_notes")))).toMatchObject({
    reply: { result: { structuredContent: { total: 0 } } },
  });
});

test("a malformed frame gets an error, and an oversized one ends only its own socket", async () => {
  const { websocket } = await inProcess();
  const raw = await socket(websocket);
  raw.send("{no");
  expect(JSON.parse((await once(raw, "message"))[0])).toMatchObject({ error: { code: -32700 } });
  raw.send("x".repeat(17 * 2 ** 20));
  expect((await once(raw, "close"))[0]).toBe(1009);
  expect(await (await connect("2.x", { url: websocket })).call("search_notes")).toMatchObject({
    total: 0,
  });
});

test("sessions are bounded: an idle one gives way, one with a stream does not", async () => {
  const { url, websocket } = await inProcess({ maxSessions: 1 });
  const ping = async (session) =>
    (await post(url, message({ id: 1, method: "ping" }), { "mcp-session-id": session })).status;
  const [first, second] = [
    await post(url, message(initialize)),
    await post(url, message(initialize)),
  ];
  expect([await ping(first.session), await ping(second.session)]).toEqual([404, 200]);

  const stream = await fetch(url, { headers: { ...json, "mcp-session-id": second.session } });
  expect((await post(url, message(initialize))).status).toBe(503);
  await stream.body.cancel();
  await eventually(async () => expect((await post(url, message(initialize))).status).toBe(200));

  await socket(websocket);
  await expect(socket(websocket)).rejects.toThrow("503");
});

test("an idle session expires", async () => {
  const { url } = await inProcess({ sessionIdleMs: 1 });
  const { session } = await post(url, message(initialize));
  await eventually(async () =>
    expect(
      (await post(url, message({ id: 1, method: "ping" }), { "mcp-session-id": session })).status,
    ).toBe(404),
  );
});

test("an older client is told of a change that came before its stream, and cannot subscribe without a session", async () => {
  const { url } = await inProcess();
  const subscribe = message({
    id: 1,
    method: "resources/subscribe",
    params: { uri: "note://inbox/1" },
  });
  expect((await post(url, subscribe)).reply.error.message).toContain("needs a session");

  const headers = { "mcp-session-id": (await post(url, message(initialize))).session };
  await post(url, subscribe, headers);
  await post(url, message(toolCall(2, "create_note", { title: "Milk" })), headers);
  await post(url, message({ id: 3, method: "ping" }), headers);
  let events = "";
  for await (const chunk of (await fetch(url, { headers: { ...json, ...headers } })).body) {
    events += Buffer.from(chunk).toString();
    if (events.includes("data:")) break;
  }
  expect(events).toContain('"uri":"note://inbox/1"');
});

const frameworks = {
  Express: (handler) =>
    express()
      .use(express.json())
      .all("/api/mcp", (req, res) => toNodeHandler(handler)(req, res, req.body))
      .listen(0, "127.0.0.1"),
  Hono: (handler) =>
    serveFetch({
      fetch: new Hono().all("/api/mcp", (context) => handler.fetch(context.req.raw)).fetch,
      port: 0,
      hostname: "127.0.0.1",
      overrideGlobalObjects: false,
    }),
};

test.for(Object.keys(frameworks).flatMap((name) => ["1.x", "2.x"].map((sdk) => [name, sdk])))(
  "mounted in an app on %s, it serves a %s client and tells it of the app's own writes",
  async ([framework, sdk]) => {
    const { createHandler, backend } = await open(project, "desk");
    const handler = createHandler(backend);
    const app = frameworks[framework](handler);
    onTestFinished(async () => {
      await handler.close();
      app.close().closeAllConnections();
    });
    await once(app, "listening");
    const desk = await connect(sdk, { url: `http://127.0.0.1:${app.address().port}/api/mcp` });
    await desk.subscribe("note://inbox/1");
    await backend.store.notes.create({ title: "Milk" });
    expect(await desk.updates(1)).toEqual(["note://inbox/1"]);
    expect(await desk.call("delete_note", { note_id: 1 })).toMatchObject({
      deleted: { title: "Milk" },
    });
  },
);

test("the process listens on loopback only, has no WebSocket unasked, and on SIGTERM answers what is in flight", async () => {
  const server = await listen(project, "desk", ["--storage", "memory"]);
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  await expect(socket(server.url.replace(/^http(.*)mcp$/, "ws$1ws"))).rejects.toThrow("404");

  const busy = launch(
    launchOf(project, "desk", ["--storage", "memory", "--http", new URL(server.url).port]),
  );
  expect([await busy.exit, busy.stderr]).toEqual([2, expect.stringContaining("EADDRINUSE")]);

  const desk = await connect("1.x", { url: server.url });
  await desk.subscribe("note://inbox/1");
  const inFlight = desk.failure("import_notes", { titles: ["a"], finally: "hang" });
  await eventually(() => expect(server.stderr).toContain("Imported"));
  server.child.kill("SIGTERM");
  expect(await inFlight).toMatch(/^unavailable: /);
  expect(await server.exit).toBe(0);
});

test("a browser's preflight succeeds only for an origin that is named", async () => {
  const { url } = await inProcess({ allowedOrigins: ["app.example.com"] });
  const allowedFor = async (origin) =>
    (await fetch(url, { method: "OPTIONS", headers: { origin } })).headers.get(
      "access-control-allow-origin",
    );
  const origins = ["https://app.example.com", "http://localhost:5173", "https://other.example.com"];
  expect(await Promise.all(origins.map(allowedFor))).toEqual([origins[0], null, null]);
});
