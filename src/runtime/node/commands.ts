import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { sql } from "kysely";
import { StartError } from "../common/errors.js";
import type { OpenDatabase } from "../store/open.js";
import type { StoreOptions } from "../store/options.js";
import type { Storage } from "../store/storage.js";
import { formatCount, joinList } from "../text/wording.js";
import { storageOf, type StorageConfig } from "./backend.js";
import type { CommandOptions, Commands } from "./main.js";
import { projectRoot } from "./project-root.js";

type Open = (options: StoreOptions) => Promise<Pick<OpenDatabase<unknown>, "raw" | "close">>;

const commandUsage = [
  ["migrate", "Apply the migrations that the database lacks"],
  ["load ENTITY FILE", "Add the records of a CSV, JSON Lines or .xlsx file"],
  ["copy STORAGE", "Fill the empty database from another of the spec's storages"],
  ["restore FILE", "Replace the SQLite database with a backup, and keep what it held"],
] as const;

async function withDatabase<T>(
  open: Open,
  options: StoreOptions,
  work: (raw: OpenDatabase<unknown>["raw"]) => Promise<T>,
): Promise<T> {
  const { raw, close } = await open({ ...options, isMaintenance: true });
  try {
    return await work(raw);
  } finally {
    await close();
  }
}

export function databaseCommands(open: Open, config: StorageConfig): Commands {
  return { usage: commandUsage, run: (words, options) => runCommand(words, open, options, config) };
}

async function runCommand(
  [name, ...args]: readonly string[],
  open: Open,
  options: CommandOptions,
  config: StorageConfig,
): Promise<string> {
  const [first = "", second = ""] = args;
  if (name === "migrate" && args.length === 0)
    return withDatabase(
      open,
      { ...options, migrate: true },
      async () => "The database is up to date.",
    );
  if (name === "load" && args.length === 2) {
    chosenDatabase(config, options);
    const { loadFile } = await import("./load.js");
    return withDatabase(open, options, async (store) => {
      const { tables } = store;
      const table = tables.find((it) => it.entity === first || it.name === first);
      if (!table)
        throw new StartError(
          `There is no entity "${first}". Use ${joinList(
            tables.map(({ entity }) => entity),
            "or",
          )}.`,
        );
      return `Loaded ${formatCount(await loadFile(store, table, second, options.encoding), "record")}.`;
    });
  }
  if (name === "copy" && args.length === 1) return copy(first, open, options, config);
  if (name === "restore" && args.length === 1) return restore(first, options, config);
  throw new StartError(
    `The commands are ${joinList(
      commandUsage.map(([form]) => `\`${form}\``),
      "and",
    )}.`,
  );
}

/** Returns the chosen storage, and throws if it would not keep what a command puts into it. */
function chosenDatabase(config: StorageConfig, options: StoreOptions): Storage {
  const storage = storageOf(config, options.storage);
  if (storage.isDatabase) return storage;
  const databases = config.storages.filter((it) => it.isDatabase).map((it) => it.type);
  throw new StartError(`This needs the storage ${joinList(databases, "or")}, not ${storage.type}.`);
}

function restore(backup: string, options: StoreOptions, config: StorageConfig): Promise<string> {
  const storage = storageOf(config, options.storage);
  if (storage.restore) return storage.restore(resolve(backup), projectRoot(config.root), options);
  const advice = storage.restoreTool === undefined ? "" : ` Use ${storage.restoreTool}.`;
  throw new StartError(`\`restore\` does not work on the storage ${storage.type}.${advice}`);
}

async function copy(
  storage: string,
  open: Open,
  options: StoreOptions,
  config: StorageConfig,
): Promise<string> {
  const { copyAll } = await import("../store/bulk.js");
  const root = projectRoot(config.root);
  const [source, target] = [storageOf(config, storage), chosenDatabase(config, options)];
  const sourceFile = source.file?.path(root, {});
  if (sourceFile !== undefined && !existsSync(sourceFile))
    throw new StartError(`There is no database at ${sourceFile}.`);
  return withDatabase(open, { storage, migrate: false }, ({ connection: from, tables }) => {
    const dataFiles = tables.flatMap(({ data }) => (data ? resolve(root, data.path) : []));
    // A database server is readable only by those who can log in, so a copy of it is readable only
    // by its owner.
    const sources =
      sourceFile === undefined ? (source.isDatabase ? "private" : dataFiles) : [sourceFile];
    const restrict = target.file?.create(target.file.path(root, options), sources);
    return withDatabase(open, { ...options, data: false }, async ({ connection }) => {
      const rows = await Promise.all(
        tables.map(({ name }) => connection.query(sql`select 1 from ${sql.id(name)} limit 1`)),
      );
      // A database with records is refused, and stays as it is.
      if (rows.flat().length === 0) restrict?.();
      return `Copied ${formatCount(await copyAll(from, connection, tables), "record")}.`;
    });
  });
}
