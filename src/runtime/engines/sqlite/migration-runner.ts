import { sql } from "kysely";
import { messageOf } from "../../common/errors.js";
import type { Database } from "../../query/database.js";
import {
  type Migrator,
  declaredBefore,
  DependentObjectsError,
  type MigrationRun,
} from "../../schema/apply.js";
import { identifier } from "../../schema/layout.js";
import type { Step } from "../../schema/steps.js";
import { droppedName, droppedPrefix } from "./ddl.js";
import { legacyRebuildTable } from "./legacy-rebuild.js";
import { rebuild } from "./rebuild.js";
import { sqliteRuleDdl } from "./rule-ddl.js";

export const sqliteMigrator: Migrator = {
  run: runMigration,
  rules: sqliteRuleDdl,
  // SQLite gives all of these the same code, so only its message tells them apart.
  duplicateIn(error) {
    if (/^(?:table|view) .* already exists/s.test(messageOf(error))) return "table";
    return messageOf(error).startsWith("duplicate column name") ? "column" : undefined;
  },
};

/** Runs a migration, and keeps the columns, indexes, triggers, views and foreign keys that others have added. */
async function runMigration(database: Database, run: MigrationRun): Promise<void> {
  const { steps, later, isFresh } = run;
  const errors = await compileErrorsOf(database);
  for (let at = 0; at < steps.length; at++) {
    const step = steps[at];
    if (!step) break;
    const end = rebuildEnd(steps, at);
    const drop = steps[end];
    // On a new database, the first release's migrations run unchanged, so they give the schema that
    // they gave then.
    if (
      step.kind === "create table" &&
      drop?.kind === "drop table" &&
      !(isFresh && step.table === legacyRebuildTable)
    ) {
      const following = [...steps.slice(end), ...later];
      await rebuild(database, {
        table: drop.table,
        newTable: step.table,
        steps: steps.slice(at, end),
        declared: declaredBefore(run, step),
        recreated: recreatedBy(following),
      });
      at = end + 1;
    } else if (step.kind === "drop table" && !isFresh && isFinalDrop(steps, at))
      await dropTable(database, step.table, steps.slice(at + 1));
    else await database.script(step.sql);
  }
  if (isFresh) return;
  await refuseUsersOfDropped(database, ["table", "view", "trigger"], []);
  for (const [object, error] of await compileErrorsOf(database))
    if (error !== undefined && errors.has(object) && errors.get(object) === undefined)
      throw new DependentObjectsError("the old schema", [`${object} (${error})`]);
}

/**
 * Returns the index of the `drop table` if a rebuild starts here, or -1. In a rebuild, the new
 * table then takes the dropped table's name.
 */
function rebuildEnd(steps: readonly Step[], start: number): number {
  const first = steps[start];
  if (first?.kind !== "create table") return -1;
  const end = steps.findIndex(
    (it, at) => at > start && (it.kind === "drop table" || it.kind === "create table"),
  );
  const [drop, rename] = [steps[end], steps[end + 1]];
  const isRebuild =
    drop?.kind === "drop table" &&
    rename?.kind === "rename table" &&
    rename.table === first.table &&
    rename.to === drop.table;
  return isRebuild ? end : -1;
}

/** The names whose next mention is their creation. */
function recreatedBy(steps: readonly Step[]): Set<string> {
  const first = new Map<string, string>();
  for (const step of [...steps].reverse())
    if (step.kind === "create object" || step.kind === "drop object")
      first.set(step.name.toLowerCase(), step.kind);
  return new Set([...first].flatMap(([name, kind]) => (kind === "create object" ? [name] : [])));
}

/** Whether a step is a generated, permanent drop, as opposed to part of a handwritten rebuild. */
function isFinalDrop(steps: readonly Step[], at: number): boolean {
  const step = steps[at];
  return (
    step?.kind === "drop table" &&
    step.sql === `drop table ${identifier(step.table)}` &&
    !steps.slice(0, at).some(({ kind }) => kind === "insert" || kind === "create table")
  );
}

async function dropTable(database: Database, table: string, rest: readonly Step[]): Promise<void> {
  const name = droppedName(table);
  await database.script(`alter table ${identifier(table)} rename to ${identifier(name)}`);
  // A foreign key may still be removed later in the migration. A dropped table's triggers are
  // dropped with it.
  const dropped = rest.flatMap((it, at) =>
    it.kind === "drop table" && isFinalDrop(rest, at) ? [it.table] : [],
  );
  await refuseUsersOfDropped(database, ["view", "trigger"], [name, ...dropped]);
  await database.script(`drop table ${identifier(name)}`);
}

async function refuseUsersOfDropped(
  database: Database,
  types: readonly string[],
  except: readonly string[],
): Promise<void> {
  const rows = await database.query(
    sql`select type, name, tbl_name, sql from sqlite_schema where instr(sql, ${droppedPrefix}) and name not glob '_mcpgen*'`,
  );
  const users = rows
    .map((row) => row.map(String))
    .filter(([type = "", , table = ""]) => types.includes(type) && !except.includes(table));
  const target = new RegExp(`${droppedPrefix}([^"\\s]+)`).exec(users[0]?.[3] ?? "")?.[1];
  if (users.length > 0)
    throw new DependentObjectsError(
      `the dropped ${target}`,
      users.map(([type, name]) => `the ${type} ${name}`),
    );
}

/** Returns the compile error, if any, of each view and of each table's triggers. */
async function compileErrorsOf(database: Database): Promise<Map<string, string | undefined>> {
  const errors = new Map<string, string | undefined>();
  const rows = await database.query(
    sql`select type, group_concat(name, ', '), tbl_name from sqlite_schema where type in ('view', 'trigger') and name not glob '_mcpgen*' group by type, tbl_name`,
  );
  for (const [type, name, owner] of rows.map((row) => row.map(String))) {
    const table = identifier(owner ?? "");
    const probe = async () => {
      if (type === "view") return database.script(`explain select * from ${table}`);
      const columns = await database.query(sql`select name from pragma_table_info(${owner})`);
      const settings = columns.map(([it]) => `${identifier(String(it))} = null`).join(", ");
      return database.script(
        `explain insert into ${table} default values; explain update ${table} set ${settings}; explain delete from ${table}`,
      );
    };
    errors.set(`the ${type} ${name}`, await probe().then(() => undefined, messageOf));
  }
  return errors;
}
