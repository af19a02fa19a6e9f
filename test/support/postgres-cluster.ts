import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { afterFile } from "./cleanup.js";
import { repository, run } from "./project.js";

/** In CI, a missing program is a failure. */
export const hasPostgresPrograms =
  process.env.CI !== undefined ||
  (existsSync("/usr/sbin/pgbouncer") && existsSync("/usr/lib/postgresql"));

async function startIn(name, ...args) {
  // Not the usual folder with a space in its name: pg_ctl hands its options to a shell.
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-postgres-"));
  const script = join(repository, "test/support", name);
  afterFile(async () => {
    await run(script, ["stop", folder], {});
    rmSync(folder, { recursive: true, force: true });
  });
  async function control(command, ...more) {
    const result = await run(script, [command, folder, ...more], {});
    expect(result).toMatchObject({ status: 0 });
    return result.stdout.trim();
  }
  return { folder, control, url: await control("start", ...args) };
}

/** A cluster for one test file, in which it may make roles and change settings. */
export function startCluster() {
  return startIn("postgres-server.sh", "-c fsync=off");
}

/** PgBouncer in transaction mode, with this many sessions for each database. */
export function startPooler(cluster, size) {
  return startIn("postgres-pooler.sh", cluster.folder, String(size));
}
