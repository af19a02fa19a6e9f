import { createQueryId, SqliteQueryCompiler } from "kysely";
import { messageOf, ToolError } from "../../common/errors.js";
import type { RawSqlRequest, Sql, SqlValue } from "../../query/database.js";
import { constraintViolation, databaseRuleViolation } from "../../store/constraints.js";
import { Executor, type Step } from "./executor.js";
import { addFunctions } from "./functions.js";
import { nativeDriver } from "./native/installed.js";
import { TimeBox } from "./time-box.js";

const compiler = new SqliteQueryCompiler();

export function stepOf(statement: Sql): Step {
  const { sql: text, parameters } = compiler.compileQuery(
    statement.toOperationNode(),
    createQueryId(),
  );
  return { text, parameters };
}

export function rawStepOf({ statement, writes, maxRows, compiled }: RawSqlRequest): Step {
  return {
    ...stepOf(statement),
    raw: { writes, maxRows, isSimple: compiled?.isSimple },
    timeZone: compiled?.timeZone,
  };
}

/** A native connection to a file, or to an in-memory database that is empty or loaded from a buffer. */
export class SqliteDriver extends Executor {
  #timeBox: TimeBox | undefined;

  constructor(database?: string | Buffer, { readonly = false } = {}) {
    super(nativeDriver().open(database ?? ":memory:", { readonly }));
    addFunctions(this.native);
  }

  get timeBox(): TimeBox {
    return (this.#timeBox ??= new TimeBox(this));
  }

  /** A script that gives another connection the settings of this one. */
  get pragmas(): string {
    const setting = (name: string) =>
      `pragma ${name} = ${String(this.native.prepare(`pragma ${name}`).all([])[0]?.[0])}`;
    return ["foreign_keys", "synchronous"].map(setting).join("; ");
  }

  query(statement: Sql): SqlValue[][] {
    return this.run(stepOf(statement)).rows;
  }

  script(text: string): void {
    this.native.exec(text);
  }

  mayWrite({ text, parameters }: Step): boolean {
    return !parameters || !this.prepare(text).isReadOnly;
  }
}

export function failedWith(error: unknown, code: RegExp): boolean {
  return code.test(nativeDriver().codeOf(error) ?? "");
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

export function translateError(error: unknown): unknown {
  if (failedWith(error, /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)/))
    return constraintViolation("unique", error);
  if (failedWith(error, /^SQLITE_CONSTRAINT_FOREIGNKEY/))
    return constraintViolation("reference", error);
  if (failedWith(error, /^SQLITE_CONSTRAINT_(NOTNULL|CHECK|TRIGGER|DATATYPE)/))
    return databaseRuleViolation(messageOf(error), error);
  const outage = outages.find(([code]) => failedWith(error, code));
  return outage ? new ToolError("unavailable", outage[1], { cause: error }) : error;
}
