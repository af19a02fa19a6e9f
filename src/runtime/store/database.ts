import type { RawBuilder } from "kysely";
import type { Field } from "../values/field.js";
import type { Json } from "../values/json.js";
import type { Change } from "./change.js";
import type { Expressions } from "./expressions.js";

export type Sql = RawBuilder<unknown>;

export type SqlValue = string | number | bigint | Uint8Array | null;

/** The expressions that databases spell differently. */
export interface Dialect {
  readonly name: "sqlite" | "postgres";
  /** The value inside a JSON text that `keys` lead to. */
  part(json: Sql, keys: readonly string[]): Sql;
  /** A bound value, with its type where the database cannot tell it. */
  parameter(field: Field, bound: Sql): Sql;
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
  /** Conditions that the table's word index can answer, and that every record with the words meets. */
  narrowByWords(database: Database, on: Expressions, words: readonly string[]): Promise<Sql[]>;
  /** `value` is stored and `comparable` is its other form. The result is exact where the type is. */
  summary(kind: "sum" | "min" | "max", field: Field, value: Sql, comparable: Sql): Sql;
  /** Stands in an insert for an automatic key. */
  readonly nextKey: Sql;
  /** Makes the automatic keys go on after one that was given. */
  catchUp?(table: string, column: string): Sql;
  /** Ends a select whose rows the transaction may go on to write. */
  lock(table: Sql): Sql;
  /** Keeps the order of a table without a key steady. */
  insertionOrder(table: Sql): Sql;
  readonly tableNames: Sql;
  /** Present where something else has made the tables. */
  readonly foreign?: Foreign;
}

export interface Foreign {
  /** By name. */
  readonly tables: ReadonlyMap<string, ForeignTable>;
  readonly decode: (field: Field, stored: NonNullable<SqlValue>) => Json | undefined;
}

export interface ForeignTable {
  /** By the names of their fields. */
  readonly columns: ReadonlyMap<string, ForeignColumn>;
  /** Keeps its order steady where it has no key. */
  readonly order: Sql;
}

/** A column whose values may be of any type and spelling. */
export interface ForeignColumn {
  readonly isNullable: boolean;
  /** Those of its values that have a meaning compare as they are, so its indexes can serve. */
  readonly isDirect: boolean;
  /** Its values as mcpgen would have stored them, and null for those that have no meaning. */
  tidy(column: Sql): Sql;
  /** What is selected for `decode`. */
  shown(column: Sql): Sql;

  written(value: Json): Sql;
}

/** What a statement from a spec gave. */
export interface Answer {
  readonly columns: readonly string[];
  readonly rows: SqlValue[][];
  readonly changed: number;
}

export interface Authored {
  readonly statement: Sql;
  readonly writes: boolean;
  readonly mostRows: number;
  readonly signal: AbortSignal;
}

export interface Database {
  readonly dialect: Dialect;
  /** Runs a statement and returns its rows, each as a list of values. */
  query(statement: Sql): Promise<SqlValue[][]>;
  /** Runs several statements that have no parameters. */
  script(text: string): Promise<void>;
  /** Runs a statement from a spec. Unless it `writes`, the database refuses to let it. */
  authored(request: Authored): Promise<Answer>;
  /** Commits when `work` resolves, and rolls back when it throws or the signal aborts. They nest. */
  transaction<T>(work: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T>;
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
  /** Calls `listener` after a commit, until the result is called. */
  watch(listener: () => void): () => void;
  /** The columns of a statement from a spec, without running it. Nothing where they cannot be told. */
  describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined>;
  close(): Promise<void>;
}
