import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memos } from "../common/memo.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import type { Database, Sql, SqlValue } from "./database.js";
import { allOf, type Expressions } from "./expressions.js";
import { Filtering, flagOf, watchedAmong } from "./filtering.js";
import { nearMisses } from "./near-misses.js";
import { ordering } from "./paging.js";
import type { Page, Query } from "./requests.js";
import { pageReader } from "./seeking.js";
import { hole, template } from "./template.js";

export const maxCounted = 10_000;

const plans = memos<ReturnType<typeof planOf>>();

/** All that searches of one shape have in common. */
function planOf(
  on: Expressions,
  select: readonly string[] | undefined,
  filtered: readonly string[],
  searched: readonly string[],
  sort: string | undefined,
) {
  const order = ordering(on, sort);
  const columns = on.visible(select);
  const names = [...new Set([...columns, ...order.paths].map((path) => on.columnPath(path)))];
  const sorted = sort ? [sort.replace(/^-/, "")] : [];
  const [watched, counted] = [
    watchedAmong(on, [...filtered, ...sorted]),
    watchedAmong(on, filtered),
  ];
  const marksAt = names.length || 1;
  const flags = counted.map((path, at) => sql`${flagOf(on, path)} as ${sql.id(`flag_${at}`)}`);
  const summary = counted.map((_, at) => sql`max(${sql.id(`flag_${at}`)})`);
  return {
    order,
    columns,
    decode: on.decoder(names),
    marksOf: (row: SqlValue[] = []) => row.slice(marksAt, marksAt + order.marks.length),
    sorted,
    watched,
    counted,
    read: pageReader(on, order, {
      selected: sql.join([
        names.length > 0 ? on.selection(names) : sql`1`,
        ...order.marks,
        ...watched.map((path) => flagOf(on, path)),
      ]),
      marksAt,
      joined: [...names, ...filtered, ...searched, ...sorted],
      filtered,
    }),
    count: template(
      on.dialect,
      sql`
      select ${sql.join([sql`count(*)`, ...summary])} from (
        select ${sql.join([sql`1`, ...flags])} ${on.rows([...filtered, ...searched], [hole(0)])}
        limit ${sql.lit(maxCounted + 1)}
      ) as counted`,
    ),
  };
}

export async function search(
  database: Database,
  on: Expressions,
  query: Query<string, AnyCondition>,
): Promise<Page<Values>> {
  const { where = [], filters = [], text, limit = 100 } = query;
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const words = text?.words?.trim() ?? "";
  const searched = words ? on.visible(text?.in ?? []) : [];
  const byWords = await on.words(database, words, searched);
  const filtering = await Filtering.of(database, on, conditions, byWords);
  const select = query.select && [...new Set(query.select)];
  const shape = [select, conditions.map(([path]) => path), searched, query.sort] as const;
  const plan = plans(on, JSON.stringify(shape), () => planOf(on, ...shape));
  const start = plan.order.pageAt(JSON.stringify([conditions, words]), query.cursor);
  const rows = await filtering.read(plan.watched, start.offset === 0, (matching) =>
    plan.read({ database, conditions, matching, start, count: limit + 1 }),
  );

  // Another program's table may repeat a key. A page must not end between such rows, as the next would skip the rest.
  const splitsKey = (count: number) =>
    plan.order.marks.length > 0 &&
    count < rows.length &&
    isDeepStrictEqual(plan.marksOf(rows[count - 1]), plan.marksOf(rows[count]));
  let size = limit;
  while (size > 1 && splitsKey(size)) size--;
  const [items, columns] = [rows.slice(0, size).map(plan.decode), [...plan.columns]];
  const cursorAfter = (count: number) => {
    if (splitsKey(count)) throw repeatedKey(on);
    return start.cursorAfter(count, items[count - 1] ?? {}, plan.marksOf(rows[count - 1]));
  };
  const hasMore = rows.length > limit;
  const page = {
    items,
    columns,
    cursorAfter,
    ...(on.unmanaged && { canEndAfter: (count: number) => !splitsKey(count) }),
    ...(hasMore && { nextCursor: cursorAfter(size) }),
  };
  if (query.cursor) return { ...page, ...filtering.hintAfter("") };

  // A page that follows an index by a filtered field does not meet that field's unreadable values.
  const counts = hasMore || plan.sorted.some((path) => plan.counted.includes(path));
  const [counted] = counts
    ? await filtering.read(plan.counted, true, (it) => database.query(plan.count(allOf(it))))
    : [];
  const total = hasMore ? Number(counted?.[0]) : items.length;
  if (plan.watched.length > 0)
    await filtering.lookFurther(
      [...shape[1], ...searched, ...plan.sorted],
      hasMore ? plan.sorted : [],
    );
  if (total > maxCounted) {
    const hint = `More than ${maxCounted} match, so there is no total. Add a filter.`;
    return { ...page, ...filtering.hintAfter(hint) };
  }
  const hint = total === 0 ? await nearMisses(database, on, where, filters) : "";
  return { ...page, total, ...filtering.hintAfter(hint) };
}

function repeatedKey({ table }: Expressions): ToolError {
  return new ToolError(
    "conflict",
    `Several ${nounOf(table)} records share one key or have none, and do not fit on one page. Add a filter, raise limit, or ask for fewer fields.`,
  );
}

/** `rows` is a query from its `from` on. */
export async function boundedCount(database: Database, rows: Sql): Promise<number> {
  const [row] = await database.query(
    sql`select count(*) from (select 1 ${rows} limit ${sql.lit(maxCounted + 1)}) as counted`,
  );
  return Number(row?.[0]);
}
