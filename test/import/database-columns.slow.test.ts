import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { importDatabase } from "../../src/import/database/database.js";
import { identifySource } from "../../src/import/source.js";
import { textOf } from "../../src/runtime/values/json.js";
import { Disk } from "../../src/workspace/disk.js";
import { sourceOf } from "../fixtures/database/sources.js";
import { importInto } from "../support/import.js";
import { freshDatabase, realPostgres, runSql } from "../support/postgres.js";
import { Project } from "../support/project.js";

describe("an sqlite: URL", () => {
  const project = new Project({ "my data/shop.db": "x" });
  const file = project.path("my data/shop.db");
  const identify = (url) => identifySource(url, project.root, new Disk());

  test.for([
    "sqlite://{file}",
    "sqlite:///{file}",
    "sqlite:///my data/shop.db",
    "sqlite://./my%20data/shop.db?mode=ro",
    "sqlite:my data/shop.db",
    "SQLite+aiosqlite:///./my data/shop.db",
  ])("%s means the file", async (url) => {
    expect(await identify(url.replace("{file}", file))).toEqual({
      kind: "database",
      location: file,
      name: "shop",
    });
  });

  test("is refused if it fits no file, or two", async () => {
    await expect(identify("sqlite:///absent.db")).rejects.toThrow(
      `there is no database file at ${project.path("absent.db")} or /absent.db`,
    );
    project.write({ [project.path("twin.db")]: "x", "twin.db": "x" });
    await expect(identify(`sqlite://${project.path("twin.db")}`)).rejects.toThrow(
      "the URL could mean",
    );
  });
});

test("money is a decimal that is read, filtered, sorted, summed and written", async () => {
  const source = await sourceOf(
    "postgres",
    `create table items (id serial primary key, price money, history money[]);
     insert into items (price, history) values (1234.5, '{1000.5}'), (-3, null), (99.99, null), (null, null)`,
  );
  const { yaml, omissions } = await source.import({ write: true, tools: "both" });
  expect(parse(yaml).entities.item.fields).toMatchObject({
    price: { type: "decimal?", scale: 2 },
    history: { type: "decimal?", scale: 2, list: true },
  });
  expect([omissions, await source.differences()]).toEqual([[], []]);
  const server = await source.serve();
  const item = { price: "200.05", history: ["2000.00", "0.10"] };
  expect(await server.call("create_item", item)).toEqual({ id: 5, ...item });
  expect(await server.call("get_item", { item_id: 1 })).toEqual({
    id: 1,
    price: "1234.50",
    history: ["1000.50"],
  });
  const prices = async (filters) =>
    (await server.all("search_items", { sort: "price", limit: 1, ...filters })).map(
      (it) => it.price,
    );
  expect(await prices()).toEqual(["-3.00", "99.99", "200.05", "1234.50", undefined]);
  expect(await prices({ min_price: "99.991" })).toEqual(["200.05", "1234.50"]);
  expect((await server.call("query", { sql: "select sum(price) from items" })).rows).toEqual([
    ["1531.54"],
  ]);
  expect(await server.failure("create_item", { price: "1.005" })).toContain("invalid_input");
});

describe.for<[string, string, (hex: string) => string]>([
  ["sqlite", "blob", (hex: string) => `x'${hex}'`],
  ["postgres", "bytea", (hex: string) => `'\\x${hex}'`],
])("on %s", ([engine, type, literal]) => {
  // The last of these is also valid UTF-8.
  const ids = [
    "00ff0000-0000-4000-8000-0000000000fe",
    "ffffffff-0000-0000-0000-000000000001",
    "61616161-6161-6161-6161-616161616161",
  ];
  const [a, b, c] = ids.map((it) => literal(it.replaceAll("-", "")));

  test("a key of 16 bytes is a UUID that finds, joins and writes its record", async () => {
    const source = await sourceOf(
      engine,
      `create table teams (id ${type} primary key, name text not null, logo ${type});
       create table players (id integer primary key, name text not null, team_id ${type} references teams);
       create table coaches (id integer primary key, team_id ${type} references teams);
       insert into teams values (${a}, 'a', ${a}), (${b}, 'b', null), (${c}, 'c', null);
       insert into players values (1, 'p', ${b}), (2, 'q', null)`,
    );
    const { yaml, omissions } = await source.import({ write: true, tools: "both" });
    expect(parse(yaml).entities).toMatchObject({
      team: { fields: { id: "uuid", logo: "bytes?" } },
      player: { fields: { team_id: { ref: "team" } } },
      coach: { fields: { team_id: { ref: "team" } } },
    });
    expect([omissions, await source.differences()]).toEqual([[], []]);
    const server = await source.serve();
    const rows = async (sql) => (await server.call("query", { sql })).rows;
    for (const id of ids)
      expect(await server.call("get_team", { team_id: id.toUpperCase() })).toMatchObject({ id });
    expect((await server.all("search_teams", { limit: 1 })).map(({ id }) => id)).toEqual(
      [...ids].sort(),
    );
    expect(await server.all("search_players", { team_id: ids[1] })).toMatchObject([
      { id: 1, "team.name": "b" },
    ]);
    expect(
      await rows(
        `select t.id, p.team_id from teams t join players p on p.team_id = t.id where t.id = '${ids[1]}'`,
      ),
    ).toEqual([[ids[1], ids[1]]]);
    expect(
      await rows(`select name from teams where id in ('${ids[0]}', '${ids[2]}') order by id`),
    ).toEqual([["a"], ["c"]]);
    expect(
      await rows("select t.name from players p left join teams t on t.id = team_id order by p.id"),
    ).toEqual([["b"], [null]]);
    expect(
      await rows(`select name from teams where id <> '${ids[0]}' and id > '${ids[2]}'`),
    ).toEqual([["b"]]);
    expect(await rows("select name from teams where id in (select team_id from players)")).toEqual([
      ["b"],
    ]);
    expect(
      await rows(
        "select name from teams join (select team_id from players group by 1) p on p.team_id = id",
      ),
    ).toEqual([["b"]]);
    expect(
      await rows("select count(*) from teams t join players p on t.id::text = p.name"),
    ).toEqual([[0]]);
    expect(await rows("select name from teams order by id desc limit 2")).toEqual([["b"], ["c"]]);
    const parents = await server.store.teams.search({
      where: [["players.name", "eq", "p"]],
      fields: ["name", "players.name"],
    });
    expect(parents.items).toMatchObject([{ name: "b" }]);

    const id = "12345678-0000-4000-8000-000000000000";
    await server.call("create_team", { team_id: id, name: "d" });
    expect(await server.failure("create_team", { team_id: id, name: "e" })).toContain("conflict");
    await server.store.coaches.create({ id: 1, team_id: id });
    await server.call("update_player", { player_id: 2, team_id: id });
    expect(await server.failure("delete_team", { team_id: id })).toContain("conflict");
    await server.call("delete_team", { team_id: ids[0] });
    expect(await rows("select name from coaches join teams on teams.id = team_id")).toEqual([
      ["d"],
    ]);
    await source.run(`delete from coaches where team_id = ${literal(id.replaceAll("-", ""))}`);
    expect(await rows("select count(*) from coaches")).toEqual([[0]]);
  });
});

test("a query joins blob keys through their index", async () => {
  // Without the index, the 400 million comparisons exceed a call's time limit.
  const source = await sourceOf(
    "sqlite",
    `create table teams (id blob primary key); create table players (id integer primary key, team_id blob references teams);
     with recursive n (i) as (select 1 union all select i + 1 from n where i < 20000) insert into teams select randomblob(16) from n;
     insert into players (team_id) select id from teams`,
  );
  await source.import({ tools: "query" });
  const sql = "select count(*) from players p join teams t on t.id = p.team_id";
  expect((await (await source.serve()).call("query", { sql })).rows).toEqual([[20_000]]);
});

test("the server makes a blob key whose default is 16 random bytes", async () => {
  const source = await sourceOf(
    "sqlite",
    "create table notes (id blob primary key default (randomblob(16)), name text)",
  );
  await source.import({ write: true });
  const { id } = await (await source.serve()).call("create_note", { name: "n" });
  const database = new Sqlite(source.location);
  expect(database.prepare("select id from notes").pluck().get()).toEqual(
    Buffer.from(id.replaceAll("-", ""), "hex"),
  );
  database.close();
});

test.for(["", "vacuum"])(
  "a missing module's tables are left out, and the user's own are kept %s",
  async (last) => {
    const project = new Project();
    const virtual = (name, module) =>
      `insert into sqlite_schema values ('table', '${name}', '${name}', 0, 'CREATE VIRTUAL TABLE ${name} USING ${module}(x)');`;
    const tables = (...names) =>
      names.map((it) => `create table "${it}" (id integer primary key, x);`).join("");
    const database = new Sqlite(project.path("a.db"))
      .unsafeMode()
      .exec("pragma writable_schema = on");
    database.exec(
      virtual("docs", "vec0") +
        tables("docs_info", "docs_chunks", "docs_vector_chunks00", "docs_archive"),
    );
    database.exec(
      virtual("odd", "unheard") + tables(last ? "odd_data" : "odd_leaves", "people", "odd_jobs"),
    );
    database
      .exec(`create virtual table pages using fts5(x); ${tables("pages_info")} ${last}`)
      .close();
    const { yaml, omissions } = await importInto(project, importDatabase, "a.db");
    expect(Object.keys(parse(yaml).entities)).toEqual([
      "docs_archive",
      "odd_job",
      "page",
      "pages_info",
      "person",
    ]);
    expect(omissions[0]).toBe(
      "`docs` is left out: it cannot be read: no such module: vec0; its data in `docs_info`, `docs_chunks` and `docs_vector_chunks00` is left out too",
    );
  },
);

describe("a timestamp without a zone", () => {
  const posts =
    "create table posts (id serial primary key, title text, created_at timestamp not null default now(), updated_at timestamp(6) not null)";

  test("is filled in like one with a zone", async () => {
    const source = await sourceOf(
      "postgres",
      `set local timezone = 'UTC'; ${posts.replace(" default now()", "")}`,
    );
    expect(parse((await source.import({ write: true })).yaml).entities.post.fields).toMatchObject({
      created_at: { auto: "created", zone: false },
      updated_at: { auto: "updated", zone: false },
    });
    expect(await source.differences()).toEqual([]);
    const before = Date.now();
    const { created_at: time } = await (await source.serve()).call("create_post", { title: "t" });
    expect(Date.parse(`${textOf(time)}Z`)).toBeGreaterThanOrEqual(before);
    expect(Date.parse(`${textOf(time)}Z`)).toBeLessThanOrEqual(Date.now());
  });

  test.runIf(realPostgres).for<[string, object]>([
    ["UTC", { auto: "created", zone: false }],
    ["Europe/London", { type: "datetime?", zone: false }],
  ])("with the default now() in %s is imported as %j", async ([zone, field]) => {
    const url = await freshDatabase();
    await runSql(
      url,
      `${posts}; do $$ begin execute format('alter database %I set timezone = %L', current_database(), '${zone}'); end $$`,
    );
    const { yaml } = await importInto(new Project(), importDatabase, url, { write: true });
    expect(parse(yaml).entities.post.fields.created_at).toEqual(field);
  });
});
