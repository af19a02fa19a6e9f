import { sql } from "kysely";
import pg from "pg";
import type { Database } from "../../query/database.js";
import { type Migrator, DependentObjectsError, type MigrationRun } from "../../schema/apply.js";
import { DeclaredSchema } from "../../schema/declared.js";
import { identifier, isDerivedName } from "../../schema/layout.js";
import { bracketed, itemsOf, tokensOf } from "../../schema/sql-tokens.js";
import type { Step } from "../../schema/steps.js";
import { failedWith } from "./errors.js";
import { postgresRuleDdl } from "./rule-ddl.js";

/**
 * A primary key that could not be dropped because other objects depend on it. A later step may
 * recreate it unchanged.
 */
interface RetainedKey {
  readonly id: string;
  readonly refusal: unknown;
}

const relation = (table: string) =>
  sql`to_regclass(quote_ident(current_schema()) || '.' || ${identifier(table)})`;

export const postgresMigrator: Migrator = {
  run: runMigration,
  rules: postgresRuleDdl,
  duplicateIn: (error) =>
    failedWith(error, "42P07") ? "table" : failedWith(error, "42701") ? "column" : undefined,
};

/** Runs a migration, and refuses it where it would drop or break what others have added. */
async function runMigration(
  database: Database,
  { steps, earlier, isFresh }: MigrationRun,
): Promise<void> {
  const declared = new DeclaredSchema(earlier);
  const isOwn = (name: string) =>
    name.startsWith("_mcpgen") || (isDerivedName(name) && declared.objects.has(name.toLowerCase()));
  const retained = new Set<RetainedKey>();
  let hasWritten = true;
  try {
    for (const step of steps) {
      const isWrite = step.kind === "insert" || step.kind === "write";
      // A table cannot be altered while checks of its rows are waiting for the commit.
      if (hasWritten && /^(?:alter table|create (?:unique )?index|drop table)/i.test(step.sql)) {
        await database.script("set constraints all immediate; set constraints all deferred");
        hasWritten = false;
      }
      hasWritten ||= isWrite;
      if (isFresh) await database.script(step.sql);
      else await runStep(database, step, isOwn, retained);
      declared.add(step);
    }
    for (const { refusal } of retained) throw refusal;
  } catch (error) {
    const [key] = retained;
    throw translateError(key?.refusal ?? error);
  }
}

async function runStep(
  database: Database,
  step: Step,
  isOwn: (name: string) => boolean,
  retained: Set<RetainedKey>,
): Promise<void> {
  await refuseBrokenTriggers(database, step);
  const table = "table" in step ? identifier(step.table) : "";
  // The first release's drops cascade, and would take whatever depends on them along.
  if (
    step.kind === "drop table" &&
    [`drop table ${table} cascade`, `drop table ${table}`].includes(step.sql)
  ) {
    await dropOwnForeignKeys(database, step.table, isOwn);
    return database.script(`drop table ${table}`);
  }
  if (step.kind === "drop constraint" && isDerivedName(step.name))
    return dropConstraint(database, step, isOwn, retained);
  if (step.kind === "add constraint" && (await reuseRetainedKey(database, step, retained)))
    return undefined;
  if (
    step.kind === "drop column" &&
    step.sql === `alter table ${table} drop column ${identifier(step.name)}`
  )
    await refuseAttached(database, step, isOwn);
  return database.script(step.sql);
}

async function dropOwnForeignKeys(
  database: Database,
  table: string,
  isOwn: (name: string) => boolean,
): Promise<void> {
  const rows = await database.query(
    sql`select conname, conrelid::regclass::text from pg_constraint where confrelid = ${relation(table)}`,
  );
  for (const [name = "", owner] of rows.map((row) => row.map(String)))
    if (isOwn(name))
      await database.script(`alter table ${owner} drop constraint ${identifier(name)}`);
}

type NamedStep = { readonly table: string; readonly name: string; readonly sql: string };

async function dropConstraint(
  database: Database,
  { table, name }: NamedStep,
  isOwn: (name: string) => boolean,
  retained: Set<RetainedKey>,
): Promise<void> {
  const [row] = await database.query(
    sql`select oid, contype from pg_constraint where conrelid = ${relation(table)} and conname = ${name}`,
  );
  if (!row) return;
  if (row[1] === "p") await dropOwnForeignKeys(database, table, isOwn);
  const alter = `alter table ${identifier(table)}`;
  try {
    await database.transaction((inner) =>
      inner.script(`${alter} drop constraint ${identifier(name)}`),
    );
  } catch (refusal) {
    if (!hasDependents(refusal)) throw refusal;
    await database.script(
      `${alter} rename constraint ${identifier(name)} to _mcpgen_held_${String(row[0])}`,
    );
    retained.add({ id: String(row[0]), refusal });
  }
}

/** If the step recreates a retained key, renames that key instead and returns true. */
async function reuseRetainedKey(
  database: Database,
  { table, name, sql: text }: NamedStep,
  retained: Set<RetainedKey>,
): Promise<boolean> {
  if (retained.size === 0 || !text.includes(`${identifier(name)} primary key (`)) return false;
  const rows = await database.query(sql`
    select key.oid, attname from pg_constraint as key, unnest(conkey) with ordinality as part (number, position), pg_attribute
    where conrelid = ${relation(table)} and contype = 'p' and attrelid = conrelid and attnum = part.number order by part.position`);
  const key = [...retained].find(({ id }) => id === String(rows[0]?.[0]));
  if (!key) return false;
  const keyColumns = itemsOf(bracketed(tokensOf(text)).inside).map(([it]) => it?.value);
  if (JSON.stringify(keyColumns) !== JSON.stringify(rows.map(([, column]) => column)))
    throw key.refusal;
  await database.script(
    `alter table ${identifier(table)} rename constraint _mcpgen_held_${key.id} to ${identifier(name)}`,
  );
  return retained.delete(key);
}

/** PostgreSQL drops a column's indexes, constraints and statistics without being asked. */
async function refuseAttached(
  database: Database,
  { table, name }: NamedStep,
  isOwn: (name: string) => boolean,
): Promise<void> {
  const rows = await database.query(sql`
    select distinct coalesce(relname, conname, stxname), pg_describe_object(classid, objid, 0)
    from pg_depend
      join pg_attribute on attrelid = refobjid and attnum = refobjsubid
      left join pg_class on classid = 'pg_class'::regclass and pg_class.oid = objid and relkind = 'i'
      left join pg_constraint on classid = 'pg_constraint'::regclass and pg_constraint.oid = objid and contype <> 'n'
      left join pg_statistic_ext on classid = 'pg_statistic_ext'::regclass and pg_statistic_ext.oid = objid
    where refclassid = 'pg_class'::regclass and refobjid = ${relation(table)} and attname = ${name} and coalesce(relname, conname, stxname) is not null`);
  const others = rows.filter(([object]) => !isOwn(String(object)));
  if (others.length > 0)
    throw new DependentObjectsError(
      `the dropped column ${table}.${name}`,
      others.map(([, it]) => `the ${String(it)}`),
    );
}

/**
 * PostgreSQL does not track names in a function's body, so the trigger would later fail or read the
 * wrong column.
 */
async function refuseBrokenTriggers(database: Database, step: Step): Promise<void> {
  const isColumn = step.kind === "rename column" || step.kind === "drop column";
  if (!isColumn && step.kind !== "rename table" && step.kind !== "drop table") return;
  const rows = await database.query(sql`
    select tgname, tgrelid = ${relation(step.table)}, prosrc from pg_trigger join pg_proc on pg_proc.oid = tgfoid join pg_class on pg_class.oid = tgrelid
    where not tgisinternal and pg_class.relnamespace = quote_ident(current_schema())::regnamespace`);
  const broken = rows.filter(([, isOnTable, body]) => {
    const names = tokensOf(String(body)).map(({ kind, value }) => (kind === "text" ? "" : value));
    const follows = (name: string, ...before: string[]) =>
      names.some(
        (it, at) =>
          it === name && before.includes(names[at - (names[at - 1] === "." ? 2 : 1)] ?? ""),
      );
    const usesTable = follows(step.table, "from", "into", "update", "join");
    if (!isColumn) return usesTable && !(isOnTable && step.kind === "drop table");
    return (
      (Boolean(isOnTable) && follows(step.name, "new", "old")) ||
      (usesTable && names.includes(step.name))
    );
  });
  const target = isColumn ? `the column ${step.table}.${step.name}` : `the table ${step.table}`;
  if (broken.length > 0)
    throw new DependentObjectsError(
      target,
      broken.map(([name]) => `the function of the trigger ${String(name)}`),
    );
}

function hasDependents(error: unknown): error is pg.DatabaseError {
  return (
    error instanceof pg.DatabaseError &&
    (error.code === "2BP01" || (error.code === "0A000" && error.detail !== undefined))
  );
}

/** The dependents are only in the error's detail. */
function translateError(error: unknown): unknown {
  if (!hasDependents(error)) return error;
  return new DependentObjectsError("what it drops or changes", [
    `others (${String(error.detail).replaceAll("\n", "; ")})`,
  ]);
}
