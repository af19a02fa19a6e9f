import type { RawSqlResult } from "../../../query/database.js";
import type { Step } from "../executor.js";

/** How to open a further connection that behaves as the server's own does. */
export interface Source {
  /** The file's path, or a copy of a database in memory. */
  readonly database: string | Buffer;
  readonly readonly: boolean;
  readonly pragmas: string;
}

export interface Request {
  /** Absent where the helper has the database open already. */
  readonly source?: Source | undefined;
  readonly rollBackFirst?: boolean;
  /** They stop at the first that fails. */
  readonly steps: readonly Step[];
  /** Asks for a copy of the database as the steps leave it. */
  readonly wantsCopy?: boolean;
}

export interface Success {
  /** That of the last step. */
  readonly result: RawSqlResult;
  readonly copy?: Buffer | undefined;
}

export type Reply = Success | { readonly message: string; readonly code: string | undefined };
