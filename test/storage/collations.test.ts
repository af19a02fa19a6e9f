import { basename } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { freshDatabase, freshStore, inPostgres, realPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: [sqlite, postgres], path: old.db, managed: false }
entities:
  user:
    key: email
    tools: crud
    fields: { email: email, nick: { type: string, unique: true } }
    access: { admin: all, member: { where: { email: { claim: sub } } } }
  note:
    tools: [search, create]
    fields: { user_email: { ref: user, onDelete: cascade } }
    access: { admin: all, member: { can: [read], where: { user_email: { claim: sub } } } }
tools:
  sorted_users: { search: user, filters: [], sort: [email, nick] }
  signed_notes: { search: note, filters: [], returns: [id, user_email.nick] }
`,
  }).generate();
});

const tables = (type, reference, id) => `
  create table users (email ${type} primary key, nick ${type} unique);
  create table notes (id ${id} primary key, user_email ${reference});
  insert into users values ('Ann@Example.com', 'Ann'), ('bob@example.com', 'bob'), ('Cy@example.com', 'Cy');
  insert into notes (user_email) values ('ANN@example.com'), ('bob@example.com')`;

async function inOwnDatabase(setup, type, reference) {
  const options = { ...(await freshStore("postgres")), database: await freshDatabase() };
  const schema = `"${basename(options.scratch)}"`;
  await inPostgres(
    options,
    `${setup.replace("here", schema)}; ${tables(type, reference, "serial")}`,
  );
  return options;
}

const citext = "create extension citext schema here";
const databases = {
  "collate nocase": async () =>
    (await ownedDatabase("sqlite", tables("text collate nocase", "text", "integer"))).options,
  citext: () => inOwnDatabase(citext, "citext", "citext references users on delete cascade"),
  ...(realPostgres && {
    "a domain of citext, referred to by text": () =>
      inOwnDatabase(`${citext}; create domain address as citext`, "address", "text"),
    "citext outside the search path": () =>
      inOwnDatabase(
        "create schema ext; create extension citext schema ext",
        "ext.citext",
        "ext.citext",
      ),
    "a nondeterministic collation": () =>
      inOwnDatabase(
        "create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        "text collate blind",
        "text",
      ),
  }),
};

test.for(Object.keys(databases))("a key is compared as its database does: %s", async (name) => {
  const opened = await open(project, "s", await databases[name]());
  const admin = await serveOpened(opened, { role: "admin" });
  const ann = { email: "Ann@Example.com", nick: "Ann" };
  const email = "ann@example.com";
  expect(await admin.call("get_user", { email })).toEqual(ann);
  expect(await admin.all("search_users", { nick: "ANN" })).toEqual([ann]);
  expect(await admin.all("search_users", { query: "an" })).toEqual([ann]);
  expect(await admin.failure("create_user", { email, nick: "x" })).toMatch(/^conflict: .*email/);
  expect(await admin.failure("update_user", { email, nick: "BOB" })).toMatch(/^conflict: .*nick/);
  for (const sort of ["email", "-email", "nick"]) {
    const nicks = (await admin.all("sorted_users", { sort, limit: 1 })).map(({ nick }) => nick);
    expect(sort === "-email" ? nicks.reverse() : nicks).toEqual(["Ann", "bob", "Cy"]);
  }
  expect(await admin.all("search_users", { limit: 1 })).toHaveLength(3);
  expect(await admin.call("create_note", { user_email: email })).toMatchObject({ id: 3 });
  expect((await admin.all("signed_notes")).map((it) => it["user_email.nick"])).toEqual([
    "Ann",
    "bob",
    "Ann",
  ]);

  const member = await serveOpened(opened, { role: "member", claims: { sub: email } });
  expect(await member.all("search_users")).toEqual([ann]);
  expect(await member.all("search_notes")).toMatchObject([{ id: 1 }, { id: 3 }]);
  expect(await member.failure("get_user", { email: "BOB@example.com" })).toMatch(/^not_found: /);
  await admin.store.notes.delete({ id: 3 });
  // Her first note spells her in another way, and she may not delete notes.
  expect(await member.failure("delete_user", { email })).toMatch(/^forbidden: /);
  await admin.call("delete_user", { email });
  expect(await admin.all("search_notes")).toMatchObject([{ id: 2 }]);
});

test.for([
  ["postgres", "char(20)"],
  ["sqlite", "text collate rtrim"],
])("on %s, a %s is found with or without its padding", async ([storage, type]) => {
  const { options } = await ownedDatabase(
    storage,
    tables(type, "text", storage === "sqlite" ? "integer" : "serial"),
  );
  const { users } = (await open(project, "s", options)).backend.store;
  for (const nick of ["bob", "bob   "])
    expect(await users.get({ nick })).toEqual({ email: "bob@example.com", nick: "bob" });
  await expect(users.get({ nick: "BOB" })).rejects.toThrow("No user has");
});

test("a reference that ignores case does not join two keys that mind it", async () => {
  const { options } = await ownedDatabase(
    "sqlite",
    tables("text", "text collate nocase", "integer"),
  );
  const member = await serveOpened(await open(project, "s", options), {
    role: "member",
    claims: { sub: "BOB@example.com" },
  });
  expect(await member.all("search_notes")).toEqual([]);
});
