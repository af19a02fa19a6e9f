import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { AnyCondition } from "../values/condition.js";
import type { Fields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { parseMetric } from "../values/metrics.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import type { Database, Sql } from "./database.js";
import type { Restricted } from "./expressions.js";
import { Measures } from "./measures.js";
import { nearMisses } from "./near-misses.js";
import { QueryFilter, unreadableFlag, flaggablePaths } from "./query-filter.js";
import type { Aggregation, Groups } from "./requests.js";
import { boundedCount, maxCounted } from "./search.js";

/** `timeZone` decides the day of an instant. */
export async function aggregate(
  database: Database,
  source: Restricted,
  query: Aggregation<string, AnyCondition, string>,
  timeZone: string,
): Promise<Groups> {
  const { where = [], filters = [], limit = 100, cursor, sort } = query;
  const groupBy = [...new Set(query.groupBy ?? [])];
  const sortedBy = sort?.replace(/^-/, "");
  const metrics = metricsFor(query, groupBy, sortedBy);
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const cursorScope = JSON.stringify([
    source.table.name,
    conditions,
    groupBy,
    ...(sort ? [sort] : []),
  ]);
  const offset = cursor ? Number(decodeCursor(cursorScope, cursor, 1)[0]) : 0;

  const builder = new Measures(source, timeZone);
  const groups = groupBy.map((path) => [path, builder.group(path)] as const);
  const measures = new Map([...groups, ...metrics.map((it) => [it, builder.metric(it)] as const)]);
  const paths = [
    ...conditions.map(([path]) => path),
    ...[...measures.values()].flatMap(({ path }) => path ?? []),
  ];
  const filter = await QueryFilter.of(database, source, conditions);
  const flaggedPaths = flaggablePaths(source, paths);
  const flags = flaggedPaths.map(
    (path) => sql`max(${builder.input(unreadableFlag(source, path))})`,
  );
  const keys = groups.map(([, { key }]) => key);
  const grouped = (matching: readonly Sql[]) =>
    sql`from (select ${sql.join([...builder.inputs, sql`1`])} ${source.rows(paths, matching)}) as _mcpgen_rows
      ${keys.length > 0 ? sql`group by ${sql.join(keys)}` : sql``}`;
  const first = sortedBy === undefined ? undefined : measures.get(sortedBy);
  const terms = [...(first ? [first.key] : []), ...keys].map((column, at) =>
    source.dialect.sortTerm({ column, descending: at === 0 && sort !== sortedBy, nulls: "last" }),
  );
  const order = keys.length > 0 ? sql`order by ${sql.join(terms)}` : sql``;
  const selected = [sql`count(*)`, ...[...measures.values()].flatMap((it) => it.selected)];
  // Unreadable rows would shift the offset, or move a group off a sorted page. So only the first
  // page in the groups' own order may include them.
  const isLenient = offset === 0 && sort === undefined;
  const rows = await filter.read(flaggedPaths, isLenient, (matching) =>
    database.query(
      sql`select ${sql.join([...selected, ...flags])} ${grouped(matching)} ${order} limit ${limit + 1} offset ${offset}`,
    ),
  );
  const isComplete = isLenient && rows.length <= limit;
  if (!cursor) await filter.probeUnreadable(paths, isComplete ? [] : paths, true);

  const items = rows.slice(0, limit).map(([, ...cells]): Values => {
    const values = [...measures].map(
      ([name, it]) => [name, it.decode(cells.splice(0, it.selected.length))] as const,
    );
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  });
  const fields: Fields = Object.fromEntries(
    [...measures].map(([name, { field }]) => [name, field]),
  );
  const cursorAfter = (count: number) => encodeCursor(cursorScope, [offset + count]);
  const page = {
    items,
    fields,
    columns: [...measures.keys()],
    cursorAfter,
    ...(rows.length > limit && { nextCursor: cursorAfter(limit) }),
  };
  if (cursor) return { ...page, ...filter.appendHint("") };
  const total =
    rows.length > limit ? await boundedCount(database, grouped(filter.matching)) : items.length;
  if (total > maxCounted) {
    const hint = `There are more than ${maxCounted} groups, so there is no total.`;
    return { ...page, ...filter.appendHint(hint) };
  }
  const hint =
    Number(rows[0]?.[0] ?? 0) === 0 ? await nearMisses(database, source, where, filters) : "";
  return { ...page, total, ...filter.appendHint(hint) };
}

/** A metric that the groups are sorted by is shown even if it was not asked for. */
function metricsFor(
  { metrics }: Aggregation<string, AnyCondition, string>,
  groupBy: readonly string[],
  sortedBy: string | undefined,
): string[] {
  const asked: readonly string[] = metrics?.length ? metrics : ["count"];
  if (sortedBy === undefined || groupBy.includes(sortedBy)) return [...new Set(asked)];
  if (sortedBy === "count" || parseMetric(sortedBy)) return [...new Set([...asked, sortedBy])];
  throw new ToolError("invalid_input", `sort: to sort by ${sortedBy}, add it to group_by.`);
}
