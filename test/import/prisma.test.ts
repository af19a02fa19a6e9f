import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { CannotRunError } from "../../src/diagnostics/diagnostic.js";
import { importPrisma } from "../../src/import/prisma/prisma.js";
import { identifySource } from "../../src/import/source.js";
import { Disk } from "../../src/workspace/disk.js";
import { designed } from "../support/compile.js";
import { importInto } from "../support/import.js";
import { fixture, Project } from "../support/project.js";

const blog = fixture("test/fixtures/prisma/blog.prisma");
const datasource = (provider, rest = "") =>
  `datasource db {\n provider = "${provider}"\n ${rest}\n}\n`;
const postgres = datasource("postgresql");
const item = "model Item {\n id Int @id\n at DateTime\n}\n";

/** Imports a schema, or the folder `prisma` among some files. The spec must be valid. */
async function imported(files, options = {}) {
  const isOne = typeof files === "string" || files instanceof Uint8Array;
  const project = new Project(isOne ? { "prisma/schema.prisma": files } : files);
  const source = isOne ? "prisma/schema.prisma" : "prisma";
  const draft = await importInto(project, importPrisma, source, { write: true, ...options });
  expect(designed(draft.yaml).diagnostics).toEqual([]);
  return { ...draft, ...parse(draft.yaml) };
}

/** The message and the hint, from the file's name on. */
async function failure(files, options) {
  const error = await imported(files, options).catch((it) => it);
  expect(error).toBeInstanceOf(CannotRunError);
  return [error.message, error.hint]
    .filter(Boolean)
    .join("; ")
    .replace(/\.\.\/[^:;`]*?\/prisma\b\/?/g, "");
}

test("models, mapped names, enums, comments and defaults become entities", async () => {
  const { storage, entities, omissions } = await imported(blog);
  expect(storage).toEqual({ type: "sqlite", path: "../prisma/dev.db", managed: false });
  const time = { timeFormat: "unixepoch-ms" };
  expect(entities.user).toMatchObject({
    description: "A person who reads or writes.",
    table: "accounts",
  });
  expect(entities.user.fields).toEqual({
    id: { auto: "cuid" },
    email: { type: "string", unique: true },
    display_name: { type: "string?", description: "The name that readers see." },
    password_hash: { type: "string?", column: "passwordHash", hidden: true },
    role: {
      enum: ["reader", "author", "su"],
      default: "reader",
      description: "author: May publish; su: ADMIN.",
    },
    born_at: { type: "datetime?", column: "bornAt", ...time },
    created_at: { auto: "created", column: "createdAt", ...time },
    updated_at: { auto: "updated", column: "updatedAt", ...time },
  });
  expect(entities.post).toMatchObject({ table: "Post", unique: [["author_id", "title"]] });
  expect(entities.post.fields).toEqual({
    id: { type: "string", auto: "uuid" },
    title: "string",
    content: "text?",
    published: { type: "boolean", default: false, description: "Drafts are false." },
    price: { type: "decimal", default: "0.10" },
    meta: "json?",
    notes: { type: "json", default: [] },
    touched_at: { auto: "updated", optional: true, column: "touchedAt", ...time },
    author_id: { ref: "user", onDelete: "cascade", column: "authorId" },
    editor_id: { ref: "user", optional: true, onDelete: "clear", column: "editorId" },
  });
  expect(entities.ticket.fields).toMatchObject({
    id: { type: "string", auto: "uuid7" },
    cuid2: { auto: "cuid2", unique: true },
    ulid: { auto: "ulid" },
    nano: { auto: "nanoid" },
    short: { auto: "nanoid", length: 8 },
  });
  expect(entities.vote.key).toEqual(["user_id", "post_id"]);
  expect(omissions).toEqual(["`User.legacyScore` is left out: it has `@ignore`"]);
});

test("relations keep their names, and an implicit many-to-many one gets its table", async () => {
  const { entities } = await imported(blog);
  expect(entities.user.relations).toMatchObject({
    written_posts: "post.author_id",
    edited_posts: "post.editor_id",
    followers: { from: "follow.following_id", through: "follower_id" },
    following: { from: "follow.follower_id", through: "following_id" },
  });
  expect(entities.post.relations.tags).toEqual({ from: "post_to_tag.post_id", through: "tag_id" });
  expect(entities.post_to_tag).toMatchObject({
    table: "_PostToTag",
    fields: { post_id: { ref: "post", column: "A" }, tag_id: { ref: "tag", column: "B" } },
  });
});

test("native types, lists and the database's own defaults", async () => {
  const { storage, entities, steps } = await imported(fixture("test/fixtures/prisma/shop.prisma"));
  expect(storage).toEqual({ type: "postgres", url: { env: "SHOP_URL" }, managed: false });
  expect(steps).toEqual(["Set SHOP_URL to the database's URL."]);
  expect(entities.product.fields).toEqual({
    id: { auto: "uuid7" },
    code: { type: "string", maxLength: 12, unique: true },
    price: { type: "decimal", scale: 2 },
    deposit: { type: "decimal?", scale: 2 },
    weight: "number?",
    sold: { type: "bigint", default: "9007199254740993" },
    labels: { type: "string?", list: true },
    sizes: { enum: ["SMALL", "extra large"], list: true, optional: true },
    size: { enum: ["SMALL", "extra large"], default: "extra large" },
    details: "json?",
    photo: "bytes?",
    opens_at: { type: "string?", column: "opensAt" },
    listed_on: { type: "date", auto: "created", column: "listedOn" },
    checked_at: { type: "datetime?", column: "checkedAt" },
    created_at: { auto: "created" },
    updated_at: { auto: "updated" },
  });
  expect(entities.review.fields).toMatchObject({ id: { auto: "uuid" }, number: "integer?" });
});

test("a MySQL schema gets MySQL storage", async () => {
  const { storage, entities } = await imported(
    `${datasource("mysql")}model Item {\n id Bytes @id @db.Binary(16)\n name String\n body String @db.Text\n at DateTime @updatedAt\n}`,
  );
  expect(storage).toEqual({ type: "mysql", url: { env: "DATABASE_URL" }, managed: false });
  expect(entities.item.fields).toMatchObject({
    id: "uuid",
    name: { type: "string", maxLength: 191 },
    body: "text",
    at: { auto: "updated" },
  });
});

test("views are read, and what the client cannot see is left out", async () => {
  const { entities, omissions } = await imported(`${postgres}
    view Total {\n name String @unique\n sum Int\n}
    model Log {\n line String\n @@ignore\n}
    model Place {\n id Int @id\n name String\n spot Unsupported("point")\n}
    model Slot {\n code String @unique\n at DateTime @default(now()) @unique\n createdAt DateTime\n @@unique([createdAt], where: { code: "a" })\n}`);
  expect(Object.keys(entities)).toEqual(["total", "place", "slot"]);
  expect(entities.total).toEqual({
    table: "Total",
    key: [],
    fields: { name: "string", sum: "integer" },
  });
  expect(entities.place.tools).toEqual(["get", "search", "update", "delete"]);
  expect(entities.slot).toMatchObject({ key: "code" });
  expect(entities.slot.fields).toEqual({
    code: "string",
    at: { auto: "created" },
    created_at: { type: "datetime", column: "createdAt" },
  });
  expect(omissions).toEqual([
    "`Log` is left out: it has `@@ignore`",
    "`Place.spot` is left out: it has a type that Prisma does not support",
    expect.stringContaining("`Slot.createdAt` is partial"),
    "`Slot` has no primary key, so its key is `code`",
    "`Place` has no tool to create: the database would refuse it",
  ]);
});

test("a default keeps its exact value", async () => {
  const { entities } = await imported(String.raw`${postgres}model Item {
    id Int @id
    a Json @default("{\"theme\": [1, null]}")
    b Json @default("\"dark\"")
    c Decimal @default(1.10000000000000000001)
    d String @default("say \"hi\" // \u00e9")
    e DateTime @default("2020-02-29T12:00:00+02:00")
    f Json @default("null")
  }`);
  expect(Object.values(entities.item.fields).map((it) => it.default)).toEqual([
    undefined,
    { theme: [1, null] },
    "dark",
    "1.10000000000000000001",
    'say "hi" // é',
    "2020-02-29T10:00:00Z",
    undefined,
  ]);
});

test("one database schema is imported at a time", async () => {
  const schema = `${datasource("postgresql", 'schemas = ["auth", "public"]')}
    model Account {\n id Int @id\n items Item[]\n @@map("things")\n @@schema("auth")\n}
    model Item {\n id Int @id\n ownerId Int\n owner Account @relation(fields: [ownerId], references: [id])\n @@map("things")\n @@schema("public")\n}`;
  const usual = await imported(schema);
  expect([usual.storage.schema, Object.keys(usual.entities)]).toEqual([undefined, ["item"]]);
  expect(usual.entities.item.fields.owner_id).toEqual({ type: "integer", column: "ownerId" });
  expect(usual.omissions[0]).toContain("`auth` is left out, with `Account`");
  const other = await imported(schema, { schema: "auth" });
  expect([other.storage.schema, Object.keys(other.entities)]).toEqual(["auth", ["account"]]);
  expect(await failure(schema, { schema: "aut" })).toContain("did you mean `auth`?");
  expect(await failure(blog, { schema: "auth" })).toBe("`--schema` is for PostgreSQL");
});

test("a model is selected by its own name or its table's", async () => {
  for (const name of ["User", "accounts"])
    expect(Object.keys((await imported(blog, { only: [name] })).entities)).toEqual(["user"]);
});

test("no password reaches the spec or a message, and a secret is hidden under either name", async () => {
  const url = "postgresql://ada:hunter2@localhost/shop?schema=sales";
  const { yaml, omissions, steps, storage, entities } = await imported(
    `${datasource("postgresql", `url = "${url}"`)}
    /// Copied from ${url}
    model Item {
      id Int @id
      origin String @default("${url}")
      password String @default("hunter2")
      digest String @default("hunter2") @map("password_hash")
      code String @default(cuid()) @map("reset_token")
    }`,
  );
  expect(JSON.stringify([yaml, omissions, steps])).not.toContain("hunter2");
  expect(storage).toMatchObject({ url: { env: "DATABASE_URL" }, schema: "sales" });
  expect(entities.item.fields).toMatchObject({
    password: { hidden: true },
    digest: { hidden: true },
    code: { hidden: true, auto: "cuid" },
  });
  for (const line of [`url = "${url}`, `url "${url}"`, `url = ${url}`, `provider = "${url}"`])
    expect(await failure(datasource("postgresql", line))).not.toContain("hunter2");
});

describe("a SQLite file", () => {
  const fromVariable = datasource("sqlite", 'url = env("APP_DB")') + item;
  const config = (url) =>
    `export default defineConfig({\n // url: "file:old.db",\n datasource: { url: ${url} },\n});`;
  const adapter = 'generator client {\n previewFeatures = ["driverAdapters"]\n}\n';
  const current = datasource("sqlite") + item;
  test.for([
    [
      "../prisma/a.db",
      "unixepoch-ms",
      fromVariable,
      { ".env": '# Local\nAPP_DB="file:./a.db?connection_limit=1"' },
    ],
    ["../b.db", "iso8601", fromVariable + adapter, { "prisma/.env": "APP_DB=file:../b.db" }],
    [
      "../dev.db",
      "unixepoch-ms",
      current,
      { "lib/db.ts": 'new Adapter({ url }, { timestampFormat: "unixepoch-ms" });' },
    ],
    ["../dev.db", "iso8601", current, { "lib/db.ts": '// timestampFormat: "unixepoch-ms"' }],
    ["../c.db", "iso8601", current, { "prisma.config.ts": config('"file:./c.db"') }],
    [
      "../d.db",
      "iso8601",
      current,
      { "prisma.config.ts": config('env("APP_DB")'), ".env": "APP_DB=file:d.db" },
    ],
    [
      "../e.db",
      "iso8601",
      current,
      { "prisma.config.ts": config('process.env["APP_DB"]'), ".env": "APP_DB=file:e.db" },
    ],
  ])("is found at %s, with times as %s", async ([path, timeFormat, schema, files]) => {
    const { storage, entities } = await imported({ "prisma/schema.prisma": schema, ...files });
    expect([storage.path, entities.item.fields.at.timeFormat]).toEqual([path, timeFormat]);
  });

  test("is where the environment says, before .env, and else a guess that is called one", async () => {
    expect((await imported(fromVariable)).steps).toContainEqual(
      expect.stringContaining("`storage.path` is a guess"),
    );
    vi.stubEnv("APP_DB", "file:live.db");
    onTestFinished(() => vi.unstubAllEnvs());
    const { storage } = await imported({
      "prisma/schema.prisma": fromVariable,
      ".env": "APP_DB=file:a.db",
    });
    expect(storage.path).toBe("../prisma/live.db");
  });
});

test("a folder is one schema, without the copy in a generated client", async () => {
  const [head, ...models] = blog
    .replace("generator client {", '$&\n output = "./client"')
    .split(/^(?=model [PTV])/m);
  const files = {
    "prisma/schema.prisma": head,
    "prisma/tables/rest.prisma": models.join(""),
    "prisma/client/schema.prisma": head + models.join(""),
  };
  expect((await imported(files)).yaml).toBe((await imported(blog)).yaml);
  expect(await failure(head)).toMatch(/the type `Post` is not declared; .* give their folder/);

  const project = new Project({ "my-shop/prisma/schema.prisma": blog });
  for (const given of ["my-shop", "my-shop/prisma/", "my-shop/prisma/schema.prisma"])
    expect(await identifySource(given, project.root, new Disk())).toMatchObject({
      kind: "prisma",
      name: "my-shop",
    });
});

test.for([
  ["with a byte-order mark and CRLF", `\ufeff${blog.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${blog}`, "utf16le")],
  ["with tabs and no last line break", blog.replace(/ {2,}/g, "\t").trimEnd()],
  ["with no-break spaces", blog.replaceAll(" ", "\u00a0")],
  ["with arguments over several lines", blog.replace(/, (?=fields|references)/g, ", // Why.\n")],
  [
    "with labels and block comments",
    blog.replaceAll('map("', 'map(name: "').replace(/\/\/\/ (A person.*)/, "/**\n * $1\n */"),
  ],
])("a schema %s reads like a clean one", async ([, text]) => {
  expect((await imported(text)).yaml).toBe((await imported(blog)).yaml);
});

const inModel = (line) => `${postgres}model A {\n  id Int @id\n  ${line}\n}\n`;

test.for(
  [
    [
      datasource("mongodb"),
      "schema.prisma:2:13: the provider `mongodb` is not supported; mcpgen serves a SQLite",
    ],
    [datasource("sqlserver"), "schema.prisma:2:13: the provider `sqlserver` is not supported"],
    [item, "schema.prisma has no `datasource` block"],
    ["// Soon.\n", "schema.prisma is empty"],
    [postgres, "schema.prisma has no models to import"],
    [
      postgres + postgres,
      "schema.prisma:5:12: a schema has one `datasource`; the other is at schema.prisma:1:12",
    ],
    [`${postgres}modle A {}`, "5:1: `modle` does not start a block; did you mean `model`?"],
    [`${postgres}model A {\n id Int @id\n`, "5:7: the model `A` has no closing `}`"],
    [`${postgres}model A {\n id Int @id\n${item}`, "5:7: the model `A` has no closing `}`"],
    [postgres + item + item, "9:7: `Item` is declared twice; the other is at schema.prisma:5:7"],
    [`\`\`\`prisma\n${postgres}`, "1:1: a Markdown fence is not part of a schema"],
    [Buffer.from(`${postgres}/// Caf\xe9\n${item}`, "latin1"), "5:8: the file is not UTF-8 text"],
    [inModel("name"), "7:7: expected the type of `name`, and found the end of the line"],
    [inModel("name: String"), "7:7: expected the type of `name`, and found `:`"],
    [inModel("name Strng"), "7:8: the type `Strng` is not declared; did you mean `String`?"],
    [inModel("name String;"), "7:14: `;` is not allowed here"],
    [inModel("name\u200b String"), "7:7: the invisible character U+200B"],
    [inModel("id String"), "7:3: `id` is declared twice"],
    [inModel("b String @pg.Uuid"), "7:13: there is no attribute `pg` here"],
    [inModel("b Int @id"), "7:10: `A` has two ids"],
    [inModel('b Int @mapp("c")'), "7:10: there is no attribute `mapp` here; did you mean `map`?"],
    [inModel("b Int @map('c')"), "7:14: a string needs straight double quotes"],
    [inModel('b Int @map("c)'), "7:14: this string has no closing quote"],
    [inModel("b Int @default(1"), "7:19: expected `,` or `)`, and found the end of the line"],
    [inModel("b Int @default(uuid())"), "7:18: `uuid()` gives no `Int`"],
    [inModel("b String @default(uuid(5))"), "7:26: `uuid` does not take this argument"],
    [inModel("b String @default(guid())"), "7:21: there is no function `guid`"],
    [inModel(`b Int[] @default(${"[".repeat(100_000)})`), "brackets nest at most 20 deep"],
    [inModel("@@unique([idd])"), "7:13: `A` has no field `idd`"],
    [inModel("<<<<<<< HEAD"), "7:3: a merge conflict is not resolved"],
    [inModel("items Item[]") + item, "7:3: `items` has no opposite field in `Item`"],
    [inModel("a A?\n b A[]"), "7:3: this relation needs `fields` and `references`"],
    [inModel("a A[]\n b A[]\n c A[]"), "7:3: several relations join `A` and `A`"],
  ].map(([text, message]) => [message, text]),
)("a bad schema is refused: %s", async ([message, text]) => {
  expect(await failure(text)).toContain(message);
});
