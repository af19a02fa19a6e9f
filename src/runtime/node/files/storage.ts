import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, StartError } from "../../common/errors.js";
import { json } from "../../data/json.js";
import type { Database } from "../../query/database.js";
import type { Mirror, Storage } from "../../store/storage.js";
import type { DataFile, Table } from "../../values/table.js";
import { dataFile } from "../data-file.js";
import { FileConnection } from "./connection.js";
import { IdFile } from "./id-file.js";
import { LiveFile } from "./live-file.js";
import { finishWrites } from "./lock.js";

/** This is longer than another server's call holds the lock by default. */
const startWaitMs = 60_000;

/** The data files themselves are the store: a database in memory mirrors them. */
export function mirroredFiles(mirror: Mirror): Storage {
  return {
    type: "file",
    isDatabase: false,
    async open(declared, root, { scratch, data = true }) {
      const tables = scratch === undefined ? declared : inScratch(declared, root, scratch, data);
      const sources = new Map(tables.flatMap(({ data: it }) => (it ? [[realPath(it), it]] : [])));
      // All processes lock the files in the same order, which prevents deadlock.
      const files = [...sources]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([path, source]) => {
          const own = tables.filter((table) => table.data && realPath(table.data) === path);
          return new LiveFile(source, own, scratch ?? root, mirror);
        });
      const connection = await mirror.open(tables);
      try {
        for (const { path } of files) finishWrites(path);
        for (const file of files) await loadFirst(file, connection);
      } catch (error) {
        await connection.close();
        throw new StartError(`Cannot open the store: ${messageOf(error)}`, { cause: error });
      }
      return new FileConnection(connection, files);
    },
  };
}

function realPath({ path }: DataFile): string {
  return existsSync(path) ? realpathSync(path) : path;
}

async function loadFirst(file: LiveFile, mirror: Database): Promise<void> {
  const deadline = performance.now() + startWaitMs;
  while ((await file.load(mirror, { waitMs: startWaitMs })) === "postponed")
    if (performance.now() > deadline) throw new Error(`another program has locked ${file.path}`);
}

/** Returns the same tables, backed by copies of their files or by empty JSON files. */
function inScratch(
  tables: readonly Table[],
  root: string,
  folder: string,
  hasData: boolean,
): Table[] {
  return tables.map((table, index) => {
    const source = hasData ? table.data : undefined;
    const first = source ? tables.findIndex(({ data }) => data?.path === source.path) : index;
    const path = join(folder, `${first}-${basename(source?.path ?? "empty.json")}`);
    if (first === index) {
      writeFileSync(path, source ? readFileSync(source.path) : "[]", { mode: 0o600 });
      if (source) new IdFile(source.path, root).copyBeside(path);
    }
    return { ...table, data: dataFile(path, source?.reader ?? json) };
  });
}
