import { expect, test } from "vitest";
import { evaluate, type Row } from "../../src/runtime/sql/evaluate.js";
import { type Aggregate, recordSource } from "../../src/runtime/sql/tree.js";
import type { SqlType, Value } from "../../src/runtime/sql/types.js";

/** Computes an aggregate of the distinct values among a record's children, without a database. */
function ofDistinct(id: string, type: SqlType, values: readonly (Value | null)[]): Value | null {
  const column = { kind: "column", type, source: recordSource, name: "lines.value" } as const;
  const node: Aggregate = {
    kind: "aggregate",
    type: "bigint",
    id,
    args: [column],
    isDistinct: true,
  };
  const children = values.map((value): Row => ({ read: () => value, childRows: () => [] }));
  return evaluate(node, { read: () => null, childRows: () => children }, "UTC");
}

test("an aggregate of distinct values takes zero, false and an empty text for values", () => {
  expect(ofDistinct("count", "integer", [0n, 2n, 0n, null, 2n])).toBe(2n);
  expect(ofDistinct("sum(integer)", "integer", [0n, 2n, 0n, 3n, 2n])).toBe(5n);
  expect(ofDistinct("count", "float", [0, -0, 1.5, null])).toBe(2n);
  expect(ofDistinct("count", "numeric", ["0", "0.00", "1.5", "1.50"])).toBe(2n);
  expect(ofDistinct("count", "boolean", [false, true, false, null])).toBe(2n);
  expect(ofDistinct("count", "text", ["", "null", "", null])).toBe(2n);
});
