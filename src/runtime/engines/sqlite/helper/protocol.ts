import type { RawSqlResult } from "../../../query/database.js";
import type { Step } from "../executor.js";

/** How to open another connection that behaves like the server's own. */
export interface Source {
  /** The file's path, or a copy of a database in memory. */
  readonly database: string | Buffer;
  readonly readonly: boolean;
  readonly pragmas: string;
  /** Present if any statement may call the query language's functions. */
  readonly timeZone?: string | undefined;
}

export interface Request {
  /** Absent where the helper has the database open already. */
  readonly source?: Source | undefined;
  readonly rollBackFirst?: boolean;
  /** The steps run in order, and stop at the first failure. */
  readonly steps: readonly Step[];
  /** Asks for a copy of the database as the steps leave it. */
  readonly wantsCopy?: boolean;
}

export interface Success {
  /** The result of the last step. */
  readonly result: RawSqlResult;
  readonly copy?: Buffer | undefined;
}

export type Reply = Success | { readonly message: string; readonly code: string | undefined };
