import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { globSync } from "tinyglobby";

const control = (...args) =>
  execFileSync("test/support/postgres-server.sh", args, { encoding: "utf8" }).trim();

/**
 * Starts a cluster for the run where Debian's PostgreSQL is installed, since it is several times faster
 * than PGlite. `MCP_TEST_POSTGRES_URL` names another server or, if it is empty, asks for PGlite.
 */
export default function setup(project) {
  if (process.env.MCP_TEST_POSTGRES_URL !== undefined) return;
  if (!existsSync("/usr/lib/postgresql")) return;
  if (globSync("*/bin/initdb", { cwd: "/usr/lib/postgresql" }).length === 0) return;
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-postgres-"));
  project.provide("localPostgres", control("start", folder, "-c fsync=off"));
  // Unlike a teardown, this also runs after Ctrl+C.
  process.once("exit", () => {
    control("crash", folder);
    rmSync(folder, { recursive: true, force: true });
  });
}
