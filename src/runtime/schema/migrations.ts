import { createHash } from "node:crypto";
import { sql } from "kysely";
import { StartError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { formatCount, joinList } from "../text/wording.js";

export interface Migration {
  /** Its file's name without the extension: `0002_add_email`. */
  readonly name: string;
  readonly sql: string;
}

type Readable = Pick<Database, "dialect" | "query">;

/** The version of how values and mcpgen's own tables are stored. */
export const databaseFormat = 1;

/**
 * Stands in the table of migrations while some are half applied, on an engine that cannot roll them
 * back. No server knows it, so none serves such a database.
 */
export const unfinishedMark = "(unfinished)";

/** Ignores line endings and surrounding whitespace, which a checkout or an editor may change. */
export function checksumOf(migration: Migration): string {
  return createHash("sha256").update(migration.sql.replaceAll("\r\n", "\n").trim()).digest("hex");
}

export async function tableNames(database: Readable): Promise<Set<string>> {
  return new Set((await database.query(database.dialect.tableNames)).map(([name]) => String(name)));
}

/** The migrations that the database has not had. Throws if its history is not this server's. */
export async function pendingMigrations(
  database: Readable,
  all: readonly Migration[],
): Promise<readonly Migration[]> {
  if (!(await tableNames(database)).has("_mcpgen_migrations")) return all;
  const applied = await database.query(
    sql`select name, checksum, format from _mcpgen_migrations where name <> ${unfinishedMark} order by name`,
  );
  for (const [index, [stored, checksum, version]] of applied.entries()) {
    const [name, expected] = [String(stored), all[index]];
    if (Number(version) > databaseFormat)
      throw new StartError("a newer mcpgen wrote it. Upgrade mcpgen and run `mcpgen generate`.");
    if (!expected)
      throw new StartError(
        `it is newer than this server: it has had the migration ${name}. Run the version of the server that has it, or go back to a backup; for SQLite, the server's \`restore FILE\` command does that.`,
      );
    if (expected.name !== name) {
      throw new StartError(
        `it has had the migration ${name} where this server has ${expected.name}, as happens between branches. Use the branch that it was migrated from, or bring back its backup from before ${name}; for SQLite, the server's \`restore FILE\` command does that.`,
      );
    }
    if (checksum === checksumOf(expected)) continue;
    // Every history starts with a migration of the same name, so this may be another history.
    if (index === 0) {
      throw new StartError(
        `it was created by a different version of the migration ${name}. Either the migrations folder was deleted and generated again, or that file was changed, or the database belongs to another server. To keep the records, restore the folder and run \`mcpgen generate\`. To start without them, use an empty database or schema; for SQLite, move the file away.`,
      );
    }
    throw new StartError(
      `the migration ${name} was edited or generated again after it was applied. Restore the file, put the change in a new migration, and run \`mcpgen generate\`.`,
    );
  }
  return all.slice(applied.length);
}

export function refuseUnmigrated(pending: readonly Migration[]): never {
  const names = joinList(
    pending.map(({ name }) => name),
    "and",
  );
  throw new StartError(
    `it lacks ${formatCount(pending.length, "migration")}: ${names}. Run the server's \`migrate\` command.`,
  );
}
