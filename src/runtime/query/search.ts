import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import { addChildren } from "./child-lists.js";
import type { Database, Sql, SqlValue } from "./database.js";
import { allOf, type Expressions } from "./expressions.js";
import { nearMisses } from "./near-misses.js";
import { pageReader } from "./page-reader.js";
import { orderingFor } from "./paging.js";
import { QueryFilter, unreadableFlag, flaggableInputs, flaggablePaths } from "./query-filter.js";
import type { Page, Query } from "./requests.js";
import { hole, template } from "./template.js";

export const maxCounted = 10_000;

const plans = memoPerOwner<ReturnType<typeof planOf>>();

/** Builds the plan that all searches of one shape share. */
function planOf(
  source: Expressions,
  select: readonly string[] | undefined,
  filtered: readonly string[],
  searched: readonly string[],
  sort: string | undefined,
) {
  const order = orderingFor(source, sort);
  const columns = source.visible(select);
  const names = [...new Set([...columns, ...order.paths].map((path) => source.columnPath(path)))];
  const sorted = sort ? [sort.replace(/^-/, "")] : [];
  const [flaggedPaths, counted] = [
    flaggablePaths(source, [...filtered, ...sorted, ...flaggableInputs(source, columns)]),
    flaggablePaths(source, filtered),
  ];
  const cursorColumnsAt = names.length || 1;
  const flags = counted.map(
    (path, at) => sql`${unreadableFlag(source, path)} as ${sql.id(`flag_${at}`)}`,
  );
  const summary = counted.map((_, at) => sql`max(${sql.id(`flag_${at}`)})`);
  return {
    order,
    columns,
    hasChildren: columns.some((path) => source.parse(path).toMany),
    decode: source.decoder(names),
    cursorValuesOf: (row: SqlValue[] = []) =>
      row.slice(cursorColumnsAt, cursorColumnsAt + order.cursorColumns.length),
    sorted,
    flaggedPaths,
    counted,
    read: pageReader(source, order, {
      selected: sql.join([
        names.length > 0 ? source.selection(names) : sql`1`,
        ...order.cursorColumns,
        ...flaggedPaths.map((path) => unreadableFlag(source, path)),
      ]),
      cursorColumnsAt,
      joined: [...names, ...filtered, ...searched, ...sorted],
      filtered,
    }),
    count: template(
      source.dialect,
      sql`
      select ${sql.join([sql`count(*)`, ...summary])} from (
        select ${sql.join([sql`1`, ...flags])} ${source.rows([...filtered, ...searched], [hole(0)])}
        limit ${sql.lit(maxCounted + 1)}
      ) as counted`,
    ),
  };
}

export async function search(
  database: Database,
  source: Expressions,
  query: Query<string, AnyCondition>,
): Promise<Page<Values>> {
  const { where = [], filters = [], text, limit = 100 } = query;
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const words = text?.words?.trim() ?? "";
  const searched = words ? source.visible(text?.in ?? []) : [];
  const byWords = await source.wordConditions(database, words, searched);
  const filter = await QueryFilter.of(database, source, conditions, byWords);
  const select = query.select && [...new Set(query.select)];
  const shape = [select, conditions.map(([path]) => path), searched, query.sort] as const;
  const plan = plans(source, JSON.stringify(shape), () => planOf(source, ...shape));
  const start = plan.order.pageAt(JSON.stringify([conditions, words]), query.cursor);
  const rows = await filter.read(plan.flaggedPaths, start.offset === 0, (matching) =>
    plan.read({ database, conditions, matching, start, count: limit + 1 }),
  );

  // Another program's table may repeat a key. A page must not end between such rows, as the next would skip the rest.
  const splitsKey = (count: number) =>
    plan.order.cursorColumns.length > 0 &&
    count < rows.length &&
    isDeepStrictEqual(plan.cursorValuesOf(rows[count - 1]), plan.cursorValuesOf(rows[count]));
  let size = limit;
  while (size > 1 && splitsKey(size)) size--;
  const [items, columns] = [rows.slice(0, size).map(plan.decode), [...plan.columns]];
  if (plan.hasChildren) filter.addUnreadable(await addChildren(database, source, items, columns));
  const cursorAfter = (count: number) => {
    if (splitsKey(count)) throw repeatedKey(source);
    return start.cursorAfter(count, items[count - 1] ?? {}, plan.cursorValuesOf(rows[count - 1]));
  };
  const hasMore = rows.length > limit;
  const page = {
    items,
    columns,
    cursorAfter,
    ...(source.unmanaged && { canEndAfter: (count: number) => !splitsKey(count) }),
    ...(hasMore && { nextCursor: cursorAfter(size) }),
  };
  if (query.cursor) return { ...page, ...filter.appendHint("") };

  // A page that follows an index by a filtered field does not meet that field's unreadable values.
  const needsCount = hasMore || plan.sorted.some((path) => plan.counted.includes(path));
  const [counted] = needsCount
    ? await filter.read(plan.counted, true, (it) => database.query(plan.count(allOf(it))))
    : [];
  const total = hasMore ? Number(counted?.[0]) : items.length;
  // A count that reached the end has seen the later pages' values of the filtered fields.
  const pending = plan.sorted.filter((path) => total > maxCounted || !plan.counted.includes(path));
  if (plan.flaggedPaths.length > 0)
    await filter.probeUnreadable(
      [...shape[1], ...searched, ...plan.sorted],
      hasMore ? pending : [],
    );
  if (total > maxCounted) {
    const hint = `More than ${maxCounted} match, so there is no total. Add a filter.`;
    return { ...page, ...filter.appendHint(hint) };
  }
  const hint = total === 0 ? await nearMisses(database, source, where, filters) : "";
  return { total, ...page, ...filter.appendHint(hint) };
}

function repeatedKey({ table }: Expressions): ToolError {
  return new ToolError(
    "conflict",
    `Several ${nounOf(table)} records share one key or have none, and do not fit on one page. Add a filter, raise limit, or ask for fewer fields.`,
  );
}

/** `rows` is a query from its `from` clause onward. */
export async function boundedCount(database: Database, rows: Sql): Promise<number> {
  const [row] = await database.query(
    sql`select count(*) from (select 1 ${rows} limit ${sql.lit(maxCounted + 1)}) as counted`,
  );
  return Number(row?.[0]);
}
