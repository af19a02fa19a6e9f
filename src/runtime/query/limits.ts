import { ToolError } from "../common/errors.js";
import type { SqlValue } from "./database.js";

// What one query over entities may use, besides time.

export const maxQueryBytes = 256 * 2 ** 20;

/** For sorts and intermediate rows that do not fit in memory. */
export const maxTemporaryBytes = 2 ** 30;

/** Rows past this many characters are not kept, as no result could show them. */
export const maxResultChars = 2 ** 23;

export function charsIn(row: readonly SqlValue[]): number {
  return row.reduce<number>((sum, it) => sum + (typeof it === "string" ? it.length : 8), 0);
}

export function tooMuchMemory(cause?: unknown): ToolError {
  return new ToolError(
    "unavailable",
    "The query needs more memory or temporary space than it may use. Narrow it, and check its joins and where a recursion ends.",
    { cause },
  );
}
