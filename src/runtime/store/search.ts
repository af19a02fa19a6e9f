import { sql } from "kysely";
import { memos } from "../memo.js";
import type { Values } from "../values/json.js";
import type { Database, Sql } from "./database.js";
import { allOf, type Expressions } from "./expressions.js";
import { nearMisses } from "./near-misses.js";
import { ordering } from "./paging.js";
import type { AnyCondition, Page, Query } from "./repository.js";
import { hole, template } from "./template.js";

export const mostCounted = 10_000;

/** SQLite plans a statement anew for each value of a bare parameter in its limit. */
const limitOf = (count: Sql) => sql`cast(${count} as bigint)`;

const plans = memos<ReturnType<typeof planOf>>();

/** All that searches of one shape have in common. `narrowing` has the paths in their conditions. */
function planOf(
  on: Expressions,
  select: readonly string[] | undefined,
  narrowing: readonly string[],
  sort: string | undefined,
) {
  const order = ordering(on, sort);
  const columns = on.visible(select);
  const names = [...new Set([...columns, ...order.paths].map((path) => on.columnPath(path)))];
  const joined = [...names, ...narrowing, ...(sort ? [sort.replace(/^-/, "")] : [])];
  return {
    order,
    columns,
    decode: on.decoder(names),
    marksAt: names.length || 1,
    page: template(sql`
      select ${sql.join([names.length > 0 ? on.selection(names) : sql`1`, ...order.marks])}
      ${on.rows(joined, [hole(0)])} order by ${order.order} limit ${limitOf(hole(1))} offset ${hole(2)}`),
    rows: template(on.rows(narrowing, [hole(0)])),
  };
}

export async function search(
  database: Database,
  on: Expressions,
  query: Query<string, AnyCondition>,
): Promise<Page<Values>> {
  const { where = [], filters = [], text, limit = 100 } = query;
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const [words, searched] = [text?.words?.trim() ?? "", on.visible(text?.in ?? [])];
  const matching = [...on.conditions(conditions), ...(await on.words(database, words, searched))];
  const narrowing = [...conditions.map(([path]) => path), ...(words ? searched : [])];
  const select = query.select && [...new Set(query.select)];
  const shape = [select, narrowing, query.sort] as const;
  const plan = plans(on, JSON.stringify(shape), () => planOf(on, ...shape));
  const start = plan.order.pageAt(JSON.stringify([conditions, words]), query.cursor);
  const rows = await database.query(
    plan.page(allOf([...matching, ...start.conditions]), limit + 1, start.offset),
  );

  const [items, columns] = [rows.slice(0, limit).map(plan.decode), [...plan.columns]];
  const cursorAfter = (count: number) =>
    start.cursorAfter(count, items[count - 1] ?? {}, rows[count - 1]?.slice(plan.marksAt) ?? []);
  const hasMore = rows.length > limit;
  const page = { items, columns, cursorAfter, ...(hasMore && { nextCursor: cursorAfter(limit) }) };
  if (query.cursor) return page;

  const total = hasMore ? await boundedCount(database, plan.rows(allOf(matching))) : items.length;
  if (total > mostCounted) {
    return { ...page, hint: `More than ${mostCounted} match, so there is no total. Add a filter.` };
  }
  const hint = total === 0 ? await nearMisses(database, on, where, filters) : "";
  return { ...page, total, ...(hint && { hint }) };
}

/** `rows` is a query from its `from` on. */
export async function boundedCount(database: Database, rows: Sql): Promise<number> {
  const [row] = await database.query(
    sql`select count(*) from (select 1 ${rows} limit ${sql.lit(mostCounted + 1)}) as counted`,
  );
  return Number(row?.[0]);
}
