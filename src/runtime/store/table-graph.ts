import type { Database } from "../query/database.js";
import { dependentsOf } from "../rules/dependents.js";
import type { Table } from "../values/table.js";
import type { TableGraph } from "./environment.js";
import { referrersOf } from "./references.js";

export function graphOf(tables: readonly Table[]): TableGraph {
  const referrers = new Map(tables.map((table) => [table, referrersOf(table, tables)]));
  const dependents = tables.flatMap((table) =>
    (table.checks ?? []).flatMap((check) => dependentsOf(table, check)),
  );
  const locked = new Set([
    ...tables.filter(({ noOverlap }) => noOverlap),
    // No foreign key stops a reference to a record that is being deleted softly.
    ...tables.flatMap((it) =>
      it.softDelete === undefined ? [] : [it, ...referrersOf(it, tables).map(({ table }) => table)],
    ),
    ...dependents.flatMap(({ owner, table, isOwnRecord }) => (isOwnRecord ? [] : [owner, table])),
  ]);
  // A write to a parent can reach its children, by a cascade or a nested create.
  for (const { fields } of locked)
    for (const { ref } of Object.values(fields)) if (ref) locked.add(ref.table());
  return {
    referrersOf: (table) => referrers.get(table) ?? [],
    dependents,
    needsLock: (table) => locked.has(table),
  };
}

/**
 * Makes the writes that compare records run one at a time, on all servers. There is one lock, taken
 * before any row's, so that they cannot wait for each other in a circle.
 */
export async function lockRules(transaction: Database): Promise<void> {
  const statement = transaction.dialect.lockNamed?.("mcpgen rules");
  if (statement) await transaction.query(statement);
}
