import type pg from "pg";
import type { RawSqlResult, SqlValue } from "../../query/database.js";
import { charsIn } from "../../query/limits.js";
import { parameterText, parserOf } from "./wire-values.js";

/** One statement. The rows of a plain string are discarded. */
export type Command = string | Query;

export interface Query {
  readonly sql: string;
  readonly parameters?: readonly unknown[];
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
  readonly #commands: readonly Command[];
  readonly #settle: (error?: Error) => void;
  #columns: string[] = [];
  #parsers: ((text: string) => SqlValue)[] = [];
  #rows: SqlValue[][] = [];
  #chars = 0;
  #isCut = false;

  constructor(commands: readonly Command[], settle: (error?: Error) => void) {
    this.#commands = commands;
    this.#settle = settle;
  }

  submit(connection: pg.Connection): void {
    connection.stream.cork();
    for (const command of this.#commands) {
      const isBare = typeof command === "string";
      connection.parse({ name: "", text: isBare ? command : command.sql, types: [] }, true);
      connection.bind(
        { values: isBare ? [] : (command.parameters?.map(parameterText) ?? []) },
        true,
      );
      if (!isBare) connection.describe({ type: "P" }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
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
    this.#settle(error);
  }

  handleReadyForQuery(): void {
    this.#settle();
  }
}
