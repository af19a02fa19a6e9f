import { sql } from "kysely";
import { messageOf, StartError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { verifyStoredRecords } from "../rules/stored.js";
import type { Table } from "../values/table.js";
import { additionsTable, onlyAdds } from "./additions.js";
import { choicesCheck, refuseInvalidChoices } from "./choices.js";
import { DeclaredSchema } from "./declared.js";
import { insertAll } from "./inserts.js";
import { checksumOf, databaseFormat, type Migration, tableNames } from "./migrations.js";
import { dropRuleObjects, type RuleDdl, updateRuleObjects } from "./rule-objects.js";
import { type Step, stepsOf } from "./steps.js";

/** One migration, in its place among the others. */
export interface MigrationRun {
  readonly steps: readonly Step[];
  /** The steps of the migrations before it. */
  readonly earlier: readonly Step[];
  /** The steps of the migrations after it. */
  readonly later: readonly Step[];
  /** The database has had no migration, so nobody has added anything to its tables. */
  readonly isFresh: boolean;
}

/** How one engine runs migrations. */
export interface Migrator {
  /** Runs a migration's statements so that what others have added to the database is kept, or throws. */
  readonly run: (transaction: Database, run: MigrationRun) => Promise<void>;
  readonly rules: RuleDdl;
  /** Whether a rollback also undoes changes to the schema. */
  readonly hasTransactionalDdl: boolean;
  /** The type of a text column that can be a primary key. */
  readonly textKeyType: string;
  /** What a statement tried to create, if it failed because that name is taken. */
  readonly duplicateIn: (error: unknown) => "table" | "column" | undefined;
}

/** A migration would break or drop something that mcpgen did not make. */
export class DependentObjectsError extends Error {
  constructor(target: string, dependents: readonly string[]) {
    super(`${target} is still used by ${dependents.join(", ")}`);
  }
}

export interface ApplyOptions {
  readonly migrations: readonly Migration[];
  /** The migrations at the end of `migrations` that have not been applied. */
  readonly pending: readonly Migration[];
  readonly tables: readonly Table[];
  readonly hasData: boolean;
  readonly migrator: Migrator;
}

/** Applies migrations inside the caller's transaction, and loads the tables that they create. */
export async function applyMigrations(
  transaction: Database,
  { migrations, pending, tables, hasData, migrator }: ApplyOptions,
): Promise<void> {
  const existing = await tableNames(transaction);
  const first = migrations.length - pending.length;
  // The caller's transaction must last until the end, whatever a migration says.
  const all = migrations.map((it) => stepsOf(it.sql).filter(({ kind }) => kind !== "transaction"));
  const format = BigInt(databaseFormat);
  await transaction.script(`
    create table if not exists _mcpgen_migrations (name ${migrator.textKeyType} primary key, checksum text not null, format integer not null);
    create table if not exists ${additionsTable} (name ${migrator.textKeyType} primary key, format integer not null)`);
  // The rules of before would block a change of their columns, and those of after may not hold yet.
  const isAddition = pending.every(onlyAdds);
  if (!isAddition) await dropRuleObjects(transaction, migrator.rules);
  for (const [offset, migration] of pending.entries()) {
    const at = first + offset;
    const steps = all[at] ?? [];
    try {
      await migrator.run(transaction, {
        steps,
        earlier: all.slice(0, at).flat(),
        later: all.slice(at + 1).flat(),
        isFresh: first === 0,
      });
    } catch (error) {
      const outcome = migrator.hasTransactionalDdl
        ? "nothing was changed"
        : "the statements before the failure stay applied";
      throw new StartError(
        `the migration ${migration.name} failed, and ${outcome}: ${messageOf(error)}. ${remedyFor(error, migrator)}`,
        { cause: error },
      );
    }
    await transaction.query(
      sql`insert into _mcpgen_migrations values (${migration.name}, ${checksumOf(migration)}, ${format})`,
    );
    await transaction.query(
      sql`delete from ${sql.id(additionsTable)} where name = ${migration.name}`,
    );
    if (onlyAdds(migration))
      await transaction.query(
        sql`insert into ${sql.id(additionsTable)} values (${migration.name}, ${format})`,
      );
    for (const step of steps)
      if (step.kind === "rename table" && existing.has(step.table)) existing.add(step.to);
  }
  if (pending.some((it) => it.sql.includes(choicesCheck)))
    await refuseInvalidChoices(transaction, tables);
  for (const table of hasData ? tables : []) {
    // A migration that was written by hand may have filled the new table already.
    if (
      !table.data ||
      existing.has(table.name) ||
      (await transaction.query(sql`select 1 from ${sql.id(table.name)} limit 1`)).length > 0
    )
      continue;
    await insertAll(transaction, table, table.data.load(table));
  }
  await verifyStoredRecords(
    transaction,
    // Records that were there before an addition have been verified.
    tables.filter(({ name }) => !isAddition || !existing.has(name)),
    "Nothing was changed. Fix those records, also in a migration of your own, or change the rule.",
  );
  await updateRuleObjects(transaction, migrator.rules, tables);
}

/** Whether a name may now stand for another table or column than before. */
export function renamesSomething(migrations: readonly Migration[]): boolean {
  return migrations.some((it) =>
    stepsOf(it.sql).some(({ kind }) => kind === "rename table" || kind === "rename column"),
  );
}

export function declaredBefore({ earlier, steps }: MigrationRun, step: Step): DeclaredSchema {
  return new DeclaredSchema([...earlier, ...steps.slice(0, steps.indexOf(step))]);
}

function remedyFor(error: unknown, { duplicateIn }: Migrator): string {
  if (error instanceof DependentObjectsError)
    return "Change or drop that first, in the database or in the migration while no database has had it.";
  const duplicate = duplicateIn(error);
  if (duplicate === "table")
    return "mcpgen did not create that table: give the entity another `table`, or the server another database.";
  if (duplicate === "column")
    return "mcpgen did not create that column: rename it in the database, or give the field another `column`.";
  return "Fix the records that it names, or fix the migration if no database has had it yet.";
}
