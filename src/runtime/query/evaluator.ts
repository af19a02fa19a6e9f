import { canEvaluate, evaluate, type Row } from "../sql/evaluate.js";
import { valueOfType } from "../sql/inputs.js";
import { isOpaque } from "../sql/schema.js";
import { constant, type Expression } from "../sql/tree.js";
import type { Value } from "../sql/types.js";
import { contentsOf, mapParts } from "../sql/walk.js";
import { dependenciesOf } from "../values/dependencies.js";
import type { Computation } from "../values/field.js";
import type { Values } from "../values/json.js";
import { parsePath } from "../values/path-parser.js";
import { valueAt } from "../values/paths.js";
import type { Table } from "../values/table.js";
import { now } from "../values/time.js";
import { readableValue, unreadableInput } from "../values/unreadable.js";
import { fromComputed } from "./codec.js";

// Computes an expression over a record that is in hand, which saves a write a statement.

export interface Circumstances {
  /** An IANA name. */
  readonly timeZone: string;
  /** What `:name` stands for. */
  readonly inputs?: Values;
  /** Default: the present. */
  readonly time?: string;
  /** An unreadable value of an unmanaged table counts as empty. Default: it is an error. */
  readonly skipsUnreadable?: boolean;
}

const trees = new WeakMap<Computation, Expression>();

function treeOf(computation: Computation): Expression {
  const tree: Expression = trees.get(computation) ?? JSON.parse(computation.expression);
  trees.set(computation, tree);
  return tree;
}

/** Returns an expression and the computed fields that it reads, however indirectly. */
function computationsBehind(start: Table, computation: Computation): Computation[] {
  const inputs = computation.reads.flatMap((path) => dependenciesOf(start, path));
  return [computation, ...inputs.flatMap((it) => it.table.computed?.[it.name]?.computed ?? [])];
}

export function readsClock(table: Table, computation: Computation): boolean {
  return computationsBehind(table, computation).some((it) =>
    contentsOf(treeOf(it)).expressions.some(({ kind }) => kind === "now"),
  );
}

const locality = new WeakMap<Computation, boolean>();

/** Whether a record's own fields are enough to compute the expression. */
export function isLocal(table: Table, computation: Computation): boolean {
  const known =
    locality.get(computation) ??
    (computation.reads.every((path) => dependenciesOf(table, path).every(({ isOwn }) => isOwn)) &&
      computationsBehind(table, computation).every((it) =>
        canEvaluate(withConstants(it, { timeZone: "UTC" })),
      ));
  locality.set(computation, known);
  return known;
}

/** Returns the expression with its inputs and the time filled in. */
export function withConstants(
  computation: Computation,
  { inputs = {}, time }: Circumstances,
): Expression {
  const filled = (node: Expression): Expression => {
    if (node.kind === "now") return constant(node.type, valueOfType(node.type, time ?? now()));
    if (node.kind === "input")
      return constant(node.type, valueOfType(node.type, inputs[node.name]));
    return mapParts(node, { expression: filled, select: (it) => it });
  };
  return filled(treeOf(computation));
}

/** The expression must be local. Throws a `DataError` where a database would fail. */
export function evaluateLocal(
  table: Table,
  computation: Computation,
  record: Values,
  circumstances: Circumstances,
): Value | null {
  const valueAtPath = (path: string) => {
    const { field } = parsePath(table, path);
    if (field.computed) {
      const value = evaluateLocal(table, field.computed, record, circumstances);
      return value === null ? undefined : fromComputed(field, asSqlValue(value));
    }
    const value = valueAt(record, path);
    if (value === undefined) return undefined;
    if (isOpaque(field)) return 0;
    const readable = readableValue(table, field, value);
    if (readable === undefined && !circumstances.skipsUnreadable) throw unreadableInput(table);
    return readable;
  };
  const row: Row = {
    read: ({ name, type }) => valueOfType(type, valueAtPath(String(name))),
    childRows: () => [],
  };
  return evaluate(withConstants(computation, circumstances), row, circumstances.timeZone);
}

export function asSqlValue(value: Value): string | number | bigint {
  return typeof value === "boolean" ? Number(value) : value;
}
