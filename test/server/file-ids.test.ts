import { chmodSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Project, temporaryFolder } from "../support/project.js";
import { open, serve } from "../support/server.js";

const [ann, bob, cai, zed] = ["Ann", "Bob", "Cai", "Zed"].map((name) => ({ name, city: "Oslo" }));

const formats = {
  people: ["people.json", (all) => JSON.stringify(all)],
  guests: ["guests.jsonl", (all) => `${all.map((it) => JSON.stringify(it)).join("\n")}\n`],
  clients: [
    "clients.csv",
    (all) => `name,city\n${all.map((it) => `${it.name},${it.city}\n`).join("")}`,
  ],
  members: ["members.yaml", (all) => all.map((it) => `- ${JSON.stringify(it)}\n`).join("") || "[]"],
};

const project = new Project({
  "specs/s.yaml": `
mcpgen: 1
name: s
storage: file
entities:
  person: { tools: crud, data: data/people.json, fields: { name: string, city: string } }
  guest: { tools: crud, data: data/guests.jsonl, fields: { name: string, city: string } }
  client: { data: data/clients.csv, fields: { name: string, city: string } }
  member: { data: data/members.yaml, fields: { name: string, city: string } }
  visit: { data: data/visits.json, fields: { client_id: { ref: client } } }
  note:
    tools: crud
    data: data/notes.json
    fields:
      id: { type: uuid, auto: uuid }
      text: string
      created_at: { type: datetime, auto: created }
`,
});

const write = (name, text) => project.write({ [`specs/data/${name}`]: text });
const edit = (list, records) => write(formats[list][0], formats[list][1](records));

function reset() {
  for (const folder of ["specs/data", ".data"])
    rmSync(project.path(folder), { recursive: true, force: true });
  for (const list of Object.keys(formats)) edit(list, [ann, bob, cai]);
  write("visits.json", '[{ "id": 1, "client_id": 2 }]');
  write("notes.json", '[{ "text": "a" }, { "text": "b" }]');
}

const start = async (options) =>
  (await open(project, "s", { storage: "file", ...options })).backend.store;
const idsIn = async (records) =>
  Object.fromEntries((await records.search()).items.map(({ id, name }) => [name, id]));

function capturedLog() {
  const log = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => log.mockRestore());
  return () => log.mock.calls.join("");
}

beforeAll(async () => {
  reset();
  await project.generate();
});
beforeEach(reset);

test("after a line is added at the top of a list without ids, delete_person 2 deletes Bob", async () => {
  const server = await serve(project, "s", { storage: "file" });
  edit("people", [zed, ann, bob, cai]);
  expect(await server.call("delete_person", { person_id: 2 })).toEqual({
    deleted: { id: 2, ...bob },
  });
  expect(JSON.parse(project.read("specs/data/people.json"))).toEqual([
    { ...zed, id: 4 },
    { ...ann, id: 1 },
    { ...cai, id: 3 },
  ]);
});

test.for(Object.keys(formats))(
  "the made-up ids of %s outlast edits and restarts, and the file is not touched",
  async (list) => {
    const first = await start();
    expect(await idsIn(first[list])).toEqual({ Ann: 1, Bob: 2, Cai: 3 });
    edit(list, [zed, cai, { ...bob, city: "Lima" }]);
    const expected = { Bob: 2, Cai: 3, Zed: 4 };
    expect([await idsIn((await start())[list]), await idsIn(first[list])]).toEqual([
      expected,
      expected,
    ]);
    // Another person in the same line and the same city is not Bob, and Ann is Ann again.
    const last = [zed, cai, { name: "Dee", city: "Lima" }, ann];
    edit(list, last);
    expect(await idsIn(first[list])).toEqual({ Ann: 1, Cai: 3, Zed: 4, Dee: 5 });
    expect(project.read(`specs/data/${formats[list][0]}`)).toBe(formats[list][1](last));
  },
);

test("records keep their ids when a column is added, or their list is put under a name", async () => {
  await start();
  write("clients.csv", "Phone,City,Name\n3,Oslo,Cai\n2,Oslo,Bob\n");
  write("people.json", JSON.stringify({ staff: [cai, bob] }, null, 2));
  const { clients, people } = await start();
  for (const records of [clients, people]) expect(await idsIn(records)).toEqual({ Bob: 2, Cai: 3 });
});

test("a reference to a made-up id stays with its record, for generate and other storages too", async () => {
  const { visits } = await start();
  edit("clients", [zed, bob]);
  const clientOf = async (all, id) =>
    (await all.get({ id }, { with: ["client.name"] }))["client.name"];
  expect(await clientOf(visits, 1)).toBe("Bob");
  write("visits.json", '[{ "id": 1, "client_id": 2 }, { "id": 2, "client_id": 4 }]');
  await project.generate();
  for (const options of [{ storage: "memory" }, { scratch: temporaryFolder() }])
    expect(await clientOf((await start(options)).visits, 2)).toBe("Zed");
});

test("made-up uuids and times are the same for every server, and the first write keeps them", async () => {
  const first = await start();
  const { items } = await first.notes.search({ sort: "text" });
  write("notes.json", '[{ "text": "c" }, { "text": "b" }, { "text": "a" }]');
  const [second, third] = await Promise.all([start(), start()]);
  const later = (await second.notes.search({ sort: "text" })).items;
  expect(later.slice(0, 2)).toEqual(items);
  expect((await third.notes.search({ sort: "text" })).items).toEqual(later);
  await first.notes.delete({ id: later[2].id });
  expect(JSON.parse(project.read("specs/data/notes.json"))).toEqual([items[1], items[0]]);
});

test.for(["the same server", "another server", "a later server"])(
  "the id of a deleted last record is not given out again by %s",
  async (which) => {
    const [first, second] = [await start(), await start()];
    const { id } = await first.people.create(zed);
    await first.people.delete({ id });
    const { people } =
      { "the same server": first, "another server": second }[which] ?? (await start());
    expect(await people.create(zed)).toMatchObject({ id: 5 });
    await expect(first.people.delete({ id })).rejects.toMatchObject({ code: "not_found" });
  },
);

test("nor is an id that the file had itself, and lost while no server ran", async () => {
  edit("people", [
    { id: 1, ...ann },
    { id: 7, ...bob },
  ]);
  await start();
  expect(readdirSync(project.path("specs/data"))).not.toContain("people.json.ids");
  edit("people", [{ id: 1, ...ann }, cai]);
  const { people } = await start();
  await people.create(zed);
  expect(await idsIn(people)).toEqual({ Ann: 1, Cai: 8, Zed: 9 });
});

test("a file that gives a record the id of another is not valid", async () => {
  const [{ people }, log] = [await start(), capturedLog()];
  edit("people", [{ id: 2, ...zed }, ann, bob, cai]);
  await expect(people.delete({ id: 2 })).rejects.toMatchObject({ code: "unavailable" });
  expect(await people.get({ id: 2 })).toMatchObject(bob);
  expect(log()).toContain("this record was given id 2, which another has now");
});

test("new ids are not served before they are saved, which another server's lock holds up", async () => {
  const { clients } = await start();
  mkdirSync(project.path("specs/data/clients.csv.lock"));
  edit("clients", [zed, ann]);
  expect(await idsIn(clients)).toEqual({ Ann: 1, Bob: 2, Cai: 3 });
  rmdirSync(project.path("specs/data/clients.csv.lock"));
  expect(await idsIn(clients)).toEqual({ Ann: 1, Zed: 4 });
});

test("an id file has a version, holds no value, and is as private as its data file", async () => {
  const modeOf = (name) => statSync(project.path(`specs/data/${name}.ids`)).mode & 0o777;
  chmodSync(project.path("specs/data/people.json"), 0o640);
  await start();
  chmodSync(project.path("specs/data/clients.csv"), 0o600);
  await start();
  expect([modeOf("people.json"), modeOf("clients.csv")]).toEqual([0o640, 0o600]);
  const text = project.read("specs/data/people.json.ids");
  expect(JSON.parse(text)).toMatchObject({ format: 1, lists: { "": { highest: "3" } } });
  expect(text).not.toMatch(/Oslo|name/);

  write("people.json.ids", text.replace('"format":1', '"format":2'));
  await expect(start()).rejects.toThrow("people.json.ids was written by a newer version");
  write("people.json.ids", `<<<<<<< HEAD\n${text}`);
  await expect(start()).rejects.toThrow("people.json.ids is damaged");
});

test("through any edits, writes and restarts of two servers, an id means one record", async () => {
  const step = fc.record({
    verb: fc.constantFrom("insert", "remove", "reverse", "move", "create", "delete", "restart"),
    at: fc.nat(4),
    server: fc.nat(1),
  });
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 4, maxLength: 10 }),
    async (steps) => {
      reset();
      const servers = [await start(), await start()];
      const [names, ids] = [new Map(), new Map()];
      for (const [count, { verb, at, server }] of [{ server: 0 }, ...steps].entries()) {
        const all = JSON.parse(project.read("specs/data/people.json"));
        const [fresh, { people }] = [{ name: `N${count}`, city: "Oslo" }, servers[server]];
        if (verb === "insert") edit("people", all.toSpliced(at, 0, fresh));
        if (verb === "remove") edit("people", all.toSpliced(at, 1));
        if (verb === "reverse") edit("people", all.toReversed());
        if (verb === "move")
          edit(
            "people",
            all.map((it, n) => (n === at ? { ...it, city: `C${count}` } : it)),
          );
        if (verb === "create") await people.create(fresh);
        if (verb === "delete" && all[at]) await people.delete({ id: ids.get(all[at].name) });
        if (verb === "restart") servers[server] = await start();
        for (const [name, id] of Object.entries(await idsIn(servers[server].people))) {
          expect([names.get(id) ?? name, ids.get(name) ?? id]).toEqual([name, id]);
          names.set(id, name);
          ids.set(name, id);
        }
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test("a large file that is cut short and put back has all of its ids again", async () => {
  const all = Array.from({ length: 1200 }, (_, at) => ({ name: `Client ${at}`, city: "Oslo" }));
  edit("clients", all);
  const { clients } = await start();
  const ids = await idsIn(clients);
  edit("clients", all.slice(0, 2));
  expect(Object.keys(await idsIn(clients))).toHaveLength(2);
  edit("clients", all);
  expect(await idsIn(clients)).toEqual(ids);
});
