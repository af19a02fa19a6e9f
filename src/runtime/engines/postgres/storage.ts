import { sql } from "kysely";
import { messageOf } from "../../common/errors.js";
import { log } from "../../common/log.js";
import type { Setting } from "../../common/setting.js";
import type { Database } from "../../query/database.js";
import { Expressions } from "../../query/expressions.js";
import { onlyAdds } from "../../schema/additions.js";
import { applyMigrations, renamesSomething } from "../../schema/apply.js";
import { derivedName, identifier } from "../../schema/layout.js";
import { type Migration, pendingMigrations, refuseUnmigrated } from "../../schema/migrations.js";
import { waitForLeases, SchemaGuard } from "../../schema/schema-guard.js";
import type { StoreOptions } from "../../store/options.js";
import type { Storage } from "../../store/storage.js";
import type { Table } from "../../values/table.js";
import { indexedText, liftTimeout } from "./dialect.js";
import { postgresMigrator } from "./migration-runner.js";
import { openPostgres, type PostgresOptions } from "./open.js";
import { compile } from "./session.js";

const wordIndexPrefix = "_mcpgen_words";

export function postgresStorage(
  url: Setting,
  migrations: readonly Migration[],
  settings: PostgresOptions,
): Storage {
  return {
    type: "postgres",
    isDatabase: true,
    restoreTool: "pg_restore",
    async open(tables, _, options) {
      const opened = await openPostgres(url, settings, options, async (connection) => {
        await options.prepareForRules(connection);
        await migrate(connection, migrations, tables, options);
        if (options.migrate !== false) await prepareWordIndexes(connection, tables);
      });
      return new SchemaGuard(opened, migrations);
    },
  };
}

/** Lets one server at a time change the schema, with no timeout. */
function withSchemaLock<T>(
  connection: Database,
  work: (transaction: Database) => Promise<T>,
): Promise<T> {
  return connection.transaction(async (transaction) => {
    await transaction.script(liftTimeout);
    await transaction.query(
      sql`select pg_advisory_xact_lock(hashtext('mcpgen'), hashtext(current_schema()))`,
    );
    return work(transaction);
  });
}

async function migrate(
  connection: Database,
  migrations: readonly Migration[],
  tables: readonly Table[],
  options: StoreOptions,
): Promise<void> {
  // Another server's migration locks the table of migrations, for longer than a call may take.
  const due = await connection.transaction(async (transaction) => {
    await transaction.script(liftTimeout);
    return pendingMigrations(transaction, migrations);
  });
  if (due.length === 0) return;
  if (options.migrate === false) refuseUnmigrated(due);
  const applied = await withSchemaLock(connection, async (transaction) => {
    const pending = await pendingMigrations(transaction, migrations);
    if (pending.length === 0) return [];
    // A policy must fail the migration, and not make it pass over rows.
    await transaction.script("set local row_security = off");
    const isFresh = pending.length === migrations.length;
    // Each write reads this table first, so none is under way once it is locked, and none starts before the commit.
    const stopsOlder = !isFresh && !pending.every(onlyAdds);
    if (stopsOlder) await transaction.script("lock table _mcpgen_migrations");
    const leasesExpired = stopsOlder ? waitForLeases() : undefined;
    // A word index would block changing its column to a number, and would follow a renamed column.
    const { drops } = await wordIndexChanges(transaction, renamesSomething(pending) ? [] : tables);
    for (const drop of drops) await transaction.script(drop);
    await applyMigrations(transaction, {
      migrations,
      pending,
      tables,
      hasData: options.data ?? true,
      migrator: postgresMigrator,
    });
    await leasesExpired;
    return isFresh ? [] : pending;
  });
  if (applied.length > 0) log.info("Migrated", { migrations: applied.map(({ name }) => name) });
}

async function wordIndexChanges(
  database: Database,
  tables: readonly Table[],
): Promise<{ drops: string[]; creations: ((operators: string) => string)[] }> {
  const rows = await database.query(
    sql`select indexname from pg_indexes where schemaname = current_schema() and starts_with(indexname, ${wordIndexPrefix})`,
  );
  const present = rows.map(([name]) => String(name));
  const required = tables
    .filter(({ searched }) => searched)
    .map((table) => {
      const text = compile(indexedText(Expressions.of(table, database.dialect))).sql;
      const name = derivedName([wordIndexPrefix], text);
      return {
        name,
        create: (operators: string) =>
          `create index ${name} on ${identifier(table.name)} using gin ((${text}) ${operators}); analyze ${identifier(table.name)}`,
      };
    });
  return {
    drops: present
      .filter((name) => !required.some((it) => it.name === name))
      .map((name) => `drop index ${identifier(name)}`),
    creations: required.filter(({ name }) => !present.includes(name)).map(({ create }) => create),
  };
}

/** The index only makes `query` faster, so a database that cannot have it is served without. */
async function prepareWordIndexes(connection: Database, tables: readonly Table[]): Promise<void> {
  const due = await wordIndexChanges(connection, tables);
  if (due.drops.length + due.creations.length === 0) return;
  const build = withSchemaLock(connection, async (transaction) => {
    const { drops, creations } = await wordIndexChanges(transaction, tables);
    await transaction.script("create extension if not exists pg_trgm with schema public");
    const [extensionSchema] = await transaction.query(
      sql`select extnamespace::regnamespace::text from pg_extension where extname = 'pg_trgm'`,
    );
    for (const statement of [
      ...drops,
      ...creations.map((create) => create(`${String(extensionSchema?.[0])}.gin_trgm_ops`)),
    ])
      await transaction.script(statement);
  });
  await build.catch((cause: unknown) =>
    log.warn("The index behind `query` could not be built; it needs the extension pg_trgm", {
      cause: messageOf(cause),
    }),
  );
}
