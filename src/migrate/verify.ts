import type { MigrationPlanner } from "../database/engine.js";
import type { Snapshot, StoredTable } from "../database/migration/snapshot.js";
import { code } from "../diagnostics/diagnostic.js";
import { needsValue } from "../runtime/schema/additions.js";
import { DeclaredSchema, type DeclaredColumn } from "../runtime/schema/declared.js";
import type { Migration } from "../runtime/schema/migrations.js";
import { stepsOf } from "../runtime/schema/steps.js";
import { storedTypes } from "../runtime/values/field-types.js";

/**
 * Returns the first change in the snapshot that the migrations do not make, judging by their SQL
 * text.
 */
export function unappliedChange(
  { after, tables }: Snapshot,
  migrations: readonly Migration[],
  planner: MigrationPlanner,
): string | undefined {
  const firstMissingAfter = (count: number) => {
    const declared = new DeclaredSchema(
      migrations.slice(0, count).flatMap(({ sql }) => stepsOf(sql)),
    );
    const missing = Object.values(tables).flatMap((table) => [
      ...missingChanges(table, declared, planner),
    ]);
    return declared.isComplete ? missing[0] : undefined;
  };
  // A hand-written migration may follow the snapshot's, either to fix the history or to make
  // further changes.
  return (
    firstMissingAfter(migrations.findIndex(({ name }) => name === after) + 1) &&
    firstMissingAfter(migrations.length)
  );
}

function* missingChanges(
  table: StoredTable,
  declared: DeclaredSchema,
  planner: MigrationPlanner,
): Generator<string> {
  const columns = declared.tables.get(table.name.toLowerCase());
  if (!columns) return yield `creates the table ${code(table.name)}`;
  const own = Object.values(table.columns);
  const path = (name: string) => code(`${table.name}.${name}`);
  for (const { name } of own)
    if (!declared.column(table.name, name)) yield `adds the column ${path(name)}`;
  // A newer snapshot is protected by its digest, so any other difference was edited on purpose.
  if (!table.isFormat1) return undefined;

  const knownTypes = new Set(storedTypes.map((type) => planner.columnType({ name: "", type })));
  for (const column of own) {
    const found = declared.column(table.name, column.name);
    const shape = found && shapeOf(found, knownTypes);
    if (shape && shape.type !== planner.columnType(column))
      yield `changes the type of ${path(column.name)}`;
    if (shape && !column.increment && shape.isRequired === (column.optional === true))
      yield `makes ${path(column.name)} ${column.optional ? "optional" : "required"}`;
  }
  for (const column of columns.values()) {
    const isKnown = own.some(({ name }) => name.toLowerCase() === column.name.toLowerCase());
    if (!isKnown && shapeOf(column, knownTypes)?.isRequired)
      yield `drops the column ${path(column.name)}`;
  }
  // A non-unique index does not affect results, and the user may have created it in another way.
  for (const { create } of planner.ddl.attachments({ ...table, indexes: [] })) {
    const [step] = stepsOf(create);
    if (step && "name" in step && !declared.objects.has(step.name.toLowerCase()))
      yield `runs ${code(create)}`;
  }
  return undefined;
}

/**
 * Returns undefined if the column is not written as mcpgen would write it, which means that it was
 * edited.
 */
function shapeOf(
  { sql, changes }: DeclaredColumn,
  types: ReadonlySet<string>,
): { type: string; isRequired: boolean } | undefined {
  const typeIn = (text: string) => [...types].find((it) => `${text} `.startsWith(`${it} `));
  const [, rest = ""] = /^"(?:[^"]|"")+" (.*)$/s.exec(sql) ?? [];
  let [type, isRequired] = [typeIn(rest), needsValue(sql)];
  for (const change of changes) {
    if (/^(?:set data )?type /i.test(change)) type = typeIn(change.slice("type ".length));
    if (/^(?:set|drop) not null/i.test(change)) isRequired = /^set/i.test(change);
  }
  return type === undefined || /\bdefault\b/i.test(rest) ? undefined : { type, isRequired };
}
