import fc from "fast-check";
import { expect, test } from "vitest";
import { mysqlIfAny } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { open, serveOpened } from "../support/server.js";
import { staffProject } from "../support/staff.js";

const words = ["Ann", "Anna", "Bob", "Bea", "Ёж", "quiet", "loud"];
const word = fc.constantFrom(...words);
const maybe = (value) => fc.option(value, { nil: undefined, freq: 3 });
const secrets = fc.record({ salary: fc.integer({ min: 0, max: 200 }), remark: maybe(word) });

// The manager sees department 1, its active employees (ids 1 to 4) and the reviews of all of its employees.
// The clerk sees the employees of department 3 (ids 20 and 21), with their pay and without their emails.
const visible = fc.array(
  fc.record({ name: word, boss_id: maybe(fc.integer({ min: 1, max: 6 })) }),
  { minLength: 4, maxLength: 4 },
);

const unseen = fc.record({
  budget: fc.nat(999),
  rival: word,
  secrets: fc.array(secrets, { minLength: 4, maxLength: 4 }),
  others: fc.array(
    fc.tuple(
      secrets,
      fc.record({ name: word, boss_id: maybe(fc.integer({ min: 1, max: 6 })) }),
      fc.constantFrom({ department_id: 2 }, { department_id: 1, active: false }),
    ),
    { minLength: 2, maxLength: 6 },
  ),
});

async function fill({ transaction }, seen, { budget, rival, secrets: withheld, others }) {
  await transaction(async (store) => {
    for (const { id } of (await store.reviews.search()).items) await store.reviews.delete({ id });
    for (const { id } of (await store.departments.search()).items)
      await store.departments.delete({ id });
    await store.departments.create({ id: 1, name: "Sales", budget });
    await store.departments.create({ id: 2, name: rival, budget });
    const all = [
      ...seen.map((it, at) => ({ ...it, ...withheld[at], department_id: 1 })),
      ...others.map((parts) => Object.assign({}, ...parts)),
    ];
    for (const [at, { boss_id: _, ...employee }] of all.entries())
      await store.employees.create({
        ...employee,
        id: at + 1,
        email: at < 4 ? `e${at}` : employee.name + at,
      });
    for (const [at, { boss_id }] of all.entries())
      await store.employees.update({ id: at + 1 }, { boss_id });
    await store.departments.create({ id: 3, name: "Post", budget });
    for (const [at, { name, boss_id }] of seen.slice(0, 2).entries())
      await store.employees.create({
        id: 20 + at,
        name,
        boss_id,
        department_id: 3,
        salary: 100 * at,
        remark: "quiet",
        email: rival + at,
      });
    await store.reviews.create({ id: 30, employee_id: 2, author: "a", text: "fair" });
    await store.reviews.create({ id: 1, employee_id: 1, author: "a", text: "fine" });
    for (const [at, { name, department_id }] of all.entries())
      if (department_id === 2)
        await store.reviews.create({ id: at + 2, employee_id: at + 1, author: "a", text: name });
  });
}

/** Each argument that the admin has, with values that would tell the two stores apart. */
function probes({ inputSchema: { properties, required = [] } }) {
  const valuesOf = ({ type, enum: choices, items }) =>
    items
      ? valuesOf(items).map((it) => [it])
      : (choices ??
        { integer: [2, 5, 7, 100], boolean: [false], string: ["Ann", "quiet", "Bo", "Bob4"] }[
          type
        ]);
  const paged = "limit" in properties ? { limit: 2 } : {};
  const given = Object.entries(properties).filter(
    ([name]) => name !== "cursor" && name !== "limit",
  );
  return [
    ...(required.length > 0 ? [] : [paged]),
    ...given.flatMap(([name, schema]) =>
      valuesOf(schema).map((value) => ({ ...paged, [name]: value })),
    ),
  ];
}

async function transcript(manager, tools, wrap) {
  const replies = [await manager.client.listTools()];
  const note = (asking) =>
    asking.then(
      (reply) => replies.push(reply),
      ({ message }) => replies.push(message),
    );
  for (const tool of tools) {
    for (const args of probes(tool)) {
      let cursor;
      do {
        const reply = await manager.client.callTool(
          wrap(tool.name, { ...args, ...(cursor && { cursor }) }),
        );
        replies.push([tool.name, args, reply.content]);
        cursor = reply.structuredContent?.next_cursor;
      } while (cursor);
    }
  }
  for (const id of [1, 5, 7, 20]) await note(manager.read(`employee://${id}`));
  for (const name of words) {
    await note(manager.read(`named://${name}`));
    await note(manager.prompt("praise", { name }));
    await note(manager.completePrompt("praise", "name", { remark: name }));
  }
  await note(manager.read("paid://0"));
  await note(manager.completeUri("employee://{employee_id}", "employee_id"));
  await note(manager.completeUri("paid://{salary}", "salary"));
  for (const name of ["name", "remark"]) await note(manager.completePrompt("praise", name));
  return replies;
}

const direct = (name, args) => ({ name, arguments: args });
const dispatched = (name, args) => ({
  name: "call_read_tool",
  arguments: { name, arguments: args },
});
const withClerk = (spec) =>
  spec.replace(
    "      auditor: { can: [read], hide: [email] }\n",
    "$&      clerk: { can: [read, create, update], where: { department_id: 3, active: true }, hide: [email] }\n",
  );
const [listed, onDemand] = await Promise.all([
  staffProject(withClerk),
  staffProject((spec) => `${withClerk(spec)}discovery: on_demand\n`),
]);

test.for([
  { storage: "memory", project: listed, wrap: direct, roles: "manager", numRuns: 6 },
  { storage: "memory", project: listed, wrap: direct, roles: "manager,clerk", numRuns: 2 },
  { storage: "postgres", project: listed, wrap: direct, roles: "manager", numRuns: 1 },
  { storage: "postgres", project: listed, wrap: direct, roles: "manager,clerk", numRuns: 1 },
  ...mysqlIfAny.map((storage) => ({
    storage,
    project: listed,
    wrap: direct,
    roles: "manager,clerk",
    numRuns: 2,
  })),
  { storage: "memory", project: onDemand, wrap: dispatched, roles: "manager,clerk", numRuns: 1 },
])(
  "stores that differ only in what $roles may not see give the same replies: $storage, $wrap.name",
  async ({ storage, project, wrap, roles, numRuns }) => {
    const opened = await open(project, "staff", await freshStore(storage));
    const as = (role) => serveOpened(opened, { role, claims: { department: 1 }, audit: false });
    const [manager, admin] = [await as(roles), await as("admin")];
    // The handler of `peek` reads past the rules on purpose.
    const tools = opened.definition.tools
      .map(({ listing }) => listing)
      .filter(({ name, annotations }) => annotations.readOnlyHint && name !== "peek");
    await fc.assert(
      fc.asyncProperty(visible, unseen, unseen, async (seen, ...both) => {
        const [replies, whole] = [[], []];
        for (const rest of both) {
          await fill(opened.backend, seen, rest);
          replies.push(await transcript(manager, tools, wrap));
          whole.push(await admin.client.callTool(wrap("org_chart", {})));
        }
        fc.pre(JSON.stringify(whole[0]) !== JSON.stringify(whole[1]));
        expect(replies[0]).toEqual(replies[1]);
        for (const route of [/next_cursor/, /Nearest|Stored values/, /boss\.name/])
          expect(JSON.stringify(replies[0])).toMatch(route);
        expect(JSON.stringify(replies[0])).not.toContain("internal");
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? numRuns), endOnFailure: true },
    );
  },
);

/**
 * Writes that stay inside the caller's rows, and writes that leave them. Only the latter bring the
 * emails of unseen records: that such a value is taken cannot be kept from one who may write it.
 */
function writes(secretEmails) {
  const [inside, outside] = [[], []];
  for (const department_id of [1, 2, 3, 9]) {
    for (const boss_id of [undefined, 1, 5, 9, 20])
      inside.push(["create_employee", { name: "New", department_id, boss_id }]);
    inside.push(["create_employee", { name: "New", department_id, email: "e0" }]);
    inside.push(["create_employee", { name: "New", department_id, salary: 5 }]);
    for (const email of secretEmails)
      outside.push(["create_employee", { name: "New", department_id, active: false, email }]);
  }
  for (const employee_id of [1, 2, 5, 7, 9, 20]) {
    for (const change of [
      { name: "Changed" },
      { email: "e3" },
      { salary: 7 },
      { boss_id: 5 },
      { boss_id: 9 },
      { clear: ["boss_id"] },
      { department_id: 2 },
      { department_id: 3 },
    ])
      inside.push(["update_employee", { employee_id, ...change }]);
    for (const email of secretEmails)
      outside.push(["update_employee", { employee_id, active: false, email }]);
    inside.push(["create_review", { employee_id, text: "t" }], ["reset_salary", { employee_id }]);
  }
  for (const employee_id of [5, 7, 9, 20]) inside.push(["delete_employee", { employee_id }]);
  return [...outside, ...inside];
}

test.for([
  { storage: "memory", roles: "manager", numRuns: 2 },
  { storage: "memory", roles: "manager,clerk", numRuns: 2 },
  { storage: "postgres", roles: "manager,clerk", numRuns: 1 },
  ...mysqlIfAny.map((storage) => ({ storage, roles: "manager,clerk", numRuns: 2 })),
])(
  "the writes of $roles neither tell of unseen records nor change them: $storage",
  async ({ storage, roles, numRuns }) => {
    async function writeIn(seen, rest, calls) {
      // A store of its own, so that the ids which are given out can be compared too.
      const opened = await open(listed, "staff", await freshStore(storage));
      await fill(opened.backend, seen, rest);
      const claims = { department: 1, sub: "m" };
      const caller = await serveOpened(opened, { role: roles, claims, audit: false });
      const where = [["id", "in", rest.others.map((_, at) => at + 5)]];
      const unseenRecords = async () => (await caller.store.employees.search({ where })).items;
      const before = await unseenRecords();
      const replies = [];
      for (const call of calls)
        replies.push([call, (await caller.client.callTool(direct(...call))).content[0].text]);
      replies.push(await caller.all("search_employees"), await caller.all("search_reviews"));
      // Whether these succeed tells that an unseen record refers to them, which cannot be helped.
      for (const employee_id of [1, 2, 3, 4])
        await caller.codeOf("delete_employee", { employee_id });
      await caller.codeOf("delete_department", { department_id: 1 });
      expect(await unseenRecords()).toEqual(before);
      return replies;
    }
    await fc.assert(
      fc.asyncProperty(visible, unseen, unseen, async (seen, ...both) => {
        const calls = writes(
          both.flatMap(({ rival, others }) => [rival + 0, others[0][1].name + 4]),
        );
        const replies = await writeIn(seen, both[0], calls);
        expect(await writeIn(seen, both[1], calls)).toEqual(replies);
        for (const outcome of ["forbidden", "conflict", "not_found", "invalid_input", "Changed"])
          expect(JSON.stringify(replies)).toContain(outcome);
        expect(JSON.stringify(replies)).not.toContain("internal");
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? numRuns), endOnFailure: true },
    );
  },
);

test("a search for tools finds only the role's own", async () => {
  const manager = await serveOpened(await open(onDemand, "staff"), {
    role: "manager",
    audit: false,
  });
  expect(await manager.call("find_tools", { query: "salary budget remark" })).toMatchObject({
    tools: [],
  });
  expect(JSON.stringify(await manager.call("find_tools", { query: "payroll" }))).not.toMatch(
    /payroll|salary/,
  );
  expect(await manager.failure("call_read_tool", { name: "payroll" })).toBe(
    "forbidden: Your role may not use payroll.",
  );
});

test.for(["1.x", "2.x"])("a %s subscriber hears only of what it can see", async (sdk) => {
  const opened = await open(listed, "staff");
  await fill(opened.backend, ...fc.sample(fc.tuple(visible, unseen), { seed: 1, numRuns: 1 })[0]);
  const as = (role) => serveOpened(opened, { role, claims: { department: 1 }, sdk, audit: false });
  const [manager, admin, { employees }] = [
    await as("manager"),
    await as("admin"),
    opened.backend.store,
  ];
  for (const id of [1, 5, 2])
    for (const caller of [manager, admin]) await caller.subscribe(`employee://${id}`);
  await employees.update({ id: 1 }, { salary: 777 });
  await employees.update({ id: 5 }, { name: "Renamed" });
  await admin.updates(2);
  await employees.update({ id: 2 }, { name: "Renamed" });
  await admin.updates(3);
  await eventually(() => expect(manager.host.updates).toEqual(["employee://2"]));
});
