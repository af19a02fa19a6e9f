import { sql } from "kysely";
import type { Database } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import { flaggablePaths, unreadableFlag } from "../query/query-filter.js";
import { joinList } from "../text/wording.js";

// A query reads a value of another type as null, so its result says which columns hold any.

interface Scan {
  /** Infinite if the scan reached the end of the table. */
  readonly rows: number;
  readonly expiry: number;
  /** For a small table, the database's version before the scan. It is null if that was unknown. */
  readonly version?: string | null;
  readonly isUnreadable: boolean;
}

/** The latest scan of each path, for each table and set of rules. */
const scans = new WeakMap<Restricted, Map<string, Scan>>();

const scanLifetimeMs = 60_000;
/** A smaller table is scanned again after any write, so that its hint is never stale. */
const minRowsRemembered = 1000;
/** No engine scans more rows than this in a millisecond. */
const rowsPerMs = 20_000;

export interface TableRead {
  readonly name: string;
  readonly source: Restricted;
  readonly paths: readonly string[];
}

/** Looks at no fewer rows than a query of this duration can have scanned. */
export async function unreadableHint(
  database: Database,
  reads: readonly TableRead[],
  durationMs: number,
): Promise<string> {
  const rows = Math.ceil(Math.max(durationMs, 1) * rowsPerMs);
  const found: string[] = [];
  let version: string | undefined;
  const currentVersion = () => (version ??= database.version?.());
  for (const { name, source, paths } of reads) {
    const flaggable = flaggablePaths(source, paths);
    const known = (!database.dependsOnCaller && scans.get(source)) || new Map<string, Scan>();
    if (!database.dependsOnCaller) scans.set(source, known);
    const stale = flaggable.filter((path) => !covers(known.get(path), rows, currentVersion));
    if (stale.length > 0) currentVersion();
    // The margin keeps a slower run of the same query from scanning again.
    for (const [path, result] of await scan(database, source, stale, 4 * rows, version))
      known.set(path, result);
    found.push(
      ...flaggable.filter((it) => known.get(it)?.isUnreadable).map((it) => `${name}.${it}`),
    );
  }
  return found.length > 0
    ? `Some stored values of ${joinList(found, "and")} are unreadable, and count as null.`
    : "";
}

function covers(
  earlier: Scan | undefined,
  rows: number,
  version: () => string | undefined,
): boolean {
  if (!earlier || earlier.expiry <= Date.now()) return false;
  if (earlier.version !== undefined && earlier.version !== version()) return false;
  return earlier.isUnreadable || earlier.rows >= rows;
}

async function scan(
  database: Database,
  source: Restricted,
  paths: readonly string[],
  limit: number,
  version: string | undefined,
): Promise<[path: string, scan: Scan][]> {
  if (paths.length === 0) return [];
  const names = paths.map((_, at) => sql.id(`f${at}`));
  const flags = paths.map((path, at) => sql`${unreadableFlag(source, path)} as ${names[at]}`);
  const [[count, ...found] = []] = await database.query(sql`
    select count(*), ${sql.join(names.map((it) => sql`max(${it})`))}
    from (select ${sql.join(flags)} ${source.rows(paths, [])} limit ${limit}) as sample`);
  const rows = Number(count) < limit ? Infinity : limit;
  const validity = {
    expiry: Date.now() + scanLifetimeMs,
    ...(Number(count) < minRowsRemembered && { version: version ?? null }),
  };
  return paths.map((path, at) => [
    path,
    { rows, ...validity, isUnreadable: Number(found[at]) === 1 },
  ]);
}
