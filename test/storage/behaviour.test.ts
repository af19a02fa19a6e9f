import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { databases, realMysql, unscaled, withMysql } from "../support/mysql.js";
import { freshStore, postgresUrl, realPostgres } from "../support/postgres.js";
import { fixture, Project } from "../support/project.js";
import { serve } from "../support/server.js";

// Far from UTC, so that a date which passed through local time would show it.
process.env.TZ = "Asia/Tokyo";

const project = new Project({
  "specs/firm.yaml": withMysql(fixture("test/fixtures/firm.yaml")),
  "specs/departments.json":
    '[{ "id": 1, "name": "Sales", "site": { "city": "Oslo" } }, { "id": 2, "name": "Art" }]',
  "specs/employees.json": "[]",
  "specs/tasks.json": "[]",
});

beforeAll(() => project.generate());

test(
  "the code compiles, and its contract tests pass on every storage",
  { timeout: 240_000 },
  async () => {
    expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
    project.env = { MCP_TEST_POSTGRES_URL: await postgresUrl() };
    // Refusals of arguments never reach the storage, and each test on PostgreSQL costs a schema.
    const pattern =
      "on '(sqlite|postgres|file)(?!.* (client over|when malformed|when missing|as unknown))";
    const { passed, failed } = await project.contractTests(
      "--no-isolate",
      "--no-file-parallelism",
      "-t",
      process.env.MCP_TEST_POSTGRES_URL
        ? pattern
        : pattern.replace("postgres", "postgres' (hire|directory)"),
    );
    expect(failed).toEqual([]);
    expect(passed).toBeGreaterThan(200);
  },
);

test.runIf(realMysql)("the contract tests pass on mysql", { timeout: 600_000 }, async () => {
  project.env = { MCP_TEST_MYSQL_URL: realMysql };
  const pattern = "on 'mysql(?!.* (client over|when malformed|when missing|as unknown))";
  const { passed, failed } = await project.contractTests("--no-isolate", "-t", pattern);
  expect(failed).toEqual([]);
  expect(passed).toBeGreaterThan(60);
});

describe.for(["memory", "file", ...databases])("on %s", (storage) => {
  async function firmOf(...employees) {
    const firm = await serve(project, "firm", await freshStore(storage));
    for (const it of employees)
      await firm.call("create_employee", { name: "Ann", department_id: 1, ...it });
    return firm;
  }

  test("every type comes back as it was given", async () => {
    const record = {
      name: "Ёж ' 😀",
      salary: "12345678901234567890.0123456789",
      age: -(2 ** 53 - 1),
      badge: "9007199254740993",
      rating: 0.1 + 0.2,
      remote: false,
      hired: "2026-03-01",
      seen: "2026-03-01T23:30:00.000001Z",
      shift: "2026-03-29T02:30:00",
      skills: ["a", ""],
    };
    const firm = await firmOf({ ...record, photo: "AP8=", extra: '{"b": [null], "a": 1}' });
    expect(await firm.store.employees.get({ id: 1 })).toEqual({
      id: 1,
      department_id: 1,
      ...record,
      photo: "AP8=",
      extra: { b: [null], a: 1 },
    });
    const exactly = {
      min_salary: record.salary,
      min_badge: record.badge,
      max_rating: record.rating,
      remote: false,
      hired_to: record.hired,
      seen_from: record.seen,
      shift_to: record.shift,
      skills: "a",
    };
    expect(await firm.call("search_employees", exactly)).toMatchObject({ total: 1 });
    expect(await firm.call("search_employees", { max_badge: "9007199254740992" })).toMatchObject({
      total: 0,
    });
    expect(await firm.call("create_department", { name: "New" })).toEqual({ id: 3, name: "New" });
  });

  test("query, hints and completion ignore case and accents in any script", async () => {
    const firm = await firmOf(
      ...["Москва", "東京駅前ホテル", "Ёлка Straße", "100% a_b", "1000 ab"].map((name) => ({
        name,
      })),
    );
    const found = async (query) =>
      (await firm.all("search_employees", { query })).map(({ id }) => id);
    expect(
      await Promise.all(["москва", "駅前", "STRASSE елка", "00%", "a_b", "ab"].map(found)),
    ).toEqual([[1], [2], [3], [4], [4], [5]]);
    expect((await firm.call("search_employees", { name: "москва" })).hint).toContain(
      'Nearest: "Москва"',
    );
    expect(await firm.store.employees.distinct("name", { prefix: "ел" })).toEqual(["Ёлка Straße"]);
  });

  test("paths cross references in results, filters, conditions and sorts", async () => {
    const firm = await firmOf({}, { name: "Bo", department_id: 2, reports_to: 1 });
    expect(await firm.all("directory", { limit: 1 })).toEqual([
      { name: "Bo", "department.name": "Art", "reports_to.name": "Ann" },
      { name: "Ann", "department.name": "Sales", "department.site.city": "Oslo" },
    ]);
    expect(await firm.call("directory", { department_name: "sales" })).toMatchObject({
      total: 0,
      hint: expect.stringContaining('"Sales"'),
    });
    expect(await firm.call("hire", { name: "Cy", department_id: 2 })).toEqual({
      id: 3,
      "department.name": "Art",
    });
    await firm.call("update_department", { department_id: 2, name: "Secret" });
    expect(await firm.codeOf("get_card", { employee_id: 2 })).toBe("not_found");
  });

  test("a reference must point at something, and a delete restricts, clears or cascades", async () => {
    const firm = await firmOf({}, { reports_to: 1 });
    await firm.call("create_task", { employee_id: 1, title: "a" });
    expect(await firm.failure("update_employee", { employee_id: 1, department_id: 9 })).toBe(
      "invalid_input: department_id: no department has id 9. Look it up with search_departments.",
    );
    expect(await firm.failure("delete_department", { department_id: 1 })).toBe(
      "conflict: 2 employee records refer to this department by department_id. Change or delete them first.",
    );
    await firm.call("delete_employee", { employee_id: 1 });
    expect([await firm.all("search_employees"), await firm.all("search_tasks")]).toEqual([
      [{ id: 2, name: "Ann", department_id: 1 }],
      [],
    ]);
  });

  test("aggregates are exact", async () => {
    const badge = "9223372036854775807";
    const firm = await firmOf(
      { salary: "0.10", badge },
      { salary: "0.20", badge },
      { salary: "12345678901234567890.01" },
      { department_id: 2 },
    );
    expect(
      await firm.call("payroll", {
        group_by: ["department.name"],
        metrics: ["count", "sum_salary", "avg_salary", "min_salary", "sum_badge"],
      }),
    ).toEqual({
      columns: ["department.name", "count", "sum_salary", "avg_salary", "min_salary", "sum_badge"],
      rows: [
        ["Art", 1, null, null, null, null],
        [
          "Sales",
          3,
          "12345678901234567890.31",
          "4115226300411522630.10333333",
          unscaled(storage, "0.10"),
          "18446744073709551614",
        ],
      ],
      total: 2,
    });
  });

  test("SQL takes bound values, sees the latest writes, and is bounded in rows", async () => {
    const firm = await firmOf({ age: 40, salary: "1.50", hired: "2026-03-01" });
    expect(await firm.all("older_than", { age: 30, name: "' or 1=1 --" })).toEqual([
      { name: "Ann", salary: unscaled(storage, "1.50"), hired: "2026-03-01", mark: ":not" },
    ]);
    await firm.call("delete_employee", { employee_id: 1 });
    expect(await firm.all("older_than", { age: 30 })).toEqual([]);
    // MySQL computes a recursion whole before it gives its first row.
    const last = storage === "mysql" ? 5000 : 1e15;
    expect((await firm.call("count_to", { last, step: 1 })).hint).toBe(
      "These are only the first 1000 rows.",
    );
    // MySQL has no `returning`.
    const [returning, output, refusal, result] =
      storage === "mysql"
        ? ["", {}, /may not do this/, { changed: 1 }]
        : [
            " returning id",
            { id: { type: "integer" } },
            /readonly|syntax|read-only/,
            { rows: [{ id: 2 }] },
          ];
    const sql = `${returning && "with gone as (select 1) "}delete from departments where id = 2${returning}`;
    const writing = { name: "w", sql, input: {}, output };
    await expect(firm.store.sql.query(writing, {})).rejects.toThrow(refusal);
    expect(await firm.store.sql.execute(writing, {})).toMatchObject(result);
  });

  // PGlite cannot stop a statement.
  test.skipIf(storage === "file" || (storage === "postgres" && !realPostgres))(
    "SQL that runs too long is stopped, and other calls go on",
    async () => {
      const firm = await firmOf({});
      const slow = firm.failure("count_to", { last: 1e15, step: 1e15 });
      expect(await firm.call("search_employees")).toMatchObject({ total: 1 });
      expect(await slow).toMatch(/^unavailable: /);
      expect(await firm.all("count_to", { last: 1, step: 1 })).toEqual([{ at: 1 }]);
    },
  );

  test("random operations give what a simple model gives", async () => {
    const { store } = await firmOf();
    const maybe = (it) => fc.option(it, { nil: undefined, freq: 3 });
    const id = fc.integer({ min: 1, max: 6 });
    const step = fc.record({
      verb: fc.constantFrom("create", "create", "update", "delete"),
      id,
      values: fc.record({
        name: fc.constantFrom("a", "B", "é", "😀", "\uffff"),
        department_id: fc.integer({ min: 1, max: 3 }),
        reports_to: maybe(id),
        age: maybe(fc.nat(3)),
      }),
      sort: fc.constantFrom("name", "-name", "age", "-age"),
    });
    const model = new Map();
    const expected = ({ verb, id: key, values }) => {
      if (verb !== "create" && !model.has(key)) return "not_found";
      const dangles =
        values.department_id === 3 ||
        ![undefined, key, ...model.keys()].includes(values.reports_to);
      if (verb === "delete") {
        model.delete(key);
        for (const it of model.values()) if (it.reports_to === key) delete it.reports_to;
      } else if (dangles) return "invalid_input";
      else if (verb === "create" && model.has(key)) return "conflict";
      else model.set(key, { id: key, ...model.get(key), ...JSON.parse(JSON.stringify(values)) });
      return "done";
    };
    const actions = {
      create: (it) => store.employees.create({ id: it.id, ...it.values }),
      update: (it) => store.employees.update({ id: it.id }, it.values),
      delete: (it) => store.employees.delete({ id: it.id }),
    };
    for (const it of fc.sample(step, { seed: 1, numRuns: 120 })) {
      expect(
        await actions[it.verb](it).then(
          () => "done",
          ({ code }) => code,
        ),
      ).toBe(expected(it));
      const [name, sign] = [it.sort.replace("-", ""), it.sort.startsWith("-") ? -1 : 1];
      const order = (a, b) =>
        a === undefined || b === undefined
          ? Number(a === undefined) - Number(b === undefined)
          : sign * Buffer.compare(Buffer.from(String(a)), Buffer.from(String(b)));
      const first = await store.employees.search({ sort: it.sort, limit: 2 });
      const rest = first.nextCursor
        ? (await store.employees.search({ sort: it.sort, cursor: first.nextCursor })).items
        : [];
      expect([...first.items, ...rest]).toEqual(
        [...model.values()].sort((a, b) => order(a[name], b[name]) || a.id - b.id),
      );
    }
  });
});
