import { sql } from "kysely";
import type { Call } from "../context.js";
import { messageOf, StartError } from "../errors.js";
import { Checker } from "../values/check.js";
import { type Fields, mapFields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { fromColumn, toColumn } from "./codec.js";
import type { Connection, Database, Sql } from "./database.js";
import type { Dialect } from "./dialect.js";
import { columnMismatch, splitAtParameters } from "./parameters.js";

/** The SQL of one tool. */
export interface Statement {
  readonly name: string;
  readonly sql: string | { readonly [Name in Dialect["name"]]?: string };
  readonly input: Fields;
  readonly output: Fields;
  readonly writes?: boolean;
}

export interface Rows {
  readonly rows: Values[];
  readonly hasMore: boolean;
  readonly changed: number;
}

/** Runs the spec's statements. Only `execute` takes one that writes. */
export interface Statements {
  query(statement: Statement, input: Values): Promise<Rows>;
  execute(statement: Statement, input: Values): Promise<Rows>;
}

const mostRows = 1000;

/** Each value is bound, so no input can become SQL. */
function bound(
  { name, sql: written, input: fields }: Statement,
  dialect: Dialect,
  input: Values,
): Sql {
  const text = typeof written === "string" ? written : written[dialect.name];
  if (text === undefined) throw new Error(`${name} has no SQL for ${dialect.name}`);
  const parts = splitAtParameters(text).map((part, at) => {
    const field = at % 2 === 1 ? fields[part] : undefined;
    return field ? dialect.parameter(field, sql.val(toColumn(field, input[part]))) : sql.raw(part);
  });
  return sql.join(parts, sql``);
}

export function statementsOn(database: Database, call: Pick<Call, "signal">): Statements {
  async function run(statement: Statement, input: Values, writes: boolean): Promise<Rows> {
    const request = {
      statement: bound(statement, database.dialect, input),
      writes,
      mostRows: mostRows + 1,
      signal: call.signal,
    };
    const { columns, rows, changed } = await (writes
      ? database.transaction((it) => it.authored(request))
      : database.authored(request));
    const records = rows.slice(0, mostRows).map((row) => {
      const checker = new Checker("new");
      const stored = mapFields(statement.output, (field, name) => {
        const value = row[columns.indexOf(name)] ?? null;
        return value === null
          ? undefined
          : (database.dialect.foreign?.decode ?? fromColumn)(field, value);
      });
      const record = checker.object(statement.output, stored);
      if (checker.problems.length > 0)
        throw new Error(
          `A row of ${statement.name} does not fit its output: ${JSON.stringify(checker.problems)}`,
        );
      return record;
    });
    return { rows: records, hasMore: rows.length > mostRows, changed };
  }
  return {
    query: (statement, input) => run(statement, input, false),
    execute: (statement, input) => run(statement, input, true),
  };
}

/** A statement that the database cannot run should stop the start, not the first call. */
export async function checkStatements(
  connection: Connection,
  statements: readonly Statement[],
): Promise<void> {
  for (const statement of statements) {
    let fault: string | undefined;
    try {
      const columns = await connection.describe(
        bound(statement, connection.dialect, {}),
        statement.writes ?? false,
      );
      fault = columns && columnMismatch(columns, Object.keys(statement.output));
    } catch (error) {
      fault = messageOf(error);
    }
    if (fault !== undefined)
      throw new StartError(
        `The SQL of ${statement.name} cannot run on ${connection.dialect.name}: ${fault}.`,
      );
  }
}
