import type { Database } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import type { Iteration, Query } from "../query/requests.js";
import { search } from "../query/search.js";
import { Checker } from "../values/check.js";
import type { AnyCondition } from "../values/condition.js";
import { operandOf } from "../values/field.js";
import type { Json, Values } from "../values/json.js";

// A cursor would visit a record twice if the loop moves it ahead, and would also visit the records
// that the loop creates. So the keys are listed first, and each record is read when it is reached.

const keysPerPage = 20_000;
const recordsPerPage = 2000;
const maxReadAhead = 256;

/** The keys of some records, or the records themselves where no key can find them again. */
type Batch = { readonly keys: Json[][] } | { readonly records: Values[] };

type Read = (query: Query<string, AnyCondition>) => ReturnType<typeof search>;

/** Holds more texts than would fit in memory, and gives them back in order. */
export interface TextQueue {
  add(text: string): Promise<void>;
  texts(): AsyncIterable<string>;
  close(): Promise<void>;
}

let writeCount = 0;

/** Records that were read ahead are read again after a write, as it may have changed them. */
export function invalidateReadAhead(): void {
  writeCount++;
}

export async function* iterate(
  database: Database,
  source: Restricted,
  { where = [], filters = [], limit = Infinity, ...query }: Iteration<string, AnyCondition>,
  createQueue: () => TextQueue,
): AsyncGenerator<Values> {
  const scope = [...where, ...filters];
  const read: Read = (page) =>
    search(database, source, { ...query, ...page, where: [...scope, ...(page.where ?? [])] });
  const queue = createQueue();
  try {
    for await (const entry of listAll(source, read, limit)) await queue.add(JSON.stringify(entry));
    const select = query.select && [...query.select, ...source.table.key];
    for await (const text of queue.texts()) {
      const entry: Batch = JSON.parse(text);
      yield* "records" in entry
        ? entry.records
        : readByKeys(source.table.key, entry.keys, (page) =>
            read({ ...page, ...(select && { select }) }),
          );
    }
  } finally {
    await queue.close();
  }
}

async function* listAll(source: Restricted, read: Read, maxRecords: number): AsyncGenerator<Batch> {
  const { key } = source.table;
  let cursor: string | undefined;
  for (let remaining = maxRecords; remaining > 0;) {
    const limit = Math.min(remaining, key.length > 0 ? keysPerPage : recordsPerPage);
    let page = key.length > 0 ? await read({ select: key, limit, cursor }) : undefined;
    const keys = page?.items.map((record) => keyOf(key, record)) ?? [];
    if (page && areUsable(source, keys)) yield { keys };
    else {
      page = await read({ limit: Math.min(remaining, recordsPerPage), cursor });
      yield { records: page.items };
    }
    remaining -= page.items.length;
    cursor = page.nextCursor;
    if (cursor === undefined) return;
  }
}

function keyOf(names: readonly string[], record: Values): Json[] {
  return names.map((name) => record[name] ?? null);
}

/**
 * In an unmanaged table a key may be empty, have another type, or normalize to the same value as
 * another.
 */
function areUsable(source: Restricted, keys: readonly Json[][]): boolean {
  if (!source.table.isUnmanaged) return true;
  const checker = new Checker("new");
  source.table.key.forEach((name, at) => {
    const field = operandOf(source.field(name));
    for (const key of keys) checker.value(field, key[at], name);
  });
  return (
    checker.problems.length === 0 &&
    new Set(keys.map((key) => JSON.stringify(key))).size === keys.length
  );
}

/** Yields the records with these keys in order, skipping those that no longer match. */
async function* readByKeys(
  names: readonly string[],
  keys: readonly Json[][],
  read: Read,
): AsyncGenerator<Values> {
  // A loop that writes reads one record at a time. A read-only loop reads growing batches.
  for (let [next, size] = [0, 16]; next < keys.length;) {
    const batch = keysWithSamePrefix(keys.slice(next, next + size));
    const writeCountBefore = writeCount;
    const where = names.map((name, at): AnyCondition => {
      const values = [...new Set(batch.map((key) => key[at] ?? null))];
      return values.length === 1 ? [name, "eq", values[0]] : [name, "in", values];
    });
    const { items } = await read({ where, limit: recordsPerPage });
    const found = new Map(items.map((record) => [JSON.stringify(keyOf(names, record)), record]));
    for (const key of batch) {
      next++;
      const record = found.get(JSON.stringify(key));
      if (record) yield record;
      if (writeCount !== writeCountBefore) break;
    }
    size = writeCount === writeCountBefore ? Math.min(size * 2, maxReadAhead) : 1;
  }
}

/**
 * Returns the leading keys that differ only in their last part, so that one `in` finds exactly
 * those.
 */
function keysWithSamePrefix(keys: readonly Json[][]): readonly Json[][] {
  const [first = []] = keys;
  const end = keys.findIndex((key) => key.slice(0, -1).some((part, at) => part !== first[at]));
  return end === -1 ? keys : keys.slice(0, end);
}
