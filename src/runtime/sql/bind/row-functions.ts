import type { Node } from "libpg-query";
import { refuse } from "../query-error.js";
import {
  type CommonTable,
  comparison,
  constant,
  type Expression,
  itemAt,
  type Leaf,
  type Select,
  valueOf,
} from "../tree.js";
import { isDateOrTimestamp } from "../types.js";
import { compareValues } from "../values/compare.js";
import { leavesOf, rewrite } from "../walk.js";
import { castTo, expectType, isUntyped, unify } from "./coercion.js";
import { columnsOf, derive, keyOf, Projection } from "./derived.js";
import { itemsOf } from "./documents.js";
import { applyFunction, literalOf } from "./scalar-calls.js";
import type { Binder, RowFunction, Scope } from "./scope.js";

// `unnest` and `generate_series`, which give several rows.

export const isRowFunction = (name: string) => name === "unnest" || name === "generate_series";

export function rowFunctionOf(name: string, nodes: readonly Node[], outer: Scope): RowFunction {
  const { binder } = outer;
  const scope = { ...outer, windows: undefined, rowFunctions: undefined };
  if (name === "unnest") {
    if (nodes.length !== 1) refuse("unnest takes one list.");
    const list = binder.anyValue(nodes[0], scope);
    const { source, column } = itemsOf(list, binder);
    return { args: [list], column, items: source };
  }
  const args = seriesArguments(
    nodes.map((it) => binder.value(it, scope)),
    binder,
  );
  return { args, column: itemAt(columnsOf(binder.nextId(), args), 0) };
}

/** Binds a call in a select list. The select adds the rows afterwards. */
export function bindRowFunction(name: string, nodes: readonly Node[], scope: Scope): Expression {
  const found = scope.rowFunctions ?? refuse(`Put ${name} in from, not in ${scope.clause}.`);
  const call = rowFunctionOf(name, nodes, scope);
  const [first = call] = found;
  if (first.args.map(keyOf).join() !== call.args.map(keyOf).join())
    refuse(`A select list can have one unnest or generate_series. Put the others in from.`);
  found[0] = first;
  return first.column;
}

function seriesArguments(given: readonly Expression[], { environment }: Binder): Expression[] {
  const [start, stop, step = constant("integer", 1n), extra] = given;
  if (!start || !stop || extra) refuse("Write generate_series(start, stop, step).");
  const ends = [start, stop];
  const isTime = step.type === "interval" || ends.some((it) => isDateOrTimestamp(it.type));
  if (!isTime) {
    const numbers = unify([...ends, step], "generate_series", environment);
    if (!["integer", "bigint", "numeric"].includes(itemAt(numbers, 0).type))
      refuse("generate_series takes whole numbers, decimals or times.");
    return numbers;
  }
  const types = ends.filter((it) => !isUntyped(it)).map((it) => it.type);
  const isLocal = types.includes("timestamp") && !types.includes("timestamptz");
  return [
    ...ends.map((it) =>
      expectType(isLocal ? "timestamp" : "timestamptz", it, "generate_series", environment),
    ),
    expectType("interval", step, "the step of generate_series", environment),
  ];
}

/** Repeats each row of a select for each value of a series, through a recursive query. */
export function withSeries(select: Select, { args, column }: RowFunction, binder: Binder): Select {
  const { environment, lineage } = binder;
  const step = literalOf(itemAt(args, 2), environment);
  const size = step ? valueOf(step) : null;
  const zero = step && valueOf({ ...step, value: step.type === "interval" ? "00:00:00" : "0" });
  const direction =
    step && size !== null && zero !== null && zero !== undefined
      ? compareValues(step.type, size, zero)
      : 0;
  if (!step || direction === 0)
    refuse("The step of generate_series must be a literal, and not zero.");

  // The first two columns are the series' value and its end.
  const carried = new Projection(binder);
  const value = carried.add(column);
  carried.add({ ...value, source: -1 });
  const own = leavesOf(select.from).map((it) => it.id);
  const carry = (node: Expression) =>
    rewrite(node, (it) => {
      if (it.kind !== "column") return undefined;
      return own.includes(it.source) ? carried.add(it) : carried.find(it);
    });
  const columns = select.columns.map(carry);
  const orderBy = select.orderBy?.map((key) => ({ ...key, value: carry(key.value) }));

  const within = ([current, end]: readonly Expression[]) =>
    current && end && comparison(direction > 0 ? "<=" : ">=", current, end);
  const { from, where } = select;
  const first = [...args.slice(0, 2), ...carried.columns.slice(2)];
  const start = derive(binder, { from, where, columns: first });
  const id = binder.nextId();
  const previous: Leaf = { kind: "common", id: binder.nextId(), table: id };
  const [current, ...rest] = columnsOf(previous.id, first);
  const sum = applyFunction("+", [current ?? value, step], environment);
  const next = [castTo(value.type, sum, environment), ...rest];
  const table: CommonTable = {
    id,
    select: { ...start, where: within(start.columns) },
    step: { from: previous, columns: next, where: within(next) },
  };
  lineage.addCommonTable(table);
  lineage.add(previous);
  const rows = carried.close((source) => ({ kind: "common", id: source, table: id }));
  return { with: [table], from: rows, columns, orderBy };
}
