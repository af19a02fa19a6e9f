import type { RawSqlResult } from "../../../query/database.js";
import type { Awaitable } from "../../../store/hooks.js";
import type { Step } from "../executor.js";

/** Where one transaction's statements run. It takes one at a time. */
export interface Session {
  /** Takes the write lock. It may be repeated while the database is busy, and so may `commit`. */
  begin(): Awaitable<unknown>;
  run(step: Step): Awaitable<RawSqlResult>;
  /** Does what could fail or be slow about a commit, where that can be done ahead. */
  prepare?(): Promise<void>;
  commit(): Awaitable<unknown>;
  /** Rolls back what is not committed. A statement may still be running. */
  end(): Awaitable<void>;
}

// Taking the write lock first means that a busy database is met before any work is done.
export const begin: Step = { text: "begin immediate", parameters: [] };
export const commit: Step = { text: "commit", parameters: [] };

export function isSavepoint({ text }: Step): boolean {
  return /^(?:release )?savepoint \w+$/.test(text);
}
