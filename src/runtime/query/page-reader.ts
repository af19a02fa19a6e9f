import { sql } from "kysely";
import type { AnyCondition } from "../values/condition.js";
import { readApproximatePage, conditionsBoundedToPage } from "./approximate-order.js";
import { isComparison } from "./conditions.js";
import type { Database, Sql, SqlValue } from "./database.js";
import { allOf, type Expressions } from "./expressions.js";
import { afterPosition, type Ordering, type PageStart, type SortStep } from "./paging.js";
import { isIndexUsable } from "./query-filter.js";
import { hole, type Template, template } from "./template.js";

/** What all reads of one shape select. */
export interface Selection {
  readonly selected: Sql;
  /** The index in a row where the cursor columns start. */
  readonly cursorColumnsAt: number;
  /** Every path that is read. */
  readonly joined: readonly string[];
  /** The paths of the conditions. */
  readonly filtered: readonly string[];
}

export interface PageRequest {
  readonly database: Database;
  readonly conditions: readonly AnyCondition[];
  readonly matching: readonly Sql[];
  readonly start: PageStart;
  readonly count: number;
}

/** The statements of a sort that an index serves. Each takes its conditions, a limit and an offset. */
export interface PageStatements {
  readonly source: Expressions;
  readonly steps: readonly [SortStep, ...SortStep[]];
  readonly cursorColumnsAt: number;
  /** Selects rows in the full sort order. */
  readonly sorted: Template;
  /** Selects rows that tie in the first step, in the order of the later steps. */
  readonly tied: Template;
  /** Selects only the first step's values, in index order. */
  readonly values: Template;
}

type Rows = SqlValue[][];

/**
 * Returns a function that reads pages. A database can seek in an index only with a plain range, and
 * sorts a whole run of ties to return the first of them. So if the sort field is indexed, a page is
 * read in sections of one range each: the rest of the current ties, the values after them, and the
 * empty values.
 */
export function pageReader(
  source: Expressions,
  { steps, order }: Ordering,
  { selected, cursorColumnsAt, joined, filtered }: Selection,
): (request: PageRequest) => Promise<Rows> {
  const statement = (columns: Sql, terms: Sql) =>
    template(
      source.dialect,
      sql`
      select ${columns} ${source.rows(joined, [hole(0)])}
      order by ${terms} limit ${source.dialect.rowLimit(hole(1))} offset ${hole(2)}`,
    );
  const sorted = statement(selected, order);
  const readUnindexed = ({ database, matching, start: { position, offset }, count }: PageRequest) =>
    database.query(
      sorted(
        allOf(position ? [afterPosition(steps, position), ...matching] : matching),
        count,
        offset,
      ),
    );
  const [first, ...later] = steps;
  const index = first && sortIndexFor(source, first, filtered);
  const hasKey = source.table.key.length > 0;
  if (
    !first ||
    !index ||
    (hasKey ? later.length === 0 && first.nulls !== "last" : !source.unmanaged)
  )
    return readUnindexed;

  const ranges = first.isRaw ? undefined : source.wholeColumnAt(first.path)?.ranges;
  const column = first.isRaw
    ? first.column
    : ranges
      ? source.raw(first.path)
      : source.direct(first.path);
  const leading = source.dialect.sortTerm({ ...first, column, nulls: undefined });
  const ties = later.map((step) => source.dialect.sortTerm(step));
  // PostgreSQL takes the order of the nulls from an index only if their column is named first.
  const tieOrder = index.hasKey || ties.length === 0 ? [column, ...ties] : ties;
  const statements: PageStatements = {
    source,
    steps: [first, ...later],
    cursorColumnsAt,
    sorted: ranges ? sorted : statement(selected, sql.join([leading, ...ties])),
    tied: statement(selected, sql.join(tieOrder)),
    values: statement(column, leading),
  };
  if (!hasKey)
    return async (request) => {
      const matching = await conditionsBoundedToPage(statements, column, request);
      const rows = await readUnindexed({ ...request, matching });
      // Rows may have been deleted since the page's bounds were read.
      return rows.length < request.count && matching !== request.matching
        ? readUnindexed(request)
        : rows;
    };

  const isEmpty = first.isRaw ? sql`${column} is null` : source.isEmpty(first.path);
  const extent = first.isRaw ? undefined : source.wholeColumnAt(first.path)?.extent?.(column);
  const isFilled = [...(extent ? [extent] : []), ...(first.nulls ? [sql`not (${isEmpty})`] : [])];
  const isInOrder = later.length === 0 || (index.hasKey && !first.descending);

  return async (request) => {
    const { database, conditions, matching, start, count } = request;
    const [value, ...rest] = start.position ?? [];
    const rows: Rows = [];
    const take = async (read: Template, ...section: Sql[]) => {
      if (rows.length >= count) return;
      const found = await database.query(
        read(allOf([...section, ...matching]), count - rows.length, 0),
      );
      for (const row of found) rows.push(row);
    };
    const takeEmpty = async () => {
      const compares = conditions.some(([path, it]) => path === first.path && isComparison(it));
      if (!compares)
        await take(
          statements.tied,
          ...(value === null ? [afterPosition(later, rest)] : []),
          isEmpty,
        );
    };
    const takeFilled = async () => {
      const from = value === undefined || value === null ? undefined : first.operand(value);
      if (from && later.length > 0)
        await take(statements.tied, sql`${column} = ${from}`, afterPosition(later, rest));
      if (rows.length >= count) return;
      const [beyond, before] = first.descending ? [sql`<`, sql`>`] : [sql`>`, sql`<`];
      // SQLite uses the first of two bounds on the same side, so the tightest comes first.
      const range = from ? [sql`${column} ${beyond} ${from}`] : [];
      const filled = { ...request, matching: [...matching, ...isFilled] };
      const read = (it: Template, section: Sql[], limit: number, offset = 0) =>
        database.query(it(allOf([...section, ...filled.matching]), limit, offset));
      // The first page of a managed table is the usual call, and stays one statement.
      const [[edge = null] = []] =
        isInOrder || (!source.unmanaged && !start.position)
          ? []
          : await read(statements.values, range, 1, count - rows.length - 1);
      const inner = edge === null ? range : [...range, sql`${column} ${before} ${edge}`];
      for (const row of await read(statements.sorted, inner, count - rows.length)) rows.push(row);
      if (edge === null) return;
      await take(statements.tied, sql`${column} = ${edge}`);
      // Rows may have been deleted since the edge was read.
      await take(statements.sorted, sql`${column} ${beyond} ${edge}`, ...isFilled);
    };

    if (first.nulls === "first" && (value ?? null) === null) await takeEmpty();
    if (value !== null || first.nulls === "first") {
      if (!ranges) await takeFilled();
      else for (const row of await readApproximatePage(statements, ranges, request)) rows.push(row);
    }
    if (first.nulls === "last") await takeEmpty();
    return rows;
  };
}

/**
 * Returns undefined if no index gives the order of a step. `hasKey` is true if an index also orders
 * its ties.
 */
function sortIndexFor(
  source: Expressions,
  { path, isRaw }: SortStep,
  filtered: readonly string[],
): { hasKey: boolean } | undefined {
  const { key, unique = [], indexes = [] } = source.table;
  const { relations, parts, field } = source.parse(path);
  if (field.computed) return undefined;
  if (parts.length > 0 ? source.unmanaged : relations.length > 0) return undefined;
  if (source.unmanaged) {
    const column = source.wholeColumnAt(path);
    const serves =
      (isRaw || column?.isDirect) &&
      column?.indexes?.some((it) => isIndexUsable(source, it, filtered));
    return serves || column?.ranges ? { hasKey: false } : undefined;
  }
  if (!source.dialect.isIndexable(source.field(path))) return undefined;
  const tails = [key, ...unique, ...indexes].flatMap((index) => {
    const at = index.indexOf(path);
    return at >= 0 && isIndexUsable(source, index.slice(0, at), filtered)
      ? [index.slice(at + 1)]
      : [];
  });
  const ties = key.filter((it) => it !== path).join();
  return tails.length > 0 ? { hasKey: tails.some((it) => it.join() === ties) } : undefined;
}
