import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { sql } from "kysely";
import { readBytes, soundRecords } from "../data/data-file.js";
import { json, jsonLines } from "../data/json.js";
import { type DataRead, largestDataFile } from "../data/records.js";
import { messageOf, ToolError } from "../errors.js";
import { log } from "../log.js";
import { indexStaleWords } from "../sqlite/words.js";
import type { Change } from "../store/change.js";
import type { Database } from "../store/database.js";
import { insertAll } from "../store/statements.js";
import type { DataFile, Table } from "../store/table.js";
import { prepareReplacement } from "./disk.js";
import { JsonDocument } from "./json-document.js";
import type { Lock } from "./lock.js";
import { RecordEditor } from "./record-editor.js";

interface Loaded {
  readonly bytes: Buffer;
  readonly reads: ReadonlyMap<Table, DataRead>;
}

/** A data file that tables are kept equal to. Several may share one JSON file. */
export class LiveFile {
  readonly path: string;
  readonly isWritable: boolean;
  readonly #source: DataFile;
  readonly #tables: readonly Table[];
  #stamp = "";
  /** Absent when the tables may differ from the file. */
  #loaded: Loaded | undefined;
  #fault: string | undefined;
  #lists: number | undefined;

  constructor(source: DataFile, tables: readonly Table[]) {
    this.path = source.path;
    this.isWritable = source.reader === json || source.reader === jsonLines;
    this.#source = source;
    this.#tables = tables;
  }

  /** A quick look, which may miss an edit within the clock's tick. */
  seemsChanged(): boolean {
    return this.#stamp !== stampOf(this.path);
  }

  /** Fills the tables from the file if it differs from them. Throws if it is not valid. */
  async load(database: Database): Promise<boolean> {
    this.#stamp = stampOf(this.path);
    const bytes = readBytes(this.path);
    if (this.#loaded?.bytes.equals(bytes)) return false;
    const reads = this.#read(bytes);
    await database.transaction(async (transaction) => {
      for (const [table, { records }] of reads) {
        await transaction.query(sql`delete from ${sql.id(table.name)}`);
        await insertAll(transaction, table, records);
        await indexStaleWords(transaction, table);
      }
    });
    this.#loaded = { bytes, reads };
    return true;
  }

  /** Like `load`, but a file that is not valid is logged once, and the last good records stay. */
  async reload(database: Database): Promise<boolean> {
    try {
      const hasChanged = await this.load(database);
      this.#fault = undefined;
      return hasChanged;
    } catch (error) {
      if (this.#fault !== messageOf(error))
        log.error("A data file is not valid, so its last good records are served", {
          file: this.path,
          cause: messageOf(error),
        });
      this.#fault = messageOf(error);
      return false;
    }
  }

  /** The file's next content, if the changes are about it. */
  edited(changes: readonly Change[]): Loaded | undefined {
    const own = changes.filter(({ table }) => this.#tables.some(({ name }) => name === table.name));
    if (own.length === 0) return undefined;
    const name = basename(this.path);
    if (!this.isWritable)
      throw new ToolError("forbidden", `${name} is in a format that is only read.`);
    const loaded = this.#loaded;
    if (!loaded || this.#fault !== undefined) {
      throw new ToolError(
        "unavailable",
        `${name} was edited into something invalid, and is not overwritten. Nothing was changed; a retry is safe once it is mended.`,
      );
    }
    // An editor does not take the lock.
    if (!readBytes(this.path).equals(loaded.bytes))
      throw new ToolError(
        "unavailable",
        `${name} was edited meanwhile. Nothing was changed; it is safe to retry.`,
      );

    const [first] = loaded.reads.values();
    const document = new JsonDocument(first?.text ?? "", this.#source.reader === jsonLines);
    const editors = new Map(
      [...loaded.reads].map(([table, read]) => [
        table.name,
        new RecordEditor(table, document, read),
      ]),
    );
    for (const change of own) editors.get(change.table.name)?.apply(change);
    const mark = loaded.bytes.toString("utf8", 0, 3) === "\ufeff" ? "\ufeff" : "";
    const text = mark + document.toString();
    const bytes = Buffer.from(loaded.bytes.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    if (bytes.length > largestDataFile) {
      throw new ToolError(
        "unavailable",
        `${name} would pass its limit of ${largestDataFile / 2 ** 20} MB. Nothing was changed; a retry will not help.`,
      );
    }
    return this.#readBack(bytes, editors);
  }

  /** Returns the step that replaces the file. */
  prepare(next: Loaded, { file, folder }: Lock): () => void {
    const replace = prepareReplacement(file, join(folder, "next"), next.bytes);
    return () => {
      replace();
      this.#loaded = next;
    };
  }

  /** Has the file read again, whatever it looks like. */
  forget(): void {
    this.#loaded = undefined;
    this.#stamp = "";
  }

  #read(bytes: Buffer): Loaded["reads"] {
    const reads = new Map(
      this.#tables.map((table) => [table, soundRecords(this.#source, bytes, table)]),
    );
    const lists = new Set([...reads.values()].map(({ listStart }) => listStart)).size;
    // An entity whose list is gone would take the one that is left for its own.
    if (lists < (this.#lists ??= lists))
      throw new Error(`${this.path} has lost the list of one of its entities`);
    return reads;
  }

  /** One record can be the evidence for how another is read, as 13/04 is for 03/04. */
  #readBack(bytes: Buffer, editors: ReadonlyMap<string, RecordEditor>): Loaded {
    let cause = "other records would be read as different values";
    try {
      const reads = this.#read(bytes);
      if ([...reads].every(([table, { records }]) => editors.get(table.name)?.expects(records)))
        return { bytes, reads };
    } catch (error) {
      cause = messageOf(error);
    }
    log.error("A write was refused, because the file would not read back as it should", {
      file: this.path,
      cause,
    });
    const remedy =
      "Nothing was changed. A person must first give its dates and numbers their plain spelling, and name its lists after their tables.";
    throw new ToolError(
      "unavailable",
      `${basename(this.path)} would be ambiguous after this write. ${remedy}`,
    );
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "absent";
}
