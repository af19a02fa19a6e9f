import { beforeAll, describe, expect, test } from "vitest";
import { sdks } from "../../src/runtime/testing/clients.js";
import { eventually } from "../support/process.js";
import { connect } from "../support/server.js";
import { hasPrograms, startDatabase, startProxy } from "./cluster.js";
import { Books, builtLedger, startLedger } from "./ledger.js";

/** The 1.x client waits out its whole timeout for a reply whose stream has broken. */
function impatient(client, sdk) {
  const options = sdk === "1.x" ? [undefined, { timeout: 5000 }] : [{ timeout: 5000 }];
  return { callTool: (params) => client.callTool(params, ...options) };
}

describe.skipIf(!hasPrograms)("two replicas behind nginx, on one PostgreSQL", () => {
  let project;
  beforeAll(async () => {
    project = await builtLedger();
  });

  async function deployed() {
    const database = await startDatabase();
    const start = (port) =>
      startLedger(project, ["--storage", "postgres", "--database", database.url], { port });
    const replicas = await Promise.all([start(0), start(0)]);
    const ports = replicas.map(({ url }) => new URL(url).port);
    const restart = async (at) => (replicas[at] = await start(ports[at]));
    return { database, replicas, restart, proxy: await startProxy(ports) };
  }

  test.for(sdks)("a %s client needs no sticky routing to call and read", async (sdk) => {
    const { proxy, replicas } = await deployed();
    const session = await connect(sdk, proxy);
    const pids = new Set();
    for (let id = 1; id <= 4; id++) {
      // Three requests a round, so that each kind goes to both replicas.
      const { pid } = await session.call("book", { label: `entry ${id}` });
      expect(await session.call("get_entry", { entry_id: id })).toMatchObject({ id });
      expect(await session.readJson(`entry://${id}`)).toMatchObject({ label: `entry ${id}` });
      pids.add(pid);
    }
    expect(pids).toEqual(new Set(replicas.map(({ child }) => child.pid)));
  });

  test("a subscriber on one hears a write on the other, also after a database restart", async () => {
    const { proxy, replicas, database } = await deployed();
    const writers = await Promise.all(replicas.map((it) => connect("2.x", it)));
    // An older client's subscription belongs to its session, so it stays with one replica.
    const readers = [await connect("2.x", proxy), await connect("1.x", replicas[0])];
    await writers[0].call("book", { label: "watched" });
    for (const reader of readers) {
      await reader.subscribe("entry://1");
      await reader.read("entry://1");
    }
    let amount = 0;
    async function expectHeard(writer) {
      for (const { host } of readers) host.updates.length = 0;
      await eventually(() => writer.call("update_entry", { entry_id: 1, amount: ++amount }));
      for (const { host } of readers)
        await eventually(() => expect(host.updates).toContain("entry://1"));
    }
    for (const writer of writers) await expectHeard(writer);

    // The first replica sleeps through the restart and the write, so no notification can reach it.
    replicas[0].child.kill("SIGSTOP");
    await database.control("restart");
    readers[1].host.updates.length = 0;
    await eventually(() => writers[1].call("update_entry", { entry_id: 1, amount: ++amount }));
    replicas[0].child.kill("SIGCONT");
    await eventually(() => expect(readers[1].host.updates).toContain("entry://1"));
    for (const writer of writers) await expectHeard(writer);
  });

  test("kills and database restarts under load lose no acknowledged write, and service resumes", async () => {
    const { proxy, replicas, restart, database } = await deployed();
    const books = new Books();
    const sessions = await Promise.all([...sdks, ...sdks].map((sdk) => connect(sdk, proxy)));
    const streaks = sessions.map(() => 0);
    const failures = [];
    const stop = new AbortController();
    const load = sessions.map(async ({ client }, at) => {
      while (!stop.signal.aborted) {
        await books.write(impatient(client, sdks[at % 2])).then(
          () => streaks[at]++,
          (error) => {
            failures.push(error);
            streaks[at] = 0;
          },
        );
      }
    });
    /** The same clients, without reconnecting, each get a run of writes through. */
    async function resumed() {
      streaks.fill(0);
      await eventually(() => expect(Math.min(...streaks)).toBeGreaterThanOrEqual(8));
    }
    try {
      await resumed();
      expect(failures).toEqual([]);
      for (const at of [0, 1]) {
        replicas[at].child.kill("SIGKILL");
        await replicas[at].exit;
        await resumed();
        await restart(at);
        await resumed();
      }
      for (const commands of [["restart"], ["crash", "restart"]]) {
        for (const command of commands) await database.control(command);
        await resumed();
      }
    } finally {
      stop.abort();
      await Promise.all(load);
    }
    const codes = failures.filter(({ name }) => name === "ToolError").map(({ code }) => code);
    expect(new Set(codes)).toEqual(new Set(["unavailable"]));
    for (const replica of replicas) await books.audit(await connect("2.x", replica));
  });
});
