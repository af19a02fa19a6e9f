import { mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { withFields } from "../support/compile.js";
import { freshStore, inPostgres, realPostgres } from "../support/postgres.js";
import { eventually, launch } from "../support/process.js";
import { Project, repository, run } from "../support/project.js";
import { launchOf, serve, start } from "../support/server.js";

const folder = "specs/migrations/s";
const specWith = (fields, storage = "sqlite") =>
  withFields(fields, `    tools: crud\nstorage: ${storage}`);
const server = (project, ...flags) => run(process.execPath, launchOf(project, "s", flags).args, {});
const rowsOf = (project, query, file = ".data/s.db") =>
  new Sqlite(project.path(file)).prepare(query).raw().all();

/** A project whose database has one record. */
async function inUse(fields = "name: string") {
  const project = await new Project({ "specs/s.yaml": specWith(fields) }).generate();
  await server(project, "migrate");
  new Sqlite(project.path(".data/s.db"))
    .exec("insert into items (name) values ('12'), ('twelve')")
    .close();
  return project;
}

function change(project, fields, ...allowDrop) {
  project.write({ "specs/s.yaml": specWith(fields) });
  return project.generate(...allowDrop);
}

describe("generate", () => {
  test("writes the next file for each dialect, which check misses until then", async () => {
    const project = await new Project({
      "specs/s.yaml": specWith("name: string", "[sqlite, postgres]"),
    }).generate();
    project.replace("specs/s.yaml", "name: string", "name: string\n      link: url?");
    expect(await project.mcpgen("check")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("sqlite/0002_add_item_link.sql: error missing-migration"),
    });
    await project.generate();
    expect(project.read(`${folder}/sqlite/0002_add_item_link.sql`)).toBe(
      'alter table "items" add column "link" text;\n',
    );
    expect(project.read(`${folder}/postgres/0002_add_item_link.sql`)).toBe(
      'alter table "items" add column "link" text collate "C";\n',
    );
    project.replace(
      "specs/s.yaml",
      "link: url?",
      "link: { type: url?, description: Home, maxLength: 99 }",
    );
    expect(readdirSync((await project.generate()).path(`${folder}/sqlite`))).toHaveLength(3);
  });

  test("drops only the very target that it is allowed to, and offers the rename", async () => {
    const project = await new Project({ "specs/s.yaml": specWith("name: string") }).generate();
    const before = project.snapshot("specs/migrations");
    project.write({ "specs/s.yaml": specWith("title: string?") });
    const { status, stderr } = await project.mcpgen("generate", "--allow-drop", "item");
    expect([status, project.snapshot("specs/migrations")]).toEqual([1, before]);
    expect(stderr).toContain(
      "if it was renamed, give `title` `renamedFrom: name`; otherwise run `mcpgen generate --allow-drop item.name`",
    );
    expect(
      await project.mcpgen("generate", "--allow-drop", "item.name", "specs/s.yaml"),
    ).toMatchObject({ status: 0 });
  });

  test.for([
    ["name: string?\nage: integer", "`item.age` is new and required"],
    [
      "name: integer?",
      "changes from text to integer, which drops the stored values that do not fit",
    ],
    ["name: date", "its stored values cannot become date"],
    ["name: string", "`item.name` becomes required"],
  ])("refuses %j", async ([fields, message]) => {
    const project = await new Project({ "specs/s.yaml": specWith("name: string?") }).generate();
    await expect(change(project, fields)).rejects.toThrow(message);
  });

  test.for([
    [
      { [`${folder}/sqlite/0001_other_branch.sql`]: "select 1;" },
      "has the same number, as happens when two branches",
    ],
    [{ [`${folder}/sqlite/0003_late.sql`]: "select 1;" }, "number 2, is missing"],
    [{ [`${folder}/sqlite/snapshot.json`]: "<<<<<<< HEAD" }, "the snapshot is missing or damaged"],
  ])("refuses a history with %j", async ([files, message]) => {
    const project = await new Project({ "specs/s.yaml": specWith("name: string") }).generate();
    project.write(files);
    await expect(project.generate()).rejects.toThrow(message);
  });
});

describe("the server", () => {
  test("with --no-migrate refuses what `migrate` then applies, after a backup, whatever the line ends", async () => {
    const project = await inUse();
    project.write({
      [`${folder}/sqlite/0001_create.sql`]: project
        .read(`${folder}/sqlite/0001_create.sql`)
        .replaceAll("\n", "\r\n"),
    });
    await change(project, "name: integer?", "item.name");
    expect(await server(project, "--no-migrate")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("it lacks 1 migration: 0002_change_item_name"),
    });
    expect(await server(project, "migrate")).toMatchObject({
      status: 0,
      stdout: "The database is up to date.\n",
    });
    expect(rowsOf(project, "select name from items order by id")).toEqual([[12], [null]]);
    expect(
      rowsOf(
        project,
        "select name from items order by id",
        ".data/s.db.before-0002_change_item_name.bak",
      ),
    ).toEqual([["12"], ["twelve"]]);
  });

  test("refuses an edited migration, another branch's, and a database that is ahead", async () => {
    const project = await inUse();
    const first = project.snapshot("specs");
    await server(await change(project, "name: string\nlink: url?"), "migrate");
    const refusal = async () => (await server(await project.generate(), "migrate")).stderr;
    project.replace(`${folder}/sqlite/0002_add_item_link.sql`, "text", "blob");
    expect(await refusal()).toContain(
      "0002_add_item_link was edited or generated again after it was applied. Restore the file",
    );
    rmSync(project.path(`${folder}/sqlite/0002_add_item_link.sql`));
    project.write(first);
    expect(await refusal()).toContain("it is newer than this server");
    await change(project, "name: string\nnote: json?");
    expect(await refusal()).toContain(
      "it has had the migration 0002_add_item_link where this server has 0002_add_item_note",
    );
  });

  test("names a deleted migrations folder as a cause, and both of its remedies work", async () => {
    const project = await inUse();
    const committed = project.snapshot("specs");
    const fields = "name: string\nlink: url?";
    const startAgain = async () => {
      rmSync(project.path("specs/migrations"), { recursive: true });
      return server(await change(project, fields), "migrate");
    };
    const { status, stderr } = await startAgain();
    expect(status).toBe(2);
    expect(stderr).toContain("the migrations folder was deleted and generated again");
    expect(stderr).not.toContain("was edited");

    project.write(committed);
    expect(await server(await change(project, fields), "migrate")).toMatchObject({ status: 0 });
    expect(rowsOf(project, "select name, link from items order by id")).toEqual([
      ["12", null],
      ["twelve", null],
    ]);

    expect((await startAgain()).stderr).toContain("for SQLite, move the file away");
    renameSync(project.path(".data/s.db"), project.path(".data/old.db"));
    expect(await server(project, "migrate")).toMatchObject({ status: 0 });
    expect(rowsOf(project, "select name, link from items")).toEqual([]);
  });

  test.for(["sqlite", "postgres"])(
    "leaves alone a table that it did not create, on %s",
    async (storage) => {
      const [project, options] = [
        await new Project({ "specs/s.yaml": specWith("name: string", storage) }).generate(),
        await freshStore(storage),
      ];
      if (storage === "sqlite")
        new Sqlite(`${options.scratch}/store.db`).exec("create table items (x)").close();
      else await inPostgres(options, "create table items (x text)");
      await expect(serve(project, "s", options)).rejects.toThrow(
        "mcpgen did not create that table",
      );
    },
  );

  test("killed in the middle of a migration, has the old schema and all its data; two that then start migrate once", async () => {
    const project = await change(
      await inUse(),
      "name: string\nsize: { type: integer, default: 5 }",
    );
    const file = `${folder}/sqlite/0002_add_item_size.sql`;
    const sound = project.read(file);
    // Enough to spill out of the page cache into the log, and then no end.
    project.write({
      [file]: `${sound}create table filler as select randomblob(50000000); with recursive n (at) as (select 1 union all select at from n) select count(*) from n;`,
    });
    const doomed = launch(launchOf(await project.generate(), "s"));
    await eventually(() =>
      expect(
        project.snapshot(".data", (path) => statSync(path).size)[".data/s.db-wal"],
      ).toBeGreaterThan(10_000_000),
    );
    doomed.child.kill("SIGKILL");
    await doomed.exit;
    expect(rowsOf(project, "select * from items")).toEqual([
      [1, "12"],
      [2, "twelve"],
    ]);

    project.write({ [file]: sound });
    await project.generate();
    for (const it of await Promise.all(
      [1, 2].map(() => start(project, "s", { stderr: "ignore" })),
    )) {
      expect(await it.all("search_items")).toEqual([
        { id: 1, name: "12", size: 5 },
        { id: 2, name: "twelve", size: 5 },
      ]);
    }
  });
});

describe("load", () => {
  const rows = (count) =>
    Array.from({ length: count }, (_, at) => `"n${at}\n${"x".repeat(100)}";1,5`).join("\r\n");

  test("streams a file of many batches, or names the row and loads nothing", async () => {
    const project = await new Project({
      "specs/s.yaml": specWith("name: { type: string, unique: true }\nprice: decimal"),
    }).generate();
    const load = (content) => {
      project.write({ "items.csv": `\ufeffPrices\r\nName;Price\r\n${content}` });
      return server(project, "load", "item", project.path("items.csv"));
    };
    expect(await load(`${rows(12_000)}\r\nlast;cheap`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Nothing was loaded\.\n.*items\.csv:24003: price: got "cheap"/),
    });
    expect(await load(`${rows(12_000)}\r\n${rows(1)}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("items.csv:24003: Another item already has name"),
    });
    expect(await load(rows(12_000))).toMatchObject({
      status: 0,
      stdout: "Loaded 12000 records.\n",
      stderr: expect.stringMatching(/\[#+ *\] \d+% \d+ records/),
    });
    expect(rowsOf(project, "select count(*), min(price), max(price) from items")).toEqual([
      [12_000, "1.5", "1.5"],
    ]);
    expect(
      await (await start(project, "s")).call("search_items", { query: "n11999" }),
    ).toMatchObject({ total: 1 });
  });
});

// These need a server of their own: other processes connect to it, and it is restarted.
describe.skipIf(!realPostgres)("a real PostgreSQL", () => {
  test("is filled from SQLite by `copy`, migrates once for two servers, and may restart between two calls", async () => {
    // Not the usual folder with a space in its name: pg_ctl hands its options to a shell.
    const [cluster, script] = [
      mkdtempSync(join(tmpdir(), "mcpgen-postgres-")),
      join(repository, "test/support/postgres-server.sh"),
    ];
    const url = (await run(script, ["start", cluster], {})).stdout.trim();
    onTestFinished(async () => {
      await run(script, ["stop", cluster], {});
      rmSync(cluster, { recursive: true });
    });
    const project = await inUse();
    project.replace("specs/s.yaml", "storage: sqlite", "storage: [postgres, sqlite]");
    await project.generate();

    const env = { DATABASE_URL: url };
    const [first, second] = await Promise.all(
      [1, 2].map(() => start(project, "s", { env, stderr: "ignore" })),
    );
    expect(await server(project, "--database", url, "copy", "sqlite")).toMatchObject({
      status: 0,
      stdout: "Copied 2 records.\n",
    });
    expect(await server(project, "--database", url, "copy", "sqlite")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("has records already"),
    });
    expect(await first.call("create_item", { name: "c" })).toEqual({ id: 3, name: "c" });

    await run(script, ["restart", cluster], {});
    expect(await second.call("search_items")).toMatchObject({ total: 3 });
    await run(script, ["stop", cluster], {});
    expect(await first.failure("create_item", { name: "d" })).toBe(
      "unavailable: The database cannot be reached. Nothing was changed; it is safe to retry.",
    );
    await run(script, ["restart", cluster], {});
    expect(await first.call("create_item", { name: "d" })).toMatchObject({ name: "d" });
  });
});

test.for(["sqlite", "postgres"])(
  "on %s, a narrowed type keeps what fits, and a new key and stamps reach stored records",
  async (storage) => {
    const [project, options] = [
      await new Project({
        "specs/s.yaml": specWith("code: string\nname: string\ntag: string", storage),
      }).generate(),
      await freshStore(storage),
    ];
    const before = await serve(project, "s", options);
    for (const name of ["12", "007", "9".repeat(30)])
      await before.call("create_item", { code: name.slice(0, 2), name, tag: "t" });

    const next = new Project({
      ...project.snapshot("specs"),
      "specs/s.yaml":
        `${specWith("code: string\nname: integer?\ntag: { type: string, list: true }\nref: { auto: uuid }\nat: { auto: created }", storage)}`.replace(
          "    tools",
          "    key: code\n    tools",
        ),
    });
    const after = await serve(await next.generate("item.name", "item.id"), "s", options);
    const stamps = {
      tag: ["t"],
      ref: expect.stringMatching(/^[\da-f-]{36}$/),
      at: expect.stringMatching(/^\d{4}-.*Z$/),
    };
    expect(await after.all("search_items")).toEqual([
      { code: "00", ...stamps },
      { code: "12", name: 12, ...stamps },
      { code: "99", ...stamps },
    ]);
    expect(await after.codeOf("create_item", { code: "12", tag: [] })).toBe("conflict");
  },
);
