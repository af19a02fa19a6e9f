import { sql } from "kysely";
import { compare } from "../values/compare.js";
import type { Json } from "../values/json.js";
import { valueAtPosition } from "./cursor.js";
import type { Sql, SqlValue } from "./database.js";
import { allOf } from "./expressions.js";
import type { PageRequest, PageStatements } from "./page-reader.js";
import { afterPosition } from "./paging.js";
import type { Bounds, IndexRanges } from "./unmanaged-column.js";

// An index whose values are only approximately in order cannot return a page directly. But any
// page's worth of its rows gives a bound on how far the real page can extend, so only the rows up
// to that bound need sorting.

type StoredValue = NonNullable<SqlValue>;

/** Reads the next rows whose sort value is readable. */
export async function readApproximatePage(
  statements: PageStatements,
  ranges: IndexRanges,
  request: PageRequest,
  lookahead = request.count,
): Promise<SqlValue[][]> {
  const { source, steps, cursorColumnsAt, sorted, tied } = statements;
  const [first, ...later] = steps;
  const { database, matching, start, count } = request;
  const { position } = start;
  const raw = source.raw(first.path);
  const [beyond, before] = first.descending ? [sql`<`, sql`>`] : [sql`>`, sql`<`];
  const isNext = position
    ? afterPosition([{ ...first, nulls: undefined }, ...later], position)
    : sql`${first.column} is not null`;
  const last = position && valueAtPosition(position[steps.length] ?? "");
  const from = last !== undefined && ranges.isRegular(last) ? last : undefined;
  const pastFrom = from === undefined ? [] : [sql`${raw} ${beyond} ${from}`];
  const { bounds, edge } = await pageBounds(
    statements,
    ranges,
    { ...request, count: lookahead },
    last,
    [pastFrom, [isNext]],
  );

  const window = [...ranges.window(raw, bounds), ranges.extent(raw)];
  const select = (read: typeof sorted, ...section: Sql[]) =>
    sql`select * from (${read(allOf([...section, ...matching, isNext]), count, 0)}) as section`;
  // The runs of ties at both ends may be long, so they are read in the order of their keys.
  const sections = [
    ...(from === undefined
      ? []
      : [
          select(sorted, sql`${raw} ${before} ${from}`, ...window),
          select(tied, sql`${raw} = ${from}`, afterPosition(later, position?.slice(1) ?? [])),
        ]),
    ...(edge === undefined
      ? [select(sorted, ...pastFrom, ...window)]
      : [
          select(sorted, ...pastFrom, sql`${raw} ${before} ${edge}`, ...window),
          select(tied, sql`${raw} = ${edge}`),
          select(sorted, sql`${raw} ${beyond} ${edge}`, ...window),
        ]),
    select(
      sorted,
      ranges.isAmong(raw, source.straysInBounds(first.path, ranges, bounds)),
      sql`(${allOf(window)}) is not true`,
    ),
  ];
  const terms = steps.map((step, at) =>
    source.dialect.sortTerm({ ...step, column: sql.lit(cursorColumnsAt + at + 1) }),
  );
  const rows = await database.query(
    sql`${sql.join(sections, sql` union all `)} order by ${sql.join(terms)} limit ${source.dialect.rowLimit(sql.val(count))}`,
  );
  // Rows may have been deleted since the page's bounds were read.
  return edge !== undefined && rows.length < count
    ? readApproximatePage(statements, ranges, request, lookahead * 2)
    : rows;
}

/**
 * Returns the conditions plus one that excludes the rows after the page. It is for tables without a
 * key.
 */
export async function conditionsBoundedToPage(
  statements: PageStatements,
  column: Sql,
  request: PageRequest,
): Promise<readonly Sql[]> {
  const { source, steps, values } = statements;
  const [{ path, descending }] = steps;
  const { database, matching, start } = request;
  const [ranges, count] = [source.wholeColumnAt(path)?.ranges, start.offset + request.count];
  const isFilled = sql`not (${source.isEmpty(path)})`;
  if (!ranges) {
    const [[edge = null] = []] = await database.query(
      values(allOf([...matching, isFilled]), 1, count - 1),
    );
    const sign = descending ? sql`>=` : sql`<=`;
    return edge === null ? matching : [sql`${column} ${sign} ${edge}`, ...matching, isFilled];
  }
  const withOffset = { ...request, count };
  const { bounds, edge } = await pageBounds(statements, ranges, withOffset, undefined, [
    [],
    [isFilled],
  ]);
  if (edge === undefined) return matching;
  const window = allOf([...ranges.window(column, bounds), ranges.extent(column)]);
  const strays = ranges.isAmong(column, source.straysInBounds(path, ranges, bounds));
  return [sql`(${window} or ${strays})`, ...matching, isFilled];
}

/**
 * Returns the bounds of the page after the value `last`, and the last index value that was read to
 * find them.
 */
async function pageBounds(
  { source, steps: [{ path, descending }], values }: PageStatements,
  ranges: IndexRanges,
  { database, conditions, matching, count }: PageRequest,
  last: StoredValue | undefined,
  [range, tests]: [range: Sql[], tests: Sql[]],
): Promise<{ bounds: Bounds; edge?: StoredValue }> {
  const [field, raw] = [source.field(path), source.raw(path)];
  const [near, far] = descending ? (["high", "low"] as const) : (["low", "high"] as const);
  const given = source.boundsFor(path, conditions);
  const start = last === undefined ? undefined : ranges.coerce(last);
  const open: Bounds = { ...given, [near]: start ?? given[near] };
  const section = [...range, ...ranges.window(raw, open), ranges.extent(raw), ranges.regular(raw)];
  const rows = await database.query(values(allOf([...section, ...matching, ...tests]), count, 0));
  const edge = rows[count - 1]?.[0] ?? undefined;
  let farthest: Json | undefined;
  for (const stored of edge === undefined ? [] : new Set(rows.map(([it]) => it))) {
    const coerced = ranges.coerce(stored ?? "");
    if (coerced === undefined) return { bounds: open };
    if (farthest === undefined || compare(field, coerced, farthest) * (descending ? -1 : 1) > 0)
      farthest = coerced;
  }
  return edge === undefined ? { bounds: open } : { bounds: { ...open, [far]: farthest }, edge };
}
