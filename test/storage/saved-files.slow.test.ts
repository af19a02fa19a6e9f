import { mkdirSync, readFileSync, symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { opened } from "../dev/opened.js";
import { withFields } from "../support/compile.js";
import { Project, repository, run } from "../support/project.js";
import { connect, launchOf, serve } from "../support/server.js";
import { formatted, workbook } from "../support/workbook.js";

const book = (...names) =>
  workbook({
    People: [["Name", "Hired"], ...names.map((it) => [it, formatted(46082, 14)])],
    Teams: [
      ["Name", "Floor"],
      ["Ops", 1],
      ["Dev", 2],
    ],
  });

const spec = `mcpgen: 1
name: s
storage: file
entities:
  person: { data: a.xlsx#People, fields: { name: string, hired: date } }
  team: { data: a.xlsx#Teams, fields: { name: string, floor: integer } }
  cafe: { data: a.json, encoding: windows-1252, fields: { name: string } }
`;
const cafes = Buffer.from('[{"name":"\x80 caf\xe9"}]', "latin1");
const served = () =>
  new Project({
    "specs/s.yaml": spec,
    "specs/a.xlsx": book("Ann", "Bo"),
    "specs/a.json": cafes,
  }).generate();
const person = (id, name) => ({ id, name, hired: "2026-03-01" });

test("file storage follows each sheet, keeps its ids, and writes to no such file", async () => {
  const project = await served();
  const server = await serve(project, "s", { storage: "file" });
  expect(await server.all("search_people")).toEqual([person(1, "Ann"), person(2, "Bo")]);
  const edited = book("Cy", "Bo");
  project.write({ "specs/a.xlsx": edited });
  expect(await server.all("search_people")).toEqual([person(2, "Bo"), person(3, "Cy")]);
  expect(await server.all("search_teams")).toMatchObject([{ id: 1 }, { id: 2, name: "Dev" }]);
  expect(await server.all("search_cafes")).toEqual([{ id: 1, name: "€ café" }]);

  // A handler reaches the store without a tool that the spec could have refused.
  await expect(server.store.teams.create({ name: "QA", floor: 3 })).rejects.toThrow("only read");
  await expect(server.store.cafes.create({ name: "é" })).rejects.toThrow("only read");
  expect(readFileSync(project.path("specs/a.xlsx"))).toEqual(edited);
  expect(readFileSync(project.path("specs/a.json"))).toEqual(cafes);

  project.write({ "specs/a.xlsx": edited.subarray(0, 300) });
  expect(await server.all("search_people")).toHaveLength(2);
});

test("generate names the sheet and the row of an error", async () => {
  const project = await served();
  project.replace("specs/s.yaml", "floor: integer", "floor: { type: integer, maximum: 1 }");
  await expect(project.generate()).rejects.toThrow(/a\.xlsx#Teams:3:7: .* floor: [^]*Dev \| 2/);
});

test("the generated code compiles, and its bundle reads the same dates in any time zone", async () => {
  const project = await served();
  expect(await project.typecheck()).toMatchObject({ status: 0 });
  expect(await project.mcpgen("build")).toMatchObject({ status: 0 });
  const args = [project.path("dist/s.mjs")];
  const launch = { command: process.execPath, args, env: { TZ: "America/Los_Angeles" } };
  const server = await connect("1.x", { launch });
  expect(await server.all("search_people")).toEqual([person(1, "Ann"), person(2, "Bo")]);
  expect(await server.all("search_cafes")).toEqual([{ id: 1, name: "€ café" }]);
});

test("a bundle runs without the workbook's package, until it is to load one", async () => {
  const project = await new Project({
    "specs/s.yaml": withFields("name: string", "storage: sqlite"),
    "a.xlsx": book("Ann"),
  }).generate();
  unlinkSync(project.path("node_modules"));
  mkdirSync(project.path("node_modules"));
  for (const name of ["better-sqlite3", "jsonc-parser", "mcpgen-runtime", "tsx"])
    symlinkSync(
      join(repository, "node_modules", name),
      project.path(`node_modules/${name}`),
      "junction",
    );
  expect(await project.mcpgen("build")).toMatchObject({ status: 0 });
  const args = ["dist/s.mjs", "load", "item", "a.xlsx#People"];
  const { stderr } = await run(process.execPath, args, { cwd: project.root });
  expect(stderr).toContain("Reading a workbook needs the package saxen");
});

test("the workbench shows a sheet, and follows a save", async () => {
  const project = await served();
  const workbench = await opened(project);
  onTestFinished(workbench.close);
  const names = async () => (await workbench.call("search_people")).result.rows.map((it) => it[1]);
  expect(await names()).toEqual(["Ann", "Bo"]);
  await workbench.after(() => project.write({ "specs/a.xlsx": book("Cy") }));
  expect(await names()).toEqual(["Cy"]);
});

test("load takes a sheet, an encoding, and a date format from anywhere in the file", async () => {
  const early = `03/04/2026,${"x".repeat(5000)}\r\n`.repeat(150);
  const project = await new Project({
    "specs/s.yaml": withFields("name: text\nhired: date", "storage: sqlite"),
    "a.xlsx": book("Ann"),
    "a.csv": Buffer.from(`hired,name\r\n${early}13/04/2026,Zo\xeb`, "latin1"),
  }).generate();
  const load = (...args) =>
    run(process.execPath, launchOf(project, "s", ["load", "item", ...args]).args, {
      cwd: project.root,
    });
  expect((await load("a.csv")).stderr).toMatch(/a\.csv:152: .*`--encoding windows-1252`/);
  expect((await load("a.xlsx")).stderr).toContain('has the sheets "People" and "Teams"');
  expect((await load("a.csv", "--encoding", "windows-1252")).stdout).toBe("Loaded 151 records.\n");
  expect((await load("a.xlsx#People")).stdout).toBe("Loaded 1 record.\n");
  const query = "select substr(name, 1, 3), hired, count(*) from items group by 1, 2 order by 2";
  expect(new Sqlite(project.path(".data/s.db")).prepare(query).raw().all()).toEqual([
    ["Ann", "2026-03-01", 1],
    ["xxx", "2026-04-03", 150],
    ["Zoë", "2026-04-13", 1],
  ]);
});
