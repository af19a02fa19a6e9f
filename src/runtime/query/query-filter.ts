import { sql } from "kysely";
import { joinList } from "../text/wording.js";
import type { AnyCondition } from "../values/condition.js";
import { isDotted } from "../values/paths.js";
import { isComparison, type ConditionOptions } from "./conditions.js";
import type { Database, Sql, SqlValue } from "./database.js";
import { type Expressions, pathsInRules } from "./expressions.js";

/** Returns the paths that may hold unreadable values and that a hint may name. */
export function flaggablePaths(source: Expressions, paths: readonly string[]): string[] {
  if (!source.unmanaged) return [];
  return source
    .visible([...new Set(paths)])
    .filter((path) => source.isUnreadable(path))
    .filter((path) => !source.parse(path).steps.some(({ field }) => field.hidden));
}

/** A stored value is shown even if it is unreadable, but a computed one would silently skip it. */
export function flaggableInputs(source: Expressions, shown: readonly string[]): string[] {
  const isComputed = (path: string) => source.field(path).computed && !source.parse(path).toMany;
  return source.unmanaged ? flaggablePaths(source, shown.filter(isComputed)) : [];
}

export function unreadableNote(source: Expressions, paths: readonly string[]): string {
  const names = paths.map((path) => (source.field(path).computed ? `the inputs of ${path}` : path));
  return paths.length === 0
    ? ""
    : `Some stored values of ${joinList(names, "and")} are unreadable and were skipped: they count as empty in filters, sorts, groups and sums.`;
}

/** Evaluates to 1 if a row's value at the path is unreadable. */
export function unreadableFlag(source: Expressions, path: string): Sql {
  return sql`case when ${source.isUnreadable(path)} then 1 else 0 end`;
}

export function pathsWithFlagSet(
  flaggedPaths: readonly string[],
  rows: readonly SqlValue[][],
): string[] {
  return flaggedPaths.filter((_, at) =>
    rows.some((row) => Number(row.at(at - flaggedPaths.length))),
  );
}

/**
 * Whether every field that precedes a path in an index is filtered, by the call or by the caller's
 * rules.
 */
export function isIndexUsable(
  source: Expressions,
  before: readonly string[],
  filtered: readonly string[],
): boolean {
  return before.every((it) => filtered.includes(it) || pathsInRules(source.readers).includes(it));
}

const maxNarrowRows = 10_000;
const maxListedStrays = 20;

/** Probes the indexes to choose the fastest conditions. The result never changes which rows match. */
async function probeIndexes(
  database: Database,
  source: Expressions,
  conditions: readonly AnyCondition[],
): Promise<ConditionOptions> {
  const strays = new Map<string, SqlValue[]>();
  const narrow: string[] = [];
  const compared = conditions.filter(([, operator]) => isComparison(operator));
  for (const path of new Set(compared.map(([it]) => it))) {
    const ranges = source.wholeColumnAt(path)?.ranges;
    if (!ranges) continue;
    const bounds = source.boundsFor(path, conditions);
    const found = await database.query(
      sql`${source.straysInBounds(path, ranges, bounds)} limit ${sql.lit(maxListedStrays + 1)}`,
    );
    if (found.length <= maxListedStrays) strays.set(path, found.flat());
    if ((bounds.low === undefined) === (bounds.high === undefined) || isDotted(path)) continue;
    const unrestricted = source.unrestricted;
    const rows = unrestricted.rows([], ranges.window(unrestricted.raw(path), bounds));
    const more = await database.query(
      sql`select 1 ${rows} limit 1 offset ${sql.lit(maxNarrowRows)}`,
    );
    if (more.length === 0) narrow.push(path);
  }
  return { strays, narrow };
}

/**
 * Holds one call's conditions and tracks the unreadable values that it met. It reads only the
 * caller's rows.
 */
export class QueryFilter {
  readonly matching: readonly Sql[];
  readonly #database: Database;
  readonly #source: Expressions;
  readonly #conditions: readonly AnyCondition[];
  readonly #extraConditions: readonly Sql[];
  readonly #options: ConditionOptions;
  /** The paths in the conditions that may hold unreadable values. */
  readonly #filtered: readonly string[];
  readonly #unreadable = new Set<string>();
  #lenient: readonly Sql[] | undefined;

  static async of(
    database: Database,
    source: Expressions,
    conditions: readonly AnyCondition[],
    extraConditions: readonly Sql[] = [],
  ): Promise<QueryFilter> {
    const found = source.unmanaged ? await probeIndexes(database, source, conditions) : {};
    return new QueryFilter(database, source, conditions, extraConditions, found);
  }

  private constructor(
    database: Database,
    source: Expressions,
    conditions: readonly AnyCondition[],
    extraConditions: readonly Sql[],
    found: ConditionOptions,
  ) {
    this.#database = database;
    this.#source = source;
    this.#conditions = conditions;
    this.#extraConditions = extraConditions;
    this.#options = found;
    this.#filtered = flaggablePaths(source, this.#paths);
    this.matching = [...source.conditions(conditions, found), ...extraConditions];
  }

  /**
   * Runs a read whose rows end with a flag for each flagged path. It first lets unreadable values
   * pass the conditions, and runs again only if one did. That needs `fromStart`, because rows that
   * an offset skips would go unseen.
   */
  async read(
    flaggedPaths: readonly string[],
    fromStart: boolean,
    run: (matching: readonly Sql[]) => Promise<SqlValue[][]>,
  ): Promise<SqlValue[][]> {
    const isLenient = fromStart && this.#filtered.length > 0;
    let rows = await run(isLenient ? (this.#lenient ??= this.#lenientConditions()) : this.matching);
    const passed = pathsWithFlagSet(flaggedPaths, rows).filter((path) =>
      this.#filtered.includes(path),
    );
    if (isLenient && passed.length > 0) rows = await run(this.matching);
    this.addUnreadable([...passed, ...pathsWithFlagSet(flaggedPaths, rows)]);
    return rows;
  }

  /**
   * Looks for unreadable values that the reads missed: in the index ranges that the conditions
   * exclude, and in later pages for the `pending` paths. An index limits that search too, unless
   * `readsAll` says that the call reads every row anyway.
   */
  async probeUnreadable(
    joined: readonly string[],
    pending: readonly string[],
    readsAll = false,
  ): Promise<void> {
    const source = this.#source;
    for (const path of flaggablePaths(source, [...this.#filtered, ...pending])) {
      const outliers = this.#outliers(path);
      const probes = [
        ...(outliers ? [[outliers, ...this.#lenientConditions(path)]] : []),
        ...(pending.includes(path) && (readsAll || !outliers) ? [this.#lenientConditions()] : []),
      ];
      for (const probe of probes) {
        if (this.#unreadable.has(path)) break;
        const rows = source.rows(joined, [...probe, sql`${source.isUnreadable(path)}`]);
        const found = await this.#database.query(sql`select 1 ${rows} limit 1`);
        if (found.length > 0) this.#unreadable.add(path);
      }
    }
  }

  addUnreadable(paths: readonly string[]): void {
    for (const path of paths) this.#unreadable.add(path);
  }

  /** Returns the base hint, followed by a sentence about any values that were skipped. */
  appendHint(baseHint: string): { hint?: string } {
    const skipped = unreadableNote(this.#source, [...this.#unreadable]);
    const hint = baseHint && skipped ? `${baseHint} ${skipped}` : baseHint || skipped;
    return hint ? { hint } : {};
  }

  get #paths(): string[] {
    return this.#conditions.map(([path]) => path);
  }

  #lenientConditions(except?: string): Sql[] {
    const conditions = this.#conditions.filter(([path]) => path !== except);
    const indexed = this.#filtered.filter((path) => this.#isIndexed(path));
    const options = { ...this.#options, lenient: this.#filtered, indexed };
    return [...this.#source.conditions(conditions, options), ...this.#extraConditions];
  }

  /** If the indexes are unknown, it is safer to assume one than to stop a call from using it. */
  #isIndexed(path: string): boolean {
    const indexes = this.#source.unmanagedAt(path)?.indexes;
    return indexes?.some((before) => isIndexUsable(this.#source, before, this.#paths)) ?? true;
  }

  /** Returns a condition that finds the unreadable values which lie outside an index's normal range. */
  #outliers(path: string): Sql | undefined {
    const column = this.#source.wholeColumnAt(path);
    if (!column) return undefined;
    const [{ ranges, isUnreadable }, raw] = [column, this.#source.raw(path)];
    if (ranges && isUnreadable) {
      const bounds = this.#source.boundsFor(path, this.#conditions);
      return ranges.isAmong(raw, ranges.strays(bounds, isUnreadable));
    }
    return column.isDirect && this.#isIndexed(path) ? column.isOutlier?.(raw) : undefined;
  }
}
