import { existsSync } from "node:fs";
import { chmod, constants, copyFile, open } from "node:fs/promises";
import { join, resolve } from "node:path";
import { portablePath } from "../diagnostics/paths.js";
import { databasePath } from "../emit/paths.js";
import type { StoreOptions } from "../runtime/store/options.js";
import { locationFrom } from "../workspace/location.js";
import type { Project } from "../workspace/project.js";
import type { Draft } from "./render.js";

export interface ThrowawayData {
  readonly store: StoreOptions;
  /** Tells the user what they are looking at. */
  readonly note: string;
  /** The records are the data files', on which examples run too. */
  readonly isFromFiles: boolean;
}

/** Prepares `scratch` so that the server finds there all that it may write. */
export async function throwawayData(
  { server, canMigrate }: Draft,
  project: Project,
  scratch: string,
): Promise<ThrowawayData> {
  const [type = "memory"] = server.storage.types;
  const store = { storage: type === "postgres" ? "memory" : type, scratch, migrate: true };
  const hasFiles = server.entities.some(({ data }) => data);
  const fromFiles = (reason = "") => ({
    store,
    note: `${hasFiles ? "Running on a throwaway copy of the data files." : "Running on empty throwaway tables."}${reason}`,
    isFromFiles: true,
  });
  if (server.entities.length === 0)
    return { store, note: "This server keeps no records.", isFromFiles: true };
  if (type === "postgres")
    return fromFiles(" PostgreSQL is never connected to: the records are in memory.");
  if (type !== "sqlite") return fromFiles();

  const setting = databasePath({ server, layout: project });
  const path = locationFrom(server, setting);
  if (path === undefined)
    return fromFiles(typeof setting === "string" ? "" : ` ${setting.env} is not set.`);
  const file = resolve(project.root, path);
  const shown = portablePath(process.cwd(), file);
  if (!existsSync(file))
    return fromFiles(server.storage.isManaged ? "" : ` There is no database at ${shown}.`);
  if (!canMigrate) return fromFiles(` ${shown} cannot be migrated to this spec.`);
  await copyDatabase(file, join(scratch, "store.db"));
  return { store, note: `Running on a throwaway copy of ${shown}.`, isFromFiles: false };
}

async function copyDatabase(file: string, copy: string): Promise<void> {
  // Even a reader would leave a log beside such a file, and with none there nobody is using it.
  if (!existsSync(`${file}-wal`) && (await usesWriteAheadLog(file))) {
    await copyFile(file, copy, constants.COPYFILE_FICLONE);
    return chmod(copy, 0o600);
  }
  const { SqliteDriver } = await import("../runtime/sqlite/driver.js");
  const { native } = new SqliteDriver(file, { readonly: true });
  try {
    // In one step: between two, another program's write would make it start again.
    await native.backup(copy, { progress: ({ remainingPages }) => remainingPages });
  } finally {
    native.close();
  }
}

/** Byte 18 of a SQLite file is 2 in that mode. */
async function usesWriteAheadLog(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, 18).finally(() => handle.close());
  return buffer[0] === 2;
}
