import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { sql } from "kysely";
import { StartError } from "../common/errors.js";
import type { Setting } from "../common/setting.js";
import { createDatabase, databaseFile, modeFor } from "../engines/sqlite/location.js";
import { restrict } from "../engines/sqlite/privacy.js";
import type { Migration } from "../schema/migrations.js";
import type { OpenDatabase } from "../store/open.js";
import type { StoreOptions } from "../store/options.js";
import { counted, series } from "../text/wording.js";
import type { Commands } from "./main.js";
import { projectRoot } from "./project-root.js";

type Open = (options: StoreOptions) => Promise<Pick<OpenDatabase<unknown>, "raw" | "close">>;

/** Where a server has its SQLite file, for the commands that work on the file itself. */
export interface SqliteFile {
  readonly root: URL;
  readonly path: Setting;
  readonly migrations: readonly Migration[];
  /** It is the first of the spec's storages. */
  readonly isDefault: boolean;
}

const commandUsage = [
  ["migrate", "Apply the migrations that the database lacks"],
  ["load ENTITY FILE", "Add the records of a CSV or JSON Lines file"],
  ["copy STORAGE", "Fill the empty database from another of the spec's storages"],
  ["restore FILE", "Replace the SQLite database with a backup, and keep what it held"],
] as const;

async function using<T>(
  open: Open,
  options: StoreOptions,
  work: (raw: OpenDatabase<unknown>["raw"]) => Promise<T>,
): Promise<T> {
  const { raw, close } = await open(options);
  try {
    return await work(raw);
  } finally {
    await close();
  }
}

export function databaseCommands(open: Open, sqlite?: SqliteFile): Commands {
  return { usage: commandUsage, run: (words, options) => runCommand(words, open, options, sqlite) };
}

async function runCommand(
  [name, ...args]: readonly string[],
  open: Open,
  options: StoreOptions,
  sqlite: SqliteFile | undefined,
): Promise<string> {
  const [first = "", second = ""] = args;
  if (name === "migrate" && args.length === 0)
    return using(open, { ...options, migrate: true }, async () => "The database is up to date.");
  if (name === "load" && args.length === 2) {
    const { loadFile } = await import("./load.js");
    return using(open, { ...options, mustLast: true }, async ({ connection, tables }) => {
      const table = tables.find((it) => it.entity === first || it.name === first);
      if (!table)
        throw new StartError(
          `There is no entity "${first}". Use ${series(
            tables.map(({ entity }) => entity),
            "or",
          )}.`,
        );
      return `Loaded ${counted(await loadFile(connection, table, second), "record")}.`;
    });
  }
  if (name === "copy" && args.length === 1) return copy(first, open, options, sqlite);
  if (name === "restore" && args.length === 1) {
    const file = fileOf(sqlite, options);
    if (!sqlite || file === undefined)
      throw new StartError("`restore` is for the storage sqlite. PostgreSQL has pg_restore.");
    const { restore } = await import("../engines/sqlite/restore.js");
    return restore(file, resolve(first), sqlite.migrations);
  }
  throw new StartError(
    `The commands are ${series(
      commandUsage.map(([form]) => `\`${form}\``),
      "and",
    )}.`,
  );
}

/** The SQLite file, if these options choose that storage. */
function fileOf(sqlite: SqliteFile | undefined, options: StoreOptions): string | undefined {
  const isChosen = options.storage === undefined ? sqlite?.isDefault : options.storage === "sqlite";
  return sqlite && isChosen
    ? databaseFile(sqlite.path, projectRoot(sqlite.root), options)
    : undefined;
}

async function copy(
  storage: string,
  open: Open,
  options: StoreOptions,
  sqlite: SqliteFile | undefined,
): Promise<string> {
  const { copyAll } = await import("../store/bulk.js");
  const [source, target] = [fileOf(sqlite, { storage }), fileOf(sqlite, options)];
  if (source !== undefined && !existsSync(source))
    throw new StartError(`There is no database at ${source}.`);
  return using(open, { storage, migrate: false }, ({ connection: from, tables }) => {
    const dataFiles = sqlite
      ? tables.flatMap(({ data }) => (data ? resolve(projectRoot(sqlite.root), data.path) : []))
      : [];
    // Only those who can log in may read PostgreSQL, so its copy is for the owner alone.
    const mode = storage === "postgres" ? 0 : modeFor(source === undefined ? dataFiles : [source]);
    if (target !== undefined) createDatabase(target, mode);
    return using(open, { ...options, data: false, mustLast: true }, async ({ connection }) => {
      const rows = await Promise.all(
        tables.map(({ name }) => connection.query(sql`select 1 from ${sql.id(name)} limit 1`)),
      );
      // A database with records is refused, and stays as it is.
      if (target !== undefined && rows.flat().length === 0) restrict(target, mode);
      return `Copied ${counted(await copyAll(from, connection, tables), "record")}.`;
    });
  });
}
