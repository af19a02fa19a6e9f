import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

export async function inPostgres(url: string, text: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(text).finally(() => client.end());
}

/** Starts a PostgreSQL cluster on a socket in a temporary folder, until the exit. Returns that folder. */
export function temporaryCluster(): string {
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-bench-"));
  chmodSync(folder, 0o755);
  const script = (...args: string[]) => execFileSync("test/support/postgres-server.sh", args);
  script("start", folder);
  process.on("exit", () => {
    script("stop", folder);
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export const urlOf = (cluster: string, database: string): string =>
  `postgres://postgres@/${database}?host=${cluster}`;
