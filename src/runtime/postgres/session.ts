import { type CompiledQuery, createQueryId, PostgresQueryCompiler, sql } from "kysely";
import pg from "pg";
import type { Answer, Authored, Sql, SqlValue } from "../store/database.js";
import type { Dialect } from "../store/dialect.js";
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
