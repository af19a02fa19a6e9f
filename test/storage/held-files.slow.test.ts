import fs, { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { replaceFile } from "../../src/hosts/files.js";
import { withBackup } from "../../src/runtime/engines/sqlite/backup.js";
import { writeChanges } from "../../src/scaffold/update/files.js";
import { applyChanges } from "../../src/workspace/changes.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";

const initial = {
  "specs/teams.json": '[{ "id": 1, "name": "Red" }]',
  "specs/people.json": '[{ "id": 1, "name": "Ann", "team_id": 1 }]',
};

const project = new Project({
  ...initial,
  "specs/s.yaml": `
mcpgen: 1
name: s
storage: file
entities:
  team: { tools: crud, data: teams.json, fields: { name: string } }
  person:
    tools: crud
    data: people.json
    fields: { name: string, team_id: { ref: team, onDelete: cascade } }
`,
});

const read = (name) => readFileSync(project.path(name), "utf8");
const storeOf = async () => (await open(project, "s", { storage: "file" })).backend.store;

beforeAll(() => project.generate());
beforeEach(() => {
  for (const name of ["specs/teams.json.ids", "specs/people.json.ids", ".data"])
    rmSync(project.path(name), { recursive: true, force: true });
  project.write(initial);
});

/** Makes calls fail as they do on Windows, `times` for each path. Returns the refused names. */
function hold(calls, { code = "EPERM", times = 2, only = /./, meanwhile = () => {} } = {}) {
  const refused = [];
  for (const syscall of calls) {
    const [real, attempts] = [fs[syscall], new Map()];
    const spy = vi.spyOn(fs, syscall).mockImplementation((...args) => {
      const path = String(args[syscall === "renameSync" ? 1 : 0]);
      attempts.set(path, (attempts.get(path) ?? 0) + 1);
      if (!only.test(path) || attempts.get(path) > times) return real(...args);
      refused.push(basename(path));
      meanwhile();
      throw Object.assign(new Error(`${code}: ${path}`), { code, syscall });
    });
    onTestFinished(() => {
      spy.mockRestore();
      syncBuiltinESMExports();
    });
  }
  syncBuiltinESMExports();
  return refused;
}

test.for(["EPERM", "EACCES", "EBUSY"])("a write outlasts %s on its files", async (code) => {
  const { teams } = await storeOf();
  const refused = hold(["renameSync", "rmdirSync"], { code });
  await teams.create({ name: "Blue" });
  expect(JSON.parse(read("specs/teams.json"))).toEqual([
    { id: 1, name: "Red" },
    { id: 2, name: "Blue" },
  ]);
  expect(refused).toEqual(expect.arrayContaining(["teams.json", "teams.json.lock"]));
  expect(existsSync(project.path("specs/teams.json.lock"))).toBe(false);
});

test("a write to two files reaches both", async () => {
  const { teams } = await storeOf();
  const refused = hold(["renameSync"]);
  await teams.delete({ id: 1 });
  expect(Object.keys(initial).map((name) => JSON.parse(read(name)))).toEqual([[], []]);
  expect(refused).toEqual(expect.arrayContaining(["journal", "teams.json", "people.json"]));
});

test("what the holder saves before it lets go is not overwritten", async () => {
  const { teams } = await storeOf();
  const edited = '[{ "id": 1, "name": "Green" }]';
  const meanwhile = () => writeFileSync(project.path("specs/teams.json"), edited);
  hold(["renameSync"], { times: 1, only: /teams\.json$/, meanwhile });
  await expect(teams.create({ name: "Blue" })).rejects.toThrow("was edited meanwhile");
  expect(read("specs/teams.json")).toBe(edited);
});

test("a file that stays held is named, and the server runs while it waits", async () => {
  const { teams } = await storeOf();
  let turns = 0;
  const meanwhile = () => setImmediate(() => turns++);
  const refused = hold(["renameSync"], { times: Infinity, only: /teams\.json$/, meanwhile });
  await expect(teams.create({ name: "Blue" })).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringMatching(/^teams\.json cannot be replaced; .* Nothing was changed/),
  });
  expect(turns).toBeGreaterThanOrEqual(refused.length - 1);
  expect(read("specs/teams.json")).toBe(initial["specs/teams.json"]);
  expect((await teams.search()).items).toEqual([{ id: 1, name: "Red" }]);
});

test("the commands replace, write and remove files that are held for a moment", () => {
  project.write({ "a.json": "old", "b.yaml": "old", "out/c.ts": "old", "out/old/d.ts": "old" });
  const refused = hold(["renameSync", "writeFileSync", "rmSync"], { only: /\/[a-d]\.\w+$/ });
  replaceFile(project.path("a.json"), "new");
  writeChanges([
    { file: project.path("b.yaml"), before: Buffer.from("old"), after: Buffer.from("new") },
  ]);
  applyChanges(project.path("out"), [
    { file: project.path("out/c.ts"), after: "new" },
    { file: project.path("out/old/d.ts") },
  ]);
  expect(["a.json", "b.yaml", "out/c.ts"].map(read)).toEqual(["new", "new", "new"]);
  expect(existsSync(project.path("out/old"))).toBe(false);
  expect(new Set(refused)).toEqual(new Set(["a.json", "b.yaml", "c.ts", "d.ts"]));
});

test("a migration's backup is kept although it is held", async () => {
  project.write({ "s.db": "" });
  const refused = hold(["renameSync"]);
  const backup = await withBackup(project.path("s.db"), "0002", async () => undefined);
  expect(readFileSync(backup, "latin1")).toMatch(/^SQLite format 3/);
  expect(refused).toContain(basename(backup));
});

test("another failure is not retried", () => {
  const refused = hold(["renameSync"], { code: "EIO" });
  expect(() => replaceFile(project.path("e.json"), "new")).toThrow("EIO");
  expect(refused).toEqual(["e.json"]);
});
