import { statSync } from "node:fs";
import { basename } from "node:path";
import { sql } from "kysely";
import writeFileAtomic from "write-file-atomic";
import { readBytes, soundRecords } from "../data/data-file.js";
import { json, jsonLines } from "../data/json.js";
import { type DataRead, largestDataFile } from "../data/records.js";
import { messageOf, ToolError } from "../errors.js";
import { log } from "../log.js";
import type { Change, Database } from "../store/database.js";
import { insertAll } from "../store/statements.js";
import type { DataFile, Table } from "../store/table.js";
import { JsonDocument } from "./json-document.js";
import { RecordEditor } from "./record-editor.js";

interface Loaded {
  readonly bytes: Buffer;
  readonly reads: ReadonlyMap<Table, DataRead>;
  /** Made at the first write. */
  editing?: {
    readonly document: JsonDocument;
    readonly editors: ReadonlyMap<string, RecordEditor>;
  };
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
    const reads = new Map(
      this.#tables.map((table) => [table, soundRecords(this.#source, bytes, table)]),
    );
    await database.transaction(async (transaction) => {
      for (const [table, { records }] of reads) {
        await transaction.query(sql`delete from ${sql.id(table.name)}`);
        await insertAll(transaction, table, records);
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

  /** The file's next content. After this, either `write` or `forget` must follow. */
  edited(changes: readonly Change[]): Buffer | undefined {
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

    loaded.editing ??= this.#startEditing(loaded);
    for (const change of own) loaded.editing.editors.get(change.table.name)?.apply(change);
    const mark = loaded.bytes.toString("utf8", 0, 3) === "\ufeff" ? "\ufeff" : "";
    const text = mark + loaded.editing.document.toString();
    const bytes = Buffer.from(loaded.bytes.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    if (bytes.length <= largestDataFile) return bytes;
    throw new ToolError(
      "unavailable",
      `${name} would pass its limit of ${largestDataFile / 2 ** 20} MB. Nothing was changed; a retry will not help.`,
    );
  }

  write(bytes: Buffer): void {
    writeFileAtomic.sync(this.path, bytes);
    if (this.#loaded) this.#loaded = { ...this.#loaded, bytes };
  }

  /** After a write that failed halfway, the file is read again. */
  forget(): void {
    this.#loaded = undefined;
    this.#stamp = "";
  }

  #startEditing({ reads }: Loaded): NonNullable<Loaded["editing"]> {
    const [first] = reads.values();
    const document = new JsonDocument(first?.text ?? "", this.#source.reader === jsonLines);
    return {
      document,
      editors: new Map(
        [...reads].map(([table, read]) => [table.name, new RecordEditor(table, document, read)]),
      ),
    };
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "absent";
}
