import { readdirSync, rmSync } from "node:fs";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { handshake, launch, toolCall } from "../support/process.js";
import { start } from "../support/server.js";
import { builtLedger, emptyFiles } from "./ledger.js";

let project;
beforeAll(async () => {
  project = await builtLedger();
  project.write({
    "crash.mjs": `
      import fs from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        if (to.endsWith(process.env.CRASH_BEFORE)) process.kill(process.pid, "SIGKILL");
        renameSync(from, to);
      };
      syncBuiltinESMExports();`,
  });
});

const files = () => readdirSync(project.path("specs")).filter((name) => name.includes(".json"));

beforeEach(() => {
  for (const name of files()) rmSync(project.path(`specs/${name}`), { recursive: true });
  project.write(emptyFiles);
});

/** Kills a server in a write to two files, just before it renames something to `name`. */
async function crashBefore(name) {
  const args = ["--import", "./crash.mjs", "dist/ledger.mjs", "--storage", "file"];
  const server = launch(
    { command: process.execPath, args },
    { cwd: project.root, env: { ...process.env, CRASH_BEFORE: name } },
  );
  server.send(...handshake(), toolCall(1, "book", { label: "a", copy: "a" }));
  server.child.stdin.end();
  await server.exit;
  expect(server.child.signalCode).toBe("SIGKILL");
}

const next = () =>
  start(project, "ledger", { args: [project.path("dist/ledger.mjs"), "--storage", "file"] });

async function totals(server) {
  const pages = [await server.call("search_entries"), await server.call("search_copies")];
  return pages.map(({ total }) => total);
}

test.for([
  ["ledger.json", 1],
  ["copies.json", 1],
  ["journal", 0],
])("a kill before %s is in place leaves both files written, or neither", async ([name, count]) => {
  await crashBefore(name);
  const server = await next();
  expect(await totals(server)).toEqual([count, count]);
  await server.call("book", { label: "b", copy: "b" });
  expect(await totals(server)).toEqual([count + 1, count + 1]);
  expect(files().filter((it) => !/\.json(\.ids)?$/.test(it))).toEqual([]);
});

test("a server that is running already shows no half of it either", async () => {
  const server = await next();
  await crashBefore("ledger.json");
  expect(await totals(server)).toEqual([1, 1]);
});

test("a file that was edited since the kill is not overwritten, and the write is kept beside it", async () => {
  await crashBefore("ledger.json");
  const edited = '{ "entries": [{ "id": 9, "label": "by hand" }], "receipts": [] }';
  project.write({ "specs/ledger.json": edited });
  await next();
  expect(project.read("specs/ledger.json")).toBe(edited);
  const kept = files().find((name) => name.startsWith("ledger.json.unfinished-"));
  expect(JSON.parse(project.read(`specs/${kept}`)).entries).toMatchObject([{ label: "a" }]);
});
