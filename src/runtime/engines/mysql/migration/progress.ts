import { createHash } from "node:crypto";
import { sql } from "kysely";
import { StartError } from "../../../common/errors.js";
import type { Database } from "../../../query/database.js";
import { tableNames, unfinishedMark } from "../../../schema/migrations.js";
import { failedWith } from "../errors.js";
import type { Statement } from "./statements.js";

// Records how far the pending migrations have got, so that a server which was killed goes on from there.

const progressTable = "_mcpgen_progress";
const table = sql.id(progressTable);

/** The version of that table's row. */
const progressFormat = 1;

const noSuchTable = 1146;

const digestOf = (value: unknown) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");

export async function isUnfinished(database: Database): Promise<boolean> {
  if (!(await tableNames(database)).has(progressTable)) return false;
  return (await database.query(sql`select 1 from ${table}`)).length > 0;
}

export class Progress {
  /** The tables that there were before the first statement. */
  readonly tablesBefore: readonly string[];
  readonly #database: Database;
  readonly #statements: readonly Statement[];
  /** How many statements have been run. */
  done = 0;

  private constructor(
    database: Database,
    statements: readonly Statement[],
    tablesBefore: readonly string[],
  ) {
    this.#database = database;
    this.#statements = statements;
    this.tablesBefore = tablesBefore;
  }

  static async start(
    database: Database,
    statements: readonly Statement[],
    before: readonly string[],
  ): Promise<Progress> {
    const columns = `id integer primary key, format integer not null, tables_before longtext not null,
      done integer not null, done_digest text not null, next_digest text, schema_digest text`;
    await database.script(database.dialect.createOwnTable(progressTable, columns));
    await database.query(
      sql`insert into ${table} values (1, ${progressFormat}, ${JSON.stringify(before)}, 0, ${digestOf([])}, null, null)`,
    );
    return new Progress(database, statements, before);
  }

  /** Throws unless the statements that have been run are the first of these. */
  static async resume(database: Database, statements: readonly Statement[]): Promise<Progress> {
    const [[format, before, done, doneDigest, nextDigest, schemaDigest] = []] =
      await database.query(
        sql`select format, tables_before, done, done_digest, next_digest, schema_digest from ${table}`,
      );
    if (Number(format) > progressFormat)
      throw new StartError(
        "a newer mcpgen has begun to migrate it. Start the server that has that migration.",
      );
    const progress = new Progress(database, statements, JSON.parse(String(before)));
    progress.done = Number(done);
    const isSame =
      statements.length >= progress.done &&
      doneDigest === progress.#digestUpTo(progress.done) &&
      (nextDigest === null || nextDigest === progress.#digestUpTo(progress.done + 1));
    if (!isSame) throw otherMigrationError();
    // The last server stopped during a change to the schema, which has taken effect whole or not at all.
    if (schemaDigest !== null && schemaDigest !== (await progress.#schemaDigest())) progress.done++;
    await progress.#save(database, progress.done);
    return progress;
  }

  /** Runs the next change to the schema, or all the writes up to it in one transaction. */
  async runNext(run: (database: Database, statement: Statement) => Promise<void>): Promise<void> {
    const [database, rest] = [this.#database, this.#statements.slice(this.done)];
    const end = rest.findIndex(({ isWrite }) => !isWrite);
    const [first, writes] = [rest[0], end < 0 ? rest : rest.slice(0, end)];
    if (!first || writes.length > 0) {
      await database.transaction(async (transaction) => {
        for (const write of writes) await run(transaction, write);
        await this.#save(transaction, this.done + writes.length);
      });
      this.done += writes.length;
      return;
    }
    await database.query(
      sql`update ${table} set next_digest = ${this.#digestUpTo(this.done + 1)}, schema_digest = ${await this.#schemaDigest()}`,
    );
    await run(database, first).catch(async (error: unknown) => {
      // Whoever fixes the cause may change the schema, which must not count as this statement.
      await this.#save(database, this.done).catch(() => undefined);
      throw error;
    });
    await this.#save(database, ++this.done);
  }

  /** Makes the running servers stop using the database, until `finish`. */
  async stopOlderServers(): Promise<void> {
    await this.#database.query(
      sql`replace into _mcpgen_migrations values (${unfinishedMark}, '', 1)`,
    );
  }

  async finish(transaction: Database): Promise<void> {
    await transaction.query(sql`delete from _mcpgen_migrations where name = ${unfinishedMark}`);
    await transaction.query(sql`delete from ${table}`);
  }

  async #save(database: Database, done: number): Promise<void> {
    await database.query(
      sql`update ${table} set done = ${done}, done_digest = ${this.#digestUpTo(done)}, next_digest = null, schema_digest = null`,
    );
  }

  #digestUpTo(count: number): string {
    return digestOf(
      this.#statements.slice(0, count).map(({ step }) => step.sql.replaceAll("\r\n", "\n")),
    );
  }

  /** Changes if the next statement takes effect, and not with what other programs write. */
  async #schemaDigest(): Promise<string> {
    const database = this.#database;
    const { table: target, words = [] } = this.#statements[this.done] ?? {};
    const objects =
      target === undefined
        ? await database.query(sql`
            select table_name from information_schema.tables where table_schema = database()
            union all select trigger_name from information_schema.triggers where trigger_schema = database()
            union all select routine_name from information_schema.routines where routine_schema = database()`)
        : [[target]];
    const named = objects.map(([it]) => String(it)).filter((it) => words.includes(it));
    const definitions = [];
    for (const name of named.sort()) {
      const [[, definition] = []] = await database
        .query(sql`show create table ${sql.id(name)}`)
        .catch((error: unknown) => (failedWith(error, noSuchTable) ? [] : Promise.reject(error)));
      definitions.push(name, String(definition).replace(/ AUTO_INCREMENT=\d+/, ""));
    }
    return digestOf(definitions);
  }
}

export function otherMigrationError(): StartError {
  return new StartError(
    "a migration of it is half applied, and is not this server's. No row is lost. Start the server that has that migration, with the statements that have run unchanged, and it finishes it.",
  );
}
