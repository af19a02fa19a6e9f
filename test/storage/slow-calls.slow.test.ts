import { existsSync, readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { eventually, handshake, launch, toolCall } from "../support/process.js";
import { Project } from "../support/project.js";
import { launchOf, start } from "../support/server.js";
import { jobs, tracked } from "./jobs.js";

const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);

/** `R` while it computes, and nothing once it has ended. */
function stateOf(pid) {
  const stat = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/stat`, "utf8") : "";
  return /\) ([^Z]) /.exec(stat)?.[1];
}

const secondsRun = (pid) =>
  Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[11]) / 100;

test.for(["sqlite", "memory"])(
  "a slow SQL write on %s is stopped and rolled back",
  async (storage) => {
    const server = await start(await jobs(storage, 3000), "jobs");
    for (const name of ["first", "second"]) await server.call("create_job", { name, runs: 5 });
    const slow = tracked(server.failure("write_for_ever"));
    await server.client.ping();
    expect(slow.isDone).toBe(false);
    expect(await slow.result).toMatch(/^unavailable: The call took longer than 3000 ms/);
    expect(await server.call("update_job", { job_id: 1, name: "later" })).toMatchObject({
      runs: 5,
    });
  },
);

test.skipIf(process.platform !== "linux").for(["read_for_ever", "write_for_ever"])(
  "kill -9 of the server ends the process that runs %s",
  async (tool) => {
    const server = launch(launchOf(await jobs("sqlite"), "jobs"));
    const creations = [1, 2].map((id) => toolCall(id, "create_job", { name: "job" }));
    server.send(...handshake(), ...creations, toolCall(3, tool, {}));
    const helper = await eventually(() => {
      const busy = childrenOf(server.child.pid).find((pid) => secondsRun(pid) > 1);
      expect(stateOf(busy)).toBe("R");
      return busy;
    });
    onTestFinished(() => {
      if (stateOf(helper)) process.kill(Number(helper), "SIGKILL");
    });
    server.child.kill("SIGKILL");
    await eventually(() => expect(stateOf(helper)).toBeUndefined());
  },
);

test("slow scans, views and triggers of an unmanaged file stall nobody, and end in time", async () => {
  const project = await new Project({
    "specs/s.yaml": `mcpgen: 1
name: s
storage: { type: sqlite, path: s.db, managed: false }
limits: { timeoutMs: 8000 }
entities:
  note: { tools: crud, fields: { body: string } }
  total: { key: [], tools: [search], fields: { amount: integer } }`,
  }).generate();
  const file = project.path("specs/s.db");
  const other = new Sqlite(file);
  onTestFinished(() => void other.close());
  other.exec(`
    create table notes (id integer primary key, body text);
    with recursive n(i) as (select 1 union all select i + 1 from n limit 200000)
    insert into notes select i, 'Nóte ' || i from n;
    create view totals as select count(*) as amount from notes a, notes b where a.id + b.id > 0;
    create trigger slow after update on notes begin select * from totals; end`);
  const server = await start(project, "s");

  const scan = tracked(server.all("search_notes", { query: "note 199999" }));
  const endless = [
    server.failure("search_totals"),
    server.failure("update_note", { note_id: 1, body: "changed" }),
  ].map(tracked);
  await server.client.ping();
  expect(await server.call("get_note", { note_id: 1 })).toEqual({ id: 1, body: "Nóte 1" });
  expect([scan, ...endless].map(({ isDone }) => isDone)).toEqual([false, false, false]);

  expect(await scan.result).toEqual([{ id: 199_999, body: "Nóte 199999" }]);
  for (const { result } of endless) expect(await result).toMatch(/^unavailable: /);
  expect(await server.call("create_note", { body: "new" })).toEqual({ id: 200_001, body: "new" });
  expect(other.prepare("select body from notes where id = 1").get()).toEqual({ body: "Nóte 1" });
  expect(existsSync(`${file}-journal`)).toBe(false);
});
