import { beforeAll, expect, test } from "vitest";
import { deskProject } from "../support/desk.js";
import { connect, listen, start } from "../support/server.js";

const project = deskProject();
const flags = ["--storage", "memory"];

beforeAll(() => project.generate());

const transports = {
  stdio: (sdk) => start(project, "desk", { sdk, flags, stderr: "ignore" }),
  HTTP: async (sdk) => connect(sdk, { url: (await listen(project, "desk", flags)).url }),
  WebSocket: async (sdk) =>
    connect(sdk, { url: (await listen(project, "desk", [...flags, "--ws"])).websocket }),
};

const note = { id: 1, title: "Milk", folder: "Покупки и дела" };
const uri = `note://${encodeURIComponent(note.folder)}/1`;

/** In this order, on one server. */
const features = {
  async tools(desk) {
    expect(await desk.call("create_note", { title: note.title, folder: note.folder })).toEqual(
      note,
    );
    expect(await desk.call("whoami")).toEqual({ result: "contract-test" });
  },
  async templates(desk) {
    expect(
      (await desk.client.listResourceTemplates()).resourceTemplates.map((it) => it.uriTemplate),
    ).toEqual(["note://{folder}/{note_id}", "note://{folder}"]);
    expect(await desk.readJson(uri)).toEqual(note);
  },
  async completion(desk) {
    expect(
      await desk.completeUri("note://{folder}/{note_id}", "folder", { folder: "пок" }),
    ).toEqual([note.folder]);
    expect(await desk.completePrompt("summarize", "note_id", { folder: note.folder })).toEqual([
      "1",
    ]);
  },
  async prompts(desk) {
    expect(await desk.prompt("summarize", { folder: note.folder, note_id: "1" })).toEqual([
      {
        role: "user",
        content: {
          type: "resource",
          resource: { uri, mimeType: "application/json", text: JSON.stringify(note) },
        },
      },
      { role: "user", content: { type: "text", text: "Summarize note 1." } },
    ]);
  },
  async notification(desk) {
    await desk.subscribe(uri);
    await desk.call("update_note", { note_id: 1, title: "Oat milk" });
    expect(await desk.updates(1)).toEqual([uri]);
  },
  async "declined confirmation"(desk) {
    expect(await desk.declined("delete_note", { note_id: 1 })).toMatch(
      /^forbidden: The person did not confirm/,
    );
    expect(await desk.call("search_notes")).toMatchObject({ total: 1 });
  },
  async "accepted confirmation"(desk) {
    expect(await desk.call("delete_note", { note_id: 1 })).toMatchObject({ deleted: { id: 1 } });
    expect(desk.host.questions.at(-1)).toBe(
      'Permanently delete this note?\n  id: 1\n  title: "Oat milk"\n  folder: "Покупки и дела"',
    );
    expect(await desk.updates(2)).toEqual([uri, uri]);
  },
};

test.for(
  ["1.x", "2.x"].flatMap((sdk) => Object.keys(transports).map((transport) => [sdk, transport])),
)("a %s client over %s gets every feature", async ([sdk, transport], { annotate }) => {
  const desk = await transports[transport](sdk);
  expect(desk.client.getNegotiatedProtocolVersion?.()).toBe(
    sdk === "2.x" ? "2026-07-28" : undefined,
  );
  for (const [name, check] of Object.entries(features)) {
    await annotate(name);
    await check(desk);
  }
});
