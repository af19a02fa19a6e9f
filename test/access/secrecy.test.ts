import fc from "fast-check";
import { expect, test } from "vitest";
import { freshStore } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { open, serveOpened } from "../support/server.js";
import { staffProject } from "../support/staff.js";

const words = ["Ann", "Anna", "Bob", "Bea", "Ёж", "quiet", "loud"];
const word = fc.constantFrom(...words);
const maybe = (value) => fc.option(value, { nil: undefined, freq: 3 });
const secrets = fc.record({ salary: fc.integer({ min: 0, max: 200 }), remark: maybe(word) });

// The manager sees department 1, its active employees (ids 1 to 4) and the reviews of all of its employees.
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
  for (const id of [1, 5, 7]) await note(manager.read(`employee://${id}`));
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
const [listed, onDemand] = await Promise.all([
  staffProject(),
  staffProject((spec) => `${spec}discovery: on_demand\n`),
]);

test.for([
  { storage: "memory", project: listed, wrap: direct, numRuns: 6 },
  { storage: "postgres", project: listed, wrap: direct, numRuns: 1 },
  { storage: "memory", project: onDemand, wrap: dispatched, numRuns: 1 },
])(
  "stores that differ only in what a role may not see give it the same replies: $storage, $wrap.name",
  async ({ storage, project, wrap, numRuns }) => {
    const opened = await open(project, "staff", await freshStore(storage));
    const as = (role) =>
      serveOpened(project, opened, { role, claims: { department: 1 }, audit: false });
    const [manager, admin] = [await as("manager"), await as("admin")];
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

test("a search for tools finds only the role's own", async () => {
  const manager = await serveOpened(onDemand, await open(onDemand, "staff"), {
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
  const as = (role) =>
    serveOpened(listed, opened, { role, claims: { department: 1 }, sdk, audit: false });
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
