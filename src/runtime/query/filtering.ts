import { sql } from "kysely";
import { series } from "../text/wording.js";
import type { AnyCondition } from "../values/condition.js";
import { isDotted } from "../values/paths.js";
import { isComparison, type Leeway } from "./conditions.js";
import type { Database, Sql, SqlValue } from "./database.js";
import { type Expressions, pathsIn } from "./expressions.js";

/** Those of the paths that may hold unreadable values, and that a hint may name. */
export function watchedAmong(on: Expressions, paths: readonly string[]): string[] {
  if (!on.unmanaged) return [];
  return on
    .visible([...new Set(paths)])
    .filter((path) => on.unmanagedAt(path)?.isUnreadable)
    .filter((path) => !on.parse(path).steps.some(({ field }) => field.hidden));
}

/** 1 where a row's value at a watched path is unreadable. */
export function flagOf(on: Expressions, path: string): Sql {
  return sql`case when ${on.isUnreadable(path)} then 1 else 0 end`;
}

function flagged(watched: readonly string[], rows: readonly SqlValue[][]): string[] {
  return watched.filter((_, at) => rows.some((row) => Number(row.at(at - watched.length))));
}

/** Whether an index has a path behind nothing but paths that the call or the caller's rule narrows. */
export function isReached(
  on: Expressions,
  before: readonly string[],
  filtered: readonly string[],
): boolean {
  return before.every((it) => filtered.includes(it) || pathsIn(on.readers).includes(it));
}

const fewRows = 10_000;
const fewStrays = 20;

/** Asks the indexes what lets them serve best. The answers change only how the rows are found. */
async function survey(
  database: Database,
  on: Expressions,
  conditions: readonly AnyCondition[],
): Promise<Leeway> {
  const strays = new Map<string, SqlValue[]>();
  const narrow: string[] = [];
  const compared = conditions.filter(([, operator]) => isComparison(operator));
  for (const path of new Set(compared.map(([it]) => it))) {
    const ranges = on.own(path)?.ranges;
    if (!ranges) continue;
    const bounds = on.boundsOf(path, conditions);
    const found = await database.query(
      sql`${on.straysWithin(path, ranges, bounds)} limit ${sql.lit(fewStrays + 1)}`,
    );
    if (found.length <= fewStrays) strays.set(path, found.flat());
    if ((bounds.low === undefined) === (bounds.high === undefined) || isDotted(path)) continue;
    const whole = on.unrestricted;
    const rows = whole.rows([], ranges.window(whole.raw(path), bounds));
    const more = await database.query(sql`select 1 ${rows} limit 1 offset ${sql.lit(fewRows)}`);
    if (more.length === 0) narrow.push(path);
  }
  return { strays, narrow };
}

/** The conditions of one call, and the unreadable values that it met. It reads only the caller's rows. */
export class Filtering {
  readonly matching: readonly Sql[];
  readonly #database: Database;
  readonly #on: Expressions;
  readonly #conditions: readonly AnyCondition[];
  readonly #others: readonly Sql[];
  readonly #found: Leeway;
  /** The watched paths of the conditions. */
  readonly #filtered: readonly string[];
  readonly #unreadable = new Set<string>();

  static async of(
    database: Database,
    on: Expressions,
    conditions: readonly AnyCondition[],
    others: readonly Sql[] = [],
  ): Promise<Filtering> {
    const found = on.unmanaged ? await survey(database, on, conditions) : {};
    return new Filtering(database, on, conditions, others, found);
  }

  private constructor(
    database: Database,
    on: Expressions,
    conditions: readonly AnyCondition[],
    others: readonly Sql[],
    found: Leeway,
  ) {
    this.#database = database;
    this.#on = on;
    this.#conditions = conditions;
    this.#others = others;
    this.#found = found;
    this.#filtered = watchedAmong(on, this.#paths);
    this.matching = [...on.conditions(conditions, found), ...others];
  }

  /**
   * Runs a read whose rows end with a flag for each watched path. It first lets unreadable values pass
   * the conditions, and runs again only if one did. Rows that an offset skips would go unseen, so that
   * needs a read `fromStart`.
   */
  async read(
    watched: readonly string[],
    fromStart: boolean,
    run: (matching: readonly Sql[]) => Promise<SqlValue[][]>,
  ): Promise<SqlValue[][]> {
    const isLenient = fromStart && this.#filtered.length > 0;
    let rows = await run(isLenient ? this.#lenient() : this.matching);
    const passed = flagged(watched, rows).filter((path) => this.#filtered.includes(path));
    if (isLenient && passed.length > 0) rows = await run(this.matching);
    for (const path of [...passed, ...flagged(watched, rows)]) this.#unreadable.add(path);
    return rows;
  }

  /**
   * Looks where the reads did not: in the parts of an index that the conditions leave out, and in the
   * later pages for the `pending` paths. Unless the call `readsAll` rows anyway, an index bounds that too.
   */
  async lookFurther(
    joined: readonly string[],
    pending: readonly string[],
    readsAll = false,
  ): Promise<void> {
    const on = this.#on;
    for (const path of watchedAmong(on, [...this.#filtered, ...pending])) {
      const outliers = this.#outliers(path);
      const places = [
        ...(outliers ? [[outliers, ...this.#lenient(path)]] : []),
        ...(pending.includes(path) && (readsAll || !outliers) ? [this.#lenient()] : []),
      ];
      for (const place of places) {
        if (this.#unreadable.has(path)) break;
        const rows = on.rows(joined, [...place, sql`${on.isUnreadable(path)}`]);
        const found = await this.#database.query(sql`select 1 ${rows} limit 1`);
        if (found.length > 0) this.#unreadable.add(path);
      }
    }
  }

  /** A result's hint: the one that it has anyway, and then what had to be skipped. */
  hintAfter(own: string): { hint?: string } {
    const paths = series([...this.#unreadable], "and");
    const skipped =
      paths &&
      `Some stored values of ${paths} are unreadable and were skipped: they count as empty in filters, sorts, groups and sums.`;
    const hint = own && skipped ? `${own} ${skipped}` : own || skipped;
    return hint ? { hint } : {};
  }

  get #paths(): string[] {
    return this.#conditions.map(([path]) => path);
  }

  #lenient(except?: string): Sql[] {
    const conditions = this.#conditions.filter(([path]) => path !== except);
    const indexed = this.#filtered.filter((path) => this.#isIndexed(path));
    const leeway = { ...this.#found, lenient: this.#filtered, indexed };
    return [...this.#on.conditions(conditions, leeway), ...this.#others];
  }

  /** Where that is not known, it is safer to assume an index than to cost a call one. */
  #isIndexed(path: string): boolean {
    const indexes = this.#on.unmanagedAt(path)?.indexes;
    return indexes?.some((before) => isReached(this.#on, before, this.#paths)) ?? true;
  }

  /** Finds the unreadable values that lie apart in an index. */
  #outliers(path: string): Sql | undefined {
    const [column, raw] = [this.#on.own(path), this.#on.raw(path)];
    const { ranges, isUnreadable } = column ?? {};
    if (ranges && isUnreadable) {
      const bounds = this.#on.boundsOf(path, this.#conditions);
      return ranges.among(raw, ranges.strays(bounds, isUnreadable));
    }
    return column?.isDirect && this.#isIndexed(path) ? column.isOutlier?.(raw) : undefined;
  }
}
