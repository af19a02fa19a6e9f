import { randomUUID } from "node:crypto";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { bundle, writeBundle } from "../../src/hosts/bundle/bundle.js";
import { inPostgres, postgresUrl } from "../support/postgres.js";
import { eventually, handshake, launch } from "../support/process.js";
import { Project, repository, run, temporaryFolder } from "../support/project.js";
import { connect, start } from "../support/server.js";
import { located } from "./support.js";

const schema = `bundled_${randomUUID().slice(0, 8)}`;
const spec = `mcpgen: 1
name: s
storage: { type: [sqlite, postgres], schema: ${schema} }
entities:
  item:
    tools: crud
    data: data/items.yaml
    fields: { name: string }
tools:
  query: { explore: all }
  count_items:
    description: Counts the items.
    sql: select cast(count(*) as integer) as total from items
    output: { total: integer }
  greet: { custom: true, description: Greets., output: { text: string, modules: string } }
`;

const handlers = (greeting) => `import { readFileSync } from "node:fs";
console.log("printed on import");
export const tools = {
  greet: () => ({ text: readFileSync(${greeting}, "utf8"), modules: process.moduleLoadList.join() }),
};`;

const files = {
  "specs/s.yaml": spec,
  "specs/data/items.yaml": "- name: Ёж\n",
  "specs/greeting.txt": "Hello",
  "specs/s.handlers.ts": handlers('new URL("./greeting.txt", import.meta.url)'),
};

const plain = (file, ...flags) => ({ command: process.execPath, args: [file, ...flags], cwd: "/" });
const client = (...args) => connect("2.x", { launch: plain(...args) });

async function built(project, external) {
  const { project: found, server } = await located(project);
  const made = await bundle(found, server, external);
  writeBundle(made);
  return made;
}

describe("a bundle", () => {
  const project = new Project(files);
  const file = project.path("dist/s.mjs");
  let outcome;
  beforeAll(async () => {
    outcome = await (await project.generate()).mcpgen("build");
  });

  test("is reported with what it needs", () => {
    expect(outcome).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /^Built dist\/s.mjs \(\d+ kB\)\. It needs Node and better-sqlite3/,
      ),
    });
  });

  test("shares the project's database with the source, even where dist is marked as a package", async () => {
    project.write({ "dist/package.json": "{}" });
    await (await client(file)).call("create_item", { name: "Owl" });
    const source = await start(project, "s");
    expect(await source.call("get_item", { item_id: 2 })).toEqual({ id: 2, name: "Owl" });
    expect(project.has("dist/.data")).toBe(false);
  });

  test.for(["dist/s.mjs", "s.mjs"])("runs as %s with only the driver and the data", async (to) => {
    const folder = temporaryFolder();
    cpSync(file, join(folder, to));
    for (const name of ["package.json", "specs/data/items.yaml", "specs/greeting.txt"])
      cpSync(project.path(name), join(folder, name));
    const driver = "node_modules/better-sqlite3";
    const filter = (path) => !/better-sqlite3.(?:deps|node_modules|build.Release.obj)/.test(path);
    cpSync(join(repository, driver), join(folder, driver), { recursive: true, filter });
    const server = await client(join(folder, to));
    expect(await server.call("get_item", { item_id: 1 })).toEqual({ id: 1, name: "Ёж" });
    expect(await server.call("count_items")).toMatchObject({ rows: [[1]] });
    const sql = "select upper(name) from items";
    expect(await server.call("query", { sql })).toMatchObject({ rows: [["ЁЖ"]] });
    expect(await server.call("greet")).toMatchObject({ text: "Hello" });
  });

  test("refuses to start outside a project", async () => {
    const stray = join(temporaryFolder(), "s.mjs");
    cpSync(file, stray);
    expect(await run(process.execPath, [stray], {})).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no package.json to mark the project's root"),
    });
  });

  test("keeps what a handler prints out of the protocol", async () => {
    const server = launch(plain(file, "--storage", "memory"));
    server.send(...handshake());
    server.child.stdin.end();
    expect(await server.exit).toBe(0);
    expect(server.replies()).toMatchObject([{ id: 0, result: {} }]);
    expect(server.stderr).toContain("printed on import");
  });

  test("serves HTTP, and loads it only then", async () => {
    const modules = async (server) => (await server.call("greet")).modules.split(",");
    const listening = launch(plain(file, "--http", "0", "--storage", "memory"));
    await eventually(() => expect(listening.stderr).toMatch(/"Listening".*\n/));
    const { url } = JSON.parse(/.*"Listening".*/.exec(listening.stderr)[0]);
    expect(await modules(await connect("1.x", { url }))).toContain("NativeModule http");
    expect(await modules(await client(file))).not.toContain("NativeModule http");
  });

  test("works on PostgreSQL", async () => {
    const database = await postgresUrl();
    await inPostgres({ database, scratch: schema }, "select 1");
    const server = await client(file, "--storage", "postgres", "--database", database);
    expect(await server.call("get_item", { item_id: 1 })).toEqual({ id: 1, name: "Ёж" });
  });

  test("holds no path of this machine", () => {
    expect(project.read("dist/s.mjs")).not.toContain(project.root);
  });
});

test("a CommonJS project with file storage writes to its own data file", async () => {
  const project = await new Project({
    ...files,
    "package.json": "{}",
    "specs/s.yaml": spec
      .replace(/^storage.*/m, "storage: file")
      .replace("data/items.yaml", "items.json"),
    "specs/items.json": "[]",
    "specs/s.handlers.ts": handlers('require("node:path").join(__dirname, "greeting.txt")'),
  }).generate();
  const server = await client((await built(project)).file);
  await server.call("create_item", { name: "Owl" });
  expect(JSON.parse(project.read("specs/items.json"))).toEqual([{ id: 1, name: "Owl" }]);
  expect(await server.call("greet")).toMatchObject({ text: "Hello" });
});

test("a .tsx module finds the files next to it", async () => {
  const project = await new Project({
    ...files,
    "specs/place.tsx": 'export const file = new URL("./greeting.txt", import.meta.url);',
    "specs/s.handlers.ts": `import { file } from "./place.js";\n${handlers("file")}`,
  }).generate();
  const server = await client((await built(project)).file, "--storage", "memory");
  expect(await server.call("greet")).toMatchObject({ text: "Hello" });
});

test("a missing package, a file in the way and stale code are each refused", async () => {
  const project = await new Project({
    ...files,
    "specs/s.handlers.ts": `import "not-installed";\n${files["specs/s.handlers.ts"]}`,
    "dist/s.mjs": "mine",
  }).generate();
  await expect(built(project)).rejects.toThrow("dist/s.mjs was not built by mcpgen");
  rmSync(project.path("dist"), { recursive: true });
  await expect(built(project)).rejects.toThrow(
    's.handlers.ts:1: Could not resolve "not-installed"',
  );
  project.replace("specs/s.yaml", "Greets.", "Says hello.");
  expect(await project.mcpgen("build")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("run `npx mcpgen generate`"),
  });
  expect(project.has("dist")).toBe(false);
  expect((await built(project, ["not-installed"])).needs).toContain("not-installed");
});
