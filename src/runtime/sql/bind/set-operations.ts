import type { Node, SelectStmt } from "libpg-query";
import { isSameOrigin } from "../lineage.js";
import { refuse } from "../query-error.js";
import {
  comparison,
  constant,
  type Expression,
  itemAt,
  type Leaf,
  logic,
  type Select,
} from "../tree.js";
import { unify } from "./coercion.js";
import { columnsOf, derive } from "./derived.js";
import { refuseOpaque } from "./documents.js";
import { distinctRows, rowNumber } from "./grouping.js";
import { type Binder, type BoundSelect, plainScope, type Scope } from "./scope.js";
import { itemsIn } from "./syntax.js";

export function requireSameColumns(
  rows: readonly (readonly Expression[])[],
  place: string,
  binder: Binder,
): void {
  const first = itemAt(rows, 0);
  for (const row of rows) {
    if (row.length !== first.length)
      refuse(`All parts of ${place} need the same number of columns.`);
    row.forEach((value, at) => {
      const [a, b] = [value, itemAt(first, at)].map((it) => binder.lineage.opaqueOriginOf(it));
      const origin = a ?? b;
      if (origin && !isSameOrigin(a, b)) refuseOpaque(origin);
    });
  }
}

/** Gives each column one type in all rows. */
function unifyColumns(
  rows: readonly (readonly Expression[])[],
  place: string,
  binder: Binder,
): Expression[][] {
  requireSameColumns(rows, place, binder);
  const columns = itemAt(rows, 0).map((_, at) =>
    unify(
      rows.map((row) => itemAt(row, at)),
      `column ${at + 1} of ${place}`,
      binder.environment,
    ),
  );
  return rows.map((_, row) => columns.map((column) => itemAt(column, row)));
}

export function bindValues(lists: readonly Node[], outer: Scope): BoundSelect {
  const { binder } = outer;
  const scope = plainScope(outer, "values");
  const given = lists.map((list) => itemsIn(list).map((it) => binder.value(it, scope)));
  const from: Leaf = {
    kind: "values",
    id: binder.nextId(),
    rows: unifyColumns(given, "values", binder),
  };
  binder.lineage.add(from);
  const columns = columnsOf(from.id, itemAt(from.rows, 0));
  return {
    select: { from, columns },
    names: columns.map((_, at) => ({ name: `column${at + 1}`, aliases: [] })),
  };
}

/** Whether a select only passes on the rows of its source. */
function isBare({ from, columns, ...clauses }: Select): boolean {
  const isOwn = (it: Expression, at: number) =>
    it.kind === "column" &&
    it.name === at &&
    from?.kind === "selects" &&
    it.source === from.id &&
    itemAt(from.selects, 0).columns.length === columns.length;
  return (
    columns.every(isOwn) &&
    Object.values(clauses)
      .flat()
      .every((it) => it === undefined)
  );
}

/** Each operation becomes `union all` and a grouping, which compares values as all else does. */
export function bindSetOperation(
  { op, all, larg = {}, rarg = {} }: SelectStmt,
  scope: Scope,
): BoundSelect {
  const { binder } = scope;
  const place = String(op).slice("SETOP_".length).toLowerCase();
  const left = binder.select(larg, scope, 0.25);
  const sides = [left.select, binder.select(rarg, scope).select];
  const columns = unifyColumns(
    sides.map((it) => it.columns),
    place,
    binder,
  );
  const selects = sides.map((it, at): Select => ({ ...it, columns: itemAt(columns, at) }));
  if (place !== "union")
    return {
      names: left.names,
      select: intersectOrExcept(selects, place === "intersect", all, binder),
    };
  const members = selects.flatMap((it) =>
    isBare(it) && it.from?.kind === "selects" ? it.from.selects : [it],
  );
  const rows = derive(binder, ...members);
  return { names: left.names, select: all ? rows : distinctRows(rows, binder) };
}

/** With `all`, each repeat of a row is numbered, so that it matches one repeat on the other side. */
function intersectOrExcept(
  selects: readonly Select[],
  isIntersection: boolean,
  isAll: boolean | undefined,
  binder: Binder,
): Select {
  const marked = selects.map((select, at): Select => {
    const { from, columns } = derive(binder, select);
    const repeat = isAll ? [rowNumber(columns, [])] : [];
    return { from, columns: [...columns, ...repeat, constant("integer", BigInt(at))] };
  });
  const rows = derive(binder, ...marked);
  const keys = rows.columns.slice(0, -1);
  const sides = ["min", "max"].map((name): Expression => ({
    kind: "aggregate",
    type: "integer",
    id: `${name}(integer)`,
    args: rows.columns.slice(-1),
  }));
  const { from, columns } = derive(binder, {
    from: rows.from,
    columns: [...keys, ...sides],
    groupBy: keys.map((_, at) => at),
  });
  const is = (at: number, side: number) =>
    comparison("=", itemAt(columns, keys.length + at), constant("integer", BigInt(side)));
  return {
    from,
    columns: columns.slice(0, itemAt(selects, 0).columns.length),
    where: logic("and", is(0, 0), is(1, Number(isIntersection))),
  };
}
