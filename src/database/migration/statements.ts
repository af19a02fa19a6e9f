import {
  type Attachment,
  createStatements,
  type Ddl,
  identifier,
} from "../../runtime/schema/layout.js";
import { except } from "./attachments.js";
import { keepsValues, type KeptTable, keptTables, type SchemaChange } from "./changes.js";
import { safeRenames } from "./renames.js";
import type { StoredColumn } from "./snapshot.js";

/** Returns the statements that drop the tables which are gone, and then rename the others. */
export function dropAndRenameTables(change: SchemaChange): string[] {
  const renames = safeRenames(keptTables(change).map(({ old, next }) => [old.name, next.name]));
  return [
    ...Object.values(change.dropped).map(({ name }) => `drop table ${identifier(name)}`),
    ...renames.map(([from, to]) => `alter table ${identifier(from)} rename to ${identifier(to)}`),
  ];
}

/** Returns the columns that are gone, and those that are made anew because no value is kept. */
export function columnsToDrop({ pairs, dropped }: KeptTable): StoredColumn[] {
  return [
    ...Object.values(dropped),
    ...pairs.flatMap((it) => (it.old && !keepsValues(it) ? [it.old] : [])),
  ];
}

export function dropAndRenameColumns(table: KeptTable): string[] {
  const alter = `alter table ${identifier(table.next.name)}`;
  const renames = safeRenames(
    table.pairs.flatMap((it) =>
      it.old && keepsValues(it) ? [[it.old.name, it.next.name] as const] : [],
    ),
  );
  return [
    ...columnsToDrop(table).map(({ name }) => `${alter} drop column ${identifier(name)}`),
    ...renames.map(
      ([from, to]) => `${alter} rename column ${identifier(from)} to ${identifier(to)}`,
    ),
  ];
}

interface InPlacePlan {
  /** The DDL of the tables as they were, and as they will be. */
  readonly before: Ddl;
  readonly after: Ddl;
  /** The indexes and constraints that need not be dropped and created again. */
  readonly unchanged: readonly Attachment[];
  readonly alterations: (table: KeptTable) => string[];
}

/** Orders the statements of a migration, for an engine whose `alter table` can make any change. */
export function planInPlace(
  change: SchemaChange,
  { before, after, unchanged, alterations }: InPlacePlan,
): string[] {
  const kept = keptTables(change);
  const oldAttachments = kept.flatMap(({ old }) => before.attachments(old));
  const newAttachments = change.tables.flatMap(({ next }) => after.attachments(next));
  const obsolete = except(oldAttachments, unchanged);
  const ofDroppedTables = Object.values(change.dropped).flatMap((it) => before.attachments(it));
  // Foreign keys are dropped first, because they depend on the keys and indexes.
  const drops = [
    ...[...obsolete, ...ofDroppedTables].filter(({ target }) => target !== undefined),
    ...obsolete.filter(({ target }) => target === undefined),
  ];
  return [
    ...drops.map(({ drop }) => drop),
    ...dropAndRenameTables(change),
    ...change.tables.filter(({ old }) => !old).map(({ next }) => after.createTable(next)),
    ...kept.flatMap(alterations),
    ...createStatements(except(newAttachments, unchanged)),
  ];
}
