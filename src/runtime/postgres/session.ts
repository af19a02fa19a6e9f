import { type CompiledQuery, createQueryId, PostgresQueryCompiler, sql } from "kysely";
import pg from "pg";
import { messageOf, ToolError } from "../errors.js";
import { brokenConstraint, brokenRule } from "../store/constraints.js";
import type { Answer, Authored, Dialect, Sql, SqlValue } from "../store/database.js";
import type { Driver } from "../store/transaction.js";

const compiler = new PostgresQueryCompiler();

export function compile(statement: Sql): CompiledQuery {
  return compiler.compileQuery(statement.toOperationNode(), createQueryId());
}

const { BOOL, BYTEA, TIMESTAMP, TIMESTAMPTZ } = pg.types.builtins;

// All else stays the text that the server sent: the driver would round numbers, and move dates into
// the process's time zone.
const parsers = new Map<number, (text: string) => SqlValue>([
  [BOOL, (text) => Number(text === "t")],
  [BYTEA, (text) => Buffer.from(text.slice(2), "hex")],
  [TIMESTAMP, (text) => text.replace(" ", "T")],
  [TIMESTAMPTZ, (text) => text.replace(" ", "T").replace(/\+00$/, "Z")],
]);

const types = { getTypeParser: (id: number) => parsers.get(id) ?? String };

/** Sent as they are, bytes would be taken for the binary form of whatever type they meet. */
const asText = (value: unknown) => (Buffer.isBuffer(value) ? `\\x${value.toString("hex")}` : value);

/** What makes those texts the same whatever the database's own settings are. */
export const textSettings =
  "set time zone 'UTC'; set datestyle = 'ISO, YMD'; set extra_float_digits = 1; set bytea_output = hex; set standard_conforming_strings = on";

/** One connection out of the pool. */
export class Session implements Driver {
  readonly dialect: Dialect;
  readonly #client: pg.PoolClient;

  constructor(client: pg.PoolClient, dialect: Dialect) {
    this.dialect = dialect;
    this.#client = client;
  }

  async query(statement: Sql): Promise<SqlValue[][]> {
    return (await this.run(statement)).rows;
  }

  async script(text: string): Promise<void> {
    await this.#client.query(text);
  }

  async authored({ statement, writes, mostRows }: Authored): Promise<Answer> {
    if (writes) return this.run(statement);
    // A savepoint's read-only mode ends with it, so this also holds inside a handler's transaction.
    await this.script("savepoint reading; set transaction read only");
    return this.run(sql`select * from (${statement}) as answer limit ${mostRows}`).finally(() =>
      this.script("rollback to savepoint reading"),
    );
  }

  async run(statement: Sql): Promise<Answer> {
    const { sql: text, parameters } = compile(statement);
    const { fields, rows, rowCount } = await this.#client.query<SqlValue[]>({
      text,
      values: parameters.map(asText),
      rowMode: "array",
      types,
    });
    return { columns: fields.map(({ name }) => name), rows, changed: rowCount ?? 0 };
  }
}

export function isConnectionLost(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(?:08|57P0|53300)/.test(error.code ?? "");
  return (
    error instanceof Error &&
    ("syscall" in error ||
      error instanceof AggregateError ||
      /^(?:Connection terminated|Client has encountered|timeout exceeded when trying)/.test(
        error.message,
      ))
  );
}

const outages: [RegExp, string][] = [
  [
    /^57014/,
    "The database took too long. Nothing was changed; a retry is safe, best with narrower arguments.",
  ],
  [
    /^(?:40|55P03)/,
    "Another call was changing the same records. Nothing was changed; it is safe to retry.",
  ],
  [/^53/, "The database is short of disk or memory. Nothing was changed; a retry is safe later."],
];

export function explained(error: unknown): unknown {
  if (isConnectionLost(error))
    return new ToolError(
      "unavailable",
      "The database cannot be reached. Nothing was changed; it is safe to retry.",
      { cause: error },
    );
  const code = error instanceof pg.DatabaseError ? (error.code ?? "") : "";
  if (code === "23505" || code === "23503")
    return brokenConstraint(code === "23505" ? "unique" : "reference", error);
  // The message names the column or the rule. The row's values are in its detail, which is left out.
  if (["23502", "23514", "23P01", "22001", "22003", "428C9", "P0001"].includes(code))
    return brokenRule(messageOf(error), error);
  if (code === "22012") return brokenRule("division by zero", error);
  // The other messages about data quote the value, which may be one that the caller cannot see.
  if (code.startsWith("22"))
    return brokenRule("a value does not have the form that its column needs", error);
  if (code === "42501")
    return new ToolError("forbidden", "The server's database user may not do this.", {
      cause: error,
    });
  if (code === "54000")
    return new ToolError(
      "invalid_input",
      "A text is too long for its field, which is indexed: the limit is about 2,700 bytes.",
      { cause: error },
    );
  const outage = outages.find(([pattern]) => pattern.test(code));
  return outage ? new ToolError("unavailable", outage[1], { cause: error }) : error;
}
