import { createServer } from "node:net";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { CannotRunError } from "../../src/diagnostics/diagnostic.js";
import { importDatabase } from "../../src/import/database/database.js";
import { script, sourceOf } from "../fixtures/database/sources.js";
import { importInto } from "../support/import.js";
import { realPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";

let shop;
beforeAll(async () => {
  shop = await sourceOf("postgres", script("shop.postgres"));
});

test("types, domains, arrays, defaults and comments become fields", async () => {
  const { yaml, omissions, steps } = await shop.import({ write: true });
  const { storage, entities } = parse(yaml);
  expect(storage).toEqual({
    type: "postgres",
    url: { env: "DATABASE_URL" },
    schema: shop.schema,
    managed: false,
  });
  expect(steps).toEqual([expect.stringContaining("DATABASE_URL")]);
  expect(Object.keys(entities).join(" ")).toBe(
    "film account like log payment post cheap_film taking",
  );
  expect(entities.film).toMatchObject({ description: "A film that can be rented", table: "Film" });
  expect(entities.film.fields).toEqual({
    id: { auto: "increment" },
    film_title: { type: "string", maxLength: 40, unique: true, column: "filmTitle" },
    description: "text?",
    released: "integer?",
    rating: { enum: ["G", "PG-13", "R"], optional: true, default: "G" },
    box: { enum: ["s", "m"], default: "s" },
    state: { enum: ["new", "old"] },
    rate: { type: "decimal", scale: 2, default: "4.99", description: "Per day: in euros" },
    twice: { type: "decimal?", readOnly: true },
    features: { type: "string?", list: true },
    grid: "string?",
    runs: "string?",
    facts: "json?",
    poster: "bytes?",
    shown: { type: "datetime?", zone: false },
    words: { type: "string?", hidden: true },
  });
  expect(entities.account.fields).toEqual({
    id: { auto: "uuid" },
    api_key: { type: "string?", hidden: true },
    created_at: { auto: "created" },
  });
  expect(entities.post.fields).toEqual({
    id: "bigint",
    account_id: { ref: "account", optional: true, onDelete: "clear" },
  });
  expect(entities.like.fields.id).toEqual({ auto: "increment" });
  expect(entities.payment.key).toEqual(["paid", "film_id"]);
  expect(omissions).toEqual([
    "`_prisma_migrations` is left out as internal to a tool or an extension, unless named by `--only`",
    "the unique index `film_new_title` is partial or on an expression, so only the database enforces it",
    "`nothing` is left out: it has no columns",
    "`stale` is left out: it is a materialized view that was never refreshed",
    "`logs` has no primary key, so its records can only be searched",
    "`Film.grid` is integer[], which is read as text",
    "`Film.runs` is interval, which is read as text",
    "`Film.words` is tsvector, which is read as text",
    "`payments` has the check `(amount > (0)::numeric)`, which only the database enforces",
  ]);
});

test.each([false, true])("a fresh import with write: %s differs in nothing", async (write) => {
  await shop.import({ write });
  expect(await shop.differences()).toEqual([]);
});

test("the imported server reads and writes", async () => {
  const source = await sourceOf("postgres", script("shop.postgres"));
  await source.import({ write: true });
  const client = await source.serve();
  expect(await client.call("get_film", { film_id: 1 })).toEqual({
    id: 1,
    film_title: "Up",
    rating: "G",
    box: "s",
    state: "new",
    rate: "4.99",
    twice: "9.98",
    features: ["a", "b c"],
    grid: "{{1},{2}}",
    runs: "01:36:00",
    facts: { a: [1] },
    shown: "2024-03-01T10:00:00",
  });
  const film = {
    film_title: "Down",
    state: "old",
    rating: "R",
    features: ["x,y"],
    runs: "02:00:00",
  };
  expect(await client.call("create_film", film)).toMatchObject({
    ...film,
    id: 2,
    shown: expect.any(String),
  });
  expect(await client.all("search_films", { rating: "R" })).toMatchObject([{ id: 2 }]);
  expect(await client.call("create_like", { post_id: "9007199254740993" })).toEqual({
    id: 1,
    post_id: "9007199254740993",
  });
  expect(await client.call("create_account")).toMatchObject({ id: expect.any(String) });
  expect(await client.call("get_payment", { paid: "2024-05-01", film_id: 1 })).toMatchObject({
    amount: 3,
  });
  expect(await client.all("search_takings")).toEqual([{ film_id: 1, total: "3" }]);
  expect(await client.all("search_cheap_films")).toHaveLength(2);
});

// PGlite has one user for all connections.
test.runIf(realPostgres)("what the user may not read or write is left out, and named", async () => {
  const role = `reader_${process.pid}`;
  const source = await sourceOf(
    "postgres",
    `create table open (id int primary key, x text); create table shut (id int primary key);
     create table half (id int primary key, pay int);`,
  );
  await source.run(`create role ${role}; grant usage on schema "${source.schema}" to ${role};
    grant select, update on open to ${role}; grant select (id) on half to ${role}`);
  onTestFinished(() => source.run(`drop owned by ${role}; drop role ${role}`));
  source.location += `${source.location.includes("?") ? "&" : "?"}options=-c%20role%3D${role}`;
  const { yaml, omissions } = await source.import({ write: true });
  expect(parse(yaml).entities.open.tools).toEqual(["get", "search", "update"]);
  expect(omissions).toEqual([
    "`half.pay` is left out: it may not be read by this user",
    "`shut` is left out: it may not be read by this user",
    "`half` has no tool to create, update or delete: the database would refuse it",
    "`open` has no tool to create or delete: the database would refuse it",
  ]);
  expect(await source.differences()).toEqual([]);
});

test("an unknown or empty schema is refused", async () => {
  await expect(shop.import({ schema: "publik" })).rejects.toMatchObject({
    message: "the database has no schema `publik`",
    hint: "did you mean `public`?",
  });
  await expect((await sourceOf("postgres", "select 1")).import()).rejects.toThrow(/has no tables/);
});

test.each([
  ["hunter2", /^cannot connect to PostgreSQL: /],
  ["hun/ter2", /URL is not valid/],
  ["hun#ter2", /URL is not valid/],
])("a server that hangs up is reported without the password %s", async (password, message) => {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const url = `postgres://me:${password}@127.0.0.1:${server.address().port}/shop`;
  const error = await importInto(new Project(), importDatabase, url).catch((it) => it);
  expect(error).toBeInstanceOf(CannotRunError);
  expect(error.message).toMatch(message);
  expect(`${error.message} ${error.hint}`).not.toMatch(/hun|ter2/);
});
