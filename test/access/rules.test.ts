import { beforeAll, describe, expect, test } from "vitest";
import { compile, head } from "../support/compile.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { fixture } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { hire, staffProject } from "../support/staff.js";

let project;
beforeAll(async () => {
  project = await staffProject();
});

async function staffed(storage = "memory") {
  const opened = await open(project, "staff", await freshStore(storage));
  await hire(opened.backend.store);
  const as = (role, claims) => serveOpened(opened, { role, claims, audit: false });
  return {
    store: opened.backend.store,
    as,
    manager: await as("manager", { department: 1, sub: "m" }),
  };
}

const ids = (records) => records.map(({ id }) => id);

describe.for(databases)("on %s", (storage) => {
  test("a role reads its own rows and fields, also across references", async () => {
    const { manager } = await staffed(storage);
    expect(await manager.all("search_employees", { limit: 1 })).toEqual([
      { id: 2, name: "Lead" },
      { id: 3, name: "Clerk", "boss.name": "Lead" },
    ]);
    expect(await manager.all("org_chart", { limit: 1 })).toEqual([
      { id: 3, "boss.name": "Lead", "boss.department.name": "Sales" },
      { id: 2 },
    ]);
    expect(await manager.call("get_employee", { employee_id: 2 })).toEqual({
      id: 2,
      name: "Lead",
      email: "l",
      department_id: 1,
      boss_id: 1,
      active: true,
    });
    expect(await manager.failure("get_employee", { employee_id: 1 })).toMatch(
      /^not_found: No employee has employee_id 1\./,
    );
    expect(await manager.page("search_employees", { query: "quiet" })).toMatchObject({ total: 0 });
    expect((await manager.page("search_employees", { name: "Chif" })).hint).toBe(
      'No employee has name "Chif". Stored values include "Clerk", "Lead".',
    );
  });

  test("a query that was compiled for one caller is never another's", async () => {
    const { backend } = await open(project, "staff", await freshStore(storage));
    await hire(backend.store);
    // One object that changes, and more values than are remembered.
    const caller = { roles: ["manager"], claims: {} };
    for (let other = 3; other < 120; other++)
      for (const [department, seen] of [
        [1, [2, 3]],
        [2, [1]],
        [other, []],
        [undefined, []],
      ]) {
        caller.claims.department = department;
        expect(ids((await backend.storeFor({ caller }).employees.search()).items)).toEqual(seen);
      }
    expect((await backend.store.employees.search()).total).toBe(4);
  });

  test("a write stays inside the role's rows, references and fields", async () => {
    const { manager, as, store } = await staffed(storage);
    const before = (await store.employees.search()).items;
    const both = await as("manager", { department: [1, 2] });
    expect(await manager.failure("update_employee", { employee_id: 3, active: false })).toMatch(
      /^forbidden: The employee would be outside .* Check its department_id and active\./,
    );
    expect(
      await manager.failure("create_employee", { name: "New", department_id: 1, active: false }),
    ).toMatch(/^forbidden: /);
    expect(await manager.failure("update_employee", { employee_id: 1, name: "x" })).toMatch(
      /^not_found: /,
    );
    expect(await manager.failure("delete_employee", { employee_id: 4 })).toMatch(/^not_found: /);
    expect(await manager.refused("update_employee", { employee_id: 3, salary: 1 })).toEqual([
      "salary",
    ]);
    for (const id of [1, 99])
      expect(await manager.failure("update_employee", { employee_id: 3, boss_id: id })).toBe(
        `invalid_input: boss_id: no employee has id ${id}. Look it up with search_employees.`,
      );
    expect(await manager.failure("create_review", { text: "of nobody" })).toMatch(/^forbidden: /);
    expect((await store.employees.search()).items).toEqual(before);

    expect(
      await both.call("update_employee", { employee_id: 3, department_id: 2 }),
    ).not.toHaveProperty("salary");
    expect(await store.employees.get({ id: 3 })).toMatchObject({
      department_id: 2,
      salary: 50,
      pin: "1234",
    });
    expect(await manager.call("create_review", { employee_id: 2, text: "good" })).toMatchObject({
      author: "m",
    });
    expect(await both.failure("create_review", { employee_id: 2, text: "good" })).toBe(
      "forbidden: This needs the claim sub, and your token has none that fits.",
    );
  });

  test("a cascade needs the right to all that it reaches, and a blocked delete counts nothing unseen", async () => {
    const { manager, store } = await staffed(storage);
    expect(await manager.failure("delete_department", { department_id: 1 })).toMatch(
      /^forbidden: This would also remove/,
    );
    await store.employees.delete({ id: 4 });
    await store.reviews.create({ employee_id: 3, author: "a", text: "t" });
    expect(await manager.failure("delete_employee", { employee_id: 3 })).toMatch(
      /^conflict: Other records refer to this employee\./,
    );
    await store.reviews.delete({ id: 1 });
    await store.employees.update({ id: 1 }, { boss_id: 2 });
    expect(await manager.failure("delete_department", { department_id: 1 })).toMatch(
      /^forbidden: This would also empty a reference/,
    );
    await store.employees.update({ id: 1 }, {}, { clear: ["boss_id"] });
    expect(await manager.call("delete_department", { department_id: 1 })).toEqual({
      deleted: { id: 1, name: "Sales" },
    });
    expect((await store.employees.search()).items).toEqual([
      expect.not.objectContaining({ boss_id: 2 }),
    ]);
  });
});

test.for([
  [undefined, []],
  ["", []],
  [null, []],
  [{ id: 1 }, []],
  ["1 or true", []],
  [[], []],
  ["2", [1]],
  [
    [2, "x", 1],
    [1, 2, 3],
  ],
])("the claim %j reaches %j", async ([department, found]) => {
  const { as } = await staffed();
  expect(ids(await (await as("manager", { department })).all("search_employees"))).toEqual(found);
});

test("a role is shown only what it may use", async () => {
  const { manager, as } = await staffed();
  const { tools } = await manager.client.listTools();
  const lists = [
    tools,
    await manager.client.listResources(),
    await manager.client.listResourceTemplates(),
    manager.client.getInstructions(),
  ];
  expect(JSON.stringify(lists)).not.toMatch(
    /salary|remark|budget|EUR|payroll|top_earners|policy|update_department/,
  );
  expect((await manager.client.listPrompts()).prompts).toMatchObject([{ name: "praise" }]);
  expect(await manager.failure("update_employee", { employee_id: 3 })).not.toMatch(/salary|remark/);
  for (const name of ["top_earners", "reset_salary", "payroll", "update_department"])
    expect(await manager.failure(name, { employee_id: 3 })).toBe(
      `forbidden: Your role may not use ${name}.`,
    );
  await expect(manager.call("payrol")).rejects.toThrow(/There is no tool "payrol"\.$/);
  for (const uri of ["policy://pay", "paid://300"])
    await expect(manager.read(uri)).rejects.toThrow("No resource has the URI");
  expect(await manager.completePrompt("praise", "remark")).toEqual([]);
  expect(JSON.stringify(await (await as("admin")).tool("search_employees"))).toContain(
    "min_salary",
  );

  const intake = await as("intake", { sub: "form" });
  expect((await intake.client.listTools()).tools).toMatchObject([
    { name: "create_review", inputSchema: { required: ["text"] } },
  ]);
  expect(await intake.refused("create_review", { employee_id: 1, text: "t" })).toEqual([
    "employee_id",
  ]);
  expect(await intake.call("create_review", { text: "t" })).toEqual({
    id: 1,
    author: "form",
    text: "t",
  });
});

test("a handler's store acts as the caller, beside one that does not", async () => {
  const { manager } = await staffed();
  const { result } = await manager.call("peek");
  expect(result).toMatchObject({ own: [{ id: 2 }, { id: 3 }], all: 4 });
  expect(JSON.stringify(result)).not.toContain("salary");
  expect(await manager.failure("peek", { sort: "salary" })).toBe(
    "forbidden: This reads a field that your role may not see.",
  );
});

test("without a known role the server does not start", async () => {
  const { as } = await staffed();
  await expect(as(undefined)).rejects.toThrow("Use --role with admin, manager, auditor or intake.");
  await expect(as("boss")).rejects.toThrow('This server has no role "boss".');
});

const item = (access) =>
  `${head}entities:\n  item: { fields: { name: string, n: integer }, access: ${access} }\n`;

test.for([
  [
    `${item("{ a: all }")}  other: { fields: { name: string } }`,
    "`other` names no role under `access`",
  ],
  [`${item("{ a: all }")}tools:\n  t: { custom: true, description: D }`, "`t` has no `roles`"],
  [item("{ a: { can: [update] } }"), "the role must be able to read it"],
  [item("{ a: { hide: [id] } }"), "`id` is part of the key"],
  [item("{ a: { hide: [nme] } }"), "did you mean `name`?"],
  [item("{ a: { where: { name: { prefix: { claim: x } } } } }"), "`prefix` cannot take a claim"],
  [item("{ a: { where: { n: { claim: x, gte: 1 } } } }"), "a claim is written `{ claim: name }`"],
  [
    `${item("{ a: all }")}tools:\n  t: { get: item, where: { name: { claim: sub } } }`,
    "only a role's `where`",
  ],
  [
    `${item("{ admin: all }")}auth: { keys: { admin: { env: K } } }\ntools:\n  t: { get: item, roles: [admn] }`,
    "did you mean `admin`?",
  ],
  [
    `${item("{ a: all }")}auth: { keys: { a: hunter2 } }`,
    "the key of the role `a` is written in the spec",
  ],
  [`${item("{ a: all }")}auth: {}`, "`auth` has no way to authenticate a caller"],
])("a mistake in the rules is refused: %#", async ([spec, message]) => {
  expect((await compile(spec)).findings).toEqual([expect.stringContaining(message)]);
});

test("the manual's spec generates", async () => {
  const [, spec] = /```yaml\n(.*?)```/s.exec(fixture("docs/security.md"));
  expect((await compile(spec.replace("name: hr", "name: s"))).findings).toEqual([]);
});
