import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { importDatabase } from "../../src/import/database/database.js";
import { textOf } from "../../src/runtime/values/json.js";
import { importInto } from "../support/import.js";
import { freshDatabase, realPostgres, runSql } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serve } from "../support/server.js";

const schema = `
  create schema app;
  create function public.shout(text) returns text language sql as 'select upper($1)';
  create table public.events (id integer, title text);
  create table app.events (
    id serial primary key, title text not null, made timestamp default now(), due timestamptz, day date);
  create function app.tidy() returns trigger language plpgsql as $$ begin
    new.title := shout(new.title); new.day := '05/04/2026'::text::date; return new;
  end $$;
  create trigger tidy before insert on app.events for each row execute function app.tidy();

  create table app.vehicles (id serial primary key, name text not null);
  create table app.trucks (axles integer, primary key (id)) inherits (app.vehicles);
  insert into app.vehicles values (1, 'car'), (2, 'bus');
  insert into app.trucks values (1, 'lorry', 3);

  create table app.animals (id serial primary key, name text not null);
  create table app.dogs (breed text) inherits (app.animals);
  insert into app.animals (name) values ('cat');
  insert into app.dogs (name) values ('Rex');

  create table app.orders (id integer primary key, name text);
  create table app.old_orders () inherits (app.orders);
  insert into app.orders values (1, 'new');
  insert into app.old_orders values (1, 'old');

  create table app.logs (id integer primary key);
  create table app.logs_a () inherits (app.logs);
  create table app.logs_b () inherits (app.logs);
  insert into app.logs_a values (1);
  insert into app.logs_b values (1);

  create table app.readings (id bigint generated always as identity, day date, value integer, primary key (id, day))
    partition by range (day);
  create table app.readings_all partition of app.readings default;
  create table app.visits (day date, id serial, page text, primary key (day, id));`;

const own = { timezone: "America/Los_Angeles", datestyle: "SQL, DMY" };

let database, project, imported;
beforeAll(async () => {
  database = await freshDatabase();
  // They are set before a pooler has opened any session there. PGlite has one session for good.
  const scope = realPostgres ? `alter database ${/test_\w+/.exec(database)[0]} set` : "set";
  for (const [setting, value] of Object.entries(own))
    await runSql(realPostgres ?? database, `${scope} ${setting} = '${value}'`);
  await runSql(database, schema);
  project = new Project();
  imported = await importInto(project, importDatabase, database, { schema: "app", write: true });
  await project.generate();
});

const served = () => serve(project, "s", { storage: "postgres", database });

test("defaults and triggers have the database's zone, order of dates and search path", async () => {
  const server = await served();
  const due = "2026-03-01T07:30:00.123456Z";
  const created = await server.call("create_event", { title: "launch", due });
  expect(created).toMatchObject({ title: "LAUNCH", day: "2026-04-05", due });
  const [[hoursOff]] = await runSql(
    database,
    `select round(extract(epoch from '${textOf(created.made)}' - (now() at time zone '${own.timezone}')) / 3600)::int`,
  );
  expect(hoursOff).toBe(0);
  await runSql(database, "update app.events set due = '1850-01-01 00:00:00Z'");
  expect(await server.call("get_event", { event_id: created.id })).toMatchObject({
    due: expect.stringMatching(/^1850-01-01T00:00:00(?:\.000)?Z$/),
  });
});

test("a table that the schema has lost is not taken from another", async () => {
  const server = await served();
  await runSql(database, "alter table app.events rename to moved");
  try {
    await runSql(
      database,
      "alter table public.events add made timestamp, add due timestamptz, add day date",
    );
    expect(await server.failure("search_events")).toMatch(/^internal/);
    await expect(open(project, "s", { storage: "postgres", database })).rejects.toThrow(
      "there is no table events",
    );
  } finally {
    await runSql(database, "alter table app.moved rename to events");
  }
});

test("a key that a child table has too means the parent's own row", async () => {
  const server = await served();
  const names = async (tool) => (await server.all(tool, { limit: 1 })).map(({ name }) => name);
  await server.call("update_vehicle", { vehicle_id: 1, name: "coupé" });
  expect(await names("search_vehicles")).toEqual(["coupé", "bus"]);
  await server.call("delete_vehicle", { vehicle_id: 1 });
  expect(await names("search_trucks")).toEqual(["lorry"]);
  expect([await names("search_orders"), await names("search_old_orders")]).toEqual([
    ["new"],
    ["old"],
  ]);
  expect(imported.omissions).toContain(
    "`vehicles` is read without the tables that inherit from it, as its key does not cover them",
  );
});

test("children whose keys come from the parent's sequence stay among its rows", async () => {
  const animals = await (await served()).all("search_animals", { limit: 1 });
  expect(animals.map(({ name }) => name)).toEqual(["cat", "Rex"]);
});

test("paging loses no row to a key that a child comes to repeat later", async () => {
  const server = await served();
  await runSql(database, "insert into app.dogs (id, name) values (2, 'Twin')");
  const animals = await server.all("search_animals", { limit: 2 });
  expect(animals.map(({ name }) => name).sort((a, b) => a.localeCompare(b))).toEqual([
    "cat",
    "Rex",
    "Twin",
  ]);
  expect(await server.failure("search_animals", { limit: 1, sort: "-id" })).toMatch(
    /^conflict: Several animal records share one key/,
  );
});

test("a key that repeats among partitions is no key", async () => {
  expect(parse(imported.yaml).entities.log.key).toEqual([]);
  expect(await (await served()).all("search_logs", { limit: 1 })).toEqual([{ id: 1 }, { id: 1 }]);
});

test("the database numbers a row whose key has other parts too", async () => {
  const server = await served();
  const day = "2026-03-01";
  for (const id of [1, 2]) {
    expect(await server.call("create_reading", { day, value: 5 })).toEqual({ id, day, value: 5 });
    expect(await server.call("create_visit", { day })).toEqual({ id, day });
  }
  expect(await server.call("update_reading", { reading_id: 2, day, value: 6 })).toEqual({
    id: 2,
    day,
    value: 6,
  });
});
