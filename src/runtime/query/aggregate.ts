import { sql } from "kysely";
import type { AnyCondition } from "../values/condition.js";
import { type Field, type Fields, operandOf } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import { totalOf } from "../values/sum.js";
import { fromColumn } from "./codec.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import type { Database, Sql, SqlValue } from "./database.js";
import type { Expressions, Restricted } from "./expressions.js";
import { Filtering, flagOf, watchedAmong } from "./filtering.js";
import { nearMisses } from "./near-misses.js";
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
  on: Restricted,
  query: Aggregation<string, AnyCondition, string>,
): Promise<Groups> {
  const { where = [], filters = [], limit = 100, cursor } = query;
  const groupBy = [...new Set(query.groupBy ?? [])];
  const metrics = [...new Set(query.metrics?.length ? query.metrics : ["count"])];
  const conditions = [...where, ...filters].filter(([, , value]) => value !== undefined);
  const identity = JSON.stringify([on.table.name, conditions, groupBy]);
  const offset = cursor ? Number(decodeCursor(identity, cursor, 1)[0]) : 0;

  const measures = new Map([
    ...groupBy.map((path) => [path, group(on, path)] as const),
    ...metrics.map((name) => [name, metric(on, name)] as const),
  ]);
  const paths = [
    ...conditions.map(([path]) => path),
    ...groupBy,
    ...metrics.flatMap((name) => (name === "count" ? [] : [name.slice(4)])),
  ];
  const keys = groupBy.map((path) => on.comparable(path));
  const filtering = await Filtering.of(database, on, conditions);
  const watched = watchedAmong(on, paths);
  const grouped = (matching: readonly Sql[]) =>
    sql`${on.rows(paths, matching)} ${keys.length > 0 ? sql`group by ${sql.join(keys)}` : sql``}`;
  const terms = keys.map((column) =>
    on.dialect.sortTerm({ column, descending: false, nulls: "last" }),
  );
  const order = terms.length > 0 ? sql`order by ${sql.join(terms)}` : sql``;
  const selected = [sql`count(*)`, ...[...measures.values()].flatMap((it) => it.selected)];
  const flags = watched.map((path) => sql`max(${flagOf(on, path)})`);
  // A group of nothing but unreadable rows would shift the offset, so only a first page may hold one.
  const rows = await filtering.read(watched, offset === 0, (matching) =>
    database.query(
      sql`select ${sql.join([...selected, ...flags])} ${grouped(matching)} ${order} limit ${limit + 1} offset ${offset}`,
    ),
  );
  if (!cursor) await filtering.lookFurther(paths, rows.length > limit ? paths : [], true);

  const items = rows.slice(0, limit).map(([, ...cells]): Values => {
    const values = [...measures].map(
      ([name, it]) => [name, it.decode(cells.splice(0, it.selected.length))] as const,
    );
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  });
  const fields: Fields = Object.fromEntries(
    [...measures].map(([name, { field }]) => [name, field]),
  );
  const cursorAfter = (count: number) => encodeCursor(identity, [offset + count]);
  const page = {
    items,
    fields,
    columns: [...measures.keys()],
    cursorAfter,
    ...(rows.length > limit && { nextCursor: cursorAfter(limit) }),
  };
  if (cursor) return { ...page, ...filtering.hintAfter("") };
  const total =
    rows.length > limit ? await boundedCount(database, grouped(filtering.matching)) : items.length;
  if (total > maxCounted) {
    const hint = `There are more than ${maxCounted} groups, so there is no total.`;
    return { ...page, ...filtering.hintAfter(hint) };
  }
  const hint =
    Number(rows[0]?.[0] ?? 0) === 0 ? await nearMisses(database, on, where, filters) : "";
  return { ...page, total, ...filtering.hintAfter(hint) };
}

function single(field: Field, selected: Sql): Measure {
  return {
    field,
    selected: [selected],
    decode: ([value = null]) => (value === null ? undefined : fromColumn(field, value)),
  };
}

function group(on: Expressions, path: string): Measure {
  const field = operandOf(on.field(path));
  // 1.5 and 1.50 are one group, which one of them stands for.
  return single(
    field,
    field.type === "decimal"
      ? on.dialect.summary("min", field, on.stored(path), on.comparable(path))
      : on.comparable(path),
  );
}

function metric(on: Expressions, name: string): Measure {
  if (name === "count") return single({ type: "integer" }, sql`count(*)`);
  const [kind, path] = [name.slice(0, 3), name.slice(4)];
  const field = operandOf(on.field(path));
  const summary = (it: "sum" | "min" | "max") =>
    on.dialect.summary(it, field, on.stored(path), on.comparable(path));
  if (kind === "min" || kind === "max") return single(field, summary(kind));
  return {
    field,
    selected: [summary("sum"), sql`count(${on.stored(path)})`],
    decode: ([sum = null, count]) =>
      sum === null
        ? undefined
        : totalOf(field, String(sum), kind === "avg" ? BigInt(String(count)) : undefined),
  };
}
