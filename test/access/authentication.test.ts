import { once } from "node:events";
import { rmSync } from "node:fs";
import { json } from "node:stream/consumers";
import {
  discoverOAuthProtectedResourceMetadata,
  extractResourceMetadataUrl,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { generateKeyPair, UnsecuredJWT } from "jose";
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { startListener } from "../../src/runtime/node/http/server.js";
import { SocketTransport } from "../../src/runtime/node/http/websocket.js";
import { issuer } from "../support/issuer.js";
import { eventually } from "../support/process.js";
import { examples } from "../support/project.js";
import { connect, open } from "../support/server.js";
import { hire, staffProject } from "../support/staff.js";

const audience = "https://staff.example.com/mcp";
const manager = { realm: { roles: ["other", "manager"] }, department: 1 };
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const inSeconds = (count) => Math.floor(Date.now() / 1000) + count;
let project;

beforeAll(async () => {
  project = await staffProject();
});
afterEach(() => vi.unstubAllEnvs());

async function listening(source, name, options) {
  const { service, backend } = await open(source, name, options);
  const listener = await startListener(service, { port: 0, ws: true, ...options });
  onTestFinished(listener.close);
  return { ...listener, backend, socketUrl: listener.url.replace(/^http(.*)mcp$/, "ws$1ws") };
}

async function deployed(env = {}, options = {}) {
  const tokens = await issuer(audience);
  const all = {
    ADMIN_KEY: "admin-key\n",
    INTAKE_KEY: "intake-key",
    ISSUER: tokens.url,
    AUDIENCE: audience,
    JWKS_URL: tokens.url,
    ...env,
  };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  rmSync(project.path("audit.jsonl"), { force: true });
  const server = await listening(project, "staff", options);
  await hire(server.backend.store);
  const post = (headers, body = { method: "tools/list" }) =>
    fetch(server.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...body }),
    });
  const initialize = (headers) =>
    post(headers, {
      method: "initialize",
      params: {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo: { name: "t", version: "1" },
      },
    });
  return {
    ...server,
    tokens,
    post,
    initialize,
    as: (token, sdk = "2.x") => connect(sdk, { url: server.url, headers: bearer(token) }),
  };
}

async function socketTo(url, headers) {
  const socket = new WebSocket(url, { headers });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

test.for(["1.x", "2.x"])(
  "a %s client acts as its key's role, or as its token says, on both transports",
  async (sdk) => {
    const { as, tokens, socketUrl } = await deployed();
    const token = await tokens.sign(manager);
    const onSocket = await connect(sdk, {
      transport: new SocketTransport(await socketTo(socketUrl, bearer(token))),
    });
    expect(await (await as("admin-key", sdk)).call("payroll")).toEqual({ heads: 4 });
    for (const caller of [await as(token, sdk), onSocket])
      expect((await caller.call("peek")).result).toMatchObject({
        own: [{ id: 2 }, { id: 3 }],
        caller: "someone",
      });
    const guest = await tokens.sign({ realm: { roles: ["guest"] } });
    const { message, data } = await as(guest, sdk).catch((error) => error);
    expect(sdk === "1.x" ? message : data.text).toContain(
      "the realm.roles claim of your token names no role of this server",
    );
  },
);

test("a refused WebSocket is told why", async () => {
  const { tokens, socketUrl } = await deployed();
  const headers = bearer(await tokens.sign({ realm: { roles: ["guest"] } }));
  const [, response] = await once(new WebSocket(socketUrl, { headers }), "unexpected-response");
  expect(response.statusCode).toBe(403);
  expect((await json(response)).error.message).toContain("names no role of this server");
});

test("a request without a good token gets a challenge that leads to the issuer", async () => {
  const { post, tokens, url, socketUrl } = await deployed();
  const metadata = "https://staff.example.com/.well-known/oauth-protected-resource/mcp";
  const bare = await post({});
  expect([bare.status, bare.headers.get("www-authenticate")]).toEqual([
    401,
    `Bearer resource_metadata="${metadata}"`,
  ]);
  expect(extractResourceMetadataUrl(bare).href).toBe(metadata);
  expect(await discoverOAuthProtectedResourceMetadata(url)).toMatchObject({
    resource: audience,
    authorization_servers: [tokens.url],
  });
  for (const [token, reason] of [
    ["admin-ke", "is not valid. It must be a signed JWT"],
    [await tokens.sign({ ...manager, exp: 1 }), "has expired"],
    [await tokens.sign({ ...manager, exp: inSeconds(-1) }), "has expired"],
    [await tokens.sign({ ...manager, nbf: inSeconds(600) }), "nbf is not accepted. The clocks"],
    [await tokens.sign({ ...manager, exp: undefined }), "exp is not accepted"],
    [
      await tokens.sign({ ...manager, aud: "https://other.example.com" }),
      `aud is not accepted. It must be ${audience}`,
    ],
    [await tokens.sign({ ...manager, iss: "https://other.example.com" }), "iss is not accepted"],
    [await tokens.sign({ ...manager, sub: undefined }), "names no subject"],
    [await tokens.sign(manager, (await generateKeyPair("ES256")).privateKey), "is not valid"],
    [
      new UnsecuredJWT({ ...manager, iss: tokens.url, aud: audience, sub: "s", exp: 9e9 }).encode(),
      "is not valid",
    ],
  ]) {
    const { status, headers } = await post(bearer(token));
    expect([status, headers.get("www-authenticate")]).toEqual([
      401,
      expect.stringMatching(new RegExp(`error="invalid_token".*${reason}.*resource_metadata`)),
    ]);
    await expect(socketTo(socketUrl, bearer(token))).rejects.toThrow("401");
  }
  await expect(socketTo(socketUrl, {})).rejects.toThrow("401");
  for (const method of ["GET", "DELETE"]) expect((await fetch(url, { method })).status).toBe(401);
});

test("a new token from an issuer whose clock is a little ahead is accepted", async () => {
  const { post, tokens } = await deployed();
  const token = await tokens.sign({ ...manager, nbf: inSeconds(20), iat: inSeconds(20) });
  expect((await post(bearer(token))).status).toBe(200);
});

test("a rotated key is learnt, and an issuer that is down is not the caller's fault", async () => {
  const { post, tokens } = await deployed();
  expect((await post(bearer(await tokens.sign(manager)))).status).toBe(200);
  await tokens.rotate();
  await eventually(async () =>
    expect((await post(bearer(await tokens.sign(manager)))).status).toBe(200),
  );
  const other = await deployed();
  other.tokens.fail();
  expect((await other.post(bearer(await other.tokens.sign(manager)))).status).toBe(503);
  expect((await other.post(bearer("admin-key"))).status).toBe(200);
});

test("a token that was accepted is refused once it expires, or its key is withdrawn", async () => {
  const { post, tokens } = await deployed();
  const status = async (token) => (await post(bearer(token))).status;
  const lasting = await tokens.sign(manager);
  expect([await status(lasting), await status(lasting)]).toEqual([200, 200]);
  const brief = await tokens.sign({ ...manager, exp: inSeconds(3) });
  expect(await status(brief)).toBe(200);
  await eventually(async () => expect(await status(brief)).toBe(401));

  await tokens.rotate();
  tokens.withdrawOldKeys();
  await eventually(async () => expect(await status(await tokens.sign(manager))).toBe(200));
  expect(await status(lasting)).toBe(401);
});

test("a session is its caller's alone, outlives a token, and follows a change of rights", async () => {
  const { post, initialize, tokens } = await deployed();
  const session = {
    "mcp-session-id": (
      await initialize(bearer(await tokens.sign({ ...manager, jti: "old" })))
    ).headers.get("mcp-session-id"),
  };
  const peek = async (token) =>
    post({ ...session, ...bearer(token) }, { method: "tools/call", params: { name: "peek" } });
  expect(await (await peek(await tokens.sign({ ...manager, jti: "new" }))).text()).toContain(
    '"jti":"new"',
  );
  for (const token of ["admin-key", await tokens.sign({ ...manager, sub: "other" })])
    expect((await peek(token)).status).toBe(404);
  const moved = await (await peek(await tokens.sign({ ...manager, department: 2 }))).text();
  expect([moved.includes("Chief"), moved.includes("Lead")]).toEqual([true, false]);
});

test("a socket and a stream end when their token expires", async () => {
  const { initialize, tokens, url, socketUrl } = await deployed();
  const headers = bearer(await tokens.sign({ ...manager, exp: inSeconds(3) }));
  const closed = once(await socketTo(socketUrl, headers), "close");
  const session = (await initialize(headers)).headers.get("mcp-session-id");
  const stream = await fetch(url, {
    headers: { ...headers, accept: "text/event-stream", "mcp-session-id": session },
  });
  expect(stream.status).toBe(200);
  await stream.text();
  expect((await closed)[0]).toBe(1008);
});

test("over HTTP, one caller's subscription tells another nothing", async () => {
  const { as, tokens, backend } = await deployed();
  const [admin, own] = [await as("admin-key"), await as(await tokens.sign(manager))];
  for (const id of [1, 2])
    for (const caller of [admin, own]) await caller.subscribe(`employee://${id}`);
  await backend.store.employees.update({ id: 1 }, { name: "Unseen" });
  await admin.updates(1);
  await backend.store.employees.update({ id: 2 }, { name: "Seen" });
  expect(await own.updates(1)).toEqual(["employee://2"]);
});

test("a session that does not listen is kept news only of what it still subscribes to", async () => {
  const { url, post, initialize, as, backend } = await deployed();
  const begun = await initialize(bearer("admin-key"));
  const headers = { ...bearer("admin-key"), "mcp-session-id": begun.headers.get("mcp-session-id") };
  const ask = async (method, uri) => (await post(headers, { method, params: { uri } })).text();
  const witness = await as("admin-key");
  for (const id of [1, 2]) await ask("resources/subscribe", `employee://${id}`);
  await witness.subscribe("employee://2");
  await backend.transaction(async ({ employees }) => {
    for (const id of [1, 2]) await employees.update({ id }, { name: "Renamed" });
  });
  await witness.updates(1);
  await ask("resources/unsubscribe", "employee://1");
  const { body } = await fetch(url, { headers: { ...headers, accept: "text/event-stream" } });
  let heard = "";
  for await (const text of body.pipeThrough(new TextDecoderStream()))
    if ((heard += text).includes("employee://2")) break;
  expect(heard).not.toContain("employee://1");
});

test("a caller past their rate or their share is refused, and others are not", async () => {
  const { as, tokens, socketUrl, initialize, post } = await deployed({}, { maxSessions: 4 });
  const [admin, other] = [await as("admin-key"), await as(await tokens.sign(manager))];
  let [reply, calls] = [{}, 0];
  while (!reply.isError && calls++ < 5000)
    reply = await admin.client.callTool({
      name: "get_department",
      arguments: { department_id: 1 },
    });
  expect(calls).toBeGreaterThan(300);
  expect(reply.content[0].text).toBe(
    "unavailable: You may make 300 calls a minute. Nothing was done; a retry is safe in 1 s.",
  );
  expect(await other.call("get_department", { department_id: 1 })).toMatchObject({ id: 1 });

  for (let count = 0; count < 2; count++) await socketTo(socketUrl, bearer("admin-key"));
  await expect(socketTo(socketUrl, bearer("admin-key"))).rejects.toThrow("503");
  await socketTo(socketUrl, bearer("intake-key"));
  const begin = async (key) => {
    const response = await initialize(bearer(key));
    await response.text();
    return { ...bearer(key), "mcp-session-id": response.headers.get("mcp-session-id") };
  };
  const [kept, oldest] = [await begin("intake-key"), await begin("admin-key")];
  for (let count = 0; count < 5; count++) await begin("admin-key");
  expect([(await post(kept)).status, (await post(oldest)).status]).toEqual([200, 404]);
});

test("each write is audited, without what is hidden from anyone", async () => {
  const { as, tokens } = await deployed();
  const [admin, own] = [await as("admin-key"), await as(await tokens.sign(manager))];
  await admin.call("update_employee", { employee_id: 3, name: "Senior", salary: 77_777 });
  await admin.call("get_employee", { employee_id: 3 });
  await own.failure("update_employee", { employee_id: 1, name: "x" });
  await own.failure("reset_salary", { employee_id: 2 });
  await own.call("delete_employee", { employee_id: 2 });
  await admin.call("delete_employee", { employee_id: 3 });
  const log = project.read("audit.jsonl");
  const hidden = { from: "[redacted]", to: "[redacted]" };
  const lines = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toMatchObject([
    {
      caller: "key:admin",
      roles: ["admin"],
      tool: "update_employee",
      outcome: "ok",
      request: expect.any(String),
      time: expect.any(String),
    },
    { caller: "someone", roles: ["manager"], outcome: "not_found", key: { employee_id: 1 } },
    { tool: "reset_salary", outcome: "forbidden", key: { employee_id: 2 } },
    {
      changes: [
        { action: "update", key: { id: 3 }, fields: { boss_id: { from: 2 } } },
        { action: "delete", key: { id: 2 } },
      ],
    },
    { changes: [{ fields: { pin: { from: "[redacted]" } } }] },
  ]);
  expect(lines[0].changes).toEqual([
    {
      entity: "employee",
      action: "update",
      key: { id: 3 },
      fields: { name: { from: "Clerk", to: "Senior" }, salary: hidden },
    },
  ]);
  expect(JSON.stringify(lines.map(({ changes }) => changes))).not.toMatch(/77777|1234|quiet/);
});

test.for([
  [{ ADMIN_KEY: "" }, {}, "Set the environment variable ADMIN_KEY"],
  [{ ADMIN_KEY: " " }, {}, "ADMIN_KEY must hold a key"],
  [{ ADMIN_KEY: "intake-key" }, {}, "ADMIN_KEY and INTAKE_KEY hold the same key"],
  [{ ISSUER: "" }, {}, "Set the environment variable ISSUER"],
  [{ JWKS_URL: "http://id.example.com/keys" }, {}, "must start with https://"],
  [{ JWKS_URL: "https://a:b@127.0.0.1/keys" }, {}, "must not hold a user or a password"],
  [{}, { role: "admin" }, "come from the caller's token"],
])("%j %j stops the start", async ([env, options, message]) => {
  await expect(deployed(env, options)).rejects.toThrow(message);
});

test("a server without auth stays on loopback unless it is told otherwise", async () => {
  await expect(listening(examples, "hr", { host: "0.0.0.0" })).rejects.toThrow(
    "give --allow-anonymous",
  );
});
