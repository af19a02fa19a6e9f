import { compare } from "../../runtime/values/compare.js";
import { addDecimals } from "../../runtime/values/decimal.js";
import type { Field } from "../../runtime/values/field.js";
import { type Json, textOf } from "../../runtime/values/json.js";
import { totalOf } from "../../runtime/values/sum.js";

/** Returns the sum, average, minimum and maximum that a tool must give for these values. */
export function expectedMetrics(field: Field, values: readonly Json[]): (Json | undefined)[] {
  if (values.length === 0) return [undefined, undefined, undefined, undefined];
  const sorted = [...values].sort((a, b) => compare(field, a, b));
  const sum = values.map(textOf).reduce(addDecimals, "0");
  return [
    totalOf(field, sum),
    totalOf(field, sum, BigInt(values.length)),
    sorted[0],
    sorted.at(-1),
  ];
}
