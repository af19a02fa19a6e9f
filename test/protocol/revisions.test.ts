import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { Ajv2020 } from "ajv/dist/2020.js";
import { beforeAll, expect, test, vi } from "vitest";
import { deskProject } from "../support/desk.js";
import { outsideData } from "../support/outside-data.js";
import { handshake, launch } from "../support/process.js";
import { launchOf } from "../support/server.js";

const project = deskProject();
const { isSkipped } = outsideData("mcp-schema");

beforeAll(() => project.generate());

function validatorFor(revision) {
  const schema = JSON.parse(readFileSync(outsideData(`mcp-schema/${revision}.json`).file, "utf8"));
  // Compiling the schemas takes far longer than validating a few messages.
  const options = { strict: false, inlineRefs: false, code: { optimize: false } };
  const ajv = addFormats(new (schema.$defs ? Ajv2020 : Ajv)(options)).addSchema(schema, "mcp");
  return (name, value) =>
    ajv.validate(`mcp#/${schema.$defs ? "$defs" : "definitions"}/${name}`, value)
      ? []
      : [`${name}: ${ajv.errorsText()}`];
}

const uri = "note://inbox/1";
const call = (name, args) => ["tools/call", { name, arguments: args }, "CallToolResult"];
const exchanges = [
  ["tools/list", {}, "ListToolsResult"],
  call("create_note", { title: "Milk" }),
  call("search_notes", {}),
  call("get_note", { note_id: 9 }),
  ["resources/list", {}, "ListResourcesResult"],
  ["resources/templates/list", {}, "ListResourceTemplatesResult"],
  ["resources/read", { uri }, "ReadResourceResult"],
  ["resources/read", { uri: "note://rules" }, "ReadResourceResult"],
  ["resources/read", { uri: "note://inbox/9" }],
  ["prompts/list", {}, "ListPromptsResult"],
  [
    "prompts/get",
    { name: "summarize", arguments: { folder: "inbox", note_id: "1" } },
    "GetPromptResult",
  ],
  [
    "completion/complete",
    { ref: { type: "ref/prompt", name: "summarize" }, argument: { name: "folder", value: "" } },
    "CompleteResult",
  ],
  ["tools/call", { name: "nothing" }],
];

test.skipIf(isSkipped).for(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])(
  "every message is valid in revision %s",
  async (revision) => {
    const [faultsOf, isModern] = [validatorFor(revision), revision >= "2026"];
    const server = launch(launchOf(project, "desk", ["--storage", "memory"]));
    const envelope = {
      "io.modelcontextprotocol/protocolVersion": revision,
      "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
    };
    let last = 0;
    const send = (method, params) =>
      server.send({
        id: ++last,
        method,
        params: { ...params, _meta: { progressToken: "p", ...(isModern && envelope) } },
      });
    const arrival = (holds) =>
      vi.waitUntil(() => server.replies().find(holds), { timeout: 60_000, interval: 10 });
    const ask = (method, params) => {
      send(method, params);
      return arrival((it) => it.id === last && !it.method);
    };

    if (!isModern) server.send(...handshake(revision));
    const opening = await (isModern ? ask("server/discover", {}) : arrival((it) => it.id === 0));
    const faults = faultsOf(isModern ? "DiscoverResult" : "InitializeResult", opening.result);
    send(
      ...(isModern
        ? ["subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } }]
        : ["resources/subscribe", { uri }]),
    );
    const confirming = isModern
      ? [["tools/call", { name: "delete_note", arguments: { note_id: 1 } }, "InputRequiredResult"]]
      : [];
    for (const [method, params, type] of [
      ...exchanges,
      call("import_notes", { titles: ["a"] }),
      ...confirming,
    ]) {
      const reply = await ask(method, params);
      expect(reply).toHaveProperty(type ? "result" : "error");
      faults.push(...(type ? faultsOf(type, reply.result) : []));
    }
    faults.push(
      ...faultsOf(
        "ResourceUpdatedNotification",
        await arrival((it) => it.method === "notifications/resources/updated"),
      ),
    );
    faults.push(
      ...faultsOf(
        "ProgressNotification",
        await arrival((it) => it.method === "notifications/progress"),
      ),
    );
    expect([
      ...faults,
      ...server.replies().flatMap((it) => faultsOf("JSONRPCMessage", it)),
    ]).toEqual([]);
    expect(faultsOf("CallToolResult", { content: "text" })).toHaveLength(1);
  },
);
