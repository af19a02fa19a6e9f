import { beforeAll, describe, expect, test } from "vitest";
import { hasPostgresPrograms, startCluster, startPooler } from "../support/postgres-cluster.js";
import { runSql } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { cli, Project, run } from "../support/project.js";
import { connect, launchOf, listen, serve } from "../support/server.js";

const writer = `
mcpgen: 1
name: writer
storage: { type: [postgres, sqlite], schema: app }
limits: { timeoutMs: 2000 }
entities:
  note:
    tools: crud
    fields: { title: string }
resources:
  note: { uri: "note://{note_id}", entity: note }
`;

const sqlTool = (name, sql, more = "output: { value: string }") => `
  ${name}:
    description: Does something to its session.
    sql: "${sql}"
    ${more}`;
const writing = "writes: true\n    input: { name: string }";

const unmanaged = (name, tools) => `
mcpgen: 1
name: ${name}
storage: { type: postgres, schema: app, managed: false }
limits: { timeoutMs: 2000 }
entities:
  note:
    fields: { title: string }
tools: ${tools.join("")}
`;

const files = {
  "specs/writer.yaml": writer,
  "specs/reader.yaml": unmanaged("reader", [
    sqlTool("set_while_reading", "select set_config('work_mem', '9MB', false) as value"),
    sqlTool("lock_while_reading", "select pg_advisory_lock(5)::text || 'x' as value"),
    sqlTool("write_while_reading", "select nextval('notes_id_seq')::text as value"),
  ]),
  "specs/meddler.yaml": unmanaged("meddler", [
    sqlTool(
      "set_while_writing",
      "insert into notes (title) select set_config(:name, '77', false)",
      writing,
    ),
    sqlTool("make_table", "create temp table notes as select :name as title", writing),
  ]),
  "notes.csv": "title\nloaded\n",
};

/** All that a session holds. An extension's settings are listed from its first use on. */
const state = `
  select name, setting from pg_settings where name !~ '^(pg_trgm|plpgsql)' or source = 'session'
  union all select 'app.tenant', current_setting('app.tenant', true)
  union all select 'app.user', coalesce(current_setting('app.user', true), '')
  union all select 'listen', channel from pg_listening_channels() as channel
  union all select 'table', relname from pg_class where relnamespace = pg_my_temp_schema()
  union all select 'lock', objid::text from pg_locks where locktype = 'advisory'
  union all select 'session', pg_backend_pid()::text`;

describe.skipIf(!hasPostgresPrograms)("behind PgBouncer in transaction mode", () => {
  let database, project, before;
  const env = () => ({ DATABASE_URL: database });
  const command = (...words) => {
    const { command: node, args } = launchOf(project, "writer", words);
    return run(node, args, { cwd: project.root, env: env() });
  };
  const served = (name) => serve(project, name, { storage: "postgres", database });
  const expectNoTrace = async () => expect(await runSql(database, state)).toEqual(before);

  beforeAll(async () => {
    // With one session, every client gets what the last one left.
    database = (await startPooler(await startCluster(), 1)).url;
    await runSql(
      database,
      "create schema app; set app.tenant = 'acme'; set work_mem = '5MB'; create temp table theirs ()",
    );
    before = await runSql(database, state);
    project = await new Project(files).generate();
  });

  test("migrate, copy, load, import and check leave the session as it was", async () => {
    const mcpgen = (...words) =>
      run(process.execPath, [cli, ...words], { cwd: project.root, env: env() });
    for (const step of [
      () => command("load", "note", "notes.csv", "--storage", "sqlite"),
      () => command("copy", "sqlite"),
      () => command("migrate"),
      () => command("load", "note", "notes.csv"),
      () => mcpgen("check", "--database"),
      () => mcpgen("import", database, "--name", "again", "--schema", "app"),
    ]) {
      expect(await step()).toMatchObject({ status: 0 });
      await expectNoTrace();
    }
    expect(await runSql(database, "select title from app.notes")).toEqual([["loaded"], ["loaded"]]);
  });

  test("a read-only server cannot write, and others still can", async () => {
    const server = await served("reader");
    expect(await server.call("get_note", { note_id: 1 })).toEqual({ id: 1, title: "loaded" });
    await server.call("set_while_reading");
    await server.call("lock_while_reading");
    await server.failure("write_while_reading");
    await expect(server.store.notes.create({ title: "no" })).rejects.toThrow("read-only");
    await expectNoTrace();
    expect(
      await runSql(database, "insert into app.notes (title) values ('theirs') returning id::int"),
    ).toEqual([[3]]);
  });

  test("what a tool's own SQL does to the session is undone, and its write is kept", async () => {
    const server = await served("meddler");
    const names = ["app.user", "app.tenant", "work_mem", "statement_timeout", "search_path"];
    for (const name of names) {
      await server.call("set_while_writing", { name });
      await expectNoTrace();
    }
    await server.call("make_table", { name: "x" });
    await expectNoTrace();
    expect(
      await runSql(database, "select count(*)::int from app.notes where title like '77%'"),
    ).toEqual([[names.length]]);
  });

  test("a subscriber hears of another server's write, without a LISTEN", async () => {
    const process = await listen(project, "writer", ["--database", database]);
    const [subscriber, other] = [
      await connect("1.x", { url: process.url }),
      await served("writer"),
    ];
    await subscriber.subscribe("note://1");
    await eventually(() => expect(process.stderr).toContain("LISTEN needs a session"));
    await other.call("update_note", { note_id: 1, title: "changed" });
    expect(await subscriber.updates(1)).toEqual(["note://1"]);
    await expectNoTrace();
  });
});
