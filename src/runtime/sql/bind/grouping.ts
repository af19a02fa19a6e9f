import { refuse } from "../query-error.js";
import {
  ascending,
  type Column,
  comparison,
  constant,
  type Expression,
  itemAt,
  type Select,
  type SortKey,
} from "../tree.js";
import { isGroupAggregate, leavesOf, rewrite } from "../walk.js";
import { countOf, derive, keyOf, Projection } from "./derived.js";
import type { Binder } from "./scope.js";

/**
 * Splits a select that has groups in two. The inner one has only the keys and the aggregates, so no
 * engine has to recognize a key inside a larger expression.
 */
export class Grouping {
  readonly #binder: Binder;
  readonly #rows: Pick<Select, "from" | "where">;
  readonly #inner: Projection;
  readonly #keys = new Set<number>();

  constructor(binder: Binder, rows: Pick<Select, "from" | "where">, keys: readonly Expression[]) {
    this.#binder = binder;
    this.#rows = rows;
    this.#inner = new Projection(binder);
    for (const key of keys) this.#addKey(key);
  }

  /** Returns an expression for the outer select. */
  lift(node: Expression): Expression {
    return rewrite(node, (part, isInSubquery) => {
      if (part.kind === "constant" || (isInSubquery && part.kind !== "column")) return undefined;
      if (isGroupAggregate(part)) return this.#inner.add(part);
      return this.#inner.find(part) ?? (part.kind === "column" ? this.#ungrouped(part) : undefined);
    });
  }

  /** Returns the outer select's source. Nothing can be lifted afterwards. */
  close(): Select["from"] {
    if (this.#inner.columns.length === 0) this.#inner.add(countOf());
    return this.#inner.closeAs({ ...this.#rows, groupBy: [...this.#keys] });
  }

  #addKey(key: Expression): Column {
    const column = this.#inner.add(key);
    this.#keys.add(Number(column.name));
    return column;
  }

  /** A table that is grouped by its key has one value of each column in a group. */
  #ungrouped(column: Column): Expression {
    const leaf = leavesOf(this.#rows.from).find((it) => it.id === column.source);
    if (!leaf) return column;
    const key = (leaf.kind === "table" && this.#binder.lineage.tables[leaf.table]?.key) || [];
    const isGrouped = (name: string) =>
      this.#inner.columns.some(
        (it) => it.kind === "column" && it.source === leaf.id && it.name === name,
      );
    if (key.length > 0 && key.every(isGrouped)) return this.#addKey(column);
    const { name = String(column.name), position } = this.#binder.mentions.get(column) ?? {};
    return refuse(
      `${name} must be in group by, or inside an aggregate such as min(${name}).`,
      position,
    );
  }
}

/** Groups by all columns. */
export function distinctRows(select: Select, binder: Binder): Select {
  const { orderBy = [], ...unordered } = select;
  const rows = derive(binder, unordered);
  const groups = derive(binder, { ...rows, groupBy: rows.columns.map((_, at) => at) });
  const keys = select.columns.map(keyOf);
  const sorted = orderBy.map((key) => {
    const value = groups.columns[keys.indexOf(keyOf(key.value))];
    return value
      ? { ...key, value }
      : refuse("With distinct, order by can only use what is selected.");
  });
  return { ...groups, orderBy: sorted };
}

export function rowNumber(
  partitionBy: readonly Expression[],
  orderBy: readonly SortKey[],
): Expression {
  return {
    kind: "window",
    type: "bigint",
    name: "row_number",
    args: [],
    over: { partitionBy, orderBy },
  };
}

/** Keeps the first row for each value of the select's last `count` columns, and drops those columns. */
export function firstRows(select: Select, count: number, binder: Binder): Select {
  const { orderBy: given = [], ...unordered } = select;
  const width = select.columns.length - count;
  const keys = select.columns.slice(width);
  const isKey = (it: SortKey) => keys.some((key) => keyOf(key) === keyOf(it.value));
  const leading = given.slice(
    0,
    given.every(isKey) ? undefined : given.findIndex((it) => !isKey(it)),
  );
  const missing = keys.filter((key) => !leading.some((it) => keyOf(key) === keyOf(it.value)));
  if (leading.length < given.length && missing.length > 0)
    refuse("With distinct on, order by must start with the same expressions.");
  const orderBy = [...given, ...missing.map(ascending)];
  const rows = derive(binder, {
    ...unordered,
    columns: [...select.columns, ...orderBy.map((it) => it.value)],
  });
  const sortedIn = (columns: readonly Expression[]) =>
    orderBy.map((key, at) => ({ ...key, value: itemAt(columns, width + count + at) }));
  const place = rowNumber(rows.columns.slice(width, width + count), sortedIn(rows.columns));
  const { from, columns } = derive(binder, { ...rows, columns: [...rows.columns, place] });
  return {
    from,
    columns: columns.slice(0, width),
    where: comparison("=", itemAt(columns, rows.columns.length), constant("bigint", 1n)),
    orderBy: sortedIn(columns),
  };
}
