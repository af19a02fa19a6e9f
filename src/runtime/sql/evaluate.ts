import { aggregates, scalars } from "./functions/index.js";
import {
  type Aggregate,
  ascending,
  type Column,
  type Expression,
  itemAt,
  valueOf,
} from "./tree.js";
import type { Value } from "./types.js";
import { compareValues, passes, sortKey } from "./values/compare.js";
import { contentsOf } from "./walk.js";

// Computes an expression over one record without a database.

/** A record, or a record with one child of each relation that an aggregate runs over. */
export interface Row {
  read(column: Column): Value | null;
  /** Returns a row for each child that these paths lead to. */
  childRows(paths: readonly string[]): Row[];
}

/** False if the value depends on the time or on the order of rows, or takes a list apart. */
export function canEvaluate(node: Expression): boolean {
  return contentsOf(node).expressions.every(
    (it) =>
      it.kind !== "now" &&
      !("select" in it) &&
      !(it.kind === "aggregate" && aggregates.find(it.id)?.isOrderSensitive && !it.orderBy),
  );
}

/** Throws a `DataError` where a database would fail. */
export function evaluate(node: Expression, row: Row, timeZone: string): Value | null {
  const at = (part: Expression) => evaluate(part, row, timeZone);
  switch (node.kind) {
    case "constant":
      return valueOf(node);
    case "column":
      return row.read(node);
    case "call":
      return scalars.get(node.id).evaluate({ timeZone }, node.args.map(at));
    case "aggregate":
      return aggregated(node, row, timeZone);
    case "compare": {
      const [left = null, right = null] = node.args.map(at);
      if (left === null || right === null)
        return node.sign === "is not distinct from" ? left === right : null;
      return passes[node.sign](compareValues(itemAt(node.args, 0).type, left, right));
    }
    case "in": {
      const [value = null, ...list] = node.args.map(at);
      if (value === null) return null;
      const { type } = itemAt(node.args, 0);
      const isAmong = list.some((it) => it !== null && compareValues(type, value, it) === 0);
      return isAmong || (list.includes(null) ? null : false);
    }
    case "and":
    case "or": {
      const [values, decisive] = [node.args.map(at), node.kind === "or"];
      return values.includes(decisive) ? decisive : values.includes(null) ? null : !decisive;
    }
    case "not": {
      const value = at(itemAt(node.args, 0));
      return value === null ? null : !value;
    }
    case "is null":
      return at(itemAt(node.args, 0)) === null;
    case "coalesce":
      return node.args.reduce<Value | null>((found, it) => found ?? at(it), null);
    case "case": {
      const last = node.args.length - 1;
      const taken = node.args.findIndex((it, index) => index % 2 === 0 && index < last && at(it));
      return at(itemAt(node.args, taken === -1 ? last : taken + 1));
    }
    default:
      throw new Error(`Only a database can compute ${node.kind}`);
  }
}

function aggregated(node: Aggregate, parent: Row, timeZone: string): Value | null {
  const { id, args, filter, orderBy = [], isDistinct } = node;
  const paths = contentsOf(node).expressions.flatMap((it) =>
    it.kind === "column" ? [String(it.name)] : [],
  );
  const keys = isDistinct && orderBy.length === 0 ? args.map(ascending) : orderBy;
  const compareRows = (a: Row, b: Row) =>
    keys.reduce((order, { value, isDescending, hasNullsFirst }) => {
      if (order !== 0) return order;
      const [left, right] = [evaluate(value, a, timeZone), evaluate(value, b, timeZone)];
      if (left === null || right === null)
        return (Number(left === null) - Number(right === null)) * (hasNullsFirst ? -1 : 1);
      return compareValues(value.type, left, right) * (isDescending ? -1 : 1);
    }, 0);
  const all = parent
    .childRows(paths)
    .filter((row) => !filter || evaluate(filter, row, timeZone))
    .sort(compareRows)
    .map((row) => args.map((it) => evaluate(it, row, timeZone)));
  const keyOf = (value: Value | null, index: number) =>
    value === null ? null : String(sortKey(itemAt(args, index).type, value));
  const identity = (values: (Value | null)[]) => JSON.stringify(values.map(keyOf));
  const rows = isDistinct ? [...new Map(all.map((it) => [identity(it), it])).values()] : all;
  if (id === "count") return BigInt(rows.filter((it) => !it.includes(null)).length);
  const state = aggregates.get(id).start(false);
  for (const values of rows) state.add(...values);
  return state.result();
}
