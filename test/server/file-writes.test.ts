import fs, { chmodSync, chownSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";

const initial = { "specs/data/people.json": "[]", "specs/data/log.jsonl": "\n" };

const project = new Project({
  ...initial,
  "specs/s.yaml": `
mcpgen: 1
name: s
storage: file
entities:
  person:
    tools: crud
    data: data/people.json
    fields:
      name: string
      born: date?
      tags: { type: string, list: true, optional: true }
      size: { optional: true, fields: { width: integer, height: integer? } }
      phones: { list: true, optional: true, fields: { kind: string, number: string } }
  line: { tools: crud, data: data/log.jsonl, fields: { text: string } }
`,
});

const path = project.path("specs/data/people.json");
const text = () => readFileSync(path, "utf8");

async function startOn(content, name = "people.json") {
  project.write({ [`specs/data/${name}`]: content });
  const { backend } = await open(project, "s", { storage: "file" });
  return { backend, ...backend.store };
}

beforeAll(() => project.generate());
beforeEach(() => {
  for (const folder of ["specs/data", ".data"])
    rmSync(project.path(folder), { recursive: true, force: true });
  project.write(initial);
});

const [home, work, cell] = ["home", "work", "cell"].map((kind) => ({ kind, number: kind }));
const withPhones = (phones) => JSON.stringify([{ id: 1, name: "Ann", phones }]);
const since = (phone, year) => ({ ...phone, since: year });

test.for([
  ["changes one item and appends another", [{ ...home, number: "2" }, work, cell]],
  ["replaces an item", [cell, work]],
  ["changes an item", [{ ...home, number: "2" }, work]],
])("a write that %s is refused where the item has undeclared properties", async ([, phones]) => {
  const before = withPhones([since(home, 2019), work]);
  const { people } = await startOn(before);
  await expect(people.update({ id: 1 }, { phones })).rejects.toMatchObject({
    code: "conflict",
    message: expect.stringMatching(/^phones\[0\]: its file has properties there/),
  });
  expect(text()).toBe(before);
  expect(await people.update({ id: 1 }, { name: "Bo" })).toMatchObject({ phones: [home, work] });
  expect(text()).toBe(before.replace("Ann", "Bo"));
});

test.for([
  ["moved", [work, cell, home], [work, cell, since(home, 2019)]],
  ["kept while another is replaced", [home, cell], [since(home, 2019), cell]],
  ["removed", [work], [work]],
])("undeclared properties stay with an item that is %s", async ([, phones, expected]) => {
  const { people } = await startOn(withPhones([since(home, 2019), work]));
  await people.update({ id: 1 }, { phones });
  expect(text()).toBe(withPhones(expected));
});

test("one of two items that differ only in undeclared properties cannot be removed", async () => {
  const { people } = await startOn(withPhones([since(home, 2019), since(home, 2024)]));
  await expect(people.update({ id: 1 }, { phones: [home] })).rejects.toMatchObject({
    code: "conflict",
  });
});

test("comments in a list, commas and properties with dots stay as they are written", async () => {
  const file = (width, ...tags) => `[
  { "id": 1, "name": "Ann", "size.width": ${width}, "size.height": 2, "tags": [
${tags.join("\n")}
  ] }
, { "id": 2, "name": "Bob", },
]`;
  const { people } = await startOn(file(1, '    "a", // first', '    "b" // second'));
  await people.update({ id: 1 }, { size: { width: 5 }, tags: ["b", "c", "a"] });
  expect(text()).toBe(file(5, '    "b", // second', '    "c",', '    "a" // first'));
});

test("ids are written into records of any layout", async () => {
  const { people } = await startOn(`[
  { "name": "http://a" },
  {
    "name": "b" // Note.
  },
  { "id": null, "name": "c", },
  {
    "name": "d"
  }
]`);
  await people.update({ id: 4 }, { name: "e" });
  expect(text()).toBe(`[
  { "name": "http://a", "id": 1 },
  {
    "name": "b", // Note.
    "id": 2
  },
  { "id": 3, "name": "c", },
  {
    "name": "e",
    "id": 4
  }
]`);
});

test("JSON Lines keeps its blank lines and comments", async () => {
  const { lines } = await startOn(
    '// The log.\n{"id":1,"text":"a"} // one\n\n  {"id":2,"text":"b"} /* two */\n// The end.',
    "log.jsonl",
  );
  await lines.update({ id: 2 }, { text: "c" });
  await lines.delete({ id: 1 });
  await lines.create({ text: "d" });
  expect(project.read("specs/data/log.jsonl")).toBe(
    '// The log.\n\n  {"id":2,"text":"c"} /* two */\n// The end.\n{"id":3,"text":"d"}\n',
  );
});

test.for(["little", "big"])("a file in %s-endian UTF-16 stays so", async (order) => {
  const encoded = (name) => {
    const bytes = Buffer.from(`\ufeff[\r\n{"id":1,"name":"${name}"}\r\n]`, "utf16le");
    return order === "big" ? bytes.swap16() : bytes;
  };
  await (await startOn(encoded("Ann"))).people.update({ id: 1 }, { name: "Юля" });
  expect(readFileSync(path)).toEqual(encoded("Юля"));
});

test("a date can go once another is left that shows the order of day and month", async () => {
  const born = ["13/04/2000", "14/04/2000", "03/04/2000"];
  const { people } = await startOn(JSON.stringify(born.map((it) => ({ name: "n", born: it }))));
  await people.delete({ id: 1 });
  const log = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => log.mockRestore());
  await expect(people.update({ id: 2 }, { born: "2000-04-15" })).rejects.toThrow("ambiguous");
  await people.update({ id: 3 }, { born: "2000-04-04" });
  await people.delete({ id: 2 });
  expect(JSON.parse(text())).toEqual([{ id: 3, name: "n", born: "2000-04-04" }]);
});

test("a replaced file keeps its link, mode and owner, and its id file has the same", async () => {
  const target = project.path("specs/data/real.json");
  fs.renameSync(path, target);
  fs.symlinkSync(target, path);
  chmodSync(target, 0o660);
  if (process.getuid?.() === 0) chownSync(target, 1234, 2345);
  const { mode, uid, gid } = lstatSync(target);
  await (await startOn("[]")).people.create({ name: "Ann" });
  expect(lstatSync(path).isSymbolicLink()).toBe(true);
  for (const file of [target, `${target}.ids`])
    expect(lstatSync(file)).toMatchObject({ mode, uid, gid });
});

test("an edit that is saved while a write goes to the disk is not overwritten", async () => {
  const { people } = await startOn('[{ "id": 1, "name": "Ann" }]');
  const { fsyncSync } = fs;
  const edited = '[{ "id": 1, "name": "Eve" }]';
  const sync = vi.spyOn(fs, "fsyncSync").mockImplementationOnce((descriptor) => {
    fs.writeFileSync(path, edited);
    fsyncSync(descriptor);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    sync.mockRestore();
    syncBuiltinESMExports();
  });
  await expect(people.create({ name: "Bob" })).rejects.toThrow("was edited meanwhile");
  expect(text()).toBe(edited);
  expect((await people.search()).items).toEqual([{ id: 1, name: "Eve" }]);
});

const call = (signal) => ({ signal, caller: {} });

test("behind a transaction that hangs, a read answers and a write ends with its signal", async () => {
  const { backend, people } = await startOn('[{ "id": 1, "name": "Ann" }]');
  const [hanging, waiting] = [new AbortController(), new AbortController()];
  let first;
  await new Promise((resolve) => {
    first = backend.transaction(async (store) => {
      resolve(await store.people.update({ id: 1 }, { name: "Bob" }));
      await new Promise(() => undefined);
    }, call(hanging.signal));
  });
  onTestFinished(() => hanging.abort());
  project.write({ "specs/data/log.jsonl": '{"id":1,"text":"by hand"}\n' });
  expect(await people.get({ id: 1 })).toMatchObject({ name: "Ann" });
  const second = backend.transaction(
    (store) => store.people.delete({ id: 1 }),
    call(waiting.signal),
  );
  waiting.abort(new Error("second"));
  await expect(second).rejects.toThrow("second");
  hanging.abort(new Error("first"));
  await expect(first).rejects.toThrow("first");
  expect(await backend.store.lines.search()).toMatchObject({ total: 1 });
  expect(await people.create({ name: "Cai" })).toMatchObject({ id: 2 });
});

test("the wait for another server's lock ends with the call's signal", async () => {
  const { backend } = await startOn("[]");
  mkdirSync(`${path}.lock`);
  const create = (store) => store.people.create({ name: "Ann" });
  await expect(backend.transaction(create, call(AbortSignal.timeout(50)))).rejects.toMatchObject({
    name: "TimeoutError",
  });
});
