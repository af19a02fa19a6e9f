import { log } from "../../common/log.js";
import { assignValues, markAllWritten, highestId, incrementOf } from "../../data/assignment.js";
import { emptyList, type IdList, type IdLists, listIn } from "../../data/id-lists.js";
import type { CheckedRead } from "../../data/records.js";
import type { Database } from "../../query/database.js";
import type { Mirror } from "../../store/storage.js";
import type { Change } from "../../values/change.js";
import type { Table } from "../../values/table.js";
import { throwDataErrors } from "../data-file.js";
import { isSystemError } from "./disk.js";
import { IdFile } from "./id-file.js";
import { type Lock, tryLock } from "./lock.js";

export type Reads = ReadonlyMap<Table, CheckedRead>;

/** Either the data file's lock, if it is already held, or how long to wait for it. */
export type Locking = Lock | { readonly waitMs: number };

interface Outcome {
  readonly lists: IdLists;
  readonly hasGenerated: boolean;
  readonly hasNewEntries: boolean;
  readonly hasNewHighest: boolean;
}

/**
 * Ensures that no id in a data file is ever reused for another record, whichever server assigned
 * it.
 */
export class Numbering {
  readonly #mirror: Mirror;
  readonly #path: string;
  readonly #file: IdFile;
  /** The name of each list that has automatic values, as the file was last loaded. */
  readonly #listNames = new Map<Table, string>();
  /** The value that each table's id counter in the mirror has been advanced to. */
  readonly #counters = new Map<Table, bigint>();

  constructor(path: string, root: string, mirror: Mirror) {
    this.#mirror = mirror;
    this.#path = path;
    this.#file = new IdFile(path, root);
  }

  /**
   * Fills in the records' automatic values. Returns false if they must not be served yet: new
   * values are served only after they are saved under the lock, while `isCurrent` still holds.
   */
  async assign(reads: Reads, locking: Locking, isCurrent: () => boolean): Promise<boolean> {
    const automatic = new Map(
      [...reads].filter(([{ fields }]) => Object.values(fields).some(({ auto }) => auto)),
    );
    if (automatic.size === 0) return true;
    const known = this.#file.read();
    let outcome = this.#assign(automatic, known);
    let own: Lock | undefined;
    try {
      if (outcome.hasNewEntries) {
        if ("waitMs" in locking)
          own = await tryLock(this.#file.lockPath(), outcome.hasGenerated ? locking.waitMs : 0);
        const [held, latest] = ["waitMs" in locking ? own : locking, this.#file.read()];
        if (!isSame(known, latest)) outcome = this.#assign(automatic, latest);
        const canSave = held && isCurrent();
        if (canSave && outcome.hasNewEntries) this.#file.save(outcome.lists, held);
        else if (outcome.hasGenerated) return false;
        else if (outcome.hasNewHighest) this.#file.saveHighest(outcome.lists);
      } else if (outcome.hasNewHighest) {
        this.#file.saveHighest(outcome.lists);
      }
    } catch (cause) {
      if (!isSystemError(cause)) throw cause;
      if (outcome.hasGenerated) {
        this.#file.remember(outcome.lists);
        log.warn(
          "The ids generated for a data file cannot be saved, and last only until the server stops",
          {
            file: this.#path,
            cause,
          },
        );
      }
    } finally {
      own?.release();
    }
    for (const [table, { parsed }] of automatic) this.#listNames.set(table, parsed.listName ?? "");
    return true;
  }

  /**
   * Makes the next create skip the ids that any server has assigned. The caller must hold the lock.
   */
  async catchUp(database: Database): Promise<void> {
    const numbered = [...this.#listNames].filter(([table]) => incrementOf(table) !== undefined);
    const lists = numbered.length > 0 ? this.#file.read() : undefined;
    for (const [table, name] of numbered) {
      const highest = lists?.get(name)?.highest ?? 0n;
      if (highest <= (this.#counters.get(table) ?? 0n)) continue;
      await database.transaction((it) => this.#mirror.skipKeys(it, table, highest));
      this.#counters.set(table, highest);
    }
  }

  /**
   * Saves the ids that a write uses before the write itself, so that a crash can at worst skip an
   * id.
   */
  record(changes: readonly Change[], held: Lock): void {
    if (this.#listNames.size === 0) return;
    const lists = new Map(this.#file.read());
    let mustSave = false;
    for (const [table, name] of this.#listNames) {
      const list = lists.get(name) ?? emptyList;
      const records = changes
        .filter((it) => it.table.name === table.name && !(it.before && it.after))
        .map(({ before, after }) => before ?? after ?? {});
      const highest = highestId(table, records, list.highest);
      lists.set(name, markAllWritten(list, highest));
      mustSave ||=
        list.current.length > 0 || (records.length > 0 && !this.#file.isShared(name, highest));
    }
    if (mustSave) this.#file.save(lists, held);
  }

  #assign(reads: Reads, known: IdLists): Outcome {
    const lists = new Map(known);
    let [hasGenerated, hasNewEntries, hasNewHighest] = [false, false, false];
    for (const [table, read] of reads) {
      const { listName = "" } = read.parsed;
      const { list, knownAs } = listIn(lists, read.parsed);
      const assigned = assignValues(table, read, list);
      throwDataErrors(this.#path, read, assigned.conflicts);
      lists.delete(knownAs);
      lists.set(listName, assigned.list);
      hasGenerated ||= assigned.hasGenerated;
      hasNewEntries ||= assigned.list.current !== list.current || knownAs !== listName;
      hasNewHighest ||= assigned.list.highest > list.highest;
    }
    return { lists, hasGenerated, hasNewEntries, hasNewHighest };
  }
}

/** An unchanged id file returns the same arrays, so they can be compared by identity. */
function isSame(a: IdLists, b: IdLists): boolean {
  const isKept = ([name, { highest, current }]: [string, IdList]) =>
    a.get(name)?.highest === highest && a.get(name)?.current === current;
  return a.size === b.size && [...b].every(isKept);
}
