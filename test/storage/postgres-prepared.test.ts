import { beforeAll, expect, test } from "vitest";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: postgres, managed: false }
entities:
  note:
    tools: [get, create]
    fields: { title: string, views: integer }
tools:
  forget: { description: Drops the session's prepared statements., sql: select forget(), writes: true, output: { forget: integer } }
`,
  }).generate();
});

async function served() {
  const { options, run } = await ownedDatabase(
    "postgres",
    `create table notes (id serial primary key, title varchar(10) not null, views integer not null);
     insert into notes (title, views) values ('first', 1);
     create function forget() returns integer language plpgsql as $$ begin execute 'deallocate all'; return 1; end $$`,
  );
  const server = await serve(project, "s", options);
  const get = () => server.call("get_note", { note_id: 1 });
  const create = () => server.call("create_note", { title: "more", views: 0 });
  for (const call of [get, create, get, create]) await call();
  return { server, run, get, create };
}

test("calls go on working after another program changes the types of columns", async () => {
  const { run, get, create } = await served();
  await run("alter table notes alter title type text, alter views type bigint");
  await run("update notes set title = 'a much longer title', views = 5000000000 where id = 1");
  expect(await get()).toEqual({ id: 1, title: "a much longer title", views: 5_000_000_000 });
  expect(await create()).toEqual({ id: 4, title: "more", views: 0 });
});

test("calls go on working after a function has dropped the prepared statements", async () => {
  const { server, get, create } = await served();
  await server.call("forget", {});
  expect(await get()).toEqual({ id: 1, title: "first", views: 1 });
  await server.call("forget", {});
  expect(await create()).toEqual({ id: 4, title: "more", views: 0 });
});
