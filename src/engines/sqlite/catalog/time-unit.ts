import type { ColumnShape } from "../../../database/catalog/catalog.js";
import { epochFormatOf, type StoredValue } from "../../../runtime/unmanaged/coerce.js";

/** What shows that Prisma made a table: its record of migrations, or only its layout of the DDL. */
export type PrismaEvidence = "migrations" | "layout" | undefined;

export function prismaEvidenceOf(tableSql: string, hasMigrations: boolean): PrismaEvidence {
  if (hasMigrations) return "migrations";
  return /^CREATE TABLE "[^\n]*" \(\r?\n {4}"/.test(tableSql) ? "layout" : undefined;
}

/** In milliseconds, a smaller number is a time before March 1973, and is taken for seconds by default. */
const minMilliseconds = 1e11;
/** In seconds, a larger number is a time after 2100. */
const maxSeconds = 4.2e9;
/** In milliseconds, the year 2001. Programs that have changed their unit wrote no earlier ones. */
const recentMilliseconds = 1e12;

/**
 * Finds out whether a column of times counts milliseconds, as Prisma's do. Then its small numbers are
 * early times, and not seconds.
 */
export function timeUnitOf(
  declared: string,
  values: readonly StoredValue[],
  evidence: PrismaEvidence,
): Pick<ColumnShape, "timeFormat"> | "ambiguous" {
  const counts = values.filter((it) => /^-?\d+$/.test(String(it))).map(Number);
  const prisma = declared === "DATETIME" ? evidence : undefined;
  if (prisma === "migrations")
    return { timeFormat: counts.length > 0 ? "unixepoch-ms" : "iso8601" };
  const large = counts.filter((it) => it >= minMilliseconds && epochFormatOf(String(it)));
  const isPlausibleOtherwise = (it: number) =>
    it < maxSeconds && epochFormatOf(String(it)) !== undefined;
  const others = counts.filter(isPlausibleOtherwise);
  if (large.length === 0) {
    const far = counts.filter((it) => it >= maxSeconds && it < minMilliseconds);
    // Among seconds, a few far ones stand for "never".
    return (prisma && counts.length > 0) || far.length > others.length ? "ambiguous" : {};
  }
  // In seconds, the end of the year 9999 is a large number too.
  if (others.length > 0 && !prisma)
    return large.every((it) => it >= recentMilliseconds) ? {} : "ambiguous";
  // The format also says how times are written, which a few numbers among texts should not decide.
  const isNeeded = large.length < counts.length || counts.length === values.length;
  return isNeeded ? { timeFormat: "unixepoch-ms" } : {};
}
