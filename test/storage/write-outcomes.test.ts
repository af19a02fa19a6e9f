import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { freshStore, inPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: [sqlite, postgres], path: ../old.db, managed: false }
entities:
  note:
    tools: crud
    fields: { title: string, state: string? }
  remark:
    fields: { note_id: { ref: note, onDelete: cascade } }
`,
  }).generate();
});

/** Notes 1 and 2 in the table `notes`, to which `statements` then do what they like. */
async function served(storage, statements, titleRule = "") {
  const store = await freshStore(storage);
  const key = storage === "sqlite" ? "integer primary key" : "serial primary key";
  const script = `
    create table notes (id ${key}, title text not null ${titleRule}, state text);
    create table remarks (id ${key}, note_id integer not null);
    create table others (id integer, title text);
    insert into notes (title) values ('one'), ('two');
    ${statements}`;
  const file = `${store.scratch}/old.db`;
  if (storage === "sqlite") new Sqlite(file).exec(script).close();
  else await inPostgres(store, script);
  const server = await serve(
    project,
    "s",
    storage === "sqlite" ? { storage, database: file } : store,
  );
  const rows = async (text) =>
    storage === "sqlite" ? new Sqlite(file).prepare(text).raw().all() : inPostgres(store, text);
  return Object.assign(server, { rows });
}

const postgresTrigger = (when, body, table = "notes") => `
  create function "${when}"() returns trigger language plpgsql as $$ begin ${body}; end $$;
  create trigger "${when}" ${when} on ${table} for each row execute function "${when}"();`;

const titles = "select id, title from notes order by id";
const untouched = [
  [1, "one"],
  [2, "two"],
];
const prevented = /^forbidden: The database did not \w+ the note: .* Nothing was changed/;

describe.for(["sqlite", "postgres"])("on %s", (storage) => {
  const trigger = (when, ...steps) =>
    storage === "sqlite"
      ? `create trigger "${when}" ${when} on notes begin ${steps.join("; ").replace("skip", "select raise(ignore)")}; end;`
      : postgresTrigger(when, [...steps.filter((it) => it !== "skip"), "return null"].join("; "));

  test("a write that a trigger skips is no success, and leaves nothing behind", async () => {
    const skipping = ["insert", "update", "delete"].map((it) =>
      trigger(`before ${it}`, "insert into others values (0, 'tried')", "skip"),
    );
    const server = await served(storage, skipping.join(""));
    expect(await server.failure("create_note", { title: "three" })).toMatch(prevented);
    expect(await server.failure("update_note", { note_id: 1, title: "uno" })).toMatch(prevented);
    expect(await server.failure("delete_note", { note_id: 1 })).toMatch(prevented);
    expect(await server.rows(titles)).toEqual(untouched);
    expect(await server.rows("select * from others")).toEqual([]);
  });

  test("a reply has what a later trigger made of the row", async () => {
    const server = await served(
      storage,
      trigger("after insert", "update notes set state = 'new' where id = new.id") +
        trigger("after update of title", "update notes set state = 'edited' where id = new.id"),
    );
    expect(await server.call("create_note", { title: "x" })).toEqual({
      id: 3,
      title: "x",
      state: "new",
    });
    expect(await server.call("update_note", { note_id: 1, title: "y" })).toEqual({
      id: 1,
      title: "y",
      state: "edited",
    });
  });

  test("a reply says that a later trigger took the row away", async () => {
    const archiving = ["insert", "update"].map((it) =>
      trigger(
        `after ${it}`,
        "insert into others values (new.id, new.title)",
        "delete from notes where id = new.id",
      ),
    );
    const server = await served(storage, archiving.join(""));
    const hint = expect.stringContaining("cannot be read back");
    expect(await server.call("create_note", { title: "x" })).toEqual({ id: 3, title: "x", hint });
    expect(await server.call("update_note", { note_id: 1, title: "y" })).toEqual({
      id: 1,
      title: "y",
      hint,
    });
    expect(await server.rows("select title from others order by 1")).toEqual([["x"], ["y"]]);
  });

  test("a delete that only marks the row says so, and costs it no referring record", async () => {
    const marking = "update notes set state = 'deleted' where id = old.id";
    const server = await served(
      storage,
      `insert into remarks (note_id) values (2); ${
        storage === "sqlite"
          ? trigger("before delete", marking, "skip")
          : `create rule soft as on delete to notes do instead ${marking}`
      }`,
    );
    expect(await server.call("delete_note", { note_id: 1 })).toEqual({
      deleted: { id: 1, title: "one", state: "deleted" },
      hint: expect.stringContaining("did not remove the note"),
    });
    expect(await server.failure("delete_note", { note_id: 2 })).toMatch(prevented);
    expect(await server.rows("select state from notes order by id")).toEqual([["deleted"], [null]]);
    expect(await server.rows("select note_id from remarks")).toEqual([[2]]);
  });

  test("a view with triggers is written, and tells the key and the values that were stored", async () => {
    const bodies = {
      insert: "insert into stored (title, state) values (new.title, 'new')",
      update: "update stored set title = upper(new.title) where id = old.id",
      delete: "update stored set state = 'gone' where id = old.id",
    };
    const triggers = Object.entries(bodies).map(([kind, body]) =>
      storage === "sqlite"
        ? trigger(`instead of ${kind}`, body)
        : postgresTrigger(`instead of ${kind}`, `${body}; return coalesce(new, old)`),
    );
    const server = await served(
      storage,
      `alter table notes rename to stored;
      create view notes as select id, title, state from stored where coalesce(state, '') <> 'gone' group by id;
      ${triggers.join("")}`,
    );
    expect(await server.call("create_note", { title: "x" })).toEqual({
      id: 3,
      title: "x",
      state: "new",
    });
    expect(await server.call("update_note", { note_id: 1, title: "y" })).toEqual({
      id: 1,
      title: "Y",
    });
    expect(await server.call("delete_note", { note_id: 2 })).toEqual({
      deleted: { id: 2, title: "two" },
    });
    expect(await server.rows("select state from stored where id = 2")).toEqual([["gone"]]);
  });

  test("a key that several rows have changes none of them", async () => {
    const server = await served(
      storage,
      "drop table notes; create table notes (id integer, title text, state text); insert into notes (id, title) values (1, 'a'), (1, 'b')",
    );
    expect(await server.failure("update_note", { note_id: 1, title: "c" })).toMatch(
      /^conflict: Several/,
    );
    expect(await server.failure("delete_note", { note_id: 1 })).toMatch(/^conflict: Several/);
    expect(await server.rows("select title from notes order by 1")).toEqual([["a"], ["b"]]);
  });
});

test.for([
  ["ignore", prevented],
  ["replace", /^conflict: The database would remove another note/],
])("SQLite's `on conflict %s` loses no record unnoticed", async ([resolution, message]) => {
  const server = await served("sqlite", "", `unique on conflict ${resolution}`);
  expect(await server.failure("create_note", { title: "one" })).toMatch(message);
  expect(await server.failure("update_note", { note_id: 2, title: "one" })).toMatch(message);
  expect(await server.rows(titles)).toEqual(untouched);
  expect(await server.call("create_note", { title: "three" })).toEqual({ id: 3, title: "three" });
});

describe("on PostgreSQL, an insert", () => {
  const child = "create table notes_new () inherits (notes);";
  const routed = "insert into notes_new values (new.id, upper(new.title), 'routed')";
  test.for([
    ["a rule", `create rule r as on insert to notes do instead ${routed}`],
    [
      "a rule with a condition",
      `create rule r as on insert to notes where new.title <> '' do instead ${routed}`,
    ],
    ["a trigger", postgresTrigger("before insert", `${routed}; return null`)],
  ])("that %s sends to a child table is found there", async ([, routing]) => {
    const server = await served("postgres", child + routing);
    expect(await server.call("create_note", { title: "x" })).toEqual({
      id: 3,
      title: "X",
      state: "routed",
    });
    await server.call("update_note", { note_id: 3, title: "y" });
    expect(await server.rows("select id, title from notes_new")).toEqual([[3, "y"]]);
  });

  test("that a rule sends elsewhere works, and one that it drops is refused", async () => {
    const server = await served("postgres", "");
    const rule = "create or replace rule r as on insert to notes do instead";
    await server.rows(`${rule} insert into others values (7, new.title)`);
    expect(await server.call("create_note", { title: "x" })).toEqual({
      title: "x",
      hint: expect.stringContaining("cannot be read back"),
    });
    expect(await server.rows("select * from others")).toEqual([[7, "x"]]);
    await server.rows(`${rule} nothing`);
    expect(await server.failure("create_note", { title: "y" })).toMatch(prevented);
  });
});
