import { sql } from "kysely";
import type { Values } from "../values/json.js";
import type { Database, Sql } from "./database.js";
import type { Expressions } from "./expressions.js";
import { nearMisses } from "./near-misses.js";
import { paging } from "./paging.js";
import type { AnyCondition, Page, Query } from "./repository.js";

export const mostCounted = 10_000;

export async function search(
  database: Database,
  on: Expressions,
  query: Query<string, AnyCondition>,
): Promise<Page<Values>> {
  const { where = [], filters = [], text, limit = 100 } = query;
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const [words, searched] = [text?.words?.trim() ?? "", on.visible(text?.in ?? [])];
  const matching = [...on.conditions(conditions), ...(await on.words(database, words, searched))];
  const pages = paging(on, JSON.stringify([conditions, words]), query.sort, query.cursor);

  const columns = [...new Set(on.visible(query.select))];
  const names = [...new Set([...columns, ...pages.paths].map((path) => on.columnPath(path)))];
  const narrowing = [...conditions.map(([path]) => path), ...(words ? searched : [])];
  const joined = [...names, ...narrowing, ...(query.sort ? [query.sort.replace(/^-/, "")] : [])];
  const rows = await database.query(sql`
    select ${sql.join([...(names.length > 0 ? [on.selection(names)] : [sql`1`]), ...pages.marks])}
    ${on.rows(joined, [...matching, ...pages.conditions])}
    order by ${pages.order} limit ${limit + 1} offset ${pages.offset}`);

  const items = rows.slice(0, limit).map(on.decoder(names));
  const cursorAfter = (count: number) =>
    pages.cursorAfter(
      count,
      items[count - 1] ?? {},
      rows[count - 1]?.slice(names.length || 1) ?? [],
    );
  const hasMore = rows.length > limit;
  const page = { items, columns, cursorAfter, ...(hasMore && { nextCursor: cursorAfter(limit) }) };
  if (query.cursor) return page;

  const total = hasMore ? await boundedCount(database, on.rows(narrowing, matching)) : items.length;
  if (total > mostCounted) {
    return { ...page, hint: `More than ${mostCounted} match, so there is no total. Add a filter.` };
  }
  const hint = total === 0 ? await nearMisses(database, on, where, filters) : "";
  return { ...page, total, ...(hint && { hint }) };
}

/** `rows` is a query from its `from` on. */
export async function boundedCount(database: Database, rows: Sql): Promise<number> {
  const [row] = await database.query(
    sql`select count(*) from (select 1 ${rows} limit ${mostCounted + 1}) as counted`,
  );
  return Number(row?.[0]);
}
