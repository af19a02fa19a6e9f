import { CannotRunError } from "../../../diagnostics/diagnostic.js";
import {
  mustLeaveOutChildren,
  repeatedKeys,
} from "../../../runtime/engines/postgres/inheritance.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { type IndexRow, type CatalogContext, type RelationRow, uniqueIndexes } from "./queries.js";

/**
 * How a server reads a table that others inherit from: with their rows (`together`), without them
 * (`apart`), or with them although a key then matches several rows (`repeating`).
 */
export type Inheritance = "together" | "apart" | "repeating";

export async function inheritanceOf(
  { read, schema }: CatalogContext,
  parent: RelationRow,
): Promise<Inheritance> {
  const indexes = (await read<IndexRow>(uniqueIndexes, parent.id)).filter((it) => it.isPlain);
  const key = (indexes.find(({ isPrimary }) => isPrimary) ?? indexes[0])?.columns;
  if (!key) return "together";
  const table = `${identifier(schema)}.${identifier(parent.name)}`;
  const hasRow = async (select: string) => (await read(`${select} limit 1`)).length > 0;
  await read("savepoint inheritance");
  try {
    if (await mustLeaveOutChildren(hasRow, table, key)) return "apart";
    return (await hasRow(repeatedKeys(table, key))) ? "repeating" : "together";
  } catch (error) {
    // The table may be unreadable or too large to scan. A write still refuses a repeated key.
    if (error instanceof CannotRunError) return "together";
    throw error;
  } finally {
    await read("rollback to savepoint inheritance; release savepoint inheritance");
  }
}
