import { describe, expect, test, vi } from "vitest";
import { PostgresConnection } from "../../src/runtime/engines/postgres/connection.js";
import { SqliteConnection } from "../../src/runtime/engines/sqlite/connection.js";
import { serveOpened } from "../support/server.js";
import { agencyOn, agencyRows, storages } from "./agency.js";

const table = (columns, rows, total = rows.length) => ({ columns, rows, total });
const list = (...items) => ({ items, total: items.length });

describe.for(storages)("on %s", async (storage) => {
  const openAgency = await agencyOn(storage);
  const as = async (role, sub, rows) =>
    serveOpened(await openAgency(rows), { role, claims: { sub } });
  const idsFrom = (caller) => async (args) =>
    (await caller.all("search_projects", args)).map(({ id }) => id);

  test("a record comes with its children and its computed fields", async () => {
    const admin = await as("admin");
    expect(await admin.call("get_project", { project_id: 1 })).toEqual({
      id: 1,
      title: "site",
      days: 59,
      cost: "495.00",
      used: "49.5",
      label: "SITE for Acme",
      size: "large",
      crew: "ann, bob, cy",
      members: table(
        ["id", "login"],
        [
          [3, "cy"],
          [2, "bob"],
          [1, "ann"],
        ],
      ),
      tasks: table(
        ["note", "hours", "cost", "person.login"],
        [
          ["design", 4, "400.00", "ann"],
          ["build", 9, "85.50", "bob"],
          ["design", 1, "9.50", "bob"],
        ],
      ),
    });
    // Its budget is zero, and a division by zero has no value.
    expect(await admin.call("get_project", { project_id: 2 })).not.toHaveProperty("used");
    expect(await admin.call("get_project", { project_id: 5 })).toEqual({
      id: 5,
      title: "own",
      label: "OWN",
      size: "small",
      members: table(["id", "login"], []),
      tasks: table(["note", "hours", "cost", "person.login"], []),
    });
    const member = (login, ...reports) => ({
      login,
      reports: list(...reports.map((it) => ({ login: it }))),
    });
    expect(await admin.call("get_client", { client_id: 2 })).toEqual({
      name: "Bolt",
      hours: 1,
      projects: list({
        title: "audit",
        tasks: list({ hours: 1 }),
        members: list(member("ann", "bob", "cy")),
      }),
    });
  });

  test("a relation may lead to its own entity, follow a reference, or link a record twice", async () => {
    const admin = await as("admin");
    expect(await admin.call("get_person", { person_id: 2 })).toEqual({
      login: "bob",
      team_size: 1,
      peers: 2,
      reports: table(["id", "login"], [[4, "di"]]),
      worked_on: table(
        ["id", "title"],
        [
          [1, "site"],
          [2, "app"],
        ],
      ),
      "boss.reports": table(["login"], [["bob"], ["cy"]]),
    });
    const ann = await admin.call("get_person", { person_id: 1 });
    expect(ann).toMatchObject({ team_size: 2, peers: 0 });
    expect(ann).not.toHaveProperty(["boss.reports"]);
  });

  test("a relation's where, sort and limit apply, and the hint names the tool with the rest", async () => {
    const admin = await as("admin");
    const page = await admin.call("search_clients", { fields: ["id", "open_projects"] });
    expect(page).toEqual({
      columns: ["id", "open_projects"],
      rows: [
        [
          1,
          table(
            ["id", "title"],
            [
              [1, "site"],
              [2, "app"],
            ],
            3,
          ),
        ],
        [2, table(["id", "title"], [])],
        [3, table(["id", "title"], [])],
      ],
      total: 3,
      hint: "Only the first open_projects are shown where total is greater. For all open_projects, use search_projects with client_id.",
    });
  });

  test("a filter through a relation wants one child, and the same one for all its filters", async () => {
    const admin = await as("admin");
    const ids = idsFrom(admin);
    expect(await ids({ note: "build" })).toEqual([1, 2]);
    expect(await ids({ min_hours: 9 })).toEqual([1, 2]);
    expect(await ids({ note: "build", min_hours: 9 })).toEqual([1]);
    expect(await ids({ note: "design", min_hours: 9 })).toEqual([]);
    expect(await ids({ member: "bob", note: "test" })).toEqual([2]);
    expect(await ids({ member_boss: "bob" })).toEqual([2]);
    expect(await ids({ min_task_cost: "20" })).toEqual([1, 4]);
    expect(await ids({ is_idle: true })).toEqual([3, 5]);
    expect(await ids({ is_idle: false })).toEqual([1, 2, 4]);
    expect(await admin.call("search_projects", { note: "desing" })).toMatchObject({
      hint: 'No project has tasks_note "desing". Nearest: "design".',
    });
    expect(await admin.failure("close_project", { project_id: 1 })).toMatch(
      /^not_found: project 1 does not match; this tool needs one whose tasks is empty\.$/,
    );
    expect(await admin.call("close_project", { project_id: 3 })).toEqual({
      status: "done",
      size: "small",
    });
  });

  test("a computed field filters, sorts, pages and is searched", async () => {
    const admin = await as("admin");
    const ids = idsFrom(admin);
    expect(await ids({ min_cost: "20.25" })).toEqual([1, 4]);
    expect(await ids({ size: "large" })).toEqual([1]);
    expect(await ids({ client_hours: 2 })).toEqual([1, 2, 3]);
    expect(await ids({ query: "for bolt" })).toEqual([4]);
    expect(await ids({ sort: "cost", limit: 1 })).toEqual([2, 4, 1, 3, 5]);
    expect(await ids({ sort: "-cost", limit: 2 })).toEqual([1, 4, 2, 3, 5]);
    expect(await ids({ sort: "days", limit: 1 })).toEqual([3, 1, 2, 4, 5]);
    expect(await ids({ sort: "-label", limit: 1 })).toEqual([1, 5, 3, 4, 2]);
    expect(await admin.all("search_tasks", { sort: "-root", limit: 1, min_root: 1.5 })).toEqual([
      { id: 5 },
      { id: 2, done_on: "2026-04-01", is_past: true },
      { id: 1, done_on: "2026-01-01", is_past: true },
    ]);
    expect(await admin.all("search_tasks", { is_past: false })).toMatchObject([{ id: 4 }]);
    expect(await admin.all("search_tasks", { done_on_to: "2026-03-31" })).toMatchObject([
      { id: 1 },
      { id: 3 },
      { id: 6 },
    ]);
  });

  test("a write returns computed fields, and a query has them as columns", async () => {
    const admin = await as("admin");
    expect(await admin.call("update_project", { project_id: 4, budget: "81" })).toMatchObject({
      cost: "20.25",
      used: "25.0",
    });
    expect(await admin.store.tasks.update({ id: 1 }, { hours: 9 })).toMatchObject({
      root: 3,
      done_on: "2026-01-01",
    });
    const sql = "select label, cost + 1 from projects where size = 'large' or days = 0 order by id";
    expect((await admin.call("query", { sql })).rows).toEqual([
      ["SITE for Acme", "996.00"],
      ["LOGO for Acme", null],
    ]);
    expect(await admin.failure("query", { sql: "select has_pin from people" })).toMatch(
      /no column has_pin/,
    );
  });

  test("an aggregate groups by the periods of the spec's time zone", async () => {
    const admin = await as("admin");
    const counts = async (path) => (await admin.call("aggregate_tasks", { group_by: [path] })).rows;
    const last = (period) => [
      [period, 1],
      [null, 1],
    ];
    expect(await counts("done_at.day")).toEqual([
      ["2026-01-01", 1],
      ["2026-03-01", 1],
      ["2026-03-31", 1],
      ["2026-04-01", 1],
      ...last("2999-01-01"),
    ]);
    expect(await counts("done_at.week")).toEqual([
      ["2026-W01", 1],
      ["2026-W09", 1],
      ["2026-W14", 2],
      ...last("2999-W01"),
    ]);
    expect(await counts("done_at.month")).toEqual([
      ["2026-01", 1],
      ["2026-03", 2],
      ["2026-04", 1],
      ...last("2999-01"),
    ]);
    expect(await counts("done_at.quarter")).toEqual([
      ["2026-Q1", 3],
      ["2026-Q2", 1],
      ...last("2999-Q1"),
    ]);
    expect(await counts("done_at.year")).toEqual([["2026", 4], ...last("2999")]);
    expect(await counts("project.starts_on.week")).toEqual([
      ["2025-W01", 2],
      ["2026-W01", 3],
      ["2026-W25", 1],
    ]);
  });

  test("an aggregate sorts, stops at a limit and counts distinct values", async () => {
    const admin = await as("admin");
    const byPerson = (args) =>
      admin.call("aggregate_tasks", { group_by: ["person.login"], ...args });
    expect(await byPerson({ sort: "-sum_cost", limit: 2 })).toMatchObject({
      columns: ["person.login", "count", "sum_cost"],
      rows: [
        ["ann", 1, "400.00"],
        ["bob", 3, "104.50"],
      ],
      total: 4,
    });
    const order = async (sort) =>
      (await admin.all("aggregate_tasks", { group_by: ["person.login"], sort, limit: 1 })).map(
        (it) => it["person.login"],
      );
    expect(await order("avg_hours")).toEqual(["cy", "bob", "ann", undefined]);
    expect(await order("-sum_hours")).toEqual([undefined, "bob", "ann", "cy"]);
    expect(await order("min_cost")).toEqual(["bob", "cy", "ann", undefined]);
    expect(await order("-person.login")).toEqual(["cy", "bob", "ann", undefined]);
    expect(await order("-count")).toEqual(["bob", "ann", "cy", undefined]);
    const args = { group_by: ["project.size"], metrics: ["distinct_person_id", "distinct_cost"] };
    expect((await admin.call("aggregate_tasks", args)).rows).toEqual([
      ["large", 2, 3],
      ["small", 2, 2],
    ]);
    expect((await admin.call("aggregate_tasks", { project_members_login: "di" })).rows).toEqual([
      [2],
    ]);
    expect(await admin.failure("aggregate_tasks", { sort: "done_at.year" })).toBe(
      "invalid_input: sort: to sort by done_at.year, add it to group_by.",
    );
    expect(await admin.refused("aggregate_tasks", { sort: "sum_id" })).toEqual(["sort"]);
  });

  test("children, totals and computed fields follow the caller's rules", async () => {
    const bob = await as("worker", "bob");
    // A private membership lets him in, though he cannot see it.
    expect(await idsFrom(bob)({})).toEqual([1, 2]);
    expect(await idsFrom(bob)({ member: "bob" })).toEqual([1]);
    expect(await idsFrom(bob)({ member: "cy" })).toEqual([]);
    expect(await bob.call("get_project", { project_id: 1 })).toEqual({
      id: 1,
      title: "site",
      days: 59,
      label: "SITE for Acme",
      size: "small",
      crew: "ann, bob",
      members: table(
        ["id", "login"],
        [
          [2, "bob"],
          [1, "ann"],
        ],
      ),
      tasks: table(
        ["note", "hours", "person.login"],
        [
          ["design", 4, "ann"],
          ["build", 9, "bob"],
        ],
      ),
    });
    expect(JSON.stringify(await bob.client.listTools())).not.toMatch(
      /cost|rate\b|budget|used|open_projects/,
    );
    expect(await bob.call("update_project", { project_id: 1, title: "new" })).toMatchObject({
      label: "NEW for Acme",
    });
    expect(await bob.codeOf("update_project", { project_id: 4, title: "new" })).toBe("not_found");
    // Both conditions of the rule must hold for one member.
    expect(await idsFrom(await as("worker", "cy"))({})).toEqual([]);

    const biller = await as("biller");
    expect(await biller.call("get_project", { project_id: 1 })).toMatchObject({
      cost: "485.50",
      tasks: { columns: ["hours", "cost", "person.login"], total: 2 },
    });
    expect(JSON.stringify(await biller.client.listTools())).not.toMatch(/member|crew|note/);
  });

  test("with two roles, a computed field has a value only where its inputs are shown", async () => {
    const both = await as("worker,biller", "ann");
    expect(await both.call("get_project", { project_id: 1 })).toMatchObject({ used: "48.6" });
    const audit = await both.call("get_project", { project_id: 4 });
    expect(audit).toMatchObject({ cost: "20.25", tasks: { total: 1 } });
    expect(audit).not.toHaveProperty("used");
  });

  test("a page of 100 parents with two relations takes as many statements as a page of one", async () => {
    const many = Array.from({ length: 100 }, (_, at) => at + 1);
    const rows = {
      ...agencyRows,
      projects: many.map((id) => [id, "p", 1, "open", null, "2026-01-01", null]),
      memberships: many.map((id) => [id, 1 + (id % 4), true]),
      tasks: many.flatMap((id) => [0, 100].map((it) => [id + it, id, 1, "t", id, false, null])),
    };
    const admin = await as("admin", undefined, {
      ...rows,
      projects: [...rows.projects, [101, "p", 1, "open", null, "2026-01-01", null]],
    });
    const connection = storage.endsWith("sqlite") ? SqliteConnection : PostgresConnection;
    const statements = async (limit) => {
      const spy = vi.spyOn(connection.prototype, "query");
      const { items } = await admin.page("search_projects", { limit });
      // A check of the schema's version comes by the clock, and reads no records.
      const reads = spy.mock.calls.filter(
        ([it]) => !it.toOperationNode().sqlFragments.join().includes("_mcpgen_migrations"),
      );
      spy.mockRestore();
      expect(items).toHaveLength(limit);
      expect(items.at(-1)).toMatchObject({
        tasks: { rows: [[limit], [limit]] },
        members: { total: 1 },
      });
      return reads.length;
    };
    expect(await statements(100)).toBe(await statements(1));
  });
});
