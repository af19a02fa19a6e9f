import { beforeAll, describe, expect, test } from "vitest";
import { importDatabase } from "../../src/import/database/database.js";
import { importInto } from "../support/import.js";
import { hasPostgresPrograms, startCluster } from "../support/postgres-cluster.js";
import { runSql } from "../support/postgres.js";
import { cli, Project, run } from "../support/project.js";
import { listen, serve } from "../support/server.js";

const tables = ["secrets", "tips", "drafts", "notices", "scraps"].map(
  (name) => `
    create table ${name} (id serial primary key, title text not null, state text not null default 'new');
    insert into ${name} (title) values ('first');
    alter table ${name} enable row level security;`,
);

const schema = `
  create role clerk login;
  ${tables.join("")}
  create policy give on tips for insert with check (title <> 'spam');
  create policy give on drafts for insert with check (true);
  create policy see on drafts for select using (title like 'open%');
  create policy see on notices for select using (true);
  create policy see on scraps for select using (true);
  create policy discard on scraps for delete using (true);
  grant all on all tables in schema public to clerk;
  grant usage on all sequences in schema public to clerk;

  create table tickets (id integer primary key, title text);
  insert into tickets values (1, 'first');
  grant select, delete on tickets to clerk;`;

describe.skipIf(!hasPostgresPrograms)("under row-level security", () => {
  let owner, database, project, omissions;
  beforeAll(async () => {
    owner = (await startCluster()).url;
    await runSql(owner, schema);
    database = owner.replace("postgres@", "clerk@");
    project = new Project();
    ({ omissions } = await importInto(project, importDatabase, database, { write: true }));
    await project.generate();
  });
  const served = () => serve(project, "s", { storage: "postgres", database });

  test("import, check and the start name the tables that will seem empty", async () => {
    const { stderr } = await listen(project, "s", ["--database", database]);
    const checked = await run(process.execPath, [cli, "check", "--database"], {
      cwd: project.root,
      env: { DATABASE_URL: database },
    });
    for (const text of [omissions.join("\n"), stderr, checked.output]) {
      const named = text.matchAll(/(\w+)`? will seem empty: it has row-level security/g);
      expect(new Set([...named].map(([, name]) => name))).toEqual(new Set(["secrets", "tips"]));
    }
    const byOwner = await importInto(new Project(), importDatabase, owner);
    expect(byOwner.omissions).toContainEqual(
      expect.stringMatching(/^`secrets` has row-level security/),
    );
  });

  test("an insert works where the row may not be read, and says which number it got", async () => {
    const server = await served();
    const hint = expect.stringContaining("cannot be read back");
    expect(await server.call("create_tip", { title: "x" })).toEqual({
      id: 2,
      title: "x",
      state: "new",
      hint,
    });
    expect(await server.failure("create_tip", { title: "spam" })).toMatch(/^forbidden/);
    expect(await runSql(owner, "select id, title from tips where id > 1")).toEqual([[2, "x"]]);

    expect(await server.call("create_draft", { title: "open" })).toEqual({
      id: 2,
      title: "open",
      state: "new",
    });
    const { id } = await server.call("create_draft", { title: "shut" });
    expect(await runSql(owner, "select id from drafts where title = 'shut'")).toEqual([[id]]);
  });

  test("a row that may only be read is neither missing nor reported as written", async () => {
    const server = await served();
    expect(await server.failure("update_notice", { notice_id: 1, title: "x" })).toMatch(
      /^forbidden: The database did not change/,
    );
    expect(await server.failure("delete_notice", { notice_id: 1 })).toMatch(
      /^forbidden: The database did not remove/,
    );
  });

  test("a delete needs no right to update", async () => {
    const server = await served();
    await server.call("delete_scrap", { scrap_id: 1 });
    await server.call("delete_ticket", { ticket_id: 1 });
    expect(await runSql(owner, "select id from scraps union select id from tickets")).toEqual([]);
  });
});
