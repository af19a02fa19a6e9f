import { messageOf, StartError } from "../../../common/errors.js";
import { log } from "../../../common/log.js";
import type { Database } from "../../../query/database.js";
import { onlyAdds } from "../../../schema/additions.js";
import {
  createHistory,
  migrationError,
  recordMigration,
  seedAndVerify,
} from "../../../schema/apply.js";
import { identifier, isDerivedName } from "../../../schema/layout.js";
import {
  type Migration,
  pendingMigrations,
  refuseUnmigrated,
  tableNames,
} from "../../../schema/migrations.js";
import { dropRuleObjects, updateRuleObjects } from "../../../schema/rule-objects.js";
import { waitForLeases } from "../../../schema/schema-guard.js";
import { refuseDanglingRecords } from "../../../store/bulk.js";
import type { StoreOptions } from "../../../store/options.js";
import type { Table } from "../../../values/table.js";
import { driverErrorOf } from "../../outages.js";
import type { MysqlConnection } from "../connection.js";
import { failedWith } from "../errors.js";
import { mysqlRuleDdl } from "../rule-ddl.js";
import { Dependents } from "./dependents.js";
import { refuseDanglingParents, explainDuplicate } from "./offending-rows.js";
import { isUnfinished, otherMigrationError, Progress } from "./progress.js";
import { Rehearsal } from "./rehearsal.js";
import { type Statement, statementsOf } from "./statements.js";

interface Plan {
  readonly migrations: readonly Migration[];
  readonly pending: readonly Migration[];
  readonly statements: readonly Statement[];
  readonly tables: readonly Table[];
  readonly hasData: boolean;
}

const unchanged = "nothing was changed";
const halfApplied =
  "the migration is half applied, with no row lost, and the next start goes on with it";

export async function migrate(
  connection: MysqlConnection,
  migrations: readonly Migration[],
  tables: readonly Table[],
  options: StoreOptions,
): Promise<void> {
  const due = await pendingMigrations(connection, migrations);
  if (due.length === 0 && !(await isUnfinished(connection))) return;
  if (due.length > 0 && options.migrate === false) refuseUnmigrated(due);
  const applied = await connection.exclusively(async (database) => {
    const pending = await pendingMigrations(database, migrations);
    const isResumed = await isUnfinished(database);
    if (pending.length === 0) return isResumed ? Promise.reject(otherMigrationError()) : [];
    const statements = statementsOf(pending, connection.server);
    const plan = { migrations, pending, statements, tables, hasData: options.data ?? true };
    const before = [...(await tableNames(database))];
    // A new throwaway database has nothing to protect.
    if (!isResumed && (options.scratch === undefined || before.length > 0))
      await rehearse(database, plan, before);
    await createHistory(database, "varchar(255)");
    const progress = await (isResumed
      ? Progress.resume(database, statements)
      : Progress.start(database, statements, before));
    await apply(database, plan, progress);
    return pending.length === migrations.length ? [] : pending;
  });
  if (applied.length > 0) log.info("Migrated", { migrations: applied.map(({ name }) => name) });
}

function failure({ migration }: Statement, error: unknown, outcome: string): StartError {
  const duplicate = failedWith(error, 1050)
    ? "table"
    : failedWith(error, 1060)
      ? "column"
      : undefined;
  return migrationError(migration, driverErrorOf(error), duplicate, outcome);
}

async function rehearse(database: Database, plan: Plan, before: readonly string[]): Promise<void> {
  const { migrations, pending, statements } = plan;
  const isOwn = (name: string) =>
    isDerivedName(name) && migrations.some(({ sql }) => sql.includes(identifier(name)));
  const dependents = await Dependents.of(database, isOwn);
  const rehearsal = new Rehearsal(database);
  // No stored row can be in the way of a new table, column or plain index.
  const withRows =
    !pending.every(onlyAdds) ||
    statements.some(
      ({ words, isWrite, isForeignKey }) => isWrite || isForeignKey || words.includes("unique"),
    );
  await rehearsal.start();
  let isFullyRehearsed = true;
  for (const statement of statements) {
    try {
      dependents.follow(statement);
      isFullyRehearsed &&= await rehearsal.try(statement, withRows);
    } catch (error) {
      throw failure(statement, await explainDuplicate(database, statement, error), unchanged);
    }
  }
  if (isFullyRehearsed) {
    await seedAndCheckReferences(
      rehearsal.database,
      plan,
      before,
      unchanged,
      referringTables(plan),
    );
    for (const table of referringTables(plan))
      await refuseDanglingParents(database, table, unchanged);
  }
  await rehearsal.end();
}

/**
 * Returns the tables whose references must be checked by hand, because a copy has no foreign keys.
 * A delete does not cascade on a copy, so writes are not checked in a migration that deletes.
 */
function referringTables({ tables, statements }: Plan): Table[] {
  const deletes = statements.some(({ step }) => /^delete/i.test(step.sql));
  const isTested = (it: Statement) => it.isForeignKey || (it.isWrite && !deletes);
  return tables.filter(({ name }) => statements.some((it) => isTested(it) && it.table === name));
}

/** The data files' records may refer to each other in any order, so references are checked last. */
async function seedAndCheckReferences(
  database: Database,
  plan: Plan,
  before: readonly string[],
  outcome: string,
  unchecked: readonly Table[],
): Promise<void> {
  await database.script("set foreign_key_checks = 0");
  await seedAndVerify(database, plan, before, outcome);
  await database.script("set foreign_key_checks = 1");
  for (const table of unchecked)
    await refuseDanglingRecords(database, table).catch((cause: unknown) => {
      throw new StartError(`${table.entity}.${messageOf(cause)} So ${outcome}. Fix that record.`, {
        cause,
      });
    });
}

async function apply(database: Database, plan: Plan, progress: Progress): Promise<void> {
  const { migrations, pending, statements, tables } = plan;
  if (pending.length < migrations.length && !pending.every(onlyAdds)) {
    await progress.stopOlderServers();
    await waitForLeases();
    // The old rules would block a change to their columns, and the new ones may not hold yet.
    await dropRuleObjects(database, mysqlRuleDdl);
  }
  while (progress.done < statements.length)
    await progress.runNext((session, statement) =>
      session.script(statement.sql).catch((error: unknown) => {
        throw failure(statement, error, halfApplied);
      }),
    );
  const before = progress.tablesBefore;
  const loaded = tables.filter(({ name, data }) => data && !before.includes(name));
  await database.transaction((it) => seedAndCheckReferences(it, plan, before, halfApplied, loaded));
  await updateRuleObjects(database, mysqlRuleDdl, tables);
  await database.transaction(async (transaction) => {
    for (const migration of pending) await recordMigration(transaction, migration);
    await progress.finish(transaction);
  });
}
