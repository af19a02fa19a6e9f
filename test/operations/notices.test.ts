import { basename } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { freshStore, inPostgres, realPostgres } from "../support/postgres.js";
import { eventually } from "../support/process.js";
import { open, serve } from "../support/server.js";
import { ledgerProject } from "./ledger.js";

let project;
beforeAll(async () => {
  project = await ledgerProject();
});

test("on PostgreSQL, a subscriber hears its own server's write, and only of its record", async () => {
  const server = await serve(project, "ledger", await freshStore("postgres"));
  for (const label of ["a", "b"]) await server.call("book", { label });
  for (const id of [1, 2]) await server.subscribe(`entry://${id}`);
  await server.read("entry://2");
  await server.call("update_entry", { entry_id: 2, amount: 5 });
  expect(await server.updates(1)).toEqual(["entry://2"]);
  await server.reset();
  expect(await server.call("book", { label: "c" })).toEqual({ id: 3, pid: process.pid });
});

/** The connections that listen on a store's channel, or what `column` makes of each. */
function listeners(store, column = "pid") {
  const statement = `listen "mcpgen_${basename(store.scratch)}"`;
  return inPostgres(store, `select ${column} from pg_stat_activity where query = '${statement}'`);
}

/** Counts how often the store says that something may have changed, from when it is listening. */
async function watching(store) {
  const { backend } = await open(project, "ledger", store);
  const watcher = { told: 0, backend, stop: backend.watch(() => watcher.told++) };
  await eventually(() => expect(watcher.told).toBe(1));
  return watcher;
}

// PGlite has one session, so it cannot hold two servers.
describe.skipIf(!realPostgres)("between servers on a real PostgreSQL", () => {
  test("a commit is told once; a rollback and another schema's commit are not", async () => {
    const [store, elsewhere] = [await freshStore("postgres"), await freshStore("postgres")];
    const [writer, other, stranger] = [
      await watching(store),
      await watching(store),
      await watching(elsewhere),
    ];
    const refused = writer.backend.transaction(async ({ entries }) => {
      await entries.create({ label: "undone" });
      throw new Error("refused");
    });
    await expect(refused).rejects.toThrow("refused");
    await writer.backend.store.entries.create({ label: "kept" });
    // Notifications come in the order of their commits, so none is still to come after these.
    await inPostgres(store, `notify "mcpgen_${basename(store.scratch)}"`);
    await inPostgres(store, `notify "mcpgen_${basename(elsewhere.scratch)}"`);
    await eventually(() => expect([writer.told, other.told, stranger.told]).toEqual([3, 3, 2]));
  });

  test("a connection listens only while there are subscribers", async () => {
    const store = await freshStore("postgres");
    const server = await serve(project, "ledger", store);
    for (let round = 0; round < 2; round++) {
      await eventually(async () => expect(await listeners(store)).toEqual([]));
      for (const id of [1, 2]) await server.subscribe(`entry://${id}`);
      await eventually(async () => expect(await listeners(store)).toHaveLength(1));
      await server.reset();
    }
  });

  test("after a reconnect, a subscriber is told what it missed, and what follows", async () => {
    const store = await freshStore("postgres");
    const [reader, writer] = [
      await serve(project, "ledger", store),
      await serve(project, "ledger", store),
    ];
    for (const label of ["a", "b"]) await writer.call("book", { label });
    for (const id of [1, 2]) await reader.subscribe(`entry://${id}`);
    await eventually(async () => expect(await listeners(store)).toHaveLength(1));
    await writer.call("update_entry", { entry_id: 1, amount: 1 });
    await reader.updates(1);

    // No notification is sent for this, just as none arrives while the connection is down.
    await inPostgres(store, "update entries set amount = 7 where id = 2");
    await listeners(store, "pg_terminate_backend(pid)");
    expect(await reader.updates(2)).toEqual(["entry://1", "entry://2"]);
    await writer.call("delete_entry", { entry_id: 1 });
    expect(await reader.updates(3)).toEqual(["entry://1", "entry://2", "entry://1"]);
  });
});
