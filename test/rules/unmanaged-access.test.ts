import { expect, test } from "vitest";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

test("an access rule takes an unreadable value for empty", async () => {
  const project = await new Project({
    "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: sqlite, path: old.db, managed: false }
auth: { keys: { clerk: { env: KEY } } }
entities:
  item:
    tools: [update]
    fields:
      stock: integer
      extra: integer?
      total: { computed: "stock + coalesce(extra, 0)" }
    access:
      clerk: { can: [read, update], where: { total: { lt: 10 } } }
`,
  }).generate();
  const { options } = await ownedDatabase(
    "sqlite",
    `create table items (id integer primary key, stock integer, extra integer);
    insert into items values (1, 1, 'n/a')`,
  );
  const server = await serve(project, "s", { ...options, role: "clerk" });
  expect(await server.call("update_item", { item_id: 1, stock: 5 })).toMatchObject({ total: 5 });
  expect(await server.codeOf("update_item", { item_id: 1, stock: 10 })).toBe("forbidden");
});
