import type { Field } from "../values/field.js";
import type { Database, Sql } from "./database.js";
import type { Expressions } from "./expressions.js";
import type { Relation } from "./table-reference.js";
import type { UnmanagedTables } from "./unmanaged-table.js";
import type { WriteInspector } from "./write-inspector.js";

/** The expressions that databases spell differently. */
export interface Dialect {
  readonly name: "sqlite" | "postgres";
  /** The value inside a JSON text that `keys` lead to. */
  part(json: Sql, keys: readonly string[]): Sql;
  /** A bound value, with its type where the database cannot tell it. */
  parameter(field: Field, bound: Sql): Sql;
  /** A stored value in a form that compares and sorts as its type does. */
  comparable(field: Field, value: Sql, insideJson: boolean): Sql;
  /** Whether an index of a managed table can hold that form. */
  isIndexable(field: Field): boolean;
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
  /** Updates the planner's statistics of a table, without ending the transaction. */
  analyze(table: string): Sql;
  /** A script that lets the current transaction's statements take any time. Absent if they can already. */
  readonly liftTimeout?: string;
  /** Present where a table's bare name could mean another table, or more rows. */
  relation?(table: string): Relation;
  readonly writeInspector: WriteInspector;
  /** Present where something else has made the tables. */
  readonly unmanaged?: UnmanagedTables;
}
