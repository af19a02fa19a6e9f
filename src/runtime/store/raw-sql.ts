import { sql } from "kysely";
import type { Call } from "../access/context.js";
import { messageOf, StartError, ToolError } from "../common/errors.js";
import { fromColumn, toColumn } from "../query/codec.js";
import type { RawSqlResult, Connection, Database, Sql } from "../query/database.js";
import type { Dialect } from "../query/dialect.js";
import { columnMismatch, splitAtParameters } from "../sql/parameters.js";
import { Checker } from "../values/check.js";
import { type Fields, mapFields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { invalidateReadAhead } from "./iterate.js";

/** The SQL of one tool. */
export interface Statement {
  readonly name: string;
  readonly sql: string | { readonly [engine: string]: string };
  readonly input: Fields;
  readonly output: Fields;
  readonly writes?: boolean;
}

export interface Rows {
  /** Set if a write returned the rows. */
  readonly isWritten?: boolean;
  readonly rows: Values[];
  readonly hasMore: boolean;
  readonly changed: number;
  /** What the caller should know about these rows. */
  readonly hint?: string | undefined;
}

/** Runs the spec's statements. Only `execute` takes one that writes. */
export interface Statements {
  query(this: void, statement: Statement, input: Values): Promise<Rows>;
  execute(this: void, statement: Statement, input: Values): Promise<Rows>;
}

export const maxRowsRead = 1000;
/** A write's rows cannot be requested again, so either all are returned or the write is undone. */
const maxRowsWritten = 10_000;

export function tooManyReturned(limit: string): ToolError {
  return new ToolError(
    "invalid_input",
    `This write would return more than ${limit}. Nothing was changed; repeat it in smaller parts.`,
  );
}

/** Each value is bound, so no input can become SQL. */
function bindParameters(
  { name, sql: variants, input: fields }: Statement,
  dialect: Dialect,
  input: Values,
): Sql {
  const text = typeof variants === "string" ? variants : variants[dialect.name];
  if (text === undefined) throw new Error(`${name} has no SQL for ${dialect.name}`);
  const parts = splitAtParameters(text).map((part, at) => {
    const field = at % 2 === 1 ? fields[part] : undefined;
    return field ? dialect.parameter(field, sql.val(toColumn(field, input[part]))) : sql.raw(part);
  });
  return sql.join(parts, sql``);
}

export function createStatements(database: Database, call: Pick<Call, "signal">): Statements {
  const requestOf = (statement: Statement, input: Values, writes: boolean, maxRows: number) => ({
    statement: bindParameters(statement, database.dialect, input),
    writes,
    maxRows: maxRows + 1,
    signal: call.signal,
  });
  return {
    async query(statement, input) {
      const result = await database.rawSql(requestOf(statement, input, false, maxRowsRead));
      const rows = recordsOf(statement, database.dialect, {
        ...result,
        rows: result.rows.slice(0, maxRowsRead),
      });
      return { rows, hasMore: result.rows.length > maxRowsRead, changed: result.changed };
    },
    execute: (statement, input) =>
      database
        .transaction(
          async (transaction) => {
            const result = await transaction.rawSql(
              requestOf(statement, input, true, maxRowsWritten),
            );
            if (result.rows.length > maxRowsWritten)
              throw tooManyReturned(`${maxRowsWritten} rows`);
            const rows = recordsOf(statement, database.dialect, result);
            return { rows, hasMore: false, changed: result.changed, isWritten: true };
          },
          { hasUserCode: true, mayRunSql: true },
        )
        .finally(invalidateReadAhead),
  };
}

function recordsOf(
  { name, output }: Statement,
  dialect: Dialect,
  { columns, rows }: RawSqlResult,
): Values[] {
  return rows.map((row) => {
    const checker = new Checker("new");
    const stored = mapFields(output, (field, column) => {
      const value = row[columns.indexOf(column)] ?? null;
      return value === null ? undefined : (dialect.unmanaged?.decode ?? fromColumn)(field, value);
    });
    const record = checker.object(output, stored);
    if (checker.problems.length > 0)
      throw new Error(
        `A row of ${name} does not fit its output: ${JSON.stringify(checker.problems)}`,
      );
    return record;
  });
}

/** A statement that the database cannot run should stop the start, not the first call. */
export async function checkStatements(
  connection: Connection,
  statements: readonly Statement[],
): Promise<void> {
  for (const statement of statements) {
    let problem: string | undefined;
    try {
      const columns = await connection.describe(
        bindParameters(statement, connection.dialect, {}),
        statement.writes ?? false,
      );
      problem = columns && columnMismatch(columns, Object.keys(statement.output));
    } catch (error) {
      problem = messageOf(error);
    }
    if (problem !== undefined)
      throw new StartError(
        `The SQL of ${statement.name} cannot run on ${connection.dialect.name}: ${problem}.`,
      );
  }
}
