import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { lock } from "proper-lockfile";
import { dataFile } from "../data/data-file.js";
import { json } from "../data/json.js";
import { messageOf, StartError, ToolError } from "../errors.js";
import { log } from "../log.js";
import { memoryStorage } from "../sqlite/storage.js";
import type {
  Answer,
  Authored,
  Change,
  Connection,
  Sql,
  SqlValue,
  Transaction,
} from "../store/database.js";
import type { Storage } from "../store/storage.js";
import type { Table } from "../store/table.js";
import { Turns } from "../store/turns.js";
import { Watchers } from "../store/watchers.js";
import { LiveFile } from "./live-file.js";

/** The data files themselves are the store: a database in memory mirrors them. */
export function fileStorage(): Storage {
  return {
    type: "file",
    async open(declared, root, { scratch, data }) {
      const tables = scratch === undefined ? declared : inScratch(declared, scratch, data ?? true);
      const sources = new Map(
        tables.flatMap((table) => (table.data ? [[table.data.path, table.data] as const] : [])),
      );
      const files = [...sources.values()].map(
        (source) =>
          new LiveFile(
            source,
            tables.filter((table) => table.data?.path === source.path),
          ),
      );
      const mirror = await memoryStorage().open(tables, root, { data: false });
      try {
        // Each file is read again by itself, which the references between them must not stop.
        await mirror.script("pragma foreign_keys = off");
        for (const file of files) await file.load(mirror);
      } catch (error) {
        await mirror.close();
        throw new StartError(`Cannot open the store: ${messageOf(error)}`, { cause: error });
      }
      // One order for all processes, so that two cannot each hold a lock that the other waits for.
      return new FileConnection(
        mirror,
        files.sort((a, b) => (a.path < b.path ? -1 : 1)),
      );
    },
  };
}

/** The same tables over copies of their files, or over empty JSON files. */
function inScratch(tables: readonly Table[], folder: string, hasData: boolean): Table[] {
  return tables.map((table, index) => {
    const source = hasData ? table.data : undefined;
    const first = source ? tables.findIndex(({ data }) => data?.path === source.path) : index;
    const path = join(folder, `${first}-${basename(source?.path ?? "empty.json")}`);
    writeFileSync(path, source ? readFileSync(source.path) : "[]");
    return { ...table, data: dataFile(path, source?.reader ?? json) };
  });
}

/** About five seconds of short waits. A lock that a killed process left expires after ten. */
const lockOptions = {
  retries: { retries: 300, factor: 1, minTimeout: 10, maxTimeout: 25, randomize: true },
  onCompromised: (cause: Error) => log.error("A data file's lock was lost", { cause }),
};

class FileConnection implements Connection {
  readonly dialect;
  readonly #mirror: Connection;
  readonly #files: readonly LiveFile[];
  readonly #writers = new Turns();
  readonly #loads = new Turns();
  readonly #watchers = new Watchers(() => this.#refresh());

  constructor(mirror: Connection, files: readonly LiveFile[]) {
    this.dialect = mirror.dialect;
    this.#mirror = mirror;
    this.#files = files;
  }

  async query(statement: Sql): Promise<SqlValue[][]> {
    await this.#refresh();
    return this.#mirror.query(statement);
  }

  script(text: string): Promise<void> {
    return this.#mirror.script(text);
  }

  async authored(request: Authored): Promise<Answer> {
    await this.#refresh();
    return this.#mirror.authored(request);
  }

  describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined> {
    return this.#mirror.describe(statement, writes);
  }

  transaction<T>(work: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#writers.take(async () => {
      const releases: (() => Promise<void>)[] = [];
      try {
        for (const { path } of this.#files.filter(({ isWritable }) => isWritable))
          releases.push(await locked(path));
        const result = await this.#loads.take(async () => {
          await this.#reload(this.#files);
          return this.#mirror.transaction(work, signal, (changes) => this.#save(changes));
        });
        this.#watchers.tell();
        return result;
      } finally {
        await Promise.allSettled(releases.map((release) => release()));
      }
    });
  }

  watch(listener: () => void): () => void {
    return this.#watchers.add(listener);
  }

  close(): Promise<void> {
    this.#watchers.clear();
    return this.#writers.take(() => this.#loads.take(() => this.#mirror.close()));
  }

  #refresh(): Promise<void> {
    return this.#loads.take(() => this.#reload(this.#files.filter((file) => file.seemsChanged())));
  }

  async #reload(files: readonly LiveFile[]): Promise<void> {
    for (const file of files) if (await file.reload(this.#mirror)) this.#watchers.tell();
  }

  /** All files are edited before any is written, so that a refusal leaves each as it was. */
  #save(changes: readonly Change[]): void {
    const written: LiveFile[] = [];
    try {
      const edits = this.#files.map((file) => ({ file, edited: file.edited(changes) }));
      for (const { file, edited } of edits) {
        if (edited) file.write(edited);
        if (edited) written.push(file);
      }
    } catch (error) {
      // The tables roll back, so the files that are written already must be read again.
      for (const file of written) file.forget();
      throw error instanceof ToolError ? error : unwritable(error);
    }
  }
}

async function locked(path: string): Promise<() => Promise<void>> {
  try {
    return await lock(path, lockOptions);
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "ELOCKED"))
      throw unwritable(error);
    throw new ToolError(
      "unavailable",
      "Another program has locked the data. Nothing was changed; it is safe to retry.",
    );
  }
}

function unwritable(cause: unknown): unknown {
  if (!(cause instanceof Error && "syscall" in cause)) return cause;
  log.error("A data file could not be written", { cause });
  return new ToolError(
    "unavailable",
    "The data could not be written to the disk. A retry is safe once the server's log is seen to.",
  );
}
