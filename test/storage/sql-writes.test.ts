import { beforeAll, describe, expect, test } from "vitest";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const spec = `mcpgen: 1
name: s
storage: [sqlite, postgres]
entities:
  job: { fields: { name: string } }
tools:
  fill:
    description: Adds jobs.
    writes: true
    input: { count: integer }
    sql: |
      with recursive n(i) as (select 1 union all select i + 1 from n where i < :count)
      insert into jobs (name) select 'A name that takes some room in a result' from n
  purge_ids: { description: Deletes., writes: true, sql: delete from jobs returning id, output: { id: integer } }
  purge_names: { description: Deletes., writes: true, sql: delete from jobs returning name, output: { name: string } }
`;

let project;
beforeAll(async () => {
  project = await new Project({ "specs/s.yaml": spec }).generate();
});

describe.for(["sqlite", "postgres"])("on %s", (storage) => {
  test("a write returns all of its rows, or is rolled back", async () => {
    const server = await serve(project, "s", await freshStore(storage));
    const count = async () => (await server.store.jobs.aggregate()).items[0].count;

    await server.call("fill", { count: 1500 });
    expect(await server.failure("purge_names")).toBe(
      "invalid_input: This write would return more than 40000 characters. Nothing was changed; repeat it in smaller parts.",
    );
    expect(await count()).toBe(1500);
    const { rows, hint } = await server.call("purge_ids");
    expect([new Set(rows.flat()).size, hint, await count()]).toEqual([1500, undefined, 0]);

    await server.call("fill", { count: 10_001 });
    expect(await server.failure("purge_ids")).toMatch(/more than 10000 rows. Nothing was changed/);
    expect(await count()).toBe(10_001);
  });
});
