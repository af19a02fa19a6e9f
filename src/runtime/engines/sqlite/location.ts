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

/** Returns the group and other read bits for a file that is filled from these sources. */
export function modeFor(sources: readonly string[]): number {
  return sharedMode(sources, process.getegid?.()) & 0o044;
}

/** Creates the folder of a database. The folder is private if the database is. */
export function makeFolder(file: string, mode: number): void {
  const folder = dirname(file);
  const isNew =
    mkdirSync(folder, { recursive: true, mode: mode === 0 ? 0o700 : 0o777 }) !== undefined;
  // Live data must not be committed to Git, whatever the project's own ignore file says.
  if (isNew && basename(folder) === ".data") writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** Creates the database file if it is missing. SQLite gives its log the same permissions. */
export function createDatabase(file: string, mode: number): void {
  makeFolder(file, mode);
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 | mode });
}
