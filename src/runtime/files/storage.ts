import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { dataFile } from "../data/data-file.js";
import { json } from "../data/json.js";
import { messageOf, StartError, ToolError } from "../errors.js";
import { log } from "../log.js";
import type { Signalled } from "../signals.js";
import { memoryStorage } from "../sqlite/storage.js";
import type { Change } from "../store/change.js";
import type {
  Answer,
  Authored,
  Connection,
  Sql,
  SqlValue,
  Transaction,
  TransactionOptions,
} from "../store/database.js";
import type { Storage } from "../store/storage.js";
import type { Table } from "../store/table.js";
import { Turns } from "../store/turns.js";
import { Watchers } from "../store/watchers.js";
import { hasCode } from "./disk.js";
import { LiveFile } from "./live-file.js";
import { type Lock, lock } from "./lock.js";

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

  async query(statement: Sql, call?: Signalled): Promise<SqlValue[][]> {
    await this.#refresh();
    return this.#mirror.query(statement, call);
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

  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    options?: TransactionOptions,
  ): Promise<T> {
    return this.#writers.take(async () => {
      const locks = new Map<LiveFile, Lock>();
      try {
        for (const file of this.#files.filter(({ isWritable }) => isWritable))
          locks.set(
            file,
            await lock(file.path).catch((error: unknown) => Promise.reject(unwritable(error))),
          );
        const result = await this.#loads.take(async () => {
          await this.#reload(this.#files);
          return this.#mirror.transaction(work, {
            ...options,
            beforeCommit: (changes) => this.#save(changes, locks),
          });
        });
        this.#watchers.tell();
        return result;
      } finally {
        for (const held of locks.values()) release(held);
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

  /** All files are prepared before any is replaced, so that a refusal leaves each as it was. */
  #save(changes: readonly Change[], locks: ReadonlyMap<LiveFile, Lock>): void {
    let hasBegun = false;
    try {
      const replacements = this.#files.flatMap((file) => {
        const [edited, held] = [file.edited(changes), locks.get(file)];
        return edited && held ? [file.prepare(edited, held)] : [];
      });
      hasBegun = true;
      for (const replace of replacements) replace();
    } catch (error) {
      // The tables roll back, so the files that are replaced already must be read again.
      if (hasBegun) for (const file of this.#files) file.forget();
      throw unwritable(error, hasBegun);
    }
  }
}

/** The write stands even if this fails, and the lock then expires. */
function release(held: Lock): void {
  try {
    held.release();
  } catch (cause) {
    log.error("A data file's lock could not be released", { cause });
  }
}

function unwritable(cause: unknown, hasBegun = false): unknown {
  if (!(cause instanceof Error && "syscall" in cause)) return cause;
  log.error("A data file could not be written", { cause });
  const message = hasBegun
    ? "The disk failed. Check whether the write took effect before you retry it."
    : hasCode(cause, "ENOSPC", "EDQUOT", "EFBIG")
      ? "The disk is full. Nothing was changed; a retry is safe once there is room."
      : "The data could not be written to the disk. A retry is safe once the server's log is seen to.";
  return new ToolError("unavailable", message);
}
