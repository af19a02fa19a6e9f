import { setMaxListeners } from "node:events";
import pg from "pg";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { hasPostgresPrograms, startCluster, startPooler } from "../support/postgres-cluster.js";
import { runSql } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { Project } from "../support/project.js";
import { connect, listen, open, serve } from "../support/server.js";

const spec = (name, timeoutMs) => `
mcpgen: 1
name: ${name}
storage: postgres
${name === "patient" ? "handlers: patient.handlers.ts" : ""}
limits: { timeoutMs: ${timeoutMs} }
entities:
  seat:
    tools: crud
    fields: { guest: string }
tools:
  wait:
    description: Takes an hour.
    sql: select pg_sleep(3600)::text as slept
    output: { slept: string? }
  wait_twice:
    description: Takes an hour, then writes.
    writes: true
    sql: insert into seats (guest) select pg_sleep(3600)::text
  add_up:
    description: Answers at once.
    sql: select 1 + 1 as sum
    one: true
    output: { sum: integer }
`;

const handlers = (name) => `
import { setTimeout as sleep } from "node:timers/promises";
import { type Hooks, ToolError } from "../generated/${name}/handlers.js";

export const hooks: Hooks = {
  seat: {
    async beforeCreate({ guest }, { store, signal }) {
      globalThis.hookRuns = (globalThis.hookRuns ?? 0) + 1;
      const { items } = await store.seats.search({ limit: 10 });
      await sleep(guest === "hang" ? 3_600_000 : 50, undefined, { signal });
      if (items.length >= 3) throw new ToolError("conflict", "Sold out.");
    },
  },
};
`;

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

let cluster;
beforeAll(async () => {
  if (hasPostgresPrograms) cluster = await startCluster();
});

describe.skipIf(!hasPostgresPrograms).for(["directly", "through a pooler"])("%s", (route) => {
  let database, owner, project;
  beforeAll(async () => {
    const name = route.split(" ")[0];
    await runSql(cluster.url, `create database ${name}`);
    // The limit must hold at whatever level the database's other users work.
    await runSql(
      cluster.url,
      `alter database ${name} set default_transaction_isolation = 'repeatable read'`,
    );
    const { url } = route === "directly" ? cluster : await startPooler(cluster, 20);
    [database, owner] = [url, cluster.url].map((it) => it.replace("/postgres?", `/${name}?`));
    project = await new Project({
      "specs/patient.yaml": spec("patient", 600_000),
      "specs/patient.handlers.ts": handlers("patient"),
      "specs/hasty.yaml": spec("hasty", 1000),
    }).generate();
  });
  beforeEach(async () => {
    await open(project, "patient", { storage: "postgres", database });
    await runSql(owner, "truncate seats; insert into seats values (1000, 'Ann')");
    globalThis.hookRuns = 0;
  });

  const served = (name = "patient") => serve(project, name, { storage: "postgres", database });
  const waitingFor = async (type) =>
    (
      await runSql(
        owner,
        `select 1 from pg_stat_activity where datname = current_database() and wait_event_type = '${type}'`,
      )
    ).length;
  const expectWaiting = (type, count) =>
    eventually(async () => expect(await waitingFor(type)).toBe(count));

  /** Calls that go on until the result is called, or the test ends. */
  function begin(server, name, args, count = 1) {
    const controller = new AbortController();
    setMaxListeners(count + 1, controller.signal);
    const options = { signal: controller.signal, timeout: 600_000 };
    times(count, () =>
      server.client.callTool({ name, arguments: args }, undefined, options).catch(() => undefined),
    );
    onTestFinished(() => controller.abort());
    return () => controller.abort();
  }

  async function lockTable() {
    const client = new pg.Client(owner);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query("begin; lock table seats");
  }

  test("a hook's limit holds for six calls on two replicas, and it runs once for each", async () => {
    const replicas = [await served(), await served()];
    const results = await Promise.all(
      times(6, (at) =>
        replicas[at % 2].client.callTool({
          name: "create_seat",
          arguments: { guest: `guest ${at}` },
        }),
      ),
    );
    expect(results.filter(({ isError }) => isError).map(({ content }) => content[0].text)).toEqual(
      times(4, () => expect.stringMatching(/^conflict: Sold out/)),
    );
    expect(await runSql(owner, "select count(*)::int from seats")).toEqual([[3]]);
    expect(globalThis.hookRuns).toBe(6);
  });

  test("reads and a quick SQL tool answer behind hanging hooks and slow SQL tools", async () => {
    const server = await served();
    const stops = [
      begin(server, "create_seat", { guest: "hang" }, 15),
      begin(server, "wait", {}, 15),
    ];
    await eventually(async () => expect(await waitingFor("Timeout")).toBeGreaterThan(0));
    expect(await server.call("get_seat", { seat_id: 1000 })).toEqual({ id: 1000, guest: "Ann" });
    expect(await server.call("add_up")).toEqual({ sum: 2 });
    for (const stop of stops) stop();
    await expectWaiting("Timeout", 0);
    expect(await server.call("create_seat", { guest: "Bo" })).toMatchObject({ guest: "Bo" });
  });

  test.for(["wait", "wait_twice"])("a cancelled %s stops in the database", async (tool) => {
    const stop = begin(await served(), tool, {});
    await expectWaiting("Timeout", 1);
    stop();
    await expectWaiting("Timeout", 0);
  });

  test.for([
    ["search_seats", {}],
    ["get_seat", { seat_id: 1000 }],
    ["update_seat", { seat_id: 1000, guest: "Bo" }],
  ])("a cancelled %s stops waiting for another program's lock", async ([tool, args]) => {
    const server = await served();
    await lockTable();
    const stop = begin(server, tool, args);
    await expectWaiting("Lock", 1);
    stop();
    await expectWaiting("Lock", 0);
  });

  test("a statement stops when its server is killed", async () => {
    const { child, url } = await listen(project, "patient", ["--database", database]);
    begin(await connect("1.x", { url }), "wait_twice", {});
    await expectWaiting("Timeout", 1);
    child.kill("SIGKILL");
    await expectWaiting("Timeout", 0);
  });

  test("at the time limit, a slow statement and the wait for another replica both end", async () => {
    const [hasty, patient] = [await served("hasty"), await served()];
    expect(await hasty.failure("wait_twice")).toMatch(/^unavailable/);
    await expectWaiting("Timeout", 0);
    begin(patient, "create_seat", { guest: "hang" });
    await eventually(() => expect(globalThis.hookRuns).toBe(1));
    expect(await hasty.failure("create_seat", { guest: "Bo" })).toMatch(/^unavailable/);
    await expectWaiting("Lock", 0);
    expect(await runSql(owner, "select guest from seats")).toEqual([["Ann"]]);
  });
});
