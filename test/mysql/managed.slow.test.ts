import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { connectionOptions } from "../../src/runtime/engines/mysql/url.js";
import { Evolving } from "../support/evolving.js";
import { freshMysqlDatabase, isMariaDb, realMysql, runMysql } from "../support/mysql.js";
import { eventually } from "../support/process.js";
import { Project, run } from "../support/project.js";
import { launchOf, open, serve, start } from "../support/server.js";

const spec = `mcpgen: 1
name: s
storage: [mysql, sqlite]
limits: { timeoutMs: 20000 }
entities:
  note:
    tools: crud
    key: slug
    fields:
      slug: string
      loud: { computed: upper(title) }
      parent_slug: { ref: note, optional: true }
      title: { type: string, unique: true }
      price: { type: decimal?, scale: 2 }
      ratio: decimal?
resources:
  note: { uri: "note://{slug}", entity: note }
tools:
  query: { explore: all }
`;

describe.runIf(realMysql)("on mysql", async () => {
  const project = realMysql && (await new Project({ "specs/s.yaml": spec }).generate());
  const fresh = async () => ({ storage: "mysql", database: await freshMysqlDatabase() });
  const command = async (...words) => {
    const { command: program, args } = launchOf(project, "s", words);
    return (await run(program, args, { cwd: project.root })).output;
  };

  test("texts are told apart by each character, at any length, and nothing is cut to fit", async () => {
    const server = await serve(project, "s", await fresh());
    const long = "é".repeat(3000);
    const titles = ["a", "A", "a ", "á", `${long}b`, `${long}a`];
    for (const [at, title] of titles.entries())
      await server.store.notes.create({ slug: title.length > 9 ? `long ${at}` : title, title });
    const sorted = (await server.store.notes.search({ sort: "title" })).items.map(
      ({ title }) => title,
    );
    expect(sorted).toEqual(titles.toSorted());
    expect(await server.failure("create_note", { slug: "x", title: `${long}a` })).toMatch(
      /^conflict/,
    );
    for (const given of [
      { slug: "x".repeat(256) },
      { slug: "x".padEnd(256) },
      { ratio: `0.${"1".repeat(31)}` },
      { ratio: "1".repeat(28) },
    ])
      expect(await server.failure("create_note", { slug: "x", title: "x", ...given })).toMatch(
        /^invalid_input: The database refused: .*(?:slug|ratio)/,
      );
    expect((await server.store.notes.search()).total).toBe(titles.length);

    await server.call("create_note", {
      slug: "p",
      title: "p",
      price: "12.5",
      ratio: "1".repeat(20),
    });
    const { rows } = await server.call("query", {
      sql: "select price, sum(price * 2) over (), price::text from notes where price > 1",
    });
    expect(rows).toEqual([["12.50", "25.00", "12.50"]]);
    expect(
      await server.failure("query", {
        sql: "select * from (select ratio * ratio from notes limit 9) r",
      }),
    ).toMatch(/out of range/);
  });

  test("a number becomes a decimal only if every digit fits", async () => {
    const it = await Evolving.on("mysql", { item: { fields: { size: "number" } } });
    await it.store.item.createMany([{ size: 0.1 }, { size: 1e-40 }]);
    await expect(it.change({ item: { fields: { size: "decimal" } } })).rejects.toThrow(
      /nothing was changed.*size_must_fit_a_decimal/,
    );
    await it.store.item.delete({ id: 2 });
    await it.open();
    expect(await it.all("item")).toEqual([{ id: 1, size: "0.1" }]);
  });

  test("a rehearsal names a duplicate and a dangling reference, and changes nothing", async () => {
    const node = (fields) => ({ node: { fields: { name: "string", up: "integer?", ...fields } } });
    const it = await Evolving.on("mysql", node());
    await it.store.node.createMany([{ name: "twin" }, { name: "twin", up: 9 }]);
    const [stored, files] = [await it.dump(), it.project.snapshot("specs")];
    for (const [fields, reason] of [
      [{ name: { type: "string", unique: true } }, 'several rows of nodes have name "twin"'],
      [{ up: { ref: "node", optional: true } }, "no node has id 9"],
    ]) {
      await expect(it.change(node({ ...fields, more: "string?" }))).rejects.toThrow(reason);
      expect(await it.dump()).toEqual(stored);
      rmSync(it.project.path("specs"), { recursive: true });
      it.project.write(files);
    }
  });

  test("load takes records that refer to later ones, copy keeps them, and a dangling one stops both", async () => {
    const { database } = await fresh();
    project.write({
      "good.csv": "slug,parent_slug,title,price\nb,a,B,1.50\na,b,A,\n",
      "bad.csv": "slug,parent_slug,title\nc,z,C\n",
    });
    expect(await command("--database", database, "load", "note", "bad.csv")).toContain(
      'no note has slug "z"',
    );
    expect(await command("--storage", "sqlite", "load", "note", "good.csv")).toContain("2 ");
    expect(await command("--database", database, "copy", "sqlite")).toContain("2 ");
    const { store } = (await open(project, "s", { storage: "mysql", database })).backend;
    expect((await store.notes.search()).items).toMatchObject([
      { slug: "a", parent_slug: "b", title: "A" },
      { slug: "b", parent_slug: "a", title: "B", price: "1.50" },
    ]);
    await expect(runMysql(database, "delete from notes where slug = 'a'")).rejects.toThrow(
      /foreign key/,
    );
  });

  test("a subscriber hears of a write by another server and by another program, also after its connections broke", async () => {
    const { database } = await fresh();
    const [writer, reader] = await Promise.all(
      [0, 1].map(() => start(project, "s", { flags: ["--database", database] })),
    );
    await writer.call("create_note", { slug: "a", title: "0" });
    await reader.subscribe("note://a");
    await reader.read("note://a");
    async function expectHeard(write) {
      reader.host.updates.length = 0;
      await write();
      await eventually(() => expect(reader.host.updates).toEqual(["note://a"]));
    }
    await expectHeard(() => writer.call("update_note", { slug: "a", title: "1" }));
    await expectHeard(() => runMysql(database, "update notes set title = '2'"));
    const sessions = await runMysql(
      database,
      "select id from information_schema.processlist where db = database() and id <> connection_id()",
    );
    await runMysql(database, sessions.map(([id]) => `kill ${id}`).join(";"));
    await expectHeard(() => writer.call("update_note", { slug: "a", title: "3" }));
  });

  test("a cancelled query stops in the database", async () => {
    const options = await fresh();
    const server = await serve(project, "s", options);
    const running = () =>
      runMysql(
        options.database,
        "select 1 from information_schema.processlist where db = database() and info like '%_mcpgen_w%' and id <> connection_id()",
      );
    const controller = new AbortController();
    const sql =
      "select count(*) from generate_series(1, 5000) a, generate_series(1, 5000) b, generate_series(1, 5000) c where a + b < c";
    const call = server.client.callTool({ name: "query", arguments: { sql } }, undefined, {
      signal: controller.signal,
    });
    await eventually(async () => expect(await running()).toHaveLength(1));
    controller.abort();
    await expect(call).rejects.toThrow(/abort/i);
    await expect.poll(running, { timeout: 10_000 }).toEqual([]);
  });

  test("after a deadlock nothing of the transaction is kept, though its code goes on", async () => {
    const options = await fresh();
    const { backend } = await open(project, "s", options);
    for (const slug of ["a", "b"]) await backend.store.notes.create({ slug, title: slug });
    let outsider = Promise.resolve();
    const attempt = backend.transaction(async ({ notes }) => {
      await notes.update({ slug: "a" }, { price: "1.00" });
      // The database ends the transaction that has written less.
      const many = Array.from({ length: 50 }, (_, at) => `('n${at}', 'n${at}')`);
      outsider = runMysql(
        options.database,
        `begin; insert into notes (slug, title) values ${many.join()}; update notes set ratio = 1 where slug = 'b'; update notes set ratio = 1 where slug = 'a'; rollback`,
      );
      await eventually(async () =>
        expect(
          await runMysql(
            options.database,
            "select 1 from information_schema.processlist where db = database() and info like 'update%slug = ''a''%'",
          ),
        ).toHaveLength(1),
      );
      await notes.update({ slug: "b" }, { price: "1.00" }).catch(() => undefined);
      await notes.create({ slug: "late", title: "late" }).catch(() => undefined);
    });
    await expect(attempt).rejects.toThrow(/safe to retry|has ended/);
    await outsider;
    expect(await runMysql(options.database, "select slug, price from notes")).toEqual([
      ["a", null],
      ["b", null],
    ]);
  });

  test("a URL that cannot work is refused with its cause, and without its password", async () => {
    const { database } = await fresh();
    const refusal = (url) =>
      open(project, "s", { storage: "mysql", database: url }).then(
        () => "opened",
        ({ message }) => message,
      );
    const messages = [
      await refusal(database.replace(/:\w+@/, ":s3cret@")),
      await refusal(database.replace(/:\w+@/, ":s3/cret@")),
      await refusal(`${database}x`),
      await refusal(database.replace(/\w+$/, "")),
      await refusal(`${database}?ssl-mode=VERIFY_IDENTITY`),
      await refusal(`${database}?ssl-mode=REQUIRED`),
    ];
    // MySQL makes itself a certificate that nobody has signed, and MariaDB 10 has none.
    const hasTls = !(await isMariaDb());
    expect(messages).toEqual([
      expect.stringContaining("Access denied"),
      expect.stringContaining("/ as %2F"),
      expect.stringContaining("Unknown database"),
      expect.stringContaining("names no database"),
      expect.stringMatching(hasTls ? /certificate/ : /secure connection/),
      expect.stringMatching(hasTls ? /^opened$/ : /secure connection/),
    ]);
    expect(messages.join()).not.toMatch(/s3|cret/);
    expect(() => connectionOptions(`${database}?useSSL=true`)).toThrow(
      "usessl, which is not known",
    );
  });
});
