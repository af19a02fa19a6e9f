import fc from "fast-check";
import { expect, test } from "vitest";
import { serveOpened } from "../support/server.js";
import { agencyOn, agencyRows, storages } from "./agency.js";

// The worker bob sees projects 1 and 2, client 1, the active people without their rates, the public
// memberships and the tasks that are not private. Two stores differ in everything else.

const word = fc.constantFrom("design", "build", "secret", "ann", "cy");
const money = fc.constantFrom("0.00", "9.50", "700.00", null);
const person = fc.constantFrom(1, 2, 3, 4, 5);

const unseen = fc.record({
  rates: fc.array(money, { minLength: 5, maxLength: 5 }),
  budgets: fc.array(money, { minLength: 6, maxLength: 6 }),
  names: fc.array(word, { minLength: 3, maxLength: 3 }),
  hours: fc.constantFrom(1, 99),
  boss: fc.constantFrom(1, 2, null),
  client: fc.constantFrom(1, 2, null),
  members: fc.subarray([
    [1, 4, false],
    [2, 1, false],
    [1, 5, true],
    [2, 3, true],
    [6, 3, true],
    [6, 4, false],
  ]),
  tasks: fc.array(
    fc.tuple(fc.integer({ min: 1, max: 6 }), person, word, fc.constantFrom(0, 5, 99, 1000)),
    { minLength: 1, maxLength: 8 },
  ),
});

function rowsWith({ rates, budgets, names, boss, client, members, tasks, hours }) {
  const { clients, people, projects, memberships } = agencyRows;
  return {
    clients: clients.map((it, at) => (at === 0 ? it : it.with(1, names[at]))),
    people: [...people, [5, names[0], false, null, 7, boss]].map((it, at) => it.with(3, rates[at])),
    projects: [...projects, [6, names[1], client, "open", null, "2026-02-02", null]].map((it, at) =>
      it.with(4, budgets[at]),
    ),
    memberships: [...memberships, ...members],
    tasks: [
      ...agencyRows.tasks,
      [9, 4, 1, "late", hours, false, null],
      ...tasks.map((it, at) => [10 + at, ...it, it[0] !== 4, "2026-07-01T00:00:00Z"]),
    ],
  };
}

/** A computed field fails for hours that no visible task has, and a rule needs a join to hide some. */
const withTraps = (spec) =>
  spec
    .replace("where: { is_private: false }", "where: { is_private: false, project.status: open }")
    .replace("root: { computed: sqrt(hours) }", "root: { computed: sqrt(50 - hours) }")
    .replace(
      "hours: { type: integer, minimum: 0 }",
      "hours: { type: integer, minimum: 0, example: 3 }",
    );

const queries = [
  "select * from projects order by id",
  "select * from clients",
  "select id, root from tasks where root > 1 order by root, id",
  "select p.size, sum(t.root)::int from projects p join tasks t on t.project_id = p.id group by 1",
  "select cost from projects",
  "select login, team_size, peers from people order by team_size, id",
];

function callsOf({ name, inputSchema: { properties, required = [] } }) {
  if (name === "query") return queries.map((sql) => ({ sql }));
  const valuesOf = ({ type, enum: choices, items }) =>
    items
      ? valuesOf(items).map((it) => [it])
      : (choices ??
        {
          integer: [1, 2, 3, 6, 99],
          number: [1, 7],
          boolean: [true, false],
          string: ["secret", "secre", "cy", "9.50", "2026-07-01"],
        }[type]);
  const paged = "limit" in properties ? { limit: 1 } : {};
  const sorts = ["-sum_hours", "sum_cost", "-distinct_person_id"].map((sort) => ({
    group_by: ["project.size"],
    sort,
  }));
  return [
    ...(required.length > 0 ? [] : [paged]),
    ...(name === "aggregate_tasks" ? sorts : []),
    ...Object.entries(properties)
      .filter(([argument]) => argument !== "cursor" && argument !== "limit")
      .flatMap(([argument, schema]) =>
        valuesOf(schema).map((value) => ({ ...paged, [argument]: value })),
      ),
  ];
}

async function transcript(caller, tools) {
  const replies = [await caller.client.listTools()];
  for (const tool of tools) {
    for (const args of callsOf(tool)) {
      let cursor;
      do {
        const reply = await caller.client.callTool({
          name: tool.name,
          arguments: { ...args, ...(cursor && { cursor }) },
        });
        replies.push([tool.name, args, reply.content]);
        cursor = reply.structuredContent?.next_cursor;
      } while (cursor);
    }
  }
  for (const uri of ["project://1", "project://6", "sheet://2"])
    replies.push(await caller.read(uri).catch(({ message }) => message));
  return replies;
}

test.for(storages)(
  "relations, their totals, filters through them and computed fields tell nothing that a role may not see: %s",
  async (storage) => {
    const openAgency = await agencyOn(storage, withTraps);
    await fc.assert(
      fc.asyncProperty(unseen, unseen, async (...both) => {
        const [replies, whole] = [[], []];
        for (const rest of both) {
          const opened = await openAgency(rowsWith(rest));
          const as = (role) => serveOpened(opened, { role, claims: { sub: "bob" } });
          const tools = opened.definition.tools
            .map(({ listing }) => listing)
            .filter(({ annotations }) => annotations.readOnlyHint);
          replies.push(await transcript(await as("worker"), tools));
          whole.push(await (await as("admin")).call("get_client", { client_id: 1 }));
        }
        fc.pre(JSON.stringify(whole[0]) !== JSON.stringify(whole[1]));
        expect(replies[0]).toEqual(replies[1]);
        const text = JSON.stringify(replies[0]);
        for (const route of [/next_cursor/, /Stored values|Nearest/, /ann, bob/, /worked_on/])
          expect(text).toMatch(route);
        expect(text).not.toMatch(/internal|cannot be computed|outside its domain/);
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 4), endOnFailure: true },
    );
  },
);
