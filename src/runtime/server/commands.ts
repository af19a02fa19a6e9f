import { StartError } from "../errors.js";
import type { OpenDatabase } from "../store/open.js";
import type { StoreOptions } from "../store/options.js";
import { counted, series } from "../text/wording.js";
import type { Commands } from "./main.js";

type Open = (options: StoreOptions) => Promise<Pick<OpenDatabase<unknown>, "raw" | "close">>;

const commandUsage = [
  ["migrate", "Apply the migrations that the database lacks"],
  ["load ENTITY FILE", "Add the records of a CSV or JSON Lines file"],
  ["copy STORAGE", "Fill the empty database from another of the spec's storages"],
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

export function databaseCommands(open: Open): Commands {
  return { usage: commandUsage, run: (words, options) => runCommand(words, open, options) };
}

async function runCommand(
  [name, ...args]: readonly string[],
  open: Open,
  options: StoreOptions,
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
  if (name === "copy" && args.length === 1) {
    const { copyAll } = await import("../store/bulk.js");
    return using(open, { storage: first, migrate: false }, ({ connection: from, tables }) =>
      using(
        open,
        { ...options, data: false, mustLast: true },
        async ({ connection }) =>
          `Copied ${counted(await copyAll(from, connection, tables), "record")}.`,
      ),
    );
  }
  throw new StartError(
    `The commands are ${series(
      commandUsage.map(([form]) => `\`${form}\``),
      "and",
    )}.`,
  );
}
