import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/process.js";
import { Project, temporaryFolder } from "../support/project.js";
import { serve } from "../support/server.js";
import { jobs, tracked } from "./jobs.js";

const cancellable = (server, name, args = {}) => {
  const controller = new AbortController();
  const { signal } = controller;
  const call = server.client.callTool({ name, arguments: args }, undefined, { signal });
  return Object.assign(tracked(call.catch(() => "cancelled")), {
    cancel: () => controller.abort(),
  });
};

describe.for(["sqlite", "memory", "file"])("on %s", (storage) => {
  let project, state;
  beforeAll(async () => {
    project = await jobs(storage);
    ({ state } = await import(project.path("specs/jobs.handlers.ts")));
  });
  async function started() {
    const server = await serve(project, "jobs", { storage, scratch: temporaryFolder() });
    await server.call("create_job", { name: "first", runs: 5 });
    return server;
  }

  test("reads answer with what is committed while a handler hangs, and it then commits", async () => {
    const server = await started();
    let release;
    state.gate = new Promise((resolve) => (release = resolve));
    const reached = new Promise((resolve) => (state.reached = resolve));
    const hanging = server.call("hang");
    await reached;
    expect(await server.all("search_jobs")).toEqual([{ id: 1, name: "first", runs: 5 }]);
    release();
    await hanging;
    expect(await server.all("search_jobs", { query: "uncommitted" })).toEqual([
      { id: 2, name: "uncommitted", runs: 7 },
    ]);
  });

  test("a handler that reads in an endless loop stalls nobody, and ends with its call", async () => {
    const server = await started();
    const spinning = cancellable(server, "spin");
    const before = state.reads;
    await eventually(() => expect(state.reads).toBeGreaterThan(before));
    expect(await server.call("get_job", { job_id: 1 })).toMatchObject({ name: "first" });
    spinning.cancel();
    await eventually(async () => {
      const { reads } = state;
      await sleep(50);
      expect(state.reads).toBe(reads);
    });
  });

  test.skipIf(storage === "file")(
    "quick calls answer behind endless SQL, which a cancellation undoes",
    async () => {
      const server = await started();
      await server.call("create_job", { name: "second" });
      const slow = ["read_for_ever", "write_for_ever"].map((name) => cancellable(server, name));
      expect(await server.call("count_jobs")).toEqual({ total: 2 });
      expect(await server.call("get_job", { job_id: 1 })).toMatchObject({ runs: 5 });
      expect(slow.map(({ isDone }) => isDone)).toEqual([false, false]);
      for (const { cancel } of slow) cancel();
      expect(await server.call("update_job", { job_id: 1, name: "later" })).toMatchObject({
        runs: 5,
      });
    },
  );

  test.skipIf(storage === "file")("the store and SQL share a handler's transaction", async () => {
    const server = await started();
    const runs = async () => (await server.all("search_jobs")).map((job) => job.runs);
    expect(await server.failure("mixed", { fails: true })).toBe("conflict: No.");
    expect(await runs()).toEqual([5]);
    await server.call("mixed", { fails: false });
    expect(await runs()).toEqual([10, 5]);
    expect(await server.call("count_jobs")).toEqual({ total: 2 });
  });
});

describe("beside another program that reads a file which is not in WAL mode", () => {
  async function shared() {
    const project = await new Project({
      "specs/s.yaml": `mcpgen: 1
name: s
storage: { type: sqlite, path: s.db, managed: false }
handlers: s.handlers.ts
entities: { job: { tools: crud, fields: { name: string } } }`,
      "specs/s.handlers.ts": `export const state = { runs: 0, during() {} };
export const tools = {};
export const hooks = { job: { afterCreate() { if (++state.runs === 1) state.during(); } } };`,
    }).generate();
    const { state } = await import(project.path("specs/s.handlers.ts"));
    const other = new Sqlite(project.path("specs/s.db"));
    onTestFinished(() => void other.close());
    other.exec("create table jobs (id integer primary key, name text)");
    return { state, other, server: await serve(project, "s", { storage: "sqlite" }) };
  }

  test("a hook runs once while that holds up the commit", async () => {
    const { state, other, server } = await shared();
    state.during = () => other.exec("begin; select * from jobs");
    const creating = tracked(server.call("create_job", { name: "once" }));
    await eventually(() => expect(other.inTransaction).toBe(true));
    await sleep(100);
    expect(creating.isDone).toBe(false);
    other.exec("commit");
    expect(await creating.result).toEqual({ id: 1, name: "once" });
    expect(state.runs).toBe(1);
  });

  test("reads answer while a write waits for it", async () => {
    const { state, other, server } = await shared();
    other.exec("begin; select * from jobs");
    const creating = tracked(server.call("create_job", { name: "later" }));
    await sleep(100);
    expect(await server.all("search_jobs")).toEqual([]);
    expect(creating.isDone).toBe(false);
    other.exec("commit");
    expect(await creating.result).toEqual({ id: 1, name: "later" });
    expect(state.runs).toBe(1);
  });
});
