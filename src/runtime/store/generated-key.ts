import { sql } from "kysely";
import type { Database } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
import type { Values } from "../values/json.js";
import { columnOf } from "../values/table.js";

/**
 * With more new rows than this, other programs are writing too, and the inserted row cannot be
 * identified.
 */
const maxCandidates = 100;

/**
 * Finds the generated key of an insert that may not return it. Call this before the insert, and the
 * returned function after it. That gives the key field, or an empty object if the key cannot be
 * determined.
 */
export async function watchGeneratedKey(
  transaction: Database,
  target: Unrestricted,
  record: Values,
): Promise<() => Promise<Values>> {
  const { table, dialect } = target;
  const name = table.key.find((it) => record[it] === undefined);
  if (name === undefined) return () => Promise.resolve({});
  const { writeInspector } = dialect;
  if (writeInspector.insertedNumbers && !target.unmanaged)
    return async () =>
      target.decoder([name])((await writeInspector.insertedNumbers?.(transaction, 1)) ?? []);
  const lastNumber = async () =>
    (await writeInspector.lastNumber?.(transaction, table.name, columnOf(table, name))) ?? null;
  const before = await lastNumber();
  const [[highest = null] = []] = await transaction.query(
    sql`select max(${target.raw(name)}) from ${target.from}`,
  );

  return async () => {
    const last = await lastNumber();
    const generated = last === before ? {} : target.decoder([name])([last]);
    const names = target.visible();
    const isNew = highest === null ? sql`true` : sql`${target.raw(name)} > ${highest}`;
    const rows = await transaction.query(
      sql`select ${target.selection(names)} from ${target.from} where ${isNew} limit ${maxCandidates}`,
    );
    const candidates = rows.map(target.decoder(names));
    if (name in generated && candidates.some((it) => hasValues(it, generated))) return generated;
    // A database rule may consume several numbers for one row.
    const mayBeOthers = candidates.length > 1 || writeInspector.lastNumber !== undefined;
    const [match, another] = mayBeOthers
      ? candidates.filter((it) => hasValues(it, record))
      : candidates;
    return match && !another ? { [name]: match[name] } : generated;
  };
}

/** Whether a stored record has each of these values. */
export function hasValues(stored: Values, values: Values): boolean {
  return Object.keys(values).every(
    (name) => JSON.stringify(stored[name]) === JSON.stringify(values[name]),
  );
}
