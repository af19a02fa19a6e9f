import { beforeAll, describe, expect, test } from "vitest";
import { mysqlIfAny } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { databases } from "./inn.js";

const spec = `mcpgen: 1
name: s
storage: { type: [sqlite, postgres, ${mysqlIfAny.join()}] }
entities:
  account:
    tools: [create, delete, restore]
    softDelete: gone
    fields: { team: string, total: { type: integer, default: 0 }, gone: datetime? }
    relations: { entries: entry.account_id }
    checks: [sum(entries.amount) < 1000]
    access: { admin: all, user: { can: [read, create, update], where: { team: a } } }
  entry:
    tools: [create, delete, restore]
    softDelete: gone
    fields:
      account_id: { ref: account, onDelete: cascade }
      author: string
      amount: integer
      starts: integer?
      ends: integer?
      gone: datetime?
    noOverlap: [{ from: starts, to: ends }]
    access: { admin: all, user: { can: [read, create, update], where: { author: { claim: sub } } } }
tools:
  add_up: { update: account, set: { total: { expression: sum(entries.amount) } } }
  post: { create: entry, many: 5 }
`;

describe.for(databases)("on %s", (storage) => {
  let project;
  beforeAll(async () => void (project = await new Project({ "specs/s.yaml": spec }).generate()));

  async function ledger() {
    const opened = await open(project, "s", await freshStore(storage));
    const admin = await serveOpened(opened, { role: "admin" });
    const ann = await serveOpened(opened, { role: "user", claims: { sub: "ann" } });
    await admin.call("create_account", { team: "a" });
    return { admin, ann, store: opened.backend.store };
  }
  const entry = (more) => ({ account_id: 1, author: "ann", amount: 5, ...more });

  test("an expression tells nothing of records that the caller cannot see", async () => {
    const { admin, ann, store } = await ledger();
    expect(await ann.failure("add_up", { account_id: 1 })).toBe(
      "invalid_input: total: cannot be computed, as something in `sum(entries.amount)` has no value.",
    );
    await ann.call("create_entry", entry());
    expect(await ann.call("add_up", { account_id: 1 })).toMatchObject({ total: 5 });
    await admin.call("create_entry", entry({ author: "bob", amount: 777 }));
    expect(await ann.failure("add_up", { account_id: 1 })).toBe(
      "forbidden: This depends on records that your role cannot see.",
    );
    expect(await store.accounts.get({ id: 1 })).toMatchObject({ total: 5 });
    expect(await admin.call("add_up", { account_id: 1 })).toMatchObject({ total: 782 });
  });

  test("an error names the record at fault, but no id that it takes back", async () => {
    const { admin } = await ledger();
    const items = [entry({ starts: 1, ends: 5 }), entry({ starts: 4, ends: 6 })];
    expect(await admin.failure("post", { items })).toMatch(
      /^conflict: items\[1\]: This overlaps another entry of this call, which has starts 1 and ends 5\./,
    );
    expect(await admin.failure("create_entry", entry({ amount: 1000 }))).toBe(
      "invalid_input: This must hold: sum(entries.amount) < 1000. The account 1 would break it.",
    );
  });

  test("a refused restore says what is in the way", async () => {
    const { admin } = await ledger();
    await admin.call("create_entry", entry({ starts: 1, ends: 5 }));
    await admin.call("delete_account", { account_id: 1 });
    expect(await admin.failure("restore_entry", { entry_id: 1 })).toBe(
      "invalid_input: The entry 1 cannot be restored. account_id: no account has id 1. If that record was deleted, restore it first.",
    );
    await admin.call("create_account", { team: "a" });
    await admin.call("create_entry", entry({ account_id: 2, starts: 2, ends: 3 }));
    expect(await admin.failure("restore_account", { account_id: 1 })).toBe(
      "conflict: The entry 1 cannot be restored. This overlaps entry 2, which has starts 2 and ends 3.",
    );
  });
});
