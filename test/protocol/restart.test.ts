import { beforeAll, expect, onTestFinished, test } from "vitest";
import { handshake, toolCall } from "../support/process.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";

const project = new Project({
  "specs/notes.json": '[{ "id": 1, "text": "a" }]',
  "specs/s.yaml": `
mcpgen: 1
name: s
storage: memory
entities:
  note: { data: notes.json, fields: { text: string } }
tools:
  delete_note: { delete: note, confirm: true }
resources:
  note: { uri: "note://{note_id}", entity: note }
`,
});

beforeAll(() => project.generate());

/** Posts to a server with the id of a session that its predecessor gave out. */
async function afterRestart() {
  const { backend, createHandler } = await open(project, "s");
  const [before, after] = [createHandler(backend), createHandler(backend)];
  onTestFinished(() => after.close());
  const post = (handler, body, headers) =>
    handler.fetch(
      new Request("http://127.0.0.1/mcp", {
        method: body ? "POST" : "DELETE",
        headers: {
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
          ...headers,
        },
        body: body && JSON.stringify(body),
      }),
    );
  const greeting = await post(before, rpc(handshake()[0]));
  await greeting.text();
  await before.close();
  const session = greeting.headers.get("mcp-session-id");
  return (body) =>
    post(after, body, { "mcp-session-id": session, "mcp-protocol-version": "2025-11-25" });
}

const rpc = (message) => ({ jsonrpc: "2.0", ...message });
const about = (method) => rpc({ id: 1, method, params: { uri: "note://1" } });

test.for([
  ["a subscription", about("resources/subscribe")],
  ["the end of a subscription", about("resources/unsubscribe")],
  ["a call that needs confirmation", rpc(toolCall(1, "delete_note", { note_id: 1 }))],
  ["the answer to a question", rpc({ id: 0, result: { action: "accept" } })],
  ["a batch with a subscription", [rpc({ id: 2, method: "ping" }), about("resources/subscribe")]],
  ["a goodbye", undefined],
])("%s in a session that the server does not have gets 404", async ([, body]) => {
  expect((await (await afterRestart())(body)).status).toBe(404);
});

test.for([
  ["a call", rpc(toolCall(1, "get_note", { note_id: 1 })), '"text":"a"'],
  ["a read", about("resources/read"), "note://1"],
  ["a list", rpc({ id: 1, method: "tools/list" }), "delete_note"],
  ["an unknown tool", rpc(toolCall(1, "get_notes", {})), "Did you mean get_note?"],
])("%s needs no session, so any server answers it", async ([, body, expected]) => {
  const response = await (await afterRestart())(body);
  expect([response.status, await response.text()]).toEqual([
    200,
    expect.stringContaining(expected),
  ]);
});
