import { fromComputed } from "../../runtime/query/codec.js";
import { withConstants } from "../../runtime/query/evaluator.js";
import { canEvaluate, evaluate, type Row } from "../../runtime/sql/evaluate.js";
import { inputValue } from "../../runtime/sql/inputs.js";
import { isOpaque } from "../../runtime/sql/schema.js";
import type { Expression } from "../../runtime/sql/tree.js";
import { readers } from "../../runtime/sql/types.js";
import { dependenciesOf } from "../../runtime/values/dependencies.js";
import type { Computation, Field } from "../../runtime/values/field.js";
import type { Json } from "../../runtime/values/json.js";
import type { Table } from "../../runtime/values/table.js";

// Computes a field for a sample record without a database, because its SQL is under test.

/** A sample, or a sample with one child of each relation that an aggregate runs over. */
export interface SampleRow {
  read(path: string): { readonly field: Field; readonly value: Json | undefined };
  childRows(paths: readonly string[]): SampleRow[];
}

const treeOf = ({ expression }: Computation): Expression => JSON.parse(expression);

/** Whether a test can know a path's value. */
export function isPredictable(start: Table, path: string): boolean {
  return dependenciesOf(start, path).every(({ table, name }) => {
    const computation = table.computed?.[name]?.computed;
    return !computation || canEvaluate(treeOf(computation));
  });
}

/** Whether a test can know an expression's value, given the time and the inputs. */
export function canCompute(start: Table, computation: Computation): boolean {
  const inputs = computation.reads.flatMap((path) => dependenciesOf(start, path));
  return [
    computation,
    ...inputs.flatMap((it) => it.table.computed?.[it.name]?.computed ?? []),
  ].every((it) => canEvaluate(withConstants(it, { timeZone: "UTC" })));
}

/** Throws a `DataError` where the database would fail. */
export function computedValue(field: Field, row: SampleRow, timeZone: string): Json | undefined {
  const value = field.computed && evaluate(treeOf(field.computed), typed(row), timeZone);
  if (value === undefined || value === null) return undefined;
  return fromComputed(field, typeof value === "boolean" ? Number(value) : value);
}

function typed(row: SampleRow): Row {
  return {
    read({ name, type }) {
      const { field, value } = row.read(String(name));
      if (value === undefined) return null;
      return isOpaque(field) ? "" : readers[type](inputValue(field, value));
    },
    childRows: (paths) => row.childRows(paths).map(typed),
  };
}
