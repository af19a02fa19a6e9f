import { createHash } from "node:crypto";
import { sql } from "kysely";
import { messageOf, StartError } from "../errors.js";
import { log } from "../log.js";
import type { Database } from "../store/database.js";
import { insertAll } from "../store/statements.js";
import type { Table } from "../store/table.js";
import { counted, series } from "../text/wording.js";

export interface Migration {
  /** Its file's name without the extension: `0002_add_email`. */
  readonly name: string;
  readonly sql: string;
}

/** The version of how values and mcpgen's own tables are stored. */
const format = 1;

/** Line ends and blank edges are what a checkout or an editor may change. */
function checksumOf(migration: Migration): string {
  return createHash("sha256").update(migration.sql.replaceAll("\r\n", "\n").trim()).digest("hex");
}

async function tableNames(database: Database): Promise<Set<string>> {
  return new Set((await database.query(database.dialect.tableNames)).map(([name]) => String(name)));
}

/** The migrations that the database has not had. Throws if its history is not this server's. */
export async function pendingMigrations(database: Database, all: readonly Migration[]): Promise<readonly Migration[]> {
  if (!(await tableNames(database)).has("_mcpgen_migrations")) return all;
  const applied = await database.query(sql`select name, checksum, format from _mcpgen_migrations order by name`);
  for (const [index, [stored, checksum, version]] of applied.entries()) {
    const [name, own] = [String(stored), all[index]];
    if (Number(version) > format) throw new StartError("a newer mcpgen wrote it. Upgrade mcpgen and run `mcpgen generate`.");
    if (!own) throw new StartError(`it is newer than this server: it has had the migration ${name}. Run the version of the server that has it.`);
    if (own.name !== name) {
      throw new StartError(`it has had the migration ${name} where this server has ${own.name}, as happens between branches. Use the branch that it was migrated from, or restore its backup from before ${name}.`);
    }
    if (checksum !== checksumOf(own)) {
      throw new StartError(`the migration ${name} was edited after it was applied. Restore the file, put the change in a new migration, and run \`mcpgen generate\`.`);
    }
  }
  return all.slice(applied.length);
}

export function refuseUnmigrated(pending: readonly Migration[]): never {
  const names = series(pending.map(({ name }) => name), "and");
  throw new StartError(`it lacks ${counted(pending.length, "migration")}: ${names}. Run the server's \`migrate\` command.`);
}

const renaming = /^alter table "((?:[^"]|"")+)" rename to "((?:[^"]|"")+)";/gm;

/** Applies migrations inside the caller's transaction, and loads the tables that they create. */
export async function applyMigrations(transaction: Database, pending: readonly Migration[], tables: readonly Table[], hasData: boolean): Promise<void> {
  const existing = await tableNames(transaction);
  await transaction.script("create table if not exists _mcpgen_migrations (name text primary key, checksum text not null, format integer not null)");
  for (const migration of pending) {
    try {
      await transaction.script(migration.sql);
    } catch (error) {
      throw new StartError(`the migration ${migration.name} failed, and nothing was changed: ${messageOf(error)}. ${remedyFor(messageOf(error))}`, { cause: error });
    }
    await transaction.query(sql`insert into _mcpgen_migrations values (${migration.name}, ${checksumOf(migration)}, ${BigInt(format)})`);
    for (const [, from = "", to = ""] of migration.sql.matchAll(renaming)) {
      if (existing.has(from.replaceAll('""', '"'))) existing.add(to.replaceAll('""', '"'));
    }
  }
  for (const table of hasData ? tables : []) {
    // A migration that was written by hand may have filled the new table already.
    if (!table.data || existing.has(table.name) || (await transaction.query(sql`select 1 from ${sql.id(table.name)} limit 1`)).length > 0) continue;
    await insertAll(transaction, table, table.data.load(table));
  }
  if (existing.has("_mcpgen_migrations")) log.info("Migrated", { migrations: pending.map(({ name }) => name) });
}

function remedyFor(cause: string): string {
  if (!/^(?:table|view|relation) .* already exists/s.test(cause)) return "Mend the records that it names, or the migration while no database has had it.";
  return "mcpgen did not create that table: give the entity another `table`, or the server another database.";
}
