import { sql } from "kysely";
import { expect, test } from "vitest";
import { SqliteConnection } from "../../src/runtime/engines/sqlite/connection.js";
import { SqliteDriver } from "../../src/runtime/engines/sqlite/driver.js";

/** Past the size at which everything is quick. */
function large(more = "") {
  const driver = new SqliteDriver();
  driver.script(`
    create table teams (id integer primary key, name text);
    create table people (id integer primary key, team_id integer, tags text, "where" text);
    create table padding as select zeroblob(2000000);
    insert into teams values (1, 'where');
    insert into people values (1, 1, '["a"]', 'where'); ${more}`);
  return driver;
}

const run = (driver, text) => driver.timeBox.run({ text, parameters: [] })?.rows;

test.for([
  `select 1 from people where id = 1`,
  `select 1 from people where "where" = 'where' order by tags`,
  `select count(*) from (select 1 from people where true limit 10)`,
  `select 1 from people left join teams on teams.id = team_id where tags is not null or team_id = 2`,
  `select 1 from people where exists (select 1 from json_each(tags) where value = 'a')`,
])("it runs here: %s", (text) => {
  expect(run(large(), text)).toEqual([[1n]]);
});

test.for([
  `select count(*) from people`,
  `select 1 from people`,
  `select 1 from teams left join people on people.team_id = teams.id where true`,
])("a scan that could not be stopped is left to a helper: %s", (text) => {
  expect(run(large(), text)).toBeUndefined();
});

test("an insert runs here, unless its foreign keys would scan", () => {
  const driver = large(`
    create table orders (id integer primary key autoincrement);
    create table lines (order_id integer references orders deferrable initially deferred)`);
  expect(run(driver, "insert into orders values (null) returning id")).toBeUndefined();
  driver.script("create index own on lines (order_id)");
  const indexed = new SqliteDriver(driver.native.serialize());
  expect(run(indexed, "insert into orders values (null) returning id")).toEqual([[1n]]);
});

test("views, and writes beside a user's trigger, are left to a helper", () => {
  const driver = large(`create view "All" as select 1 as one;
    create trigger own after update on teams begin select 1; end`);
  expect(run(driver, `select one from "all" where true`)).toBeUndefined();
  expect(run(driver, `update teams set name = 'a' where id = 1`)).toBeUndefined();
  expect(run(driver, `select name from teams where id = 1`)).toEqual([["where"]]);
});

test("a scan is given up when its time is over", () => {
  const driver = large(`
    with recursive n(i) as (select 2 union all select i + 1 from n limit 100000)
    insert into people (id) select i from n`);
  const text = `select 1 from people as a where exists (select 1 from people as b where a.id + b.id < 0)`;
  expect(run(driver, text)).toBeUndefined();
});

test("a burst of reads ends with its call", async () => {
  const connection = new SqliteConnection();
  const call = { signal: AbortSignal.timeout(1) };
  const counting = sql`with recursive n(i) as (select 1 union all select i + 1 from n limit 10000) select count(*) from n`;
  const reads = Array.from({ length: 1000 }, () => connection.query(counting, call));
  expect((await Promise.allSettled(reads)).at(-1)).toMatchObject({ status: "rejected" });
  await connection.close();
});
