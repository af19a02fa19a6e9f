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

export type Duplicate = "table" | "column" | undefined;

/** How one engine runs migrations inside a transaction. */
export interface Migrator {
  /** Runs a migration's statements so that what others have added to the database is kept, or throws. */
  readonly run: (transaction: Database, run: MigrationRun) => Promise<void>;
  readonly rules: RuleDdl;
  /** What a statement tried to create, if it failed because that name is taken. */
  readonly duplicateIn: (error: unknown) => Duplicate;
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
export async function applyMigrations(transaction: Database, options: ApplyOptions): Promise<void> {
  const { migrations, pending, tables, migrator } = options;
  const existing = await tableNames(transaction);
  const first = migrations.length - pending.length;
  const all = migrations.map(runnableSteps);
  await createHistory(transaction, "text");
  // The old rules would block a change to their columns, and the new ones may not hold yet.
  if (!pending.every(onlyAdds)) await dropRuleObjects(transaction, migrator.rules);
  for (const [offset, migration] of pending.entries()) {
    const at = first + offset;
    try {
      await migrator.run(transaction, {
        steps: all[at] ?? [],
        earlier: all.slice(0, at).flat(),
        later: all.slice(at + 1).flat(),
        isFresh: first === 0,
      });
    } catch (error) {
      throw migrationError(migration, error, migrator.duplicateIn(error));
    }
    await recordMigration(transaction, migration);
  }
  await seedAndVerify(transaction, options, existing);
  await updateRuleObjects(transaction, migrator.rules, tables);
}

/** Leaves out a migration's own `begin` and `commit`, because the runner controls the transactions. */
export function runnableSteps({ sql: script }: Migration): Step[] {
  return stepsOf(script).filter(({ kind }) => kind !== "transaction");
}

/** `keyType` is that of a text column that can be a primary key. */
export async function createHistory(database: Database, keyType: string): Promise<void> {
  const { dialect } = database;
  const name = `name ${keyType} primary key`;
  await database.script(
    dialect.createOwnTable(
      "_mcpgen_migrations",
      `${name}, checksum text not null, format integer not null`,
    ),
  );
  await database.script(dialect.createOwnTable(additionsTable, `${name}, format integer not null`));
}

export async function recordMigration(transaction: Database, migration: Migration): Promise<void> {
  const [{ name }, format] = [migration, BigInt(databaseFormat)];
  await transaction.query(
    sql`insert into _mcpgen_migrations values (${name}, ${checksumOf(migration)}, ${format})`,
  );
  await transaction.query(sql`delete from ${sql.id(additionsTable)} where name = ${name}`);
  if (onlyAdds(migration))
    await transaction.query(sql`insert into ${sql.id(additionsTable)} values (${name}, ${format})`);
}

/**
 * Loads the new tables, and tests the stored records against the spec. `before` names the tables that
 * there were before the pending migrations.
 */
export async function seedAndVerify(
  transaction: Database,
  { pending, tables, hasData }: Pick<ApplyOptions, "pending" | "tables" | "hasData">,
  before: Iterable<string>,
  outcome = "nothing was changed",
): Promise<void> {
  const existing = new Set(before);
  for (const step of pending.flatMap(runnableSteps))
    if (step.kind === "rename table" && existing.has(step.table)) existing.add(step.to);
  if (pending.some((it) => it.sql.includes(choicesCheck)))
    await refuseInvalidChoices(transaction, tables, outcome);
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
  const isAddition = pending.every(onlyAdds);
  await verifyStoredRecords(
    transaction,
    // Records that were there before an addition have been verified.
    tables.filter(({ name }) => !isAddition || !existing.has(name)),
    `${outcome.replace(/./, (it) => it.toUpperCase())}. Fix those records, also in a migration of your own, or change the rule.`,
  );
}

export function migrationError(
  { name }: Migration,
  cause: unknown,
  duplicate: Duplicate,
  outcome = "nothing was changed",
): StartError {
  return new StartError(
    `the migration ${name} failed, and ${outcome}: ${messageOf(cause)}. ${remedyFor(cause, duplicate)}`,
    { cause },
  );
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

function remedyFor(error: unknown, duplicate: Duplicate): string {
  if (error instanceof DependentObjectsError)
    return "Change or drop that first, in the database or in the migration while no database has had it.";
  if (duplicate === "table")
    return "mcpgen did not create that table: give the entity another `table`, or the server another database.";
  if (duplicate === "column")
    return "mcpgen did not create that column: rename it in the database, or give the field another `column`.";
  return "Fix the records that it names, or fix the migration if no database has had it yet.";
}
