import type { RawBuilder } from "kysely";
import type { Field } from "../values/field.js";
import type { Values } from "../values/json.js";
import type { Table } from "./table.js";

export type Sql = RawBuilder<unknown>;

export type SqlValue = string | number | bigint | Uint8Array | null;

/** The expressions that databases spell differently. */
export interface Dialect {
  /** The value inside a JSON text that `keys` lead to. */
  part(json: Sql, keys: readonly string[]): Sql;
  /** A stored value in a form that compares and sorts as its type does. */
  comparable(field: Field, value: Sql, insideJson: boolean): Sql;
  /** Whether any item of a JSON list passes a test. */
  someItem(list: Sql, test: (item: Sql) => Sql): Sql;
  /** The items of a JSON list as one text, with spaces between. */
  joinedItems(list: Sql): Sql;
  /** Where a folded text first occurs in a stored one, counting from 1; else 0. */
  foldedPosition(text: Sql, folded: string): Sql;
  /** Whether each of the folded words occurs in one of the texts. */
  hasWords(texts: readonly Sql[], words: readonly string[]): Sql;
  /** Keeps the order of a table without a key steady. */
  readonly insertionOrder: Sql;
}

export interface Database {
  readonly dialect: Dialect;
  /** Runs a statement and returns its rows, each as a list of values. */
  query(statement: Sql): Promise<SqlValue[][]>;
  /** Commits when `work` resolves, and rolls back when it throws or the signal aborts. They nest. */
  transaction<T>(work: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T>;
}

/** A create has no `before`, and a delete no `after`. */
export interface Change {
  readonly table: Table;
  readonly before?: Values;
  readonly after?: Values;
}

export interface Transaction extends Database {
  /** Each write to a record is noted here. */
  readonly changes: Change[];
}

export interface Connection extends Database {
  /** `beforeCommit` sees all that was written, and can still refuse it by throwing. */
  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    signal?: AbortSignal,
    beforeCommit?: (changes: readonly Change[]) => void,
  ): Promise<T>;
  /** Calls `listener` after a commit, here or in another program, until the result is called. */
  watch(listener: () => void): () => void;
  close(): Promise<void>;
}
