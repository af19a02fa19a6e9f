import type { DefaultQueryCompiler } from "kysely";
import type { Spelling } from "../sql/print/spelling.js";
import type { Field } from "../values/field.js";
import type { Table } from "../values/table.js";
import type { Bucket } from "../values/time.js";
import type { Database, Sql } from "./database.js";
import type { TableReference } from "./table-reference.js";
import type { UnmanagedTables } from "./unmanaged-table.js";
import type { WriteInspector } from "./write-inspector.js";

/** One term of an `order by`. */
export interface SortTerm {
  readonly column: Sql;
  readonly descending: boolean;
  /** Undefined if the column has no nulls, or if their place does not matter. */
  readonly nulls: "first" | "last" | undefined;
}

/** A table with a word index, and the expressions for its values. */
export interface SearchedTable {
  readonly table: Table;
  stored(path: string): Sql;
}

/** Standard or common SQL clauses that some engines still lack. */
export interface Syntax {
  sortTerm(term: SortTerm): Sql;
  asText(value: Sql): Sql;
  asBigint(value: Sql): Sql;
  /** The operand of a `limit`, for a bound value. */
  rowLimit(bound: Sql): Sql;
  /** Ends an insert that names no column. */
  readonly defaultRow: Sql;
  /** Makes a write return these columns. If it is absent, the row is only read again by its key. */
  readonly returning?: ((statement: Sql, columns: Sql) => Sql) | undefined;
  /** Updates the planner's statistics of a table, without ending the transaction. Absent if it cannot. */
  analyze?: ((table: string) => Sql) | undefined;
  /** The type of a column that holds a text of any length. */
  readonly longText: string;
  /** A script that creates one of mcpgen's own tables unless it exists, with an index on one column. */
  createOwnTable(name: string, columns: string, indexed?: string): string;
}

/** All the SQL that differs between engines. */
export interface Dialect extends Syntax {
  /** Picks a SQL tool's text for this engine, and appears in messages. No code may branch on it. */
  readonly name: string;
  /** The engine's own Kysely compiler, which quotes names and literals. */
  readonly Compiler: new () => DefaultQueryCompiler;
  /** Whether an ascending sort, and so an index, puts nulls first by default. */
  readonly nullsSortFirst: boolean;
  /** Set if a decimal without a `scale` comes back without the zeros at its end. */
  readonly dropsFinalZeros?: true;
  /** The value inside a JSON text that `keys` lead to. */
  jsonPart(json: Sql, keys: readonly string[]): Sql;
  /** A bound value, with its type where the database cannot tell it. */
  parameter(field: Field, bound: Sql): Sql;
  /** Present if a managed column does not take every bound value as it is. */
  written?(field: Field, bound: Sql): Sql;
  /** A stored value in a form that compares and sorts as its type does. */
  comparable(field: Field, value: Sql, insideJson: boolean): Sql;
  /** Whether an index of a managed table can hold that form. */
  isIndexable(field: Field): boolean;
  /** Whether any item of a JSON list passes a test. */
  someItem(list: Sql, test: (item: Sql) => Sql): Sql;
  /** The items of a JSON list as one text, with spaces between. */
  joinedItems(list: Sql): Sql;
  /** Whether a folded text occurs in a stored one, or with `isPrefix` starts it. */
  hasFolded(text: Sql, folded: string, isPrefix: boolean): Sql;
  /** Whether each of the folded words occurs in one of the texts. */
  hasWords(texts: readonly Sql[], words: readonly string[]): Sql;
  /** Conditions that the table's word index can answer, and that every record with the words meets. */
  narrowByWords(
    database: Database,
    source: SearchedTable,
    words: readonly string[],
  ): Promise<Sql[]>;
  /**
   * `value` is the stored form and `comparable` is the comparable form. The result is exact for
   * exact types.
   */
  aggregate(kind: "sum" | "min" | "max", field: Field, value: Sql, comparable: Sql): Sql;
  /** A form of an exact sum that sorts as the sum, or the mean over `count` values, does. */
  sumOrder(sum: Sql, count?: Sql): Sql;
  /** The period of a stored date or time, as a text such as `2026-W09`. `timeZone` is given for an instant. */
  bucket(unit: Bucket, time: Sql, timeZone: string | undefined): Sql;
  /** The value that an insert gives for an automatic key. */
  readonly nextKey: Sql;
  /** Makes automatic keys continue after a key that was given explicitly. */
  advanceSequence?(table: string, column: string): Sql;
  /** Marks a read by key outside a transaction, for which the database may keep one plan. */
  reusable?(statement: Sql): Sql;
  /** Ends a select whose rows the transaction may go on to write. */
  lock(table: Sql): Sql;
  /** Waits until no other transaction has a lock of this name. Absent where writes run one at a time. */
  lockNamed?(name: string): Sql;
  /** Ends a select that locks its rows, and passes over those that are locked. Absent where `lockNamed` is. */
  readonly skipLocked?: Sql;
  /** Gives a stable order to a table without a key. */
  insertionOrder(table: Sql): Sql;
  readonly tableNames: Sql;
  /** Selects those tables, and the tables under those views, whose policies do not bind the user. */
  readonly bypassedPolicies?: (tables: readonly string[]) => Sql;
  /** Selects those tables whose policies may hide rows from the user. */
  readonly activePolicies?: (tables: readonly string[]) => Sql;
  /** A script that lets the current transaction's statements take any time. Absent if they can already. */
  readonly liftTimeout?: string;
  /**
   * A script after which the current transaction's rows may refer to rows that come later, and must
   * be checked by the caller. Absent if foreign keys are checked at the commit anyway.
   */
  readonly deferReferences?: string | undefined;
  /** Present where a table's bare name could mean another table, or more rows. */
  relation?(table: string): TableReference;
  readonly writeInspector: WriteInspector;
  /** How to write a compiled query. It brings in the table of functions, which most servers never need. */
  loadSpelling(isUnmanaged: boolean): Promise<Spelling>;
  /** Present if the tables are unmanaged. */
  readonly unmanaged?: UnmanagedTables;
}
