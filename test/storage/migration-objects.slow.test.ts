import { describe, expect, test } from "vitest";
import { statementsOf } from "../../src/runtime/schema/sql-tokens.js";
import { Evolving } from "../support/evolving.js";

const item = (fields, rest = {}) => ({ item: { fields, ...rest } });
const base = { name: "string", size: "integer?" };

/** A record, and beside it another program's column, index, trigger, view and foreign key. */
async function shared(storage, entities = item(base)) {
  const it = await Evolving.on(storage, entities);
  await it.store.item.create({ name: "a", size: 1 });
  await it.sql(`
    alter table items add column Rating integer default 3 check (Rating > 0);
    update items set Rating = 5;
    create index my_index on items (Rating, name);
    create view my_view as select id, name, Rating from items;
    create table theirs (item bigint references items);
    insert into theirs values (1)`);
  await it.addTrigger("items", "Rating");
  return it;
}

async function expectKept(it, record, entity = "item", table = "items") {
  expect(await it.objects()).toEqual(["my_index", "my_trigger", "my_view"]);
  await it.store[entity].create(record);
  expect(await it.sql("select * from my_view order by 1")).toEqual([
    ["1", "a", "5"],
    ["2", "b", "3"],
  ]);
  expect(await it.sql("select * from log")).toEqual([["3"]]);
  await expect(it.sql(`update ${table} set Rating = 0`)).rejects.toThrow(/check constraint/i);
  await expect(it.sql("insert into theirs values (9)")).rejects.toThrow(/foreign key/i);
}

async function expectRefusal(it, change, ...words) {
  const before = await it.dump();
  const message = await change().then(() => "It was applied", String);
  for (const word of ["nothing was changed", ...words]) expect(message).toContain(word);
  expect(await it.dump()).toEqual(before);
}

/** Puts the SQL that the first release wrote for a change in place of today's. */
function asReleased(it, entities, sql, ...allowed) {
  const drops = it.generate(entities, ...allowed).match(/^drop index .*\n/gm) ?? [];
  it.project.write({ [`${it.folder}/${it.migrations.at(-1).name}.sql`]: drops.join("") + sql });
  return () => it.change(entities);
}

const keyName = (it) => /"items_key_\w+"/.exec(it.migrations[0].sql)[0];

describe.for(["sqlite", "postgres"])("on %s, another program's objects", (storage) => {
  test("survive a field becoming optional", async () => {
    const it = await shared(storage);
    await it.change(item({ ...base, name: "string?" }));
    await expectKept(it, { name: "b" });
  });

  test("keep a column that is named like a kind of constraint", async () => {
    const it = await shared(storage);
    await it.sql("alter table items add column exclude integer; update items set exclude = 1");
    await it.change(item({ ...base, name: "string?" }));
    expect(await it.sql("select exclude from items")).toEqual([["1"]]);
  });

  test("follow a renamed field and entity, while another field is dropped", async () => {
    const it = await shared(storage);
    await it.change(
      {
        thing: { renamedFrom: "item", fields: { title: { type: "string?", renamedFrom: "name" } } },
      },
      "thing.size",
    );
    await expectKept(it, { title: "b" }, "thing", "things");
  });

  test.for([
    ["create view my_sizes as select size from items", "my_sizes"],
    ["create index my_sizes on items (name, size)", "my_sizes"],
    ["alter table items add column twice bigint generated always as (size * 2) KIND", "twice"],
  ])("stop the drop of a column that they use: %s", async ([statement, name]) => {
    const it = await shared(storage);
    await it.sql(statement.replace("KIND", storage === "sqlite" ? "virtual" : "stored"));
    await expectRefusal(it, () => it.change(item({ name: "string" }), "item.size"), name);
  });

  test("stop the drop of a column that their trigger reads", async () => {
    const it = await Evolving.on(storage, item(base));
    await it.addTrigger("items", "size");
    await expectRefusal(it, () => it.change(item({ name: "string" }), "item.size"), "my_trigger");
  });

  test.for([
    ["create view my_old as select name from olds", "my_old"],
    ["create table notes (old bigint references olds)", "notes"],
  ])("stop the drop of a table that they use: %s", async ([statement, name]) => {
    const linked = {
      ...item({ ...base, old: { ref: "old", optional: true } }),
      old: { fields: base },
    };
    const it = await Evolving.on(storage, linked);
    await it.sql(statement);
    await expectRefusal(it, () => it.change(item(base), "old", "item.old"), name);
    await it.sql(`drop ${statement.split(" ").slice(1, 3).join(" ")}`);
    await it.open();
    expect(Object.keys((await it.dump()).rows)).not.toContain("olds");
  });

  test("stop a change of the key that they refer to", async () => {
    const it = await shared(storage, item({ ...base, size: "integer" }));
    const keyed = item({ id: "integer", ...base, size: "integer" }, { key: "size" });
    await expectRefusal(it, () => it.change(keyed), "theirs");
  });

  test("are not taken over by a new field of the same name", async () => {
    const it = await shared(storage);
    await expectRefusal(
      it,
      () => it.change(item({ ...base, name: "string?", rating: "integer?" })),
      "mcpgen did not create that column",
    );
  });

  test("survive when a migration by hand has made them", async () => {
    const it = await Evolving.on(storage, item(base));
    it.project.write({
      [`${it.folder}/0002_ours.sql`]: `alter table "items" add column "extra" text; create index my_index on items (extra); insert into items (name, extra) values ('a', 'b;c');`,
    });
    await it.change(item({ ...base, name: "string?" }));
    expect([await it.objects(), await it.sql("select extra from items")]).toEqual([
      ["my_index"],
      [["b;c"]],
    ]);
  });
});

describe("a pending migration of the first release", () => {
  const rebuild = (columns, values) => `create table "_mcpgen_new" (
  "id" integer primary key autoincrement,
  ${columns}
);

insert into sqlite_sequence select '_mcpgen_new', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_new" select
  "items"."id",
  ${values}
from "items";

drop table "items";

alter table "_mcpgen_new" rename to "items";
`;

  test("rebuilds a SQLite table with them, through its renames and drops", async () => {
    const it = await shared("sqlite");
    const next = item({ title: { type: "string?", renamedFrom: "name" }, note: "string?" });
    await asReleased(
      it,
      next,
      rebuild('"title" text,\n  "note" text', '"items"."name",\n  null'),
      "item.size",
    )();
    expect(await it.sql("select * from items")).toEqual([["1", "a", null, "5"]]);
    await expectKept(it, { title: "b" });
  });

  test("is refused on SQLite where it drops a column that they use", async () => {
    const it = await shared("sqlite");
    await expectRefusal(
      it,
      asReleased(
        it,
        item({ size: "integer?" }),
        rebuild('"size" integer', '"items"."size"'),
        "item.name",
      ),
      "my_index",
    );
  });

  test("makes a PostgreSQL key again without dropping their foreign key", async () => {
    const it = await shared("postgres");
    const sql = `alter table "items" drop constraint if exists ${keyName(it)} cascade;
      alter table "items" rename column "name" to "title";
      alter table "items" add constraint ${keyName(it)} primary key ("id");`;
    await asReleased(
      it,
      item({ title: { type: "string", renamedFrom: "name" }, size: "integer?" }),
      sql,
    )();
    await expectKept(it, { title: "b" });
  });

  test("does not cascade to their PostgreSQL view", async () => {
    const it = await Evolving.on("postgres", { ...item(base), old: { fields: base } });
    await it.sql("create view my_old as select name from olds");
    await expectRefusal(
      it,
      asReleased(it, item(base), 'drop table "olds" cascade;', "old"),
      "my_old",
    );
  });
});

test("a rebuild by hand keeps another program's index, and is refused where it would lose its column", async () => {
  const it = await Evolving.on("sqlite", item(base));
  await it.sql("create index my_index on items (size); alter table items add column theirs");
  it.project.write({
    [`${it.folder}/0002_ours.sql`]: `CREATE TABLE next (id INTEGER PRIMARY KEY, name TEXT, size INTEGER);
      INSERT INTO next SELECT id, name, size FROM items; DROP TABLE items; ALTER TABLE next RENAME TO items;`,
  });
  await expectRefusal(it, () => it.change(item(base)), "the column theirs");
  await it.sql("alter table items drop column theirs");
  await it.open();
  expect(await it.objects()).toEqual(["my_index"]);
});

test("a script is split only at the semicolons between statements", () => {
  const statements = [
    `insert into "a;b" values ('c;''d', E'e\\';f', [g;h])`,
    "create trigger t after insert on a begin select case when new.end then 1 end; delete from b; end",
    "create function f() returns void language plpgsql as $x$ begin perform $$;$$; end $x$",
    "create function g() returns int begin atomic select 1; end",
    "create rule r as on insert to a do (notify a; notify b)",
  ];
  expect(statementsOf(`-- a;\n${statements.join("; /* ; */\n")};;`)).toEqual(statements);
});
