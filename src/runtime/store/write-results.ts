import type { Database } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import type { Values } from "../values/json.js";
import { keyOf, type ReadOptions, readRecords } from "./lookups.js";
import { readNoteOf, withReadNote, withWriteNote, writeNoteOf } from "./notes.js";
import { readRestricted } from "./reads.js";
import type { StoredRecord } from "./record-writer.js";

/** Returns written records as the caller sees them, with the paths in `with`. */
export async function writeResults(
  transaction: Database,
  restricted: Restricted,
  stored: readonly (StoredRecord & { readonly created?: boolean })[],
  options: ReadOptions,
): Promise<Values[]> {
  // A record with a write note may no longer be readable, and one without a key cannot be found.
  const keys = stored.map(({ record }) => {
    const key = options.with?.length && !writeNoteOf(record) && keyOf(restricted.table, record);
    return key && Object.keys(key).length > 0 ? key : undefined;
  });
  const wanted = keys.filter((it) => it !== undefined);
  const read = wanted.length > 1 ? await readRecords(transaction, restricted, wanted, options) : [];
  const results: Values[] = [];
  let next = 0;
  for (const [at, { record, hidden, created }] of stored.entries()) {
    const [key, source] = [keys[at], created ? restricted.includingCreated : restricted];
    const found = key
      ? (read[next++] ?? (await readRestricted(transaction, source, key, options)))
      : record;
    const shown = Object.entries(found).filter(([name]) => !hidden.includes(name));
    const result = withReadNote(Object.fromEntries(shown), readNoteOf(found));
    results.push(withWriteNote(result, writeNoteOf(record)));
  }
  return results;
}
