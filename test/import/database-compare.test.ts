import { describe, expect, test } from "vitest";
import { sourceOf } from "../fixtures/database/sources.js";

const columns = {
  id: "id integer primary key",
  name: "name text not null",
  size: "size text check (size in ('s', 'm'))",
  count: "count integer",
  shelf: "shelf_id integer references shelves (id)",
};

/** What differs once the table, imported as above, has these columns in their place. */
async function after(type, changes, { write = true, later = "" } = {}) {
  const table = (parts) => `create table items (${Object.values(parts).filter(Boolean).join()})`;
  const source = await sourceOf(
    type,
    `create table shelves (id integer primary key); ${table(columns)}`,
  );
  await source.import({ write });
  await source.run(`drop table items; ${table({ ...columns, ...changes })}; ${later}`);
  const lines = source.project.read("specs/s.yaml").split("\n");
  // Each finding starts with the key on its line.
  return (await source.differences()).map((it) =>
    it.replace(/^\d+/, (line) => lines[line - 1].trim().split(":")[0]),
  );
}

describe.each(["sqlite", "postgres"])("on %s", (type) => {
  test.each([
    [{}, []],
    [
      { name: "names text" },
      [
        "fields database-difference: `items.names` is not in the spec; add `names: string?`",
        "name database-drift: `items` has no column `name` that can be read; write `column: names`",
      ],
    ],
    [
      { more: '"Due Date" date not null' },
      [
        "fields database-drift: `items.Due Date` needs a value, which `create_item` does not give; add `due_date: { type: date, column: Due Date }`",
      ],
    ],
    [
      { name: "name text" },
      [
        "name database-drift: `items.name` may be null, and the field is required; add `optional: true`",
      ],
    ],
    [
      { count: "count integer not null" },
      [
        "count database-drift: `items.count` needs a value, which `create_item` may not give; make the field required",
      ],
    ],
    [
      { size: "size text check (size in ('s', 'm', 'l'))" },
      [
        "size database-drift: `items.size` also allows `l`, which does not fit the field's enum; write `size: { enum: [ s, m, l ], optional: true }`",
      ],
    ],
    [
      { size: "size text check (size in ('s'))" },
      ["size database-drift: `items.size` does not allow `m`; take that out of `enum`"],
    ],
    [
      { count: "count integer generated always as (length(name)) stored" },
      [
        "count database-drift: the database computes `items.count`, and `create_item` writes it; add `readOnly: true` and `optional: true`",
      ],
    ],
    [
      { shelf: `${columns.shelf} on delete cascade` },
      [
        "shelf_id database-difference: the database's rule for `items.shelf_id` on delete is cascade; write `onDelete: cascade`",
      ],
    ],
  ])("%j", async (changes, findings) => {
    expect(await after(type, changes)).toEqual(findings);
  });

  test("a required column blocks nothing where no tool creates", async () => {
    expect(await after(type, { more: "due date not null" }, { write: false })).toEqual([
      "fields database-difference: `items.due` is not in the spec; add `due: date`",
    ]);
  });

  test("a key that is not unique", async () => {
    const changes = { id: "id integer not null", name: "name text not null primary key" };
    expect(await after(type, changes, { write: false })).toEqual([
      "item database-drift: no constraint keeps `items.id` unique; write `key: name`",
    ]);
  });

  test("a renamed table", async () => {
    expect(await after(type, {}, { later: "alter table items rename to item" })).toEqual([
      "item database-drift: the table `items` does not exist; did you mean `item`?",
    ]);
  });

  test("a type that cannot hold the field", async () => {
    const later = "insert into items (id, name, count) values (1, 'a', 'many')";
    expect(await after(type, { count: "count text" }, { later })).toEqual([
      `count database-drift: \`items.count\` holds "many", which does not fit the field's integer; write \`count: string?\``,
    ]);
  });

  test("a key that is given to a view is judged by its rows", async () => {
    const source = await sourceOf(
      type,
      "create table t (n integer); insert into t values (1), (2); create view vs as select n from t",
    );
    await source.import({ only: ["vs"] });
    source.project.replace("specs/s.yaml", /key: \[\](.*)integer\?/s, "key: n$1integer");
    expect(await source.differences()).toEqual([]);
    await source.run("insert into t values (1), (null)");
    expect(await source.differences()).toEqual([
      expect.stringContaining("database-drift: some rows share their `vs.n`"),
      expect.stringContaining("database-drift: `vs.n` may be null"),
    ]);
  });
});

test("a stray value in SQLite is only a warning", async () => {
  const later = "insert into items (name, count) values ('a', 1), ('b', 2), ('c', 'n/a')";
  expect(await after("sqlite", {}, { later })).toEqual([
    expect.stringMatching(/^count database-difference: `items.count` holds "n\/a"/),
  ]);
});

test("an int8 that has outgrown an integer", async () => {
  const later = "insert into items (id, name, count) values (1, 'a', 9007199254740993)";
  expect(await after("postgres", { count: "count int8" }, { later })).toEqual([
    expect.stringMatching(/^count database-drift: .*9007199254740993.*write `count: bigint\?`/),
  ]);
});

test.each([
  ["count date", "database-drift: `items.count` is date"],
  ["count integer[]", "database-drift: `items.count` is integer[]"],
  ["count text", "database-difference: `items.count` is text"],
])("an integer that has become `%s` in PostgreSQL", async (count, finding) => {
  expect(await after("postgres", { count })).toEqual([expect.stringContaining(finding)]);
});

test("a text that PostgreSQL's server reads by its meaning differs in nothing", async () => {
  const later = "insert into items (id, name, count) values (1, 'a', '12')";
  expect(await after("postgres", { count: "count text" }, { later })).toEqual([]);
});

test("a spec for both databases is compared with SQLite whatever its PostgreSQL schema", async () => {
  const source = await sourceOf("sqlite", "create table items (id integer primary key)");
  await source.import();
  const spec = source.project.read("specs/s.yaml");
  source.project.write({
    "specs/s.yaml": spec.replace("type: sqlite,", "type: [sqlite, postgres], schema: sales,"),
  });
  expect(source.project.read("specs/s.yaml")).toContain("schema: sales");
  expect(await source.differences()).toEqual([]);
});
