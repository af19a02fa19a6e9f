import { describe, expect, onTestFinished, test, vi } from "vitest";
import { newId } from "../../src/runtime/values/ids.js";
import { compile } from "../support/compile.js";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

function setClock(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
  onTestFinished(() => vi.useRealTimers());
}

test.for(["uuid7", "cuid", "ulid"])(
  "ids of the kind %s sort in the order of their making",
  (kind) => {
    const ids = Array.from({ length: 3000 }, () => newId(kind));
    expect([...new Set(ids)].sort()).toEqual(ids);
  },
);

const spec = (storage, fields = "") => `
mcpgen: 1
name: s
timeZone: Asia/Kolkata
storage: ${storage}
entities:
  note:
    tools: [get, create]
    fields:
      id: { auto: cuid }
      title: string
      made: { auto: created, zone: false }
      day: { type: date, auto: created }
      changed: { auto: updated, zone: false, optional: true }
      seen: { type: datetime?, zone: false }
      ${fields}
tools:
  see_note: { update: note, fields: [], set: { seen: { auto: now } } }
`;

describe.for(["sqlite", "postgres"])("on %s", (storage) => {
  test.for([true, false])(
    "days and wall times follow the spec's zone, with managed: %s",
    async (managed) => {
      const project = new Project({
        "specs/s.yaml": spec(`{ type: [sqlite, postgres], path: a.db, managed: ${managed} }`),
      });
      const table =
        "create table notes (id text primary key, title text, made timestamp, day date, changed timestamp, seen timestamp)";
      const options = managed
        ? await freshStore(storage)
        : (await ownedDatabase(storage, table)).options;
      const server = await serve(await project.generate(), "s", options);
      setClock("2026-03-01T20:00:00.250Z");
      const note = await server.call("create_note", { title: "t" });
      const made = "2026-03-02T01:30:00.25";
      expect(note).toEqual({
        id: expect.stringMatching(/^c\w{24}$/),
        title: "t",
        made,
        day: "2026-03-02",
        changed: made,
      });
      setClock("2026-03-05T18:30:00Z");
      const later = "2026-03-06T00:00:00";
      expect(await server.call("see_note", { note_id: note.id })).toEqual({
        ...note,
        changed: later,
        seen: later,
      });
    },
  );

  test("a migration gives stored records a new id, and refuses to make up a wall time", async () => {
    const managed = (fields) => ({ "specs/s.yaml": spec("[sqlite, postgres]", fields) });
    const project = await new Project(managed()).generate();
    project.write(managed("opened: { auto: created, zone: false }"));
    await expect(project.generate()).rejects.toThrow(
      /`note.opened` is new and required[^]*make it optional/,
    );
    project.write(
      managed(
        "opened: { auto: created, zone: false, optional: true }\n      code: { auto: nanoid }",
      ),
    );
    const sql = Object.entries((await project.generate()).snapshot("specs/migrations")).findLast(
      ([name]) => name.includes(`/${storage}/0002`),
    )[1];
    expect(sql).toMatch(/gen_random_uuid|randomblob/);
    expect(sql).not.toMatch(/now/);
  });
});

test("a written time has as many decimals as the column's own", async () => {
  const text =
    "mcpgen: 1\nname: s\nstorage: { path: a.db, managed: false }\nentities:\n  event: { tools: crud, fields: { at: datetime } }";
  const { options, query } = await ownedDatabase(
    "sqlite",
    "create table events (id integer primary key, at); insert into events values (1, '2026-03-01 09:30:00.123456')",
  );
  const server = await serve(await new Project({ "specs/s.yaml": text }).generate(), "s", options);
  await server.call("create_event", { at: "2026-03-02T10:00:00.5Z" });
  expect(await query("select at from events where id = 2")).toEqual([
    ["2026-03-02 10:00:00.500000"],
  ]);
});

test.for([
  ["a: { auto: cuid, length: 5 }", "`length` needs `auto: nanoid`"],
  ["a: { type: uuid, auto: cuid }", "`auto: cuid` needs the type string"],
  ["a: { auto: version, optional: true }", "it cannot have `optional`"],
  [
    "a: { type: datetime, timeFormat: iso8601 }",
    "`timeFormat` applies only to a SQLite database with `managed: false`",
  ],
  ["a: { auto: updated, optional: true }\n    softDelete: a", "cannot mark a record as deleted"],
])("%s is refused", async ([field, message]) => {
  expect((await compile(spec("sqlite", field))).findings).toEqual([
    expect.stringContaining(message),
  ]);
});
