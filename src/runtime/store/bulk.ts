import { sql } from "kysely";
import { messageOf, StartError } from "../common/errors.js";
import { fromColumn } from "../query/codec.js";
import type { Connection, Database, Transaction } from "../query/database.js";
import { Expressions } from "../query/expressions.js";
import { search } from "../query/search.js";
import { hasRules, refuseBrokenLocalRules } from "../rules/local.js";
import { refuseOverlaps } from "../rules/overlap.js";
import { verifyStoredRecords } from "../rules/stored.js";
import { insertAll } from "../schema/inserts.js";
import { quote } from "../text/wording.js";
import type { Values } from "../values/json.js";
import { isDeleted, nounOf, type Table } from "../values/table.js";
import { keyOf, refuseDuplicates } from "./lookups.js";
import { requireAllRows } from "./policies.js";
import { refuseDangling } from "./references.js";
import { graphOf, lockRules } from "./table-graph.js";

export interface RawStore {
  readonly connection: Connection;
  readonly tables: readonly Table[];
  /** An IANA name. */
  readonly timeZone: string;
}

/**
 * Stores many records in one transaction. References, and the rules that span records, are checked
 * at the end, so their order does not matter.
 */
export function storeInBulk(
  { connection, tables: all }: Omit<RawStore, "timeZone">,
  tables: readonly Table[],
  work: (transaction: Transaction) => Promise<void>,
): Promise<void> {
  return connection.transaction(async (transaction) => {
    const { dialect } = transaction;
    if (dialect.liftTimeout !== undefined) await transaction.script(dialect.liftTimeout);
    if (dialect.deferReferences !== undefined) await transaction.script(dialect.deferReferences);
    const { needsLock, dependents } = graphOf(all);
    if (tables.some(needsLock)) await lockRules(transaction);
    await work(transaction);
    for (const table of tables) {
      await refuseDanglingRecords(transaction, table);
      transaction.changes.push({ table });
      if (dialect.analyze) await transaction.query(dialect.analyze(table.name));
    }
    const owners = dependents.flatMap(({ owner, table }) =>
      tables.includes(table) ? [owner] : [],
    );
    await verifyStoredRecords(
      transaction,
      [...new Set([...tables, ...owners])],
      "Fix those records.",
    );
  });
}

/**
 * Inserts all records at once. If that fails, it inserts them one by one to name the record that is
 * refused.
 */
export async function storeBatch(
  transaction: Database,
  table: Table,
  records: readonly Values[],
  locationOf: (index: number) => string,
  timeZone: string,
): Promise<void> {
  const source = Expressions.of(table, transaction.dialect);
  const located = (index: number, cause: unknown) =>
    new StartError(`${locationOf(index)}: ${messageOf(cause)}`, { cause });
  for (const [index, after] of hasRules(table) ? records.entries() : []) {
    try {
      if (!isDeleted(table, after)) refuseBrokenLocalRules(source, { after }, { timeZone });
    } catch (error) {
      throw located(index, error);
    }
  }
  // A reference into the same table may point to a later record.
  const externalReferences = Object.keys(table.fields).filter(
    (name) => table.fields[name]?.ref && table.fields[name].ref.table().name !== table.name,
  );
  const checked = new Set<string>();
  const isStored = await transaction
    .transaction((inner) => insertAll(inner, table, records))
    .then(
      () => true,
      () => false,
    );
  for (const [index, record] of isStored && externalReferences.length === 0
    ? []
    : records.entries()) {
    try {
      const isLive = !isDeleted(table, record);
      for (const name of externalReferences.filter(
        (it) => isLive && !checked.has(`${it} ${JSON.stringify(record[it])}`),
      )) {
        await refuseDangling(transaction, source, { [name]: record[name] });
        checked.add(`${name} ${JSON.stringify(record[name])}`);
      }
      if (isStored) continue;
      await refuseDuplicates(transaction, source, record, isLive ? record : keyOf(table, record));
      if (isLive) await refuseOverlaps(transaction, source, { after: record }, { caller: source });
      await insertAll(transaction, table, [record]);
    } catch (error) {
      throw located(index, error);
    }
  }
}

export async function refuseDanglingRecords(database: Database, table: Table): Promise<void> {
  const source = Expressions.of(table, database.dialect);
  for (const [name, field] of Object.entries(table.fields)) {
    if (!field.ref) continue;
    const target = field.ref.table();
    const key = `${field.ref.as}.${target.key[0]}`;
    const [row] = await database.query(
      sql`select ${source.stored(name)} ${source.rows([key], [sql`${source.stored(name)} is not null and ${source.stored(key)} is null`])} limit 1`,
    );
    if (row)
      throw new StartError(
        `${name}: no ${nounOf(target)} has ${target.key[0]} ${quote(fromColumn(field, row[0] ?? ""))}.`,
      );
  }
}

/** Copies every record, with its key, into tables that must be empty. Returns how many. */
export async function copyAll(
  from: Database,
  to: Connection,
  tables: readonly Table[],
): Promise<number> {
  await requireAllRows(from, tables);
  let count = 0;
  await storeInBulk({ connection: to, tables }, tables, async (transaction) => {
    for (const table of tables) {
      const source = Expressions.of(table, from.dialect).withDeleted;
      const target = Expressions.of(table, transaction.dialect).withDeleted;
      if ((await transaction.query(sql`select 1 from ${target.from} limit 1`)).length > 0)
        throw new StartError(`Nothing was copied: the table ${table.name} has records already.`);
      let cursor: string | undefined;
      do {
        const page = await search(from, source, { limit: 5000, cursor });
        await insertAll(transaction, table, page.items);
        count += page.items.length;
        cursor = page.nextCursor;
      } while (cursor !== undefined);
    }
  });
  return count;
}
