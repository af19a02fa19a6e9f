import { isUtf8 } from "node:buffer";
import type Sqlite from "better-sqlite3";
import type { SqlValue } from "../../../runtime/query/database.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { type StoredValue, uuidBytes } from "../../../runtime/unmanaged/coerce.js";

const maxRows = 100_000;
const maxBytes = 100 * 2 ** 20;
const bytesOfSmallValue = 50;

/** A placeholder for every blob that is neither text nor a UUID, so that none is kept in memory. */
const binary = Uint8Array.of(0xff);

export interface Sample {
  /** The distinct values of each column. */
  readonly values: readonly StoredValue[][];
  /** The number of rows read, if that was not the whole table. */
  readonly boundedAt: number | undefined;
}

/**
 * Samples a table. For a huge one it reads both the oldest and the newest rows, because the way a
 * program writes values changes over time.
 */
export function sampleOf(
  database: Sqlite.Database,
  table: string,
  columns: readonly string[],
  hasRowid: boolean,
): Sample {
  const sets = columns.map(() => new Set<StoredValue>());
  const select = `select ${columns.map(identifier).join()} from ${identifier(table)}`;
  const scan = (text: string, share: number): number | undefined => {
    let [rows, bytes] = [0, 0];
    for (const row of database.prepare<[], SqlValue[]>(text).safeIntegers().raw().iterate()) {
      if (rows >= maxRows * share || bytes >= maxBytes * share) return rows;
      rows++;
      for (const [at, stored] of row.entries()) {
        if (stored === null) continue;
        const isOpaque =
          stored instanceof Uint8Array && stored.length !== uuidBytes && !isUtf8(stored);
        const value = isOpaque ? binary : stored;
        const isSized = typeof value === "string" || value instanceof Uint8Array;
        bytes += bytesOfSmallValue + (isSized ? value.length : 0);
        sets[at]?.add(value);
      }
    }
    return undefined;
  };
  const first = scan(select, 1);
  if (first !== undefined && hasRowid) scan(`${select} order by _rowid_ desc`, 0.1);
  return { values: sets.map((set) => [...set]), boundedAt: first };
}
