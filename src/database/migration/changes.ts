import type { Column, Layout } from "../../runtime/schema/layout.js";
import type { Field } from "../../runtime/values/field.js";
import type { Snapshot, StoredColumn, StoredColumns, StoredTable } from "./snapshot.js";

/**
 * - `same`: the stored values stay as they are.
 * - `widened`: each has an equal of the new type.
 * - `wrapped`: each becomes a list of one.
 * - `narrowed`: those that the new type can hold are kept.
 * - `emptied`: none is kept.
 */
export type Conversion = "same" | "widened" | "wrapped" | "narrowed" | "emptied";

/** A field as it will be stored, and as it was. */
export interface ColumnChange {
  readonly name: string;
  readonly field: Field;
  readonly next: Column;
  readonly old: StoredColumn | undefined;
  readonly oldName: string | undefined;
  /** Absent for a new field. */
  readonly conversion: Conversion | undefined;
  /** The choices that this migration renames. */
  readonly renamedValues: readonly (readonly [old: string, next: string])[];
  /**
   * What happens to a stored value that is no longer a choice. Undefined if there can be no such
   * value.
   */
  readonly invalidChoices: "refused" | "emptied" | undefined;
  readonly parts: ColumnChanges;
}

/** The changes to the columns of a table, or to the parts of an object. */
export interface ColumnChanges {
  readonly pairs: readonly ColumnChange[];
  /** The columns that have no successor, by field name. */
  readonly dropped: StoredColumns;
}

export interface TableChange extends ColumnChanges {
  readonly next: Layout;
  /** Absent for a new table. */
  readonly old: StoredTable | undefined;
}

export type KeptTable<Table = TableChange> = Table & { readonly old: StoredTable };

/** The changes that one migration must make, independent of the engine. */
export interface SchemaChange {
  readonly tables: readonly TableChange[];
  readonly dropped: Snapshot["tables"];
}

/** Returns the tables that exist both before and after the migration. */
export function keptTables<Table extends TableChange>(change: {
  readonly tables: readonly Table[];
}): KeptTable<Table>[] {
  return change.tables.flatMap((table) => (table.old ? [{ ...table, old: table.old }] : []));
}

/** Whether the column existed before, and at least some of its values survive. */
export function keepsValues({ conversion }: ColumnChange): boolean {
  return conversion !== undefined && conversion !== "emptied";
}

/** Whether the column needs another SQL type. Every list is stored as JSON, whatever its items are. */
export function isRetyped({ old, next }: ColumnChange): boolean {
  if (!old || (old.list && next.list)) return false;
  return old.type !== next.type || old.list !== next.list;
}

/** Whether the key is made of other fields than before. */
export function hasNewKey({ old, next, pairs }: KeptTable): boolean {
  return (
    next.key.map((name) => pairs.find((it) => it.name === name)?.oldName).join() !== old.key.join()
  );
}
