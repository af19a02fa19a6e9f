import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { withFields } from "../support/compile.js";
import { freshDatabase, realPostgres } from "../support/postgres.js";
import { Project, run } from "../support/project.js";
import { launchOf, start } from "../support/server.js";

const specWith = (fields, storage = "sqlite", rest = "") =>
  withFields(fields, `    tools: crud\n${rest}storage: ${storage}`);
const command = (project, ...words) =>
  run(process.execPath, launchOf(project, "s", words).args, { cwd: project.root });
const modeOf = (project, file) => statSync(project.path(file)).mode & 0o777;
const [database, backup] = [".data/s.db", ".data/s.db.before-0002_add_item_size.bak"];

function inFile(project, file, work) {
  const connection = new Sqlite(project.path(file));
  try {
    return work(connection);
  } finally {
    connection.close();
  }
}

const namesIn = (project, file) =>
  inFile(project, file, (it) => it.prepare("select name from items").pluck().all());

/** A private database with one record, and a migration that it has not had. */
async function inUse() {
  const project = await new Project({ "specs/s.yaml": specWith("name: string") }).generate();
  await command(project, "migrate");
  inFile(project, database, (it) => it.exec("insert into items (name) values ('before')"));
  chmodSync(project.path(database), 0o600);
  project.write({ "specs/s.yaml": specWith("name: string\nsize: integer?") });
  return project.generate();
}

test("restore brings a backup back past a killed server's log, and keeps what it replaces", async () => {
  const project = await inUse();
  const server = await start(project, "s", { stderr: "ignore" });
  await server.call("create_item", { name: "after" });
  expect(await command(project, "restore", backup)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Stop it first"),
  });
  await server.call("create_item", { name: "last" });
  const closed = new Promise((resolve) => (server.client.onclose = resolve));
  process.kill(server.client.transport.pid, "SIGKILL");
  await closed;
  expect(statSync(project.path(`${database}-wal`)).size).toBeGreaterThan(0);

  expect(await command(project, "restore", backup)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("s.db.before-restore.bak"),
  });
  expect(inFile(project, database, (it) => it.pragma("integrity_check", { simple: true }))).toBe(
    "ok",
  );
  expect(namesIn(project, database)).toEqual(["before"]);
  expect(namesIn(project, `${database}.before-restore.bak`)).toEqual(["before", "after", "last"]);

  // The migration runs again, and overwrites no backup.
  await command(project, "migrate");
  const files = readdirSync(project.path(".data")).filter((name) => name.startsWith("s.db"));
  expect(files.sort()).toEqual([
    "s.db",
    "s.db.before-0002_add_item_size.2.bak",
    "s.db.before-0002_add_item_size.bak",
    "s.db.before-restore.bak",
  ]);
  expect(files.map((name) => modeOf(project, `.data/${name}`))).toEqual(files.map(() => 0o600));
});

test("restore refuses what is no sound backup of this server, and mends a damaged database", async () => {
  const project = await inUse();
  await command(project, "migrate");
  const sound = readFileSync(project.path(backup));
  project.write({
    "text.bak": "not a database, but long enough to be taken for one".repeat(9),
    "cut.bak": sound.subarray(0, 9000),
    "other.bak": sound,
  });
  inFile(project, "other.bak", (it) => it.exec("update _mcpgen_migrations set checksum = ''"));
  inFile(project, "foreign.bak", (it) => it.exec("create table items (name)"));
  const before = project.snapshot(".data");
  for (const [file, cause] of [
    ["none.bak", "no such file"],
    ["text.bak", "not a database"],
    ["cut.bak", "malformed"],
    ["other.bak", "not a backup for this server"],
    ["foreign.bak", "not a database of this server"],
    [database, "the database itself"],
  ])
    expect(await command(project, "restore", file)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(project.snapshot(".data")).toEqual(before);

  project.write({ [database]: "ruined".repeat(999) });
  expect(await command(project, "restore", backup)).toMatchObject({ status: 0 });
  expect(namesIn(project, database)).toEqual(["before"]);
  expect(project.read(`${database}.before-restore.bak`)).toBe("ruined".repeat(999));
});

test("a database is as private as the data file or the database that fills it", async () => {
  const project = new Project({
    "specs/s.yaml": specWith("name: string", "sqlite", "    data: items.json\n"),
    "specs/items.json": '[{ "name": "a" }]',
  });
  chmodSync(project.path("specs/items.json"), 0o600);
  await command(await project.generate(), "migrate");
  expect([modeOf(project, ".data"), modeOf(project, database)]).toEqual([0o700, 0o600]);
  chmodSync(project.path("specs/items.json"), 0o644);
  expect(await command(project, "--database", "copies/s.db", "copy", "sqlite")).toMatchObject({
    status: 0,
  });
  expect([modeOf(project, "copies"), modeOf(project, "copies/s.db")]).toEqual([0o700, 0o600]);
});

describe.for(["sqlite", ...(realPostgres ? ["postgres"] : [])])("on %s", (storage) => {
  test("no call of an older server gets past another's migration", async () => {
    const flags = storage === "postgres" ? ["--database", await freshDatabase()] : [];
    const project = await new Project({
      "specs/s.yaml": specWith("day: date", storage),
    }).generate();
    const older = await start(project, "s", { flags, stderr: "ignore" });
    await older.call("create_item", { day: "2026-03-01" });
    project.write({ "specs/s.yaml": specWith("day: datetime", storage) });
    await project.generate();

    const until = async (tool, input) => {
      for (let count = 0; ; count++) {
        const { isError, content, structuredContent } = await older.client.callTool({
          name: tool,
          arguments: input,
        });
        if (isError) return { count, error: content[0].text };
        expect(structuredContent.day).toBe("2026-03-01");
      }
    };
    const calls = [until("create_item", { day: "2026-03-01" }), until("get_item", { item_id: 1 })];
    const newer = await start(project, "s", { flags, stderr: "ignore" });
    const [writes, reads] = await Promise.all(calls);
    for (const { error } of [writes, reads]) expect(error).toMatch(/^unavailable: .*cannot serve/);
    const instant = "2026-03-01T00:00:00Z";
    expect(await newer.call("search_items", { day_from: instant, day_to: instant })).toMatchObject({
      total: writes.count + 1,
    });
  });
});
