import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { Client } from "../../src/runtime/engines/mysql/client.js";
import { sourceOf } from "../fixtures/database/sources.js";
import { isMariaDb, realMysql, runMysql } from "../support/mysql.js";
import { Project } from "../support/project.js";
import { open, serve, serveOpened } from "../support/server.js";

const tables = `
  set sql_mode = '', time_zone = '+00:00';
  create table teams (code varchar(9) character set latin1 primary key, title varchar(20) comment 'As on the door') comment 'Who works together';
  create table people (
    id bigint unsigned auto_increment primary key,
    name varchar(40) character set utf8mb3 not null,
    team_code varchar(9) character set latin1,
    level enum('senior', 'it''s', 'junior') not null default 'junior',
    is_active tinyint(1) not null default 1,
    stars tinyint(1),
    is_admin bit(1) not null default b'0',
    token bigint unsigned,
    weight float,
    pay decimal(8, 2),
    born date not null default '0000-00-00',
    seen_at timestamp(3) null,
    made_at datetime not null default current_timestamp,
    shout varchar(40) as (upper(name)) virtual,
    extra json,
    index (name), index (seen_at),
    foreign key (team_code) references teams (code) on delete set null);
  create table devices (id binary(16) primary key, label char(5));
  create table visits (id integer primary key, page text) engine MyISAM;
  create view seniors as select id, name from people where level = 'senior';
  insert into teams values ('ops', 'Operations');
  insert into people (name, team_code, level, stars, token, weight, pay, born, seen_at, extra) values
    ('Bob', 'OPS', 'senior', 5, 18446744073709551615, 0.1, 10.5, '1990-05-01', '2026-10-25 00:30:00.25', '{"a": [1]}'),
    ('bob', 'ops', 'junior', 1, 18446744073709551614, 2.5, 2, '0000-00-00', '2026-10-25 01:30:00', null),
    ('Bób ', null, 'it''s', null, 3, null, null, '1990-00-00', null, null);
  insert into devices values (x'a0eebc999c0b4ef8bb6d6bb9bd380a11', 'abc'), (x'00eebc999c0b4ef8bb6d6bb9bd380a11', '0')`;

describe.runIf(realMysql)("on mysql, a database that something else owns", () => {
  async function imported() {
    const source = await sourceOf("mysql", tables);
    const { yaml, omissions } = await source.import({ write: true, tools: "both" });
    const server = await source.serve();
    const ids = async (query) =>
      (await server.store.people.search(query)).items.map(({ id }) => id);
    return { source, spec: parse(yaml), omissions, server, ids };
  }

  test("imports with no edit, and each value is shown as it is meant", async () => {
    const { source, spec, omissions, server } = await imported();
    expect(spec.storage).toEqual({ type: "mysql", url: { env: "DATABASE_URL" }, managed: false });
    expect(omissions.join()).toContain(
      "`visits` is only read: its storage engine has no transactions",
    );
    expect(await source.differences()).toEqual([]);
    const { items } = await server.store.people.search({
      select: [
        "level",
        "is_active",
        "stars",
        "is_admin",
        "token",
        "weight",
        "pay",
        "born",
        "seen_at",
        "shout",
        "extra",
        "team_code.title",
      ],
    });
    const common = { is_active: true, is_admin: false };
    expect(items).toMatchObject([
      {
        ...common,
        level: "senior",
        stars: 5,
        token: "18446744073709551615",
        weight: 0.1,
        pay: "10.50",
        born: "1990-05-01",
        seen_at: "2026-10-25T00:30:00.25Z",
        shout: "BOB",
        extra: { a: [1] },
        "team_code.title": "Operations",
      },
      { ...common, token: "18446744073709551614", pay: "2.00" },
      { level: "it's", born: "1990-00-00" },
    ]);
    expect(items[1]).not.toHaveProperty("born");
    expect(
      await server.call("get_device", { device_id: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" }),
    ).toMatchObject({ label: "abc" });
    expect(await server.all("search_devices", { limit: 1 })).toHaveLength(2);
    expect(await server.all("search_seniors")).toEqual([{ id: 1, name: "Bob" }]);

    await source.run(
      "set sql_mode = ''; alter table people drop column weight, add column age integer",
    );
    expect(await source.differences()).toEqual([
      expect.stringContaining("`people.age` is not in the spec"),
      expect.stringContaining("`people` has no column `weight`"),
    ]);
  });

  test("filters and groups are exact, whatever a collation or a conversion would allow", async () => {
    const { server, ids } = await imported();
    const where = (...filter) => ids({ filters: [filter] });
    expect([
      await where("name", "eq", "bob"),
      await where("name", "in", ["Bób", "😀"]),
      await where("name", "ne", "Bob"),
    ]).toEqual([[2], [], [2, 3]]);
    expect(await where("token", "eq", "18446744073709551614")).toEqual([2]);
    expect(await where("weight", "eq", 0.1)).toEqual([1]);
    expect(await where("seen_at", "lt", "2026-10-25T03:00:00+02:00")).toEqual([1]);
    expect(await where("born", "missing", true)).toEqual([2, 3]);
    expect(
      await server.store.people.search({ filters: [["born", "lt", "2000-01-01"]] }),
    ).toMatchObject({ total: 1, hint: expect.stringContaining("born are unreadable") });
    expect(await ids({ text: { words: "BOB", in: ["name"] } })).toEqual([1, 2, 3]);
    expect((await server.store.people.aggregate({ groupBy: ["name"] })).total).toBe(3);
    for (const [sort, order] of [
      ["level", [3, 2, 1]],
      ["-token", [1, 2, 3]],
      ["name", [1, 2, 3]],
      ["-seen_at", [2, 1, 3]],
    ]) {
      const paged = [];
      for (let cursor, more = true; more; more = cursor !== undefined) {
        const page = await server.store.people.search({ sort, limit: 1, cursor });
        [cursor] = [page.nextCursor, paged.push(page.items[0].id)];
      }
      expect({ sort, paged }).toEqual({ sort, paged: order });
    }
    const rows = async (sql) => (await server.call("query", { sql })).rows;
    expect(await rows("select id, id - 5 from people where name = 'bob'")).toEqual([[2, -3]]);
    expect(
      await rows("select label from devices where id > '10000000-0000-0000-0000-000000000000'"),
    ).toEqual([["abc"]]);
  });

  test("a role's rule does not let in a name that differs by case, accent or spaces", async () => {
    const { location: database } = await sourceOf("mysql", tables);
    const project = await new Project({
      "specs/s.yaml": `mcpgen: 1
name: s
storage: { type: mysql, managed: false }
entities:
  person:
    tools: [search]
    fields: { name: string }
    access: { self: { where: { name: { claim: sub } } } }
  device: { key: label, tools: [get], fields: { label: integer }, access: { self: all } }
`,
    }).generate();
    const opened = await open(project, "s", { storage: "mysql", database });
    const as = (sub) => serveOpened(opened, { role: "self", claims: { sub } });
    expect(await (await as("bob")).all("search_people")).toEqual([{ id: 2, name: "bob" }]);
    expect(await (await as("BOB")).all("search_people")).toEqual([]);
    // To MySQL, 'abc' is 0 too.
    expect(
      (await opened.backend.store.devices.search({ filters: [["label", "eq", 0]] })).items,
    ).toEqual([{ label: 0 }]);
    await expect(opened.backend.store.people.create({ name: "x" })).rejects.toThrow(
      "may not do this",
    );
  });

  test("a write keeps its instant, gets the database's own clock, and is refused where it would be changed", async () => {
    const { source, server } = await imported();
    const { id } = await server.call("create_person", {
      name: "Cy",
      seen_at: "2026-10-25T02:30:00.999+02:00",
    });
    expect(
      await runMysql(
        source.location,
        `select unix_timestamp(seen_at), abs(timestampdiff(minute, made_at, now())) < 10 from people where id = ${id}`,
      ),
    ).toEqual([["1792888200.999", 1]]);
    expect(await server.failure("create_person", { name: "😀" })).toMatch(
      /^invalid_input: The database refused/,
    );
    expect(await server.failure("create_team", { code: "OPS" })).toMatch(/^conflict/);
    await expect(server.store.visits.create({ id: 1 })).rejects.toThrow("has no transactions");
    expect(
      await runMysql(
        source.location,
        "select count(*) from people union all select count(*) from visits",
      ),
    ).toEqual([[4], [0]]);
  });

  test("a reference that differs from its key by case is that key's, in filters, joins and deletes", async () => {
    const { source, server, ids } = await imported();
    expect([
      await ids({ filters: [["team_code", "eq", "ops"]] }),
      await ids({ filters: [["team_code", "eq", "OPS"]] }),
    ]).toEqual([[1, 2], []]);
    const sql =
      "select t.code, count(p.id) from teams t left join people p on p.team_code = t.code group by 1";
    expect((await server.call("query", { sql })).rows).toEqual([["ops", 2]]);

    await source.run("delete from people where id = 2");
    const project = await new Project({
      "specs/s.yaml": `mcpgen: 1
name: s
storage: { type: mysql, managed: false }
entities:
  team: { key: code, tools: crud, fields: { code: string }, access: { lead: all } }
  person:
    tools: [search]
    fields: { team_code: { ref: team, optional: true, onDelete: clear } }
    access: { lead: { can: [read] } }
`,
    }).generate();
    const lead = await serve(project, "s", {
      storage: "mysql",
      database: source.location,
      role: "lead",
    });
    expect(await lead.failure("delete_team", { code: "ops" })).toMatch(/^forbidden/);
  });

  test("a user who may only read imports the same references", async () => {
    const source = await sourceOf("mysql", tables);
    source.location = source.location.replace("tester:tester", "reader:reader");
    const { yaml } = await source.import();
    expect(parse(yaml).entities.person.fields.team_code).toMatchObject({ onDelete: "clear" });
  });

  test("a check that lists values gives exactly those choices", async () => {
    // MySQL itself misreads a check that has an apostrophe or a backslash, under NO_BACKSLASH_ESCAPES.
    const marks = (await isMariaDb()) ? ['x"y', "it's", "a\\b"] : ['x"y', "z"];
    const listed = marks.map((it) => `'${it.replace(/['\\]/g, "$&$&")}'`).join();
    const source = await sourceOf(
      "mysql",
      `create table tasks (id integer primary key,
        state varchar(20) not null check (state in ('in_progress', 'on_hold', 'done')),
        mark varchar(20) not null check (mark in (${listed})),
        city varchar(20) not null check (city in ('Malmö', 'Oslo')))`,
    );
    const { fields } = parse((await source.import({ write: true })).yaml).entities.task;
    expect(fields.state.enum).toEqual(["in_progress", "on_hold", "done"]);
    expect(fields.mark.enum).toEqual(marks);
    const server = await source.serve();
    const record = { id: 1, state: "on_hold", mark: marks.at(-1), city: "Malmö" };
    expect(await server.store.tasks.create(record)).toEqual(record);
  });

  test("an index finds the rows of a text, a choice, a flag and a join by texts", async () => {
    const source = await sourceOf(
      "mysql",
      `create table users (id varchar(20) primary key, email varchar(40) unique);
      create table events (id integer primary key, user_id varchar(20), kind enum('usual', 'rare'), is_late tinyint(1),
        weight float, size enum('', 'large'), index (kind), index (is_late), foreign key (user_id) references users (id));
      create table slots (starts datetime primary key);
      insert into users with recursive n (i) as (select 0 union all select i + 1 from n where i < 999) select concat('u', i), concat('e', i) from n;
      insert into events (id, user_id, kind, is_late, weight) select substr(id, 2) + 1, id, if(id = 'u7', 'rare', 'usual'), id = 'u7', 1234561 + substr(id, 2) from users;
      analyze table users, events`,
    );
    await source.import({ write: true, tools: "both" });
    const server = await source.serve();
    const spy = vi.spyOn(Client.prototype, "run");
    onTestFinished(() => spy.mockRestore());
    for (const [tool, args] of [
      ["search_users", { email: "e7" }],
      ["search_events", { kind: "rare" }],
      ["search_events", { is_late: true }],
      [
        "query",
        { sql: "select e.id from events e join users u on u.id = e.user_id where u.email = 'e7'" },
      ],
    ]) {
      spy.mockClear();
      expect((await server.call(tool, args)).rows).toHaveLength(1);
      const select = spy.mock.calls
        .flatMap(([all]) => all)
        .find((it) => /`(?:users|events)`/.test(it));
      const counters = await runMysql(
        source.location,
        `set names utf8mb4; ${select}; show status like 'Handler_read_%next'`,
      );
      const reads = Math.max(...counters.map(([, it]) => Number(it)));
      expect({ args, isIndexed: reads < 100 }).toEqual({ args, isIndexed: true });
    }
    expect(await server.call("get_event", { event_id: 8 })).toMatchObject({ weight: 1234568 });
    expect(await server.failure("update_event", { event_id: 8, size: "2" })).toContain(
      "no such choice",
    );
    expect(await server.failure("create_slot", { starts: "2026-01-01T10:00:00.9" })).toContain(
      "keeps only whole seconds",
    );
  });

  test("a spec's own SQL runs in the database's mode, with instants in its zone", async () => {
    const { location: database } = await sourceOf("mysql", tables);
    const tool = (sql, rest = "") => `mcpgen: 1
name: s
storage: { type: mysql, managed: false }
entities: { team: { key: code, fields: { code: string } } }
tools:
  own: { description: Own., sql: '${sql}', ${rest} }
`;
    const served = async (text) =>
      serve(await new Project({ "specs/s.yaml": text }).generate(), "s", {
        storage: "mysql",
        database,
      });
    const reading = await served(
      tool(
        'select seen_at, "a\\tb" as mark from people where seen_at > :since and name <> :name order by id desc',
        "input: { since: datetime, name: string }, output: { seen_at: datetime, mark: string }",
      ),
    );
    expect(
      await reading.all("own", { since: "2026-10-25T01:00:00Z", name: "\\' or 1 -- " }),
    ).toEqual([{ seen_at: "2026-10-25T01:30:00Z", mark: "a\tb" }]);
    await expect(served(tool("truncate teams", "writes: true"))).rejects.toThrow(
      "a write is one insert, replace, update or delete",
    );
    await expect(
      served(tool("delete from teams; drop table visits", "writes: true")),
    ).rejects.toThrow(/SQL syntax/);
    expect(
      await runMysql(database, "select count(*) from teams, (select count(*) from visits) as kept"),
    ).toEqual([[1]]);
  });
});
