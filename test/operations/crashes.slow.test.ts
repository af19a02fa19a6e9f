import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ToolError } from "../../src/runtime/common/errors.js";
import { eventually } from "../support/process.js";
import { run, temporaryFolder } from "../support/project.js";
import { connect } from "../support/server.js";
import { Books, builtLedger, emptyFiles, startLedger } from "./ledger.js";

const kills = 50;
const seed = Number(process.env.SEED ?? 1);

let project;
beforeAll(async () => {
  project = await builtLedger();
});

/** An empty store in `folder`: how to start a server on it, and to look at it without one. */
function storeIn(folder, storage) {
  const names = Object.keys(emptyFiles).map((path) => path.replace("specs/", ""));
  for (const name of names) {
    rmSync(project.path(`specs/${name}`));
    if (storage === "file") symlinkSync(join(folder, name), project.path(`specs/${name}`));
  }
  project.write(emptyFiles);
  const database = join(folder, "ledger.db");
  const flags = storage === "file" ? ["--storage", "file"] : ["--database", database];
  return {
    async start(options) {
      const server = await startLedger(project, flags, options);
      return Object.assign(await connect("2.x", server), { server });
    },
    expectSound: () =>
      storage === "file" ? expectWholeFiles(folder, names) : expectIntact(database),
  };
}

/** Nor is a lock or a draft left beside them. */
function expectWholeFiles(folder, names) {
  for (const name of names) JSON.parse(project.read(`specs/${name}`));
  const left = readdirSync(folder).filter((name) => !names.includes(name.replace(/\.ids$/, "")));
  expect(left).toEqual([]);
}

function expectIntact(database) {
  const owner = new Sqlite(database);
  expect(owner.pragma("integrity_check")).toEqual([{ integrity_check: "ok" }]);
  owner.close();
}

async function kill({ server, client }) {
  server.child.kill("SIGKILL");
  await server.exit;
  await client.close();
}

/** A folder that has `bytes` of room. Where none can be mounted, the server's files are limited. */
async function smallDisk(bytes) {
  const folder = join(temporaryFolder(), "disk");
  mkdirSync(folder);
  const mount = (options) => run("mount", ["-t", "tmpfs", "-o", options, "tmpfs", folder], {});
  if (!process.env.NO_MOUNT && (await mount(`size=${bytes}`)).status === 0) {
    onTestFinished(() => run("umount", ["--lazy", folder], {}));
    return { folder, kind: "tmpfs", wrapper: [], makeRoom: () => mount("remount,size=64m") };
  }
  return {
    folder,
    kind: "prlimit",
    wrapper: ["prlimit", `--fsize=${bytes}:unlimited`],
    makeRoom: (pid) => run("prlimit", ["--pid", String(pid), "--fsize=unlimited"], {}),
  };
}

describe.for(["sqlite", "file"])("on %s", (storage) => {
  test(`${kills} kills during writes lose nothing acknowledged, and corrupt nothing`, async () => {
    const [store, books] = [storeIn(temporaryFolder(), storage), new Books()];
    const moments = fc.sample(fc.noBias(fc.nat(80)), { seed, numRuns: kills });
    for (const moment of moments) {
      const session = await store.start();
      const before = books.acknowledged;
      const failures = [];
      const writers = Array.from({ length: 4 }, async () => {
        while (!session.server.child.killed)
          await books.write(session.client).catch((error) => {
            // A kill between the two steps of taking a lock leaves one that has to expire.
            const isLocked = error instanceof ToolError && /has locked/.test(error.message);
            if (!isLocked && !session.server.child.killed) failures.push(error);
          });
      });
      await eventually(() => expect(books.acknowledged).toBeGreaterThan(before));
      await sleep(moment);
      await kill(session);
      await Promise.all(writers);
      expect(failures).toEqual([]);
    }
    const last = await store.start();
    await eventually(() => books.write(last.client));
    await books.audit(last);
    store.expectSound();
  });

  test("a server that is killed inside a transaction leaves none of it, and no lock", async () => {
    const [store, books] = [storeIn(temporaryFolder(), storage), new Books()];
    const [killed, next] = [await store.start(), await store.start()];
    const paused = killed.call("book", { label: "half", pause_ms: 20_000 }).catch(() => "lost");
    await eventually(() => expect(killed.server.stderr).toContain("Pausing"));
    await kill(killed);
    expect(await paused).toBe("lost");
    await books.write(next.client);
    expect(await next.call("search_entries")).toMatchObject({ total: 1 });
    store.expectSound();
  });

  test.skipIf(process.platform !== "linux")(
    "a full disk gives unavailable, loses nothing, and writes resume once there is room",
    async ({ annotate }) => {
      const disk = await smallDisk(600_000);
      await annotate(`The disk is limited by ${disk.kind}`);
      const [store, books] = [storeIn(disk.folder, storage), new Books()];
      const session = await store.start({ wrapper: disk.wrapper });
      const refusals = [];
      for (let size = 16_000; size > 0;)
        await books.write(session.client, "x".repeat(size)).catch((error) => {
          refusals.push(error.code);
          size = Math.floor(size / 4);
        });
      expect(new Set(refusals)).toEqual(new Set(["unavailable"]));
      expect(books.acknowledged).toBeGreaterThan(4);
      await books.audit(session);

      await disk.makeRoom(session.server.child.pid);
      await books.write(session.client, "x".repeat(16_000));
      await kill(session);
      await books.audit(await store.start());
      store.expectSound();
    },
  );
});

test.skipIf(process.platform !== "linux")(
  "a write to two files, of which only the first has room, changes neither",
  async () => {
    const disk = await smallDisk(40_000);
    const store = storeIn(disk.folder, "file");
    const session = await store.start({ wrapper: disk.wrapper });
    const input = { label: "a", copy: "small", memo: "x".repeat(50_000) };
    expect(await session.failure("book", input)).toMatch(/^unavailable: The disk is full/);
    for (const [path, text] of Object.entries(emptyFiles)) expect(project.read(path)).toBe(text);
    store.expectSound();
  },
);
