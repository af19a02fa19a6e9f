import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { withFields } from "../support/compile.js";
import { freshDatabase } from "../support/postgres.js";
import { eventually, launch } from "../support/process.js";
import { Project, run } from "../support/project.js";
import { connect, launchOf } from "../support/server.js";

const project = await new Project({
  "specs/s.yaml": withFields("name: string", "    tools: crud\nstorage: postgres"),
  "without-packages.mjs": `import { register } from "node:module";
register("./resolve.mjs", import.meta.url);`,
  "resolve.mjs": `export function resolve(specifier, context, next) {
  const isAbsent = ["better-sqlite3", "ws", "jose", "yaml"].includes(specifier);
  return next(isAbsent ? "absent-" + specifier : specifier, context);
}`,
}).generate();

/** The server, in a process in which of the optional packages only pg can be found. */
function withOnlyPg(...flags) {
  const { command, args } = launchOf(project, "s", flags);
  const hook = pathToFileURL(project.path("without-packages.mjs")).href;
  return { command, args: ["--import", hook, ...args] };
}

function runWithOnlyPg(...flags) {
  const { command, args } = withOnlyPg(...flags);
  return run(command, args, { cwd: project.root });
}

test("a PostgreSQL server migrates and serves without SQLite or ws", async () => {
  const database = ["--database", await freshDatabase()];
  expect(await runWithOnlyPg("migrate", ...database)).toMatchObject({ status: 0 });
  const server = await connect("1.x", { launch: withOnlyPg(...database) });
  expect(await server.call("create_item", { name: "a" })).toEqual({ id: 1, name: "a" });
  await server.client.close();

  const listening = launch(withOnlyPg("--http", "0", ...database));
  await eventually(() => expect(listening.stderr).toContain("Listening"));
});

test("--storage memory says which package to install", async () => {
  expect(await runWithOnlyPg("--storage", "memory")).toMatchObject({
    status: 2,
    stderr:
      "s: The storage memory needs the package better-sqlite3. Run: npm install better-sqlite3\n",
  });
});

test("--ws says which package to install", async () => {
  const database = await freshDatabase();
  expect(await runWithOnlyPg("--http", "0", "--ws", "--database", database)).toMatchObject({
    status: 2,
    stderr: "s: --ws needs the package ws. Run: npm install ws\n",
  });
});

test.for([
  ["restore old.bak", "`restore` does not work on the storage postgres. Use pg_restore."],
  ["load item a.csv --storage memory", "This needs the storage postgres, not memory."],
])("%s is refused before anything is opened", async ([words, message]) => {
  expect(await runWithOnlyPg(...words.split(" "))).toMatchObject({
    status: 2,
    stderr: `s: ${message}\n`,
  });
});
