import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { importPrisma } from "../../src/import/prisma/prisma.js";
import { importInto } from "../support/import.js";
import { freshDatabase, realPostgres, runSql } from "../support/postgres.js";
import { migrationOf, prismaClient } from "../support/prisma.js";
import { fixture, Project, run, cli } from "../support/project.js";
import { serve } from "../support/server.js";
import { expectSound } from "./works.js";

const blog = fixture("test/fixtures/prisma/blog.prisma");
const shop = fixture("test/fixtures/prisma/shop.prisma");
const withoutUrl = (schema) => schema.replace(/ *url .*\n/, "");
const inAnotherZone = `do $$ begin execute format('alter database %I set timezone = %L', current_database(), 'Asia/Tokyo'); end $$`;

async function differences(project, database) {
  const { stdout } = await run(process.execPath, [cli, "check", "--database", "--format", "json"], {
    cwd: project.root,
    env: { DATABASE_URL: database, SHOP_URL: database },
  });
  return JSON.parse(stdout)
    .diagnostics.filter(({ code }) => code.startsWith("database"))
    .map(({ message }) => message);
}

/** An application whose tables Prisma has made, with Prisma's client and the imported spec. */
async function application(schema, { adapter, setup = "" } = {}) {
  const project = new Project({
    "prisma/schema.prisma": schema,
    "prisma.config.ts": 'export default { datasource: { url: "file:./prisma/dev.db" } };',
  });
  const isFile = schema.includes('"sqlite"');
  const database = isFile ? project.path("prisma/dev.db") : await freshDatabase();
  const sql = async (text) => {
    if (!isFile) return runSql(database, text);
    const file = new Sqlite(database);
    const rows = text.startsWith("select") ? file.prepare(text).raw().all() : file.exec(text);
    file.close();
    return rows;
  };
  await sql((await migrationOf(schema, database)) + setup);
  const prisma = prismaClient(schema, database, adapter);
  onTestFinished(() => prisma.$disconnect());
  await importInto(project, importPrisma, "prisma", { write: true, tools: "both" });
  await project.generate();
  const start = () => serve(project, "s", { storage: isFile ? "sqlite" : "postgres", database });
  return { project, database, prisma, sql, start };
}

const expectAscending = (texts: string[]) => expect(texts).toEqual([...texts].sort());

const forms = {
  id: /^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
  cuid2: /^[a-z][\da-z]{23}$/,
  ulid: /^[0-7][\dA-HJKMNP-TV-Z]{25}$/,
  nano: /^[\w-]{21}$/,
  short: /^[\w-]{8}$/,
};

// PGlite has one session, which the client and the server cannot share.
describe.for([
  ["SQLite, in milliseconds", blog, { timestampFormat: "unixepoch-ms" }],
  ["SQLite, as text", withoutUrl(blog), undefined],
  ...(realPostgres ? [["PostgreSQL", blog.replace('"sqlite"', '"postgresql"'), undefined]] : []),
])("on %s", ([name, schema, adapter]) => {
  const setup = name === "PostgreSQL" ? inAnotherZone : "";

  test("a server that starts on empty tables gives a record the id and the times that Prisma writes", async () => {
    const { prisma, sql, start } = await application(schema, { adapter, setup });
    const server = await start();
    const bornAt = new Date("1969-07-20T20:17:40.500Z");
    const before = await prisma.user.create({ data: { email: "before", bornAt } });
    const ours = await server.call("create_user", { email: "ours", born_at: bornAt.toISOString() });
    const after = await prisma.user.create({ data: { email: "after" } });

    for (const { id } of [before, ours]) expect(id).toMatch(/^c[\da-z]{24}$/);
    const emails = async (query) => (await prisma.user.findMany(query)).map((it) => it.email);
    // A cuid starts with its time.
    const starts = [before, ours, after].map(({ id }) => id.slice(0, 9));
    expectAscending(starts);
    const createdAt = new Date(ours.created_at);
    expect(+createdAt).toBeGreaterThanOrEqual(+before.createdAt);
    expect(+createdAt).toBeLessThanOrEqual(+after.createdAt);
    expect(await emails({ where: { createdAt, updatedAt: createdAt } })).toContain("ours");
    expect(await emails({ where: { bornAt }, orderBy: { email: "asc" } })).toEqual([
      "before",
      "ours",
    ]);
    const [theirs, own] = await sql(
      `select "bornAt", role, "passwordHash" from accounts where "bornAt" is not null`,
    );
    expect(own).toEqual(theirs);

    await prisma.user.update({ where: { id: ours.id }, data: { updatedAt: bornAt } });
    const changed = await server.call("update_user", { user_id: ours.id, display_name: "Ada" });
    expect(Date.parse(changed.updated_at)).toBeGreaterThanOrEqual(+after.createdAt);
    expect(
      await emails({
        where: { displayName: "Ada", createdAt, updatedAt: new Date(changed.updated_at) },
      }),
    ).toEqual(["ours"]);
  });

  test("every kind of id has the form of Prisma's own, and any other stored id is found", async () => {
    const { prisma, start } = await application(schema, { adapter, setup });
    const server = await start();
    const theirs = await prisma.ticket.create({ data: { note: "theirs" } });
    const ours = await server.call("create_ticket", { note: "ours" });
    const later = await prisma.ticket.create({ data: { note: "later" } });
    for (const [field, form] of Object.entries(forms))
      for (const record of [theirs, ours]) expect(record[field]).toMatch(form);
    for (const [field, length] of [
      ["id", 13],
      ["ulid", 10],
    ]) {
      const starts = [theirs, ours, later].map((it) => it[field].slice(0, length));
      expectAscending(starts);
    }
    await prisma.ticket.create({ data: { id: "Seed 1", note: "seeded" } });
    expect(
      await server.call("update_ticket", { ticket_id: "Seed 1", note: "found" }),
    ).toMatchObject({ id: "Seed 1", note: "found" });
  });

  test("what Prisma wrote is read, filtered and linked as Prisma reads it", async () => {
    const { prisma, start } = await application(schema, {
      adapter,
      setup: `${setup}; create index born on accounts ("bornAt")`,
    });
    const births = [
      "1931-01-05T00:00:00Z",
      "1970-01-25T00:00:00Z",
      "1972-06-01T12:00:00.25Z",
      "2001-09-09T01:46:40Z",
    ];
    for (const [at, born] of births.entries())
      await prisma.user.create({ data: { id: `u${at}`, email: `e${at}`, bornAt: born } });
    await prisma.user.update({
      where: { id: "u0" },
      data: { following: { connect: { id: "u1" } } },
    });
    const tags = { create: { name: "news" } };
    const post = await prisma.post.create({
      data: { title: "t", authorId: "u0", editorId: "u1", meta: { a: [1] }, tags },
    });
    const server = await start();
    const rows = async (sql) => (await server.call("query", { sql })).rows;

    expect((await rows("select born_at from users order by born_at")).flat()).toEqual(births);
    const early = await server.store.users.search({
      where: [["born_at", "lt", "1973-01-01T00:00:00Z"]],
      sort: "-born_at",
    });
    expect(early.items.map(({ id }) => id)).toEqual(["u2", "u1", "u0"]);
    expect(await server.call("get_user", { user_id: "u0" })).toMatchObject({
      following: { rows: [["u1", "e1"]] },
      followers: { rows: [] },
    });
    expect(await server.call("get_post", { post_id: post.id })).toMatchObject({
      meta: { a: [1] },
      published: false,
      tags: { rows: [[1, "news"]] },
    });

    await server.call("create_follow", { follower_id: "u2", following_id: "u3" });
    expect(await prisma.user.findUnique({ where: { id: "u2" } }).following()).toMatchObject([
      { id: "u3" },
    ]);
    await server.store.users.delete({ id: "u1" });
    expect(await prisma.post.findFirst()).toMatchObject({ editorId: null });
  });

  test("the database differs from the spec only in the ignored column", async () => {
    const { project, database } = await application(schema, { adapter });
    expect(await differences(project, database)).toEqual([
      expect.stringContaining("`accounts.legacyScore` is not in the spec"),
    ]);
  });
});

test("times are written as the database shows them, where the schema suggests the other format", async () => {
  const adapter = { timestampFormat: "unixepoch-ms" };
  const { prisma, sql, start } = await application(withoutUrl(blog), { adapter });
  await prisma.user.create({ data: { id: "u", email: "e" } });
  await (await start()).call("create_post", { title: "t", author_id: "u" });
  expect(await sql(`select typeof("touchedAt") from "Post"`)).toEqual([["integer"]]);
  expect(await prisma.post.findFirst()).toMatchObject({ notes: [] });
});

test.runIf(realPostgres)("PostgreSQL's own types are stored as Prisma stores them", async () => {
  const { project, database, prisma, start } = await application(shop);
  const server = await start();
  const common = { price: "12.50", deposit: "1234.56", weight: 0.5, labels: ["a b", "c"] };
  const checked = "2026-03-01T09:30:00.123Z";
  const theirs = await prisma.product.create({
    data: {
      ...common,
      code: "theirs",
      details: { a: 1 },
      photo: Uint8Array.of(255),
      checkedAt: checked,
      opensAt: "1970-01-01T09:30:00Z",
    },
  });
  const { id } = await server.call("create_product", {
    ...common,
    code: "ours",
    details: '{"a":1}',
    photo: "/w==",
    checked_at: checked,
    opens_at: "09:30",
  });
  const ours = await prisma.product.findUnique({ where: { id } });
  const { createdAt, updatedAt, listedOn } = ours;
  expect(ours).toEqual({ ...theirs, id, code: "ours", createdAt, updatedAt, listedOn });
  expect(id).toMatch(forms.id);
  expect(+createdAt).toBeGreaterThanOrEqual(+theirs.createdAt);
  expect(+createdAt).toBeLessThanOrEqual(Date.now());
  expect(listedOn.toISOString().slice(0, 10)).toBe(createdAt.toISOString().slice(0, 10));
  expect(await server.call("get_product", { product_id: theirs.id })).toMatchObject({
    ...common,
    sold: "9007199254740993",
    size: "extra large",
    sizes: ["SMALL"],
  });
  expect(await server.call("create_review", { body: "b", product_id: id })).toMatchObject({
    number: 1,
  });
  expect(await differences(project, database)).toEqual([]);
});

test("with relations that only the client enforces, a delete still cascades and clears", async () => {
  const { prisma, start } = await application(
    blog.replace('provider = "sqlite"', '$&\nrelationMode = "prisma"'),
  );
  for (const id of ["a", "b"]) await prisma.user.create({ data: { id, email: id } });
  const tags = { create: { name: "news" } };
  await prisma.post.create({ data: { title: "by a", authorId: "a", tags } });
  await prisma.post.create({ data: { title: "by b", authorId: "b", editorId: "a" } });
  const server = await start();
  await server.store.users.delete({ id: "a" });
  expect(await prisma.post.findMany()).toMatchObject([{ title: "by b", editorId: null }]);
  expect((await server.call("query", { sql: "select count(*) from post_to_tags" })).rows).toEqual([
    [0],
  ]);
  expect(await server.failure("create_post", { title: "t", author_id: "a" })).toContain(
    "author_id",
  );
});

test("a new project from a schema compiles, and passes its contract tests", async () => {
  const project = new Project({ "prisma/schema.prisma": blog });
  expect(
    await project.mcpgen("import", "prisma/schema.prisma", "--write", "--name", "blog"),
  ).toMatchObject({ status: 0 });
  await expectSound(await project.generate(), 20);
});
