import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { routeTo } from "../../src/runtime/testing/routes.js";
import { head } from "../support/compile.js";
import { deskProject } from "../support/desk.js";
import { eventually, handshake, launch, toolCall } from "../support/process.js";
import { Project } from "../support/project.js";
import { launchOf, open, serve, start, tsxLaunchOf } from "../support/server.js";

const project = deskProject();
const titles = async (desk) => (await desk.all("search_notes")).map(({ title }) => title);
const events = async (desk) => (await desk.all("search_entries")).map(({ event }) => event);

beforeAll(() => project.generate());

describe("a custom tool", () => {
  test("returns only what its output declares, and reports progress", async () => {
    const desk = await serve(project, "desk", { sdk: "2.x" });
    const seen = [];
    const reply = await desk.client.callTool(
      { name: "import_notes", arguments: { titles: ["a", "b"] } },
      { onprogress: (it) => seen.push(it) },
    );
    expect(reply.structuredContent).toEqual({
      notes: [
        { id: 1, title: "a" },
        { id: 2, title: "b" },
      ],
      skipped: [],
    });
    expect(seen).toEqual([
      { progress: 1, total: 2 },
      { progress: 2, total: 2 },
    ]);
  });

  test.for([
    ["throw", /^internal: The server failed\. Its log has the cause under reference \w+\.$/],
    ["garble", /^internal: /],
    ["refuse", /^conflict: The import is closed\.$/],
  ])("that ends with %s rolls back, and tells no subscriber", async ([ending, error]) => {
    const desk = await serve(project, "desk");
    await desk.subscribe("note://inbox");
    await desk.subscribe("note://later");
    expect(await desk.failure("import_notes", { titles: ["a", "b"], finally: ending })).toMatch(
      error,
    );
    expect([await titles(desk), await events(desk)]).toEqual([[], []]);
    await desk.call("create_note", { title: "c", folder: "later" });
    expect(await desk.updates(1)).toEqual(["note://later"]);
  });

  test("that hangs is unavailable, rolls back, and cannot write when it wakes", async () => {
    const desk = await serve(project, "desk");
    expect(await desk.failure("import_notes", { titles: ["a"], finally: "hang" })).toMatch(
      /^unavailable: The call took longer than 1500 ms\./,
    );
    await desk.call("create_note", { title: "b" });
    await sleep(1000);
    expect(await titles(desk)).toEqual(["b"]);
  });

  test("that is cancelled rolls back", async () => {
    const desk = await serve(project, "desk", { sdk: "2.x" });
    const cancel = new AbortController();
    const args = { titles: ["a"], finally: "hang" };
    await expect(
      desk.client.callTool(
        { name: "import_notes", arguments: args },
        { signal: cancel.signal, onprogress: () => cancel.abort() },
      ),
    ).rejects.toThrow(/abort/i);
    expect(await titles(desk)).toEqual([]);
  });

  test("without `writes` cannot write", async () => {
    expect(await (await serve(project, "desk")).failure("whoami", { write: true })).toBe(
      "forbidden: This call may only read.",
    );
  });
});

describe("hooks", () => {
  test("change a record, write beside it, and know the caller", async () => {
    const desk = await serve(project, "desk");
    await desk.call("create_note", { title: " Milk " });
    await desk.call("update_note", { note_id: 1, title: "Tea" });
    await desk.call("delete_note", { note_id: 1 });
    expect(await events(desk)).toEqual([
      "created Milk",
      "Milk became Tea",
      "contract-test deleted Tea",
    ]);
  });

  test("refuse with their own code, and undo that write alone", async () => {
    const desk = await serve(project, "desk");
    expect(await desk.failure("create_note", { title: "spam" })).toBe(
      "invalid_input: title: no spam.",
    );
    expect(await desk.failure("create_note", { title: "blocked" })).toBe(
      "forbidden: create_note is blocked.",
    );
    expect(await desk.call("import_notes", { titles: ["a", "spam", "b"] })).toMatchObject({
      skipped: ["spam"],
    });
    expect([await titles(desk), await events(desk)]).toEqual([
      ["a", "b"],
      ["created a", "created b"],
    ]);
    await desk.call("update_note", { note_id: 1, folder: "locked" });
    expect(await desk.failure("update_note", { note_id: 1, title: "c" })).toBe(
      "forbidden: The note is locked.",
    );
  });

  test("of writes that run at once in a transaction do not undo each other", async () => {
    const { backend } = await open(project, "desk");
    await backend.transaction((store) =>
      Promise.allSettled(["a", "spam", "b"].map((title) => store.notes.create({ title }))),
    );
    expect(await backend.store.notes.distinct("title")).toEqual(["a", "b"]);
  });
});

describe("the handlers module", () => {
  const spec = (input, more = "") =>
    `${head}tools:\n  add: { custom: true, description: Adds., input: { ${input}: integer }, output: { sum: integer } }\n${more}`;

  test("is written once, fails the contract tests until it is filled in, and is held to the spec by the compiler", async () => {
    const own = await new Project({ "specs/s.yaml": spec("a") }).generate();
    expect(await own.typecheck()).toMatchObject({ status: 0 });
    expect(
      (
        await own.contractTests(
          "-t",
          "answers a valid call without an internal error$|has a handler|refuses",
        )
      ).failed,
    ).toEqual([expect.stringContaining("answers a valid call")]);

    own.replace("specs/s.handlers.ts", /async add.*?\n {2}\}/s, "add: ({ a }) => ({ sum: a + 1 })");
    const written = own.read("specs/s.handlers.ts");
    expect(await (await serve(own, "s")).call("add", { a: 1 })).toEqual({ sum: 2 });
    for (const [changed, error] of [
      [spec("b"), "Property 'a' does not exist"],
      [spec("a", "  halve: { custom: true, description: Halves. }"), "'halve' is missing"],
    ]) {
      own.write({ "specs/s.yaml": changed });
      expect((await (await own.generate()).typecheck()).output).toContain(error);
    }
    expect(own.read("specs/s.handlers.ts")).toBe(written);
  });

  test("works in a CommonJS package, and what it prints stays out of standard output", async () => {
    const common = await deskProject({ "package.json": "{}" }).generate();
    expect(await common.typecheck({ verbatimModuleSyntax: false })).toMatchObject({
      status: 0,
      output: "",
    });
    const server = launch(tsxLaunchOf(common, "desk"));
    server.send(...handshake(), toolCall(1, "create_note", { title: "spam" }));
    server.child.stdin.end();
    expect(await server.exit).toBe(0);
    expect(server.replies()).toMatchObject([
      { id: 0 },
      { result: { content: [{ text: "invalid_input: title: no spam." }] } },
    ]);
    expect(server.stderr).toBe("the handlers are loaded\n");
  });
});

describe("least privilege", () => {
  const names = async (desk) => (await desk.client.listTools()).tools.map(({ name }) => name);

  test.for([
    { flags: ["--read-only"], offered: ["get_note", "search_notes", "search_entries", "whoami"] },
    {
      flags: ["--toolset", "reading", "--toolset", "filing"],
      offered: ["get_note", "search_notes", "create_note"],
    },
    {
      env: { MCP_DESK_TOOLSET: "reading,filing", MCP_DESK_READ_ONLY: "true" },
      offered: ["get_note", "search_notes"],
    },
  ])("only $offered are listed and callable", async ({ flags, env, offered }) => {
    const desk = await start(project, "desk", { flags, env, stderr: "ignore" });
    expect(await names(desk)).toEqual(offered);
    await expect(
      desk.client.callTool({ name: "update_note", arguments: { note_id: 1, title: "a" } }),
    ).rejects.toThrow("There is no tool");
  });

  test.for([
    { flags: ["--toolset", "writing"], error: "Use reading or filing." },
    { env: { MCP_DESK_READ_ONLY: "ture" }, error: "MCP_DESK_READ_ONLY must be true or false." },
  ])("a misspelled restriction stops the start: $error", async ({ flags, env, error }) => {
    const server = launch(launchOf(project, "desk", flags), { env: { ...process.env, ...env } });
    expect([await server.exit, server.stderr]).toEqual([2, expect.stringContaining(error)]);
  });

  test("a tool does not point to one that its toolset lacks", async () => {
    const desk = await serve(project, "desk", { toolsets: ["filing"] });
    expect(JSON.stringify(await desk.client.listTools())).not.toMatch(/search_notes|update_note/);
  });

  test.for([undefined, { mode: { pin: "2026-07-28" } }])(
    "a client that cannot ask is refused: %j",
    async (versionNegotiation) => {
      const { service, backend } = await open(project, "desk");
      const client = new Client({ name: "plain", version: "1" }, { versionNegotiation });
      await client.connect((await routeTo(service, "stdio")).transport);
      onTestFinished(() => client.close());
      await backend.store.notes.create({ title: "a" });
      const { content } = await client.callTool({ name: "delete_note", arguments: { note_id: 1 } });
      expect(content[0].text).toMatch(/^forbidden: .*this client cannot ask/);
      expect(await backend.store.notes.get({ id: 1 })).toMatchObject({ title: "a" });
    },
  );

  test("a record that changes while the person is asked is shown again, without its hidden fields", async () => {
    const desk = await serve(project, "desk", { sdk: "2.x" });
    await desk.store.notes.create({ title: "draft", secret: "hush" });
    const shown = [];
    desk.client.setRequestHandler("elicitation/create", async ({ params }) => {
      if (shown.push(params.message) === 1)
        await desk.store.notes.update({ id: 1 }, { title: "final" });
      return { action: "accept", content: {} };
    });
    await desk.call("delete_note", { note_id: 1 });
    expect(shown.map((it) => it.match(/draft|final|hush/g))).toEqual([["draft"], ["final"]]);
  });

  test("a question that nobody can answer any more does not keep the process alive", async () => {
    const server = launch(launchOf(project, "desk", ["--storage", "memory"]));
    const [initialize, initialized] = handshake();
    initialize.params.capabilities = { elicitation: {} };
    server.send(
      initialize,
      initialized,
      toolCall(1, "create_note", { title: "a" }),
      toolCall(2, "delete_note", { note_id: 1 }),
    );
    await eventually(() => expect(server.stdout).toContain("elicitation/create"));
    server.child.stdin.end();
    expect(await server.exit).toBe(0);
    expect(server.replies().at(-1)).toMatchObject({ id: 2, result: { isError: true } });
  });
});
