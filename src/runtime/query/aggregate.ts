import { sql } from "kysely";
import type { AnyCondition } from "../values/condition.js";
import { type Field, type Fields, operandOf } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import { totalOf } from "../values/sum.js";
import { fromColumn } from "./codec.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import type { Database, Sql, SqlValue } from "./database.js";
import type { Expressions, Restricted } from "./expressions.js";
import { nearMisses } from "./near-misses.js";
import { QueryFilter, unreadableFlag, flaggablePaths } from "./query-filter.js";
import type { Aggregation, Groups } from "./requests.js";
import { boundedCount, maxCounted } from "./search.js";

/** One column of the result. */
interface Measure {
  readonly field: Field;
  readonly selected: Sql[];
  readonly decode: (values: SqlValue[]) => Json | undefined;
}

export async function aggregate(
  database: Database,
  source: Restricted,
  query: Aggregation<string, AnyCondition, string>,
): Promise<Groups> {
  const { where = [], filters = [], limit = 100, cursor } = query;
  const groupBy = [...new Set(query.groupBy ?? [])];
  const metrics = [...new Set(query.metrics?.length ? query.metrics : ["count"])];
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const cursorScope = JSON.stringify([source.table.name, conditions, groupBy]);
  const offset = cursor ? Number(decodeCursor(cursorScope, cursor, 1)[0]) : 0;

  const measures = new Map([
    ...groupBy.map((path) => [path, groupMeasure(source, path)] as const),
    ...metrics.map((name) => [name, metricMeasure(source, name)] as const),
  ]);
  const paths = [
    ...conditions.map(([path]) => path),
    ...groupBy,
    ...metrics.flatMap((name) => (name === "count" ? [] : [name.slice(4)])),
  ];
  const keys = groupBy.map((path) => source.comparable(path));
  const filter = await QueryFilter.of(database, source, conditions);
  const flaggedPaths = flaggablePaths(source, paths);
  const grouped = (matching: readonly Sql[]) =>
    sql`${source.rows(paths, matching)} ${keys.length > 0 ? sql`group by ${sql.join(keys)}` : sql``}`;
  const terms = keys.map((column) =>
    source.dialect.sortTerm({ column, descending: false, nulls: "last" }),
  );
  const order = terms.length > 0 ? sql`order by ${sql.join(terms)}` : sql``;
  const selected = [sql`count(*)`, ...[...measures.values()].flatMap((it) => it.selected)];
  const flags = flaggedPaths.map((path) => sql`max(${unreadableFlag(source, path)})`);
  // A group of only unreadable rows would shift the offset, so only the first page may include one.
  const rows = await filter.read(flaggedPaths, offset === 0, (matching) =>
    database.query(
      sql`select ${sql.join([...selected, ...flags])} ${grouped(matching)} ${order} limit ${limit + 1} offset ${offset}`,
    ),
  );
  if (!cursor) await filter.probeUnreadable(paths, rows.length > limit ? paths : [], true);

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

function singleColumnMeasure(field: Field, selected: Sql): Measure {
  return {
    field,
    selected: [selected],
    decode: ([value = null]) => (value === null ? undefined : fromColumn(field, value)),
  };
}

function groupMeasure(source: Expressions, path: string): Measure {
  const field = operandOf(source.field(path));
  // 1.5 and 1.50 form one group, and one of them is picked to represent it.
  return singleColumnMeasure(
    field,
    field.type === "decimal"
      ? source.dialect.aggregate("min", field, source.stored(path), source.comparable(path))
      : source.comparable(path),
  );
}

function metricMeasure(source: Expressions, name: string): Measure {
  if (name === "count") return singleColumnMeasure({ type: "integer" }, sql`count(*)`);
  const [kind, path] = [name.slice(0, 3), name.slice(4)];
  const field = operandOf(source.field(path));
  const summary = (it: "sum" | "min" | "max") =>
    source.dialect.aggregate(it, field, source.stored(path), source.comparable(path));
  if (kind === "min" || kind === "max") return singleColumnMeasure(field, summary(kind));
  return {
    field,
    selected: [summary("sum"), sql`count(${source.stored(path)})`],
    decode: ([sum = null, count]) =>
      sum === null
        ? undefined
        : totalOf(field, String(sum), kind === "avg" ? BigInt(String(count)) : undefined),
  };
}
