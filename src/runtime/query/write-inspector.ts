import type { Database, Sql, SqlValue } from "./database.js";

export type WriteKind = "insert" | "update" | "delete";

/** What a table's rules, triggers and policies may make of one kind of statement. */
export interface WriteTraits {
  /** Whether `returning` gives the written rows. With "maybe", only a trial tells. */
  readonly returns: "yes" | "no" | "maybe";
  /** A conflict makes the database remove the other row. */
  readonly replaces: boolean;
}

/** Finds out what a database did with a write. */
export interface WriteInspector {
  traits(database: Database, table: string, kind: WriteKind): Promise<WriteTraits>;
  /** Whether a statement may have failed only for its `returning`. */
  refusesReturning(error: unknown): boolean;
  /** Whether a statement failed because of another row: a unique or an exclusion constraint. */
  isConflict(error: unknown): boolean;
  /** Selects a number that grows with each row that this connection writes, to any table. */
  readonly rowsWritten: Sql;
  /**
   * The number that this connection last drew for a column, if that can be told. It is absent where
   * nobody else can write during a transaction, as the newest row is then that transaction's own.
   */
  lastNumber?(database: Database, table: string, column: string): Promise<SqlValue>;
}
