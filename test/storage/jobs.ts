import { Project } from "../support/project.js";

const endless = "with recursive n(i) as (select 1 union all select i + 1 from n)";

const spec = (storage, timeoutMs) => `mcpgen: 1
name: jobs
storage: ${storage}
limits: { timeoutMs: ${timeoutMs} }
entities:
  job:
    tools: crud
    ${storage === "file" ? "data: jobs.json" : ""}
    fields: { name: string, runs: integer? }
tools:
  spin:
    custom: true
    description: Reads for ever.
  hang:
    custom: true
    description: Writes, waits for the test, and writes again.
    writes: true
`;

const statements = `
  read_for_ever:
    description: Never ends.
    sql: ${endless} select count(*) as total from n
    output: { total: integer }
  write_for_ever:
    description: Never ends.
    writes: true
    sql: update jobs set runs = 1 where id = 1 or id = (${endless} select -count(*) from n)
  count_jobs:
    description: Ends at once.
    sql: select count(*) as total from jobs
    output: { total: integer }
    one: true
  mixed:
    custom: true
    description: Writes through the store, then by SQL, then through the store.
    writes: true
    input: { fails: boolean }
`;

const handlers = `import { ToolError } from "../generated/jobs/handlers.js";

export const state = { reads: 0, hooks: 0, reached: () => {}, gate: Promise.resolve() };
const double = { name: "double", sql: "update jobs set runs = runs * 2", input: {}, output: {} };

export const tools = {
  async spin(_, { store }) {
    for (;; state.reads++) await store.jobs.search({ limit: 1 });
  },
  async hang(_, { store }) {
    const { id } = await store.jobs.create({ name: "uncommitted" });
    state.reached();
    await state.gate;
    return store.jobs.update({ id }, { runs: 7 });
  },
  async mixed({ fails }, { store }) {
    const { id } = await store.jobs.create({ name: "mixed", runs: 2 });
    await store.sql.execute(double, {});
    const { runs } = await store.jobs.get({ id });
    await store.jobs.update({ id }, { runs: runs + 1 });
    if (fails) throw new ToolError("conflict", "No.");
  },
};

export const hooks = {};
`;

/** A server whose tools are slow in every way. */
export function jobs(storage, timeoutMs = 30_000) {
  return new Project({
    "specs/jobs.yaml": spec(storage, timeoutMs) + (storage === "file" ? "" : statements),
    "specs/jobs.handlers.ts": handlers,
    "specs/jobs.json": "[]",
  }).generate();
}

/** Follows a call, so that a test can say what was answered while it ran. */
export function tracked(call) {
  const running = { isDone: false, result: call.finally(() => (running.isDone = true)) };
  return running;
}
