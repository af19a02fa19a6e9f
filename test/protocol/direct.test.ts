import { InMemoryTransport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { pauseIfDue } from "../../src/runtime/common/event-loop.js";
import { startListener } from "../../src/runtime/node/http/server.js";
import { DirectCalls, plainCall } from "../../src/runtime/server/direct.js";
import { deskProject } from "../support/desk.js";
import { eventually, handshake, toolCall } from "../support/process.js";
import { open, serve } from "../support/server.js";

// Plain calls skip the SDK's dispatch. Whatever is sent, the answer must be the one that it would give.

const project = deskProject();
const [old, modern] = ["2025-11-25", "2026-07-28"];
const key = (name) => `io.modelcontextprotocol/${name}`;
const envelope = {
  [key("protocolVersion")]: modern,
  [key("clientCapabilities")]: { elicitation: {} },
  [key("clientInfo")]: { name: "test", version: "1" },
};

beforeAll(() => project.generate());

const plain = [
  { name: "import_notes", arguments: { titles: ["a"] } },
  { name: "import_notes", arguments: { titles: ["b"], finally: "refuse" } },
  { name: "search_notes" },
  { name: "get_note", arguments: { note_id: 9 } },
  { name: "get_note", arguments: { id: [] } },
  { name: "search_notes", arguments: {}, _meta: { progressToken: 7, "host/own": {} } },
];
const unusual = [
  { name: "nothing" },
  { name: 7 },
  {},
  ...[null, [], "{}"].map((it) => ({ name: "search_notes", arguments: it })),
  ...[{ task: {} }, { requestState: "x" }, { inputResponses: 1 }].map((it) => ({
    name: "search_notes",
    ...it,
  })),
  ...[
    { progressToken: 1.5 },
    { progressToken: null },
    { [key("protocolVersion")]: "2030-01-01" },
    { [key("protocolVersion")]: undefined },
    { [key("logLevel")]: "loud" },
    ...[undefined, null, [], { elicitation: 1 }, { roots: [] }, { extensions: { a: 1 } }].map(
      (it) => ({
        [key("clientCapabilities")]: it,
      }),
    ),
    ...[undefined, null, "me", { name: "a" }].map((it) => ({ [key("clientInfo")]: it })),
  ].map((_meta) => ({ name: "search_notes", _meta })),
];

function messageOf(revision, params, more) {
  const _meta = { ...(revision === modern && envelope), ...params._meta };
  const message = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { ...params, _meta },
    ...more,
  };
  return JSON.parse(JSON.stringify(message));
}

/** Tells how many calls have gone the direct way since it was last asked. */
async function directCount() {
  const start = vi.spyOn(DirectCalls.prototype, "start");
  onTestFinished(() => start.mockRestore());
  return () => start.mock.results.splice(0).filter(({ value }) => value).length;
}

async function connection(revision, serveOn) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const served = serveOn(await open(project, "desk"), far);
  onTestFinished(() => served.close());
  const ask = (message) =>
    new Promise((resolve) => {
      near.onmessage = (reply) => "id" in reply && resolve(JSON.parse(JSON.stringify(reply)));
      void near.send(message);
    });
  await ask(
    revision === old
      ? { jsonrpc: "2.0", ...handshake()[0] }
      : messageOf(modern, {}, { method: "tools/list" }),
  );
  return Object.assign(ask, { near });
}

const ours = ({ serve: serveOn, backend }, transport) => serveOn(backend, transport);

async function poster(revision, send) {
  const always = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const post = (message, headers) =>
    send({
      method: "POST",
      body: typeof message === "string" ? message : JSON.stringify(message),
      headers: Object.entries({ ...always, ...headers }).filter(([, value]) => value !== undefined),
    });
  const session = revision === old && (await post({ jsonrpc: "2.0", ...handshake()[0] }));
  return async (message, headers) => {
    const response = await post(message, {
      "mcp-protocol-version": revision,
      ...(session
        ? { "mcp-session-id": session.headers.get("mcp-session-id") }
        : { "mcp-method": "tools/call", "mcp-name": String(message.params?.name) }),
      ...headers,
    });
    const text = await response.text();
    return [response.status, JSON.parse(/^data: (.*)/m.exec(text)?.[1] ?? text)];
  };
}

describe.for([old, modern])("in revision %s, the answers are the SDK's", (revision) => {
  test("on a connection", async () => {
    const counted = await directCount();
    const direct = await connection(revision, ours);
    const sdk = await connection(revision, ({ createServer, backend }, transport) =>
      serveStdio(() => createServer(backend), { transport }),
    );
    const compare = async (message) =>
      expect([message, await direct(message)]).toEqual([message, await sdk(message)]);
    for (const params of plain) await compare(messageOf(revision, params));
    expect(counted()).toBe(plain.length);
    // Only a transport can answer what is no JSON-RPC message at all.
    for (const params of unusual.filter((it) => !("progressToken" in (it._meta ?? {}))))
      await compare(messageOf(revision, params));
    await compare(messageOf(revision === old ? modern : old, plain[2]));
  });

  test("over HTTP", async () => {
    const counted = await directCount();
    const [first, second] = [await open(project, "desk"), await open(project, "desk")];
    const listener = await startListener(first.service, { port: 0 });
    const handler = second.createHandler(second.backend);
    onTestFinished(() => Promise.all([listener.close(), handler.close()]));
    const direct = await poster(revision, (init) => fetch(listener.url, init));
    const sdk = await poster(revision, (init) => handler.fetch(new Request(listener.url, init)));
    const compare = async (...request) =>
      expect([request, await direct(...request)]).toEqual([request, await sdk(...request)]);
    for (const params of plain) await compare(messageOf(revision, params));
    expect(counted()).toBe(plain.length);
    for (const params of unusual) await compare(messageOf(revision, params));
    for (const more of [{ id: 1.5 }, { id: null }, { id: "" }, { jsonrpc: "1.0" }, { more: 1 }])
      await compare(messageOf(revision, plain[2], more));
    await compare("{");
    for (const headers of [
      ...[undefined, "1999-01-01", old, modern].map((it) => ({ "mcp-protocol-version": it })),
      ...[undefined, "tools/list"].map((it) => ({ "mcp-method": it })),
      ...[undefined, "get_note"].map((it) => ({ "mcp-name": it })),
      ...[undefined, "ended"].map((it) => ({ "mcp-session-id": it })),
      { accept: "application/json" },
      { "content-type": "text/plain" },
      { origin: "https://elsewhere.example" },
    ])
      await compare(messageOf(revision, plain[2]), headers);
  });
});

test.for([0, 40])(
  "after %i ms of work, a call does not overtake an earlier request",
  async (ms) => {
    const { near } = await connection(old, ours);
    const heard = [];
    near.onmessage = (message) => heard.push(message);
    // Reads pause once the event loop has been kept busy.
    void pauseIfDue();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    for (const message of [
      { id: 1, method: "resources/read", params: { uri: "note://inbox/1" } },
      toolCall(2, "create_note", { title: "Milk" }),
    ])
      void near.send({ jsonrpc: "2.0", ...message });
    await eventually(() => expect(heard).toHaveLength(2));
    expect(heard.find(({ id }) => id === 1).error.message).toMatch(/^not_found/);
  },
);

test.for(["1.x", "2.x"])(
  "over HTTP, the %s client hears progress, and its cancellation rolls back",
  async (sdk) => {
    const counted = await directCount();
    const desk = await serve(project, "desk", { sdk, transport: "http" });
    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
    const params = { name: "import_notes", arguments: { titles: ["a"], finally: "hang" } };
    const aborted = vi.spyOn(AbortController.prototype, "abort");
    onTestFinished(() => aborted.mockRestore());
    await expect(
      desk.client.callTool(params, ...(sdk === "1.x" ? [undefined, options] : [options])),
    ).rejects.toThrow(/abort/i);
    expect(await desk.all("search_notes")).toEqual([]);
    expect(counted()).toBe(2);
    expect(aborted.mock.calls.flat().map(String)).toContainEqual(
      expect.stringContaining("The call was cancelled"),
    );
  },
);

test("a call whose capabilities are nested very deeply is left to the SDK", () => {
  const message = messageOf(modern, plain[2]);
  expect(plainCall(message)).toBeDefined();
  const deep = JSON.parse(`${"[".repeat(30_000)}${"]".repeat(30_000)}`);
  message.params._meta[key("clientCapabilities")] = { experimental: { a: { deep } } };
  expect(plainCall(message)).toBeUndefined();
});
