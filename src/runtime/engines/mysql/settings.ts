import { maxTemporaryBytes } from "../../query/limits.js";
import { literal } from "./compiler.js";
import type { Server } from "./server.js";

/** What a server needs of each of its sessions. */
export interface Settings {
  readonly timeoutMs: number;
  readonly isReadOnly?: boolean;
  /** An unmanaged database's defaults and triggers get the time in its own zone, not in UTC. */
  readonly isUnmanaged?: boolean;
}

/** Names and texts are quoted as in standard SQL, and a write never changes a value to make it fit. */
const sqlMode = [
  "ANSI_QUOTES",
  "NO_BACKSLASH_ESCAPES",
  "PIPES_AS_CONCAT",
  "STRICT_ALL_TABLES",
  "ERROR_FOR_DIVISION_BY_ZERO",
  "NO_AUTO_VALUE_ON_ZERO",
  "NO_ENGINE_SUBSTITUTION",
  "NO_UNSIGNED_SUBTRACTION",
].join();

/** Restores the server's own settings, which a spec's statement or an unmanaged write changes. */
export const ownSettings = `set sql_mode = '${sqlMode}', time_zone = '+00:00', sql_select_limit = 18446744073709551615`;

/** A sort looks at this much of each text. Its buffer must hold 15 rows of such keys. */
const sortedBytes = 16_384;

const yearInSeconds = 31_536_000;

/** Without a timeout, a statement may take any time. */
export function timeLimits({ isMariaDb }: Server, timeoutMs = 0): string {
  const seconds = timeoutMs === 0 ? yearInSeconds : Math.ceil(timeoutMs / 1000);
  const statement = isMariaDb
    ? `max_statement_time = ${timeoutMs / 1000}`
    : `max_execution_time = ${timeoutMs}`;
  return `set ${statement}, lock_wait_timeout = ${seconds}, innodb_lock_wait_timeout = ${seconds}`;
}

/** Returns the statements that prepare a new session. */
export function sessionSetup(server: Server, { timeoutMs, isReadOnly }: Settings): string[] {
  // Both copy a condition to push it into a subquery, and some copies give other results.
  const own = server.isMariaDb
    ? `optimizer_switch = 'condition_pushdown_for_derived=off,condition_pushdown_for_subquery=off,condition_pushdown_from_having=off',
      join_cache_level = 4, max_recursive_iterations = 4294967295, tmp_disk_table_size = ${maxTemporaryBytes}, max_error_count = 1024`
    : "optimizer_switch = 'derived_condition_pushdown=off', cte_max_recursion_depth = 4294967295, information_schema_stats_expiry = 0";
  return [
    `set names utf8mb4 collate ${server.collation}`,
    ownSettings,
    timeLimits(server, timeoutMs),
    `set ${own}, autocommit = 1, completion_type = 'NO_CHAIN', foreign_key_checks = 1, sql_auto_is_null = 0, sql_safe_updates = 0, sql_notes = 1,
      lc_time_names = 'en_US', lc_messages = 'en_US', group_concat_max_len = ${server.maxStatementBytes},
      max_sort_length = ${sortedBytes}, sort_buffer_size = ${256 * sortedBytes}`,
    // At a stricter level, a transaction would miss what was committed while it waited for a lock.
    `set session transaction isolation level read committed${isReadOnly ? ", read only" : ""}`,
  ];
}

/** The database's own offset is used, and not its zone, in which one hour of a year is ambiguous. */
export function inOffset(seconds: number): string {
  const clock = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, 16);
  return `set time_zone = ${literal((seconds < 0 ? "-" : "+") + clock)}`;
}

export const ownOffsetQuery = [
  "set time_zone = default",
  "select timestampdiff(second, utc_timestamp(), now())",
  ownSettings,
];
