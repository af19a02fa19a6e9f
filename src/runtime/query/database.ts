import type { RawBuilder } from "kysely";
import type { HasSignal } from "../common/signals.js";
import type { Change } from "../values/change.js";
import type { Dialect } from "./dialect.js";

export type Sql = RawBuilder<unknown>;

export type SqlValue = string | number | bigint | Uint8Array | null;

/** By name, the settings through which the database's own policies see the caller. */
export type CallerSettings = Readonly<Record<string, string>>;

/** The result of a statement from a spec. */
export interface RawSqlResult {
  readonly columns: readonly string[];
  readonly rows: SqlValue[][];
  readonly changed: number;
  /** Set if the rows of a compiled query were too long to keep them all. */
  readonly isCut?: boolean;
}

export interface RawSqlRequest {
  readonly statement: Sql;
  readonly writes: boolean;
  readonly maxRows: number;
  readonly signal: AbortSignal;
  readonly settings?: CallerSettings | undefined;
  /** Present if the query compiler wrote the statement, which then computes in this time zone. */
  readonly compiled?: { readonly timeZone: string; readonly isSimple: boolean } | undefined;
}

export interface TransactionOptions {
  /** The signal of the call that the transaction belongs to. */
  readonly signal?: AbortSignal | undefined;
  readonly settings?: CallerSettings | undefined;
  /** A handler, a hook, a spec's SQL or the application runs in it, and may read and write anything. */
  readonly hasUserCode?: boolean | undefined;
  /** The user code can run SQL from the spec. */
  readonly mayRunSql?: boolean | undefined;
  /** In an outermost transaction, this receives all changes and can still refuse them by throwing. */
  readonly beforeCommit?: ((changes: readonly Change[]) => void | Promise<void>) | undefined;
}

export interface Database {
  readonly dialect: Dialect;
  /** Set if the database may show each caller other rows, so that nothing read is shared. */
  readonly dependsOnCaller?: boolean;
  /** Returns a text that changes whenever any program has written, if the engine can tell cheaply. */
  version?(): string | undefined;
  /** Runs a statement and returns its rows, each as a list of values. A slow one stops with `call`. */
  query(statement: Sql, call?: HasSignal, settings?: CallerSettings): Promise<SqlValue[][]>;
  /** Runs several statements that have no parameters. */
  script(text: string): Promise<void>;
  /** Runs a statement from a spec. Unless it `writes`, the database refuses to let it. */
  rawSql(request: RawSqlRequest): Promise<RawSqlResult>;
  /** Commits when `work` resolves, and rolls back when it throws or the signal aborts. They nest. */
  transaction<T>(
    work: (transaction: Transaction) => Promise<T>,
    options?: TransactionOptions,
  ): Promise<T>;
}

export interface Transaction extends Database {
  /** Each write to a record is noted here. */
  readonly changes: Change[];
}

export interface Connection extends Database {
  /** Calls `listener` after each commit, until the returned function is called. */
  watch(listener: () => void): () => void;
  /**
   * Returns the columns of a spec's statement without running it, or undefined if they cannot be
   * determined.
   */
  describe(statement: Sql, writes: boolean): Promise<readonly string[] | undefined>;
  /** Lets the store's statements call the query language's functions, which compute in this zone. */
  enableExpressions(timeZone: string): void | Promise<void>;
  close(): Promise<void>;
}
