import { once } from "node:events";
import { request, Server } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startListener } from "../../src/runtime/node/http/server.js";
import { DirectCalls } from "../../src/runtime/server/direct.js";
import { Service } from "../../src/runtime/server/service.js";
import { eventually, handshake, toolCall } from "../support/process.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";

// Calls that are slow, and clients that hang up, change their minds or do not read.

const project = new Project({
  "specs/jobs.yaml": `
mcpgen: 1
name: jobs
limits: { resultChars: 20000000 }
entities:
  note: { tools: crud, fields: { title: string } }
tools:
  run_job:
    custom: true
    description: Does what the test says.
    writes: true
    output: { log: text }
`,
  "specs/jobs.handlers.ts": `
export const job = {};
export const tools = { run_job: async (_, context) => ({ log: (await job.run(context)) ?? "" }) };
`,
});
const usual = {
  authorization: "Bearer any",
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};
let job;

beforeAll(async () => {
  await project.generate();
  ({ job } = await import(project.path("specs/jobs.handlers.ts")));
});

function latch() {
  const it = {};
  it.passed = new Promise((resolve) => (it.open = resolve));
  return it;
}

/** Makes the job, and so its transaction, last until it is let go. */
function heldJob() {
  const [started, released] = [latch(), latch()];
  job.run = (context) => (started.open(context), released.passed);
  onTestFinished(() => released.open());
  return { started: started.passed, release: released.open };
}

/** A server whose issuer accepts any token, unless `verifying` gives a refusal. */
async function listening(verifying = () => Promise.resolve()) {
  const { definition, backend } = await open(project, "jobs");
  const verify = async () => (await verifying()) ?? { identity: { id: "someone", claims: {} } };
  const auth = { jwt: () => ({ issuer: "issuer", audience: "audience", verify }) };
  const service = new Service({ ...definition, auth }, backend);
  const listen = vi.spyOn(Server.prototype, "listen");
  const listener = await startListener(service, { port: 0 });
  const [server] = listen.mock.contexts;
  listen.mockRestore();
  onTestFinished(() => listener.close());
  const post = (message, headers) =>
    request(listener.url, { method: "POST", headers: { ...usual, ...headers } })
      .on("error", () => undefined)
      .end(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const notes = async () => (await backend.store.notes.search({})).items;
  return { ...listener, server, post, notes };
}

const responseTo = async (sent) => (await once(sent, "response"))[0];
const cancelling = (requestId) => ({ method: "notifications/cancelled", params: { requestId } });
const createNote = toolCall(2, "create_note", { title: "Milk" });

describe("over HTTP", () => {
  test("a long call sends comments, so that a proxy does not take it for dead", async () => {
    const [{ post }, { started, release }] = [await listening(), heldJob()];
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const answered = responseTo(post(toolCall(1, "run_job")));
    await started;
    vi.advanceTimersByTime(30_000);
    release("done");
    expect(await text(await answered)).toMatch(/^(: keepalive\n\n){2}event: message\n.*"done"/);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a call is not run for a client that hung up while its token was checked", async () => {
    const [asked, known] = [latch(), latch()];
    const { post, server, notes } = await listening(() => (asked.open(), known.passed));
    const [arrived, sent] = [once(server, "request"), post(createNote)];
    const [[, response]] = await Promise.all([arrived, asked.passed]);
    sent.destroy();
    await once(response, "close");
    known.open();
    await nextTurn();
    expect(await notes()).toEqual([]);
  });

  test("an issuer that is down is asked once a request", async () => {
    const refusal = { status: 503, reason: "The issuer is down.", hasToken: true };
    const verifying = vi.fn<() => Promise<object>>().mockResolvedValue(refusal);
    const { post } = await listening(verifying);
    expect((await responseTo(post(createNote))).resume().statusCode).toBe(503);
    expect(verifying).toHaveBeenCalledOnce();
  });

  test("a call does not start once the server is stopping", async () => {
    const known = latch();
    const verifying = vi.fn<() => Promise<void>>(() => known.passed);
    const { post, close, notes } = await listening(verifying);
    const answered = [{}, { origin: "http://localhost" }].map((it) =>
      responseTo(post(createNote, it)),
    );
    await eventually(() => expect(verifying).toHaveBeenCalledTimes(2));
    const closed = close();
    known.open();
    expect((await Promise.all(answered)).map((it) => it.resume().statusCode)).toEqual([503, 503]);
    await closed;
    expect(await notes()).toEqual([]);
  });

  test("a client that is slow to read gets all of its reply from a server that is stopping", async () => {
    const { post, close } = await listening();
    job.run = () => "x".repeat(8_000_000);
    const response = await responseTo(post(toolCall(1, "run_job")));
    const closed = close();
    expect(JSON.parse(await text(response)).result.structuredContent.log).toHaveLength(8_000_000);
    await closed;
  });

  test("a client that leaves its progress unread is disconnected", async () => {
    const [{ post, server }, { started }] = [await listening(), heldJob()];
    const arrived = once(server, "request");
    const params = { name: "run_job", _meta: { progressToken: 1 } };
    post({ id: 1, method: "tools/call", params }).on("response", (it) =>
      it.on("error", () => undefined),
    );
    const [[, response], { progress }] = await Promise.all([arrived, started]);
    for (let step = 0; step < 50 && !response.destroyed; step++) {
      progress(step, 50, "x".repeat(2 ** 20));
      await nextTurn();
    }
    expect(response.destroyed).toBe(true);
  });

  test.for([
    ["directly", {}],
    ["by the SDK", { origin: "http://localhost" }],
  ])("a flood of progress does not cost a call answered %s its reply", async ([, more]) => {
    const { post } = await listening();
    const { headers } = (await responseTo(post(handshake()[0]))).resume();
    job.run = ({ progress }) => {
      for (let step = 1; step <= 20_000; step++) progress(step, 20_000);
      return "done";
    };
    const params = { name: "run_job", _meta: { progressToken: 1 } };
    const sent = post(
      { id: 1, method: "tools/call", params },
      { "mcp-session-id": headers["mcp-session-id"], ...more },
    );
    const [last, reply] = (await text(await responseTo(sent))).trim().split("\n\n").slice(-2);
    expect(reply).toContain("done");
    expect(last).toContain('"progress":20000');
  });

  test.for([{ "content-length": 10_000_000 }, { "transfer-encoding": "chunked" }])(
    "a long body without a token is refused before it is read: %j",
    async (headers) => {
      const { url } = await listening();
      const sent = request(url, { method: "POST", headers }).on("error", () => undefined);
      sent.write("{");
      expect((await responseTo(sent)).statusCode).toBe(401);
      sent.destroy();
    },
  );

  test("a body that ends early runs nothing, and the server lives on", async () => {
    const { url, server, post, notes } = await listening();
    const arrived = once(server, "request");
    const sent = request(url, { method: "POST", headers: { ...usual, "content-length": 1000 } });
    sent.on("error", () => undefined).write(JSON.stringify({ jsonrpc: "2.0", ...createNote }));
    const [, response] = await arrived;
    sent.destroy();
    await once(response, "close");
    expect((await responseTo(post(toolCall(3, "search_notes")))).resume().statusCode).toBe(200);
    expect(await notes()).toEqual([]);
  });

  test("a call that is cancelled while it waits for a transaction writes nothing", async () => {
    const [{ post, notes }, { started, release }] = [await listening(), heldJob()];
    const { headers } = (await responseTo(post(handshake()[0]))).resume();
    const session = { "mcp-session-id": headers["mcp-session-id"] };
    const start = vi.spyOn(DirectCalls.prototype, "start");
    onTestFinished(() => start.mockRestore());
    const first = responseTo(post(toolCall(1, "run_job"), session));
    await started;
    const second = responseTo(post(createNote, session));
    await eventually(() => expect(start).toHaveBeenCalledTimes(2));
    await text(await responseTo(post(cancelling(2), session)));
    release("done");
    expect(await text(await first)).toContain("done");
    expect(await text(await second)).toBe("");
    expect(await notes()).toEqual([]);
  });
});

test.for([
  ["directly", "notifications/initialized"],
  ["by the SDK", "ping", 1],
])(
  "a call answered %s writes nothing if its cancellation comes with it",
  async ([, method, first]) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const { serve, backend } = await open(project, "jobs");
    const served = serve(backend, far);
    onTestFinished(() => served.close());
    const exchange = (...messages) =>
      new Promise((resolve) => {
        near.onmessage = ({ id }) => id === messages.at(-1).id && resolve();
        for (const message of messages) void near.send({ jsonrpc: "2.0", ...message });
      });
    await exchange(handshake()[0]);
    await exchange(
      { method, ...(first && { id: first }) },
      createNote,
      cancelling(2),
      toolCall(3, "search_notes"),
    );
    await nextTurn();
    expect((await backend.store.notes.search({})).items).toEqual([]);
  },
);
