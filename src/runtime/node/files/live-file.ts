import { accessSync, constants } from "node:fs";
import { basename } from "node:path";
import { sql } from "kysely";
import { messageOf, ToolError } from "../../common/errors.js";
import { log } from "../../common/log.js";
import { contentOf } from "../../data/content.js";
import { json, jsonLines } from "../../data/json.js";
import { checkRecords, maxDataFileBytes } from "../../data/records.js";
import type { Database } from "../../query/database.js";
import { insertAll } from "../../schema/inserts.js";
import type { Mirror } from "../../store/storage.js";
import type { Change } from "../../values/change.js";
import type { TextReader } from "../../values/data-node.js";
import type { DataFile, Table } from "../../values/table.js";
import { readBytes, throwDataErrors } from "../data-file.js";
import { hasContent, isRecentlyChanged, prepareReplacement, stampOf, succeeds } from "./disk.js";
import { draftIn } from "./journal.js";
import { JsonDocument } from "./json-document.js";
import type { Lock } from "./lock.js";
import { type Locking, Numbering, type Reads } from "./numbering.js";
import { ReadBackError, RecordEditor } from "./record-editor.js";

/**
 * Batches are small, because the garbage from larger statements survives into the old heap and
 * triples a load's peak memory.
 */
const batchSize = 40;

/** A file's content, which can be edited if its format can be written. */
interface Loaded {
  readonly bytes: Buffer;
  readonly document?: JsonDocument;
  readonly editors?: ReadonlyMap<string, RecordEditor>;
}

/** A file's new content, which is on the disk but not yet in place. */
export interface Replacement {
  readonly lock: Lock;
  readonly replaces: Buffer;
  /** Throws if the file has changed since it was loaded. A text editor does not take the lock. */
  readonly verify: () => void;
  readonly putInPlace: () => void;
  /** Updates the loaded content after the file has been replaced. */
  readonly done: () => void;
}

/** A data file that is kept in sync with its tables. Several tables may share one JSON file. */
export class LiveFile {
  readonly path: string;
  readonly isWritable: boolean;
  readonly numbering: Numbering;
  readonly #mirror: Mirror;
  readonly #source: DataFile;
  /** The reader of all the tables, if their format and encoding can be written. */
  readonly #editedWith: TextReader | undefined;
  readonly #tables: readonly Table[];
  #stamp = "";
  /** The stamp of content whose load is waiting for another server's lock. */
  #postponed = "";
  /** Absent when the tables or the document may differ from the file. */
  #loaded: Loaded | undefined;
  #loadError: string | undefined;
  #lists: number | undefined;

  constructor(source: DataFile, tables: readonly Table[], root: string, mirror: Mirror) {
    this.path = source.path;
    this.#editedWith = [json, jsonLines].find((it) =>
      tables.every(({ data }) => data?.reader === it),
    );
    this.isWritable = this.#editedWith !== undefined;
    this.numbering = new Numbering(source.path, root, mirror);
    this.#mirror = mirror;
    this.#source = source;
    this.#tables = tables;
  }

  seemsChanged(): boolean {
    return this.#stamp !== stampOf(this.path);
  }

  /** Fills the tables from the file if it differs from them. Throws if it is not valid. */
  async load(database: Database, locking: Locking): Promise<"same" | "loaded" | "postponed"> {
    const [stamp, isSettled] = [stampOf(this.path), !isRecentlyChanged(this.path)];
    // After one read has timed out on the lock, later reads do not wait for it again.
    const effectiveLocking =
      stamp === this.#postponed && "waitMs" in locking ? { waitMs: 0 } : locking;
    this.#postponed = "";
    try {
      if (this.#loaded && hasContent(this.path, this.#loaded.bytes)) return "same";
      const bytes = readBytes(this.path);
      const reads = this.#read(bytes);
      if (
        !(await this.numbering.assign(reads, effectiveLocking, () => stampOf(this.path) === stamp))
      ) {
        this.#postponed = stamp;
        return "postponed";
      }
      await fill(database, this.#mirror, reads);
      this.#loaded = this.#editedWith ? editable(bytes, reads, this.#editedWith) : { bytes };
      return "loaded";
    } finally {
      this.#stamp = isSettled && this.#postponed === "" ? stamp : "";
    }
  }

  /** Like `load`, but a file that is not valid is logged once, and the last good records stay. */
  async reload(database: Database, locking: Locking): Promise<boolean> {
    try {
      const outcome = await this.load(database, locking);
      this.#loadError = undefined;
      return outcome === "loaded";
    } catch (error) {
      if (this.#loadError !== messageOf(error))
        log.error("A data file is not valid, so its last good records are served", {
          file: this.path,
          cause: messageOf(error),
        });
      this.#loadError = messageOf(error);
      return false;
    }
  }

  isAffectedBy({ table }: Change): boolean {
    return this.#tables.some(({ name }) => name === table.name);
  }

  /** Applies the changes and writes the new content to disk, without replacing the file yet. */
  prepare(changes: readonly Change[], lock: Lock | undefined): Replacement {
    const name = basename(this.path);
    const loaded = this.#loaded;
    if (!this.isWritable || !lock)
      throw new ToolError("forbidden", `${name} is in a format that is only read.`);
    if (this.#loadError !== undefined || !loaded?.document || !loaded.editors) {
      throw new ToolError(
        "unavailable",
        `${name} was edited into something invalid, and is not overwritten. Nothing was changed; a retry is safe once it is fixed.`,
      );
    }
    // Replacing a file needs only write permission on its folder, so the file's own is checked
    // here.
    if (!succeeds(() => accessSync(lock.file, constants.W_OK), "EACCES", "EPERM"))
      throw new ToolError(
        "unavailable",
        `${name} is read-only. Nothing was changed; a retry will not help.`,
      );

    // The document is edited in place, so it has to be read again unless this write succeeds.
    this.invalidate();
    const bytes = this.#edit(loaded.document, loaded.editors, changes, loaded.bytes.length);
    return {
      lock,
      replaces: loaded.bytes,
      putInPlace: prepareReplacement(lock.file, draftIn(lock.folder), bytes),
      verify: () => {
        const stamp = stampOf(this.path);
        if (hasContent(this.path, loaded.bytes) && stamp === stampOf(lock.file)) return;
        throw new ToolError(
          "unavailable",
          `${name} was edited meanwhile. Nothing was changed; it is safe to retry.`,
        );
      },
      done: () => (this.#loaded = { ...loaded, bytes }),
    };
  }

  /** Forces the file to be read again, even if it looks unchanged. */
  invalidate(): void {
    this.#loaded = undefined;
    this.#stamp = "";
  }

  #read(bytes: Buffer): Reads {
    // The tables of a workbook each have their own sheet.
    const contentFor = ({ data = this.#source }: Table) => contentOf(bytes, data.reader);
    const reads = new Map(this.#tables.map((it) => [it, checkRecords(contentFor(it), it)]));
    for (const read of reads.values()) throwDataErrors(this.path, read, read.errors);
    const lists = new Set([...reads.values()].map(({ listStart }) => listStart)).size;
    // An entity whose list was removed would otherwise load the remaining list as its own.
    if (lists < (this.#lists ??= lists))
      throw new Error(`${this.path} has lost the list of one of its entities`);
    return reads;
  }

  #edit(
    document: JsonDocument,
    editors: ReadonlyMap<string, RecordEditor>,
    changes: readonly Change[],
    oldSize: number,
  ): Buffer {
    try {
      const needsReadBack = [...editors].map(([name, editor]) => {
        editor.writeGeneratedValues();
        return editor.apply(changes.filter(({ table }) => table.name === name));
      });
      const bytes = document.toBytes(oldSize);
      if (bytes.length > maxDataFileBytes) {
        throw new ToolError(
          "unavailable",
          `${basename(this.path)} would pass its limit of ${maxDataFileBytes / 2 ** 20} MB. Nothing was changed; a retry will not help.`,
        );
      }
      if (needsReadBack.includes(true)) this.#readBack(bytes, editors);
      return bytes;
    } catch (error) {
      throw error instanceof ReadBackError ? this.#ambiguityError(error) : error;
    }
  }

  #readBack(bytes: Buffer, editors: ReadonlyMap<string, RecordEditor>): void {
    try {
      for (const [{ name }, { parsed }] of this.#read(bytes))
        if (parsed.listName !== editors.get(name)?.listName)
          throw new Error(`another list would be taken for ${name}`);
    } catch (error) {
      throw new ReadBackError(messageOf(error));
    }
  }

  #ambiguityError({ message }: ReadBackError): ToolError {
    log.error("A write was refused, because the file would not read back as it should", {
      file: this.path,
      cause: message,
    });
    const remedy =
      "Nothing was changed. A person must first give its dates and numbers their plain spelling, and name its lists after their tables.";
    return new ToolError(
      "unavailable",
      `${basename(this.path)} would be ambiguous after this write. ${remedy}`,
    );
  }
}

function editable(bytes: Buffer, reads: Reads, reader: TextReader): Loaded {
  const all = [...reads];
  const readings = all.map(([, { parsed }]) => parsed);
  const document = new JsonDocument(bytes, all[0]?.[1].text ?? "", readings);
  const editors = all.flatMap(([table, read], index) => {
    const collection = document.collections[index];
    const editor = collection && new RecordEditor(table, reader, collection, read);
    return editor ? [[table.name, editor] as const] : [];
  });
  return { bytes, document, editors: new Map(editors) };
}

function fill(database: Database, mirror: Mirror, reads: Reads): Promise<void> {
  return database.transaction(async (transaction) => {
    for (const [table, { records }] of reads) {
      await transaction.query(sql`delete from ${sql.id(table.name)}`);
      for (let start = 0; start < records.length; start += batchSize)
        await insertAll(transaction, table, records.slice(start, start + batchSize));
      await mirror.reindex(transaction, table);
    }
  });
}
