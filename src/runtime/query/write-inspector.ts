import type { Database, Sql, SqlValue } from "./database.js";

export type WriteKind = "insert" | "update" | "delete";

/** How a table's rules, triggers and policies may affect one kind of statement. */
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
   * Returns the number that this connection last generated for a column, or null if that is
   * unknown. It is absent if nobody else can write during a transaction, since the newest row is
   * then the transaction's own.
   */
  lastNumber?(database: Database, table: string, column: string): Promise<SqlValue>;
  /** Returns the keys that the last insert into a managed table generated, where no statement returns them. */
  insertedNumbers?(database: Database, count: number): Promise<bigint[]>;
}
