import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Setting, resolveSetting } from "../../common/setting.js";
import type { StoreOptions } from "../../store/options.js";
import { sharedMode } from "./file-permissions.js";

export function databaseFile(
  path: Setting,
  root: string,
  { scratch, database }: StoreOptions,
): string {
  return scratch === undefined
    ? resolve(root, database ?? resolveSetting(path, "the database's path"))
    : join(scratch, "store.db");
}

/** Whether the group and others may read a file that is filled from these, as bits of a mode. */
export function modeFor(sources: readonly string[]): number {
  return sharedMode(sources, process.getegid?.()) & 0o044;
}

/** Makes the folder of a database, which is private where the database is. */
export function makeFolder(file: string, mode: number): void {
  const folder = dirname(file);
  const isNew =
    mkdirSync(folder, { recursive: true, mode: mode === 0 ? 0o700 : 0o777 }) !== undefined;
  // Live data must not reach a commit, whatever the project's own ignore file says.
  if (isNew && basename(folder) === ".data") writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** Creates a database that does not exist yet. SQLite gives its log the same rights. */
export function createDatabase(file: string, mode: number): void {
  makeFolder(file, mode);
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 | mode });
}
