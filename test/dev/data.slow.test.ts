import { mkdirSync, readFileSync, rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../support/process.js";
import { Project } from "../support/project.js";
import { upstream } from "../support/upstream.js";
import { opened } from "./opened.js";

const notes = (more = "", fields = "{ title: string, rank: integer? }") => `mcpgen: 1
name: notes
${more}
entities:
  note: { tools: [search, create], data: notes.json, fields: ${fields} }
`;

const projectOf = (spec) =>
  new Project({ "specs/notes.yaml": spec, "specs/notes.json": '[{ "id": 1, "title": "filed" }]' });

async function open(project, options) {
  const workbench = await opened(project, options);
  onTestFinished(workbench.close);
  const titles = async () =>
    (await workbench.call("search_notes")).result.rows.map((row) => row[1]);
  return { ...workbench, titles };
}

const bytesIn = (project, folder) =>
  project.snapshot(folder, (file) => readFileSync(file, "base64"));

test("a managed database is copied, and only the copy is migrated, even destructively", async () => {
  const project = await projectOf(notes()).generate();
  const { openStore } = await import(project.path("generated/notes/store.ts"));
  const backend = await openStore();
  await backend.store.notes.create({ title: "stored", rank: 1 });
  await backend.close();
  project.write({ "specs/notes.yaml": notes("", "{ title: string, pages: integer? }") });
  const untouched = () =>
    [".data", "generated", "specs/migrations"].map((it) => bytesIn(project, it));
  const before = untouched();

  const workbench = await open(project);
  expect(workbench.session.state.problems.map(({ code }) => code)).toContain("destructive-change");
  const { example } = await workbench.call("create_note", { title: "tried", pages: 2 });
  expect(await workbench.titles()).toEqual(["filed", "stored", "tried"]);
  expect(example.candidate.example.expect).toEqual({ title: "tried", pages: 2 });

  const { server, problems } = await workbench.after(() =>
    project.write({
      "specs/notes.json": '[{ "id": 1, "title": "filed", "pages": 3 }]',
      "specs/notes.yaml": notes("", "{ title: string, rank: integer?, pages: integer }"),
    }),
  );
  expect(problems.map(({ code }) => code)).toContain("impossible-change");
  expect(server.data).toContain("cannot be migrated");
  expect(await workbench.titles()).toEqual(["filed"]);
  expect(untouched()).toEqual(before);
});

test.each(["wal", "delete"])(
  "an unmanaged database that is in use in %s mode is copied whole",
  async (mode) => {
    const project = projectOf(
      notes("storage: { path: ../db/own.db, managed: false }").replace("data: notes.json, ", ""),
    );
    mkdirSync(project.path("db"));
    const own = new Sqlite(project.path("db/own.db"));
    onTestFinished(() => void own.close());
    own.exec(`pragma journal_mode = ${mode};
    create table notes (id integer primary key, title text not null, rank integer);
    insert into notes (title) values ('theirs')`);
    const workbench = await open(project);
    await workbench.call("create_note", { title: "tried" });
    expect(await workbench.titles()).toEqual(["theirs", "tried"]);
    expect(own.prepare("select title from notes").pluck().all()).toEqual(["theirs"]);
  },
);

test("file storage writes to copies, and a missing handlers module is not written", async () => {
  const project = projectOf(
    notes("storage: file\ntools: { ping: { custom: true, description: Pings. } }"),
  );
  const before = bytesIn(project, "specs");
  const workbench = await open(project);
  await workbench.call("create_note", { title: "tried" });
  expect(await workbench.titles()).toEqual(["filed", "tried"]);
  expect((await workbench.call("ping")).isError).toBe(true);
  expect(bytesIn(project, "specs")).toEqual(before);
});

test("PostgreSQL is never connected to, an API is, and on-demand discovery shows every tool", async () => {
  const [database, api] = [await upstream(), await upstream([200, { place: "Oslo" }])];
  const connections = [];
  database.server.on("connection", (socket) => connections.push(socket));
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("DATABASE_URL", database.url.replace("http", "postgres"));
  vi.stubEnv("MCP_NOTES_STORAGE", "postgres");
  vi.stubEnv("POST_URL", api.url);
  const workbench = await open(
    projectOf(
      notes(`storage: postgres
discovery: on_demand
apis: { post: { url: { env: POST_URL } } }
tools: { track: { http: GET /parcel, description: Tracks., output: { place: string } } }`),
    ),
  );
  const { tools, data } = workbench.session.state.server;
  expect(data).toContain("PostgreSQL is never connected to");
  expect(Object.fromEntries(tools.map((it) => [it.name, it.isListed]))).toEqual({
    find_tools: true,
    call_read_tool: true,
    call_write_tool: true,
    search_notes: false,
    create_note: false,
    track: false,
  });
  expect(await workbench.titles()).toEqual(["filed"]);
  expect((await workbench.call("call_read_tool", { name: "track" })).result).toEqual({
    place: "Oslo",
  });
  expect(tools.filter(({ apis }) => apis.length > 0).map(({ name }) => name)).toEqual([
    "call_read_tool",
    "track",
  ]);
  expect(connections).toEqual([]);
});

test("packages that are not installed are named once, with the command", async () => {
  const project = projectOf(notes());
  rmSync(project.path("node_modules"));
  const { problems } = (await open(project)).session.state;
  expect(problems.filter(({ severity }) => severity === "error")).toMatchObject([
    {
      message: expect.stringContaining("better-sqlite3"),
      hint: expect.stringMatching(/^run: npx mcpgen upgrade/),
    },
  ]);
});

test("calls as the first role or the chosen one, with its own tools, and spares the audit file", async () => {
  const project = projectOf(`mcpgen: 1
name: notes
audit: { file: audit.jsonl }
entities:
  note:
    tools: [search, create]
    data: notes.json
    fields: { title: string, rank: integer? }
    access:
      editor: all
      reader: { can: [read], where: { title: { claim: topic } }, hide: [rank] }
`);
  const before = bytesIn(project, "specs");
  const editor = await open(project);
  expect(editor.session.state.server.role).toBe("editor");
  expect((await editor.call("create_note", { title: "tried" })).isError).toBe(false);
  await eventually(() =>
    expect(editor.session.traffic.messages.map(({ text }) => text).join()).toContain(
      '"level":"audit"',
    ),
  );
  expect(bytesIn(project, "specs")).toEqual(before);

  const reader = await open(project, { role: "reader", claim: "topic=filed" });
  const { tools, cost } = reader.session.state.server;
  const sent = reader.session.traffic.messages.find(
    ({ summary }) => summary === "result of tools/list",
  );
  expect(tools.map(({ definition }) => JSON.parse(definition))).toEqual(
    JSON.parse(sent.text).result.tools,
  );
  expect(tools.map(({ name }) => name)).toEqual(["search_notes"]);
  expect(cost.toolList.shown).toBeLessThan(editor.session.state.server.cost.toolList.shown);
  expect(await reader.titles()).toEqual(["filed"]);
});
