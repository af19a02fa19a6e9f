import { sql } from "kysely";
import type { Database } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
import type { Values } from "../values/json.js";
import { columnOf } from "../values/table.js";

/** More new rows than this are other programs' work, among which one cannot be told. */
const maxCandidates = 100;

/**
 * For an insert that may not say which number it gave its row. Call it first, and the result
 * afterwards: that gives the numbered field, or nothing where it cannot be told.
 */
export async function watchGeneratedKey(
  transaction: Database,
  on: Unrestricted,
  record: Values,
): Promise<() => Promise<Values>> {
  const { table, dialect } = on;
  const name = table.key.find((it) => record[it] === undefined);
  if (name === undefined) return () => Promise.resolve({});
  const lastNumber = async () =>
    (await dialect.writeInspector.lastNumber?.(transaction, table.name, columnOf(table, name))) ??
    null;
  const before = await lastNumber();
  const [[highest = null] = []] = await transaction.query(
    sql`select max(${on.raw(name)}) from ${on.from}`,
  );

  return async () => {
    const last = await lastNumber();
    const drawn = last === before ? {} : on.decoder([name])([last]);
    const names = on.visible();
    const isNew = highest === null ? sql`true` : sql`${on.raw(name)} > ${highest}`;
    const rows = await transaction.query(
      sql`select ${on.selection(names)} from ${on.from} where ${isNew} limit ${maxCandidates}`,
    );
    const candidates = rows.map(on.decoder(names));
    if (name in drawn && candidates.some((it) => holds(it, drawn))) return drawn;
    // A rule may draw several numbers for one row.
    const mayBeOthers = candidates.length > 1 || dialect.writeInspector.lastNumber !== undefined;
    const [own, another] = mayBeOthers ? candidates.filter((it) => holds(it, record)) : candidates;
    return own && !another ? { [name]: own[name] } : drawn;
  };
}

/** Whether a stored record has each of these values. */
export function holds(stored: Values, values: Values): boolean {
  return Object.keys(values).every(
    (name) => JSON.stringify(stored[name]) === JSON.stringify(values[name]),
  );
}
