import type { SqlValue } from "../../../query/database.js";

/** All that the engine needs of a library that binds SQLite. */
export interface NativeDriver {
  /**
   * Opens a file, or a database in memory that has these bytes. It reads integers as bigints, and
   * fails at once on a lock, as waiting would block every other call.
   */
  open(source: string | Buffer, options: { readonly: boolean }): NativeDatabase;
  /** Returns the name of SQLite's extended result code, such as `SQLITE_BUSY`, if the error has one. */
  codeOf(error: unknown): string | undefined;
  /** Rebuilds an error that happened in another process. */
  errorWith(message: string, code: string): Error;
}

export interface NativeDatabase {
  readonly isReadOnly: boolean;
  readonly inTransaction: boolean;
  prepare(text: string): NativeStatement;
  /** Runs several statements that have no parameters. */
  exec(script: string): void;
  function(
    name: string,
    options: { deterministic: boolean; varargs?: boolean },
    compute: (...operands: never[]) => SqlValue,
  ): void;
  aggregate<State>(name: string, aggregate: Aggregate<State>): void;
  serialize(): Buffer;
  close(): void;
}

export type Operand = string | number | bigint | null;

export interface Aggregate<State> {
  readonly deterministic: boolean;
  readonly start: () => State;
  readonly step: (state: State, ...operands: Operand[]) => State;
  /** Takes back the oldest row. With it, the aggregate can be used over a window. */
  readonly inverse?: ((state: State, ...operands: Operand[]) => State) | undefined;
  readonly result: (state: State) => SqlValue;
}

/** Each row is a list of values. */
export interface NativeStatement {
  readonly isReadOnly: boolean;
  readonly returnsRows: boolean;
  columns(): string[];
  all(parameters: readonly unknown[]): SqlValue[][];
  iterate(parameters: readonly unknown[]): Iterable<SqlValue[]>;
  /** Returns the number of changed rows. */
  run(parameters: readonly unknown[]): number;
}
