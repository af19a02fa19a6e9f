import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { type CompiledQuery, createQueryId, SqliteQueryCompiler } from "kysely";
import { messageOf, StartError, ToolError } from "../errors.js";
import { Memo } from "../memo.js";
import { brokenConstraint, brokenRule } from "../store/constraints.js";
import type { Answer, Authored, Sql, SqlValue } from "../store/database.js";
import type { Driver } from "../store/transaction.js";
import { isObject } from "../values/json.js";
import { sqliteDialect } from "./dialect.js";
import { addFunctions } from "./functions.js";

/** A database file, or one in memory when there is no path. */
export class SqliteDriver implements Driver {
  dialect = sqliteDialect;
  readonly native: Sqlite.Database;
  readonly #compiler = new SqliteQueryCompiler();
  readonly #prepared = new Memo<Sqlite.Statement<unknown[], SqlValue[]>>(500);

  constructor(path?: string, { readonly = false } = {}) {
    refuseCrashingDriver();
    // The driver's own wait for a lock would block every other call, so it is off.
    this.native = new Sqlite(path ?? ":memory:", {
      timeout: 0,
      readonly,
      nativeBinding: nativeBinding(),
    }).defaultSafeIntegers();
    addFunctions(this.native);
  }

  compile(statement: Sql): CompiledQuery {
    return this.#compiler.compileQuery(statement.toOperationNode(), createQueryId());
  }

  query(statement: Sql): SqlValue[][] {
    const { sql: text, parameters } = this.compile(statement);
    const prepared = this.#prepared.get(text, () => {
      const made = this.native.prepare<unknown[], SqlValue[]>(text);
      return made.reader ? made.raw() : made;
    });
    if (prepared.reader) return prepared.all(parameters);
    prepared.run(parameters);
    return [];
  }

  script(text: string): void {
    this.native.exec(text);
  }

  authored({ statement, writes, mostRows }: Authored): Answer {
    const { sql: text, parameters } = this.compile(statement);
    const prepared = this.native.prepare<unknown[], SqlValue[]>(text);
    if (!writes && !prepared.readonly)
      throw new Error("A statement that may only read would write");
    if (!prepared.reader)
      return { columns: [], rows: [], changed: prepared.run(parameters).changes };
    const rows: SqlValue[][] = [];
    for (const row of prepared.raw().iterate(parameters)) if (rows.push(row) === mostRows) break;
    return { columns: prepared.columns().map(({ name }) => name), rows, changed: rows.length };
  }
}

/** Told where its binary is, version 12 needs no other package beside a bundle to search for it. */
export function nativeBinding(): string | undefined {
  const manifest = createRequire(import.meta.url).resolve("better-sqlite3/package.json");
  const binary = join(dirname(manifest), "build", "Release", "better_sqlite3.node");
  return existsSync(binary) ? binary : undefined;
}

function refuseCrashingDriver(): void {
  const driver: unknown = createRequire(import.meta.url)("better-sqlite3/package.json");
  const major = isObject(driver) ? Number.parseInt(String(driver["version"])) : 0;
  if (major >= 13 && Number.parseInt(process.versions.node) < 22) {
    throw new StartError(
      `better-sqlite3 ${major} needs Node 22. Upgrade Node, or run: npm install better-sqlite3@12`,
    );
  }
}

export function failedWith(error: unknown, code: RegExp): boolean {
  return error instanceof Sqlite.SqliteError && code.test(error.code);
}

const outages: [RegExp, string][] = [
  [
    /^SQLITE_(BUSY|LOCKED)/,
    "Another program has locked the database. Nothing was changed; it is safe to retry.",
  ],
  [/^SQLITE_FULL/, "The disk is full. Nothing was changed; a retry is safe once there is room."],
  [
    /^SQLITE_READONLY/,
    "The database file is read-only. Nothing was changed; a retry will not help.",
  ],
  [/^SQLITE_IOERR/, "The disk failed. Check whether a write took effect before you retry it."],
];

export function explained(error: unknown): unknown {
  if (failedWith(error, /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)/))
    return brokenConstraint("unique", error);
  if (failedWith(error, /^SQLITE_CONSTRAINT_FOREIGNKEY/))
    return brokenConstraint("reference", error);
  if (failedWith(error, /^SQLITE_CONSTRAINT_(NOTNULL|CHECK|TRIGGER|DATATYPE)/))
    return brokenRule(messageOf(error), error);
  const outage = outages.find(([code]) => failedWith(error, code));
  return outage ? new ToolError("unavailable", outage[1], { cause: error }) : error;
}
