import type { RawSqlResult } from "../../../query/database.js";
import type { Awaitable } from "../../../store/hooks.js";
import type { Step } from "../executor.js";

/** The place where a transaction's statements run, one at a time. */
export interface Session {
  /** Takes the write lock. It may be repeated while the database is busy, and so may `commit`. */
  begin(): Awaitable<unknown>;
  run(step: Step): Awaitable<RawSqlResult>;
  /** Does the slow or fallible part of a commit in advance, where that is possible. */
  prepare?(): Promise<void>;
  commit(): Awaitable<unknown>;
  /** Rolls back what is not committed. A statement may still be running. */
  end(): Awaitable<void>;
}

// Taking the write lock first detects a busy database before any work is done.
export const begin: Step = { text: "begin immediate", parameters: [] };
export const commit: Step = { text: "commit", parameters: [] };

export function isSavepoint({ text }: Step): boolean {
  return /^(?:release )?savepoint \w+$/.test(text);
}
