import { sql } from "kysely";
import type { Database } from "../../../query/database.js";
import { identifier } from "../../../schema/layout.js";
import { tableNames } from "../../../schema/migrations.js";
import { rulePrefix } from "../../../schema/rule-objects.js";
import { failedWith } from "../errors.js";
import type { Statement } from "./statements.js";

// A change to the schema cannot be rolled back. So a migration is first run on temporary copies of
// its tables, which hide the real ones from this session alone. They go when the session does.

/** MySQL cannot read a temporary table twice in one statement. */
const cannotReopen = 1137;

/**
 * Errors that only a temporary copy causes: a missing privilege, or a foreign key, a partition or a
 * kind of index that it cannot have.
 */
const temporaryTableErrors = [cannotReopen, 1005, 1044, 1142, 1214, 1215, 1478, 1506, 1562, 1796];

export class Rehearsal {
  readonly #database: Database;
  readonly #copies = new Set<string>();
  /** Empty copies that hide the real tables which the migration has dropped or renamed so far. */
  readonly #placeholders = new Set<string>();
  #real = new Set<string>();
  #views = new Set<string>();

  constructor(database: Database) {
    this.#database = database;
  }

  /** The database with its copies. A read that would open a copy twice returns no rows. */
  get database(): Database {
    const query: Database["query"] = (statement) =>
      this.#database
        .query(statement)
        .catch((error: unknown) => (failedWith(error, cannotReopen) ? [] : Promise.reject(error)));
    return { ...this.#database, query };
  }

  async start(): Promise<void> {
    this.#real = await tableNames(this.#database);
    const views = await this.#database.query(
      sql`select table_name from information_schema.views where table_schema = database()`,
    );
    this.#views = new Set(views.map(([name]) => String(name)));
  }

  /** Returns false if the statement would reach a real table. No later statement can be tried then. */
  async try(statement: Statement, withRows: boolean): Promise<boolean> {
    const { step, table, words, isWrite, isForeignKey } = statement;
    if (isForeignKey || (table === undefined && step.kind.endsWith(" object"))) return true;
    if (table === undefined || (isWrite && words.some((it) => this.#views.has(it)))) return false;
    const made =
      step.kind === "create table" ? table : step.kind === "rename table" ? step.to : undefined;
    // A write may change several tables, and so may a hand-written `alter table` with several parts.
    const reached = isWrite || step.kind === "unknown" ? words : [table, made ?? table];
    try {
      for (const name of new Set(reached))
        if (this.#real.has(name) && !this.#copies.has(name)) await this.#copy(name, withRows);
      if (made !== table && !this.#copies.has(table)) return false;
      if (step.kind === "unknown" && words.some((it) => /^rename$/i.test(it))) return false;
      if (made !== undefined && this.#placeholders.delete(made)) await this.#drop(made);
      await this.#database.script(
        statement.sql.replace(/^(create|drop)\s+table\b/i, "$1 temporary table"),
      );
    } catch (error) {
      if (failedWith(error, ...temporaryTableErrors)) return false;
      throw error;
    }
    if (made !== undefined) this.#copies.add(made);
    if (step.kind === "drop table" || step.kind === "rename table") {
      await this.#database.script(
        `create temporary table ${identifier(table)} (_mcpgen integer primary key)`,
      );
      this.#placeholders.add(table);
    }
    return true;
  }

  async end(): Promise<void> {
    for (const name of this.#copies) await this.#drop(name);
  }

  #drop(name: string): Promise<void> {
    return this.#database.script(`drop temporary table if exists ${identifier(name)}`);
  }

  async #copy(name: string, withRows: boolean): Promise<void> {
    const [[, definition] = []] = await this.#database.query(
      sql`show create table ${sql.id(name)}`,
    );
    const [, body = "", options = ""] = /^[^\n]*\n([^]*?)\n\)(.*)/.exec(String(definition)) ?? [];
    const lines = body
      .split(/,\n/)
      .filter((it) => !/^\s*(?:CONSTRAINT .* FOREIGN KEY |FULLTEXT )/.test(it))
      .filter((it) => !it.trimStart().startsWith(`CONSTRAINT "${rulePrefix}`));
    const charset = /DEFAULT CHARSET=\w+(?: COLLATE=\w+)?/.exec(options)?.[0] ?? "";
    const stored = await this.#database.query(sql`
      select column_name from information_schema.columns
      where table_schema = database() and table_name = ${name} and coalesce(generation_expression, '') = ''`);
    const columns = stored.map(([it]) => identifier(String(it))).join(", ");
    await this.#database.script(`
      create temporary table _mcpgen_copy (${lines.join(",\n")}) engine InnoDB ${charset};
      insert into _mcpgen_copy (${columns}) select ${columns} from ${identifier(name)} where ${withRows};
      alter table _mcpgen_copy rename to ${identifier(name)}`);
    this.#copies.add(name);
  }
}
