import { ToolError } from "../common/errors.js";
import type { Transaction } from "../query/database.js";
import { recordName } from "../rules/violation.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { isDeleted, nounOf, type Table } from "../values/table.js";
import type { DeleteTarget } from "./deletion.js";
import { keyOf } from "./lookups.js";
import { matchingRules, requirePermission } from "./permissions.js";
import { readRestricted, readUnrestricted, searchUnrestricted } from "./reads.js";
import type { StoredRecord } from "./record-writer.js";
import type { Guard } from "./repository.js";

const recordsPerPage = 100;

/** Brings back a deleted record. Whoever may delete it may do that. */
export async function restoreRecord(
  transaction: Transaction,
  target: DeleteTarget,
  key: Values,
  guard: Guard<AnyCondition>,
): Promise<StoredRecord> {
  const { table, withDeleted } = target.restricted;
  requirePermission(target.restricted, "delete");
  // Deleted records may share their other unique values.
  if (!table.key.every((name) => key[name] !== undefined))
    throw new ToolError("invalid_input", `A restore needs the ${table.key.join(" and ")}.`);
  await readRestricted(transaction, withDeleted, key, { ...guard, with: [] });
  const record = await readUnrestricted(transaction, withDeleted.unrestricted, key, {});
  if (!isDeleted(table, record))
    throw new ToolError("conflict", `The ${recordName(table, record)} is not deleted.`, {
      isExplained: true,
    });
  return bringBack(transaction, target, record);
}

/** The records that its delete took along have the same time of deletion, and come back with it. */
async function bringBack(
  transaction: Transaction,
  target: DeleteTarget,
  record: Values,
): Promise<StoredRecord> {
  const { restricted } = target;
  const { table } = restricted;
  const allowed = requirePermission(restricted, "delete");
  const writers = await matchingRules(transaction, restricted, allowed, record);
  if (writers.length === 0)
    throw new ToolError("forbidden", `Your role may not restore this ${nounOf(table)}.`);
  const restored = await target.bringBack(writers, record).catch((error: unknown) => {
    throw refusalOf(restricted.table, record, error);
  });
  for (const { table: childTable, name, ref } of target.referrers) {
    const { softDelete } = childTable;
    if (ref.onDelete !== "cascade" || softDelete === undefined) continue;
    const child = target.targetFor(childTable);
    const source = child.restricted.unrestricted.withDeleted;
    const where: AnyCondition[] = [
      [name, "eq", record[table.key.join()]],
      [softDelete, "eq", record[table.softDelete ?? ""]],
    ];
    let cursor: string | undefined;
    do {
      const page = await searchUnrestricted(transaction, source, {
        where,
        limit: recordsPerPage,
        cursor,
      });
      for (const found of page.items) {
        // It may have come back with an earlier one.
        const current = await readUnrestricted(transaction, source, keyOf(childTable, found), {});
        if (isDeleted(childTable, current) && (await hasParents(transaction, child, current)))
          await bringBack(transaction, child, current);
      }
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }
  return restored;
}

/** A restore has no arguments to correct, so its error says which record is in the way. */
function refusalOf(table: Table, record: Values, cause: unknown): unknown {
  if (!(cause instanceof ToolError)) return cause;
  const { code, message, danglingArgument } = cause;
  if (code !== "conflict" && code !== "invalid_input") return cause;
  const isDangling = danglingArgument !== undefined;
  return new ToolError(
    code,
    `The ${recordName(table, record)} cannot be restored. ${message}${isDangling ? " If that record was deleted, restore it first." : ""}`,
    { cause, isExplained: true },
  );
}

/** A record with several deleted parents comes back with the last of them. */
async function hasParents(
  transaction: Transaction,
  { restricted: { table, unrestricted } }: DeleteTarget,
  record: Values,
): Promise<boolean> {
  const keys = Object.entries(table.fields).flatMap(([name, { ref }]) =>
    ref?.onDelete === "cascade" && record[name] !== undefined
      ? [`${ref.as}.${ref.table().key.join()}`]
      : [],
  );
  const linked = await readUnrestricted(
    transaction,
    unrestricted.withDeleted,
    keyOf(table, record),
    {
      with: keys,
    },
  );
  return keys.every((path) => linked[path] !== undefined);
}
