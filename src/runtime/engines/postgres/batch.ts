import type pg from "pg";
import type { RawSqlResult, SqlValue } from "../../query/database.js";
import { charsIn } from "../../query/limits.js";
import type { PreparedStatements } from "./prepared.js";
import { parameterText, parserOf } from "./wire-values.js";

/** One statement. The rows of a plain string are discarded. */
export type Command = string | Query;

export interface Query {
  readonly sql: string;
  readonly parameters?: readonly unknown[] | undefined;
  /** Further rows are counted and dropped. */
  readonly maxRows?: number;
  /** The rows that follow this many characters are dropped too, and the result says so. */
  readonly maxChars?: number;
}

/**
 * Statements that share one round trip, and so also one connection of a pooler. After one fails,
 * the database skips the rest. The driver calls the `handle` methods.
 */
export class Batch implements pg.Submittable {
  /** One for each statement that has succeeded. */
  readonly results: RawSqlResult[] = [];
  /** Whether it relied on a statement that an earlier batch prepared. */
  hasReused = false;
  readonly #commands: readonly Command[];
  readonly #statements: PreparedStatements | undefined;
  readonly #settle: (error?: Error) => void;
  #columns: string[] = [];
  #parsers: ((text: string) => SqlValue)[] = [];
  #rows: SqlValue[][] = [];
  #chars = 0;
  #isCut = false;

  constructor(
    commands: readonly Command[],
    statements: PreparedStatements | undefined,
    settle: (error?: Error) => void,
  ) {
    this.#commands = commands;
    this.#statements = statements;
    this.#settle = settle;
  }

  submit(connection: pg.Connection): void {
    connection.stream.cork();
    for (const command of this.#commands) {
      const isBare = typeof command === "string";
      const statement = this.#parse(connection, isBare ? command : command.sql);
      const values = isBare ? [] : (command.parameters?.map(parameterText) ?? []);
      connection.bind({ statement, values }, true);
      if (!isBare) connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  /** Sends a statement unless the database has it, and returns its name, which may be empty. */
  #parse(connection: pg.Connection, text: string): string {
    const prepared = this.#statements?.get(text);
    const name = prepared?.name ?? "";
    if (prepared?.isReady) {
      this.hasReused = true;
      return name;
    }
    if (prepared) {
      connection.close({ type: "S", name }, true);
      prepared.isReady = true;
    }
    connection.parse({ name, text, types: [] }, true);
    return name;
  }

  handleRowDescription({ fields }: { fields: readonly pg.FieldDef[] }): void {
    this.#columns = fields.map(({ name }) => name);
    this.#parsers = fields.map(({ dataTypeID }) => parserOf(dataTypeID));
  }

  handleDataRow({ fields }: { fields: readonly (string | null)[] }): void {
    const command = this.#commands[this.results.length];
    if (typeof command !== "object" || this.#rows.length >= (command.maxRows ?? Infinity)) return;
    if (command.maxChars !== undefined) {
      this.#isCut = this.#chars > command.maxChars;
      if (this.#isCut) return;
      this.#chars += charsIn(fields);
    }
    this.#rows.push(
      this.#parsers.map((parse, at) => {
        const text = fields[at] ?? null;
        return text === null ? null : parse(text);
      }),
    );
  }

  handleCommandComplete({ text }: { text: string }): void {
    const changed = Number(text.slice(text.lastIndexOf(" ") + 1)) || 0;
    this.results.push({ columns: this.#columns, rows: this.#rows, changed, isCut: this.#isCut });
    [this.#columns, this.#parsers, this.#rows, this.#chars, this.#isCut] = [[], [], [], 0, false];
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete({ text: "" });
  }

  handleError(error: Error): void {
    // The skipped statements were not prepared, and the one that failed may be out of date.
    this.#statements?.invalidate();
    this.#settle(error);
  }

  handleReadyForQuery(): void {
    this.#settle();
  }
}
