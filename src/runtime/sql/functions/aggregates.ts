import { DataError } from "../data-error.js";
import { maxTextLength, type Value } from "../types.js";
import { DecimalSum } from "../values/decimal-sum.js";
import { finite } from "../values/float.js";
import { folding } from "../values/folding.js";
import { int64 } from "../values/integer.js";
import { type Decimal, decimalOf, divide, numeralOf, whole } from "../values/numeric.js";
import { bounded } from "../values/text.js";
import { type Accumulator, aggregate, type AggregateFunction } from "./define.js";
import { boundedSql } from "./text-limits.js";

const exact = (value: bigint | string) =>
  typeof value === "string" ? decimalOf(value) : whole(value);

function summing<Result>(finish: (total: Decimal, count: number) => Result) {
  return (): Accumulator<[bigint | string], Result> => {
    const sum = new DecimalSum();
    return {
      add: (value) => sum.change(exact(value), 1),
      remove: (value) => sum.change(exact(value), -1),
      result: () => (sum.count === 0 ? null : finish(sum.total, sum.count)),
    };
  };
}

const exactMean = summing((total, count) => numeralOf(divide(total, whole(BigInt(count)))));

const floatSum = folding({
  of: (value: number) => value,
  merge: (a, b) => a + b,
  result: finite,
  isInexact: true,
});

const allOrAny = Object.entries({ bool_and: true, every: true, bool_or: false }).map(
  ([name, isAll]) =>
    aggregate(
      name,
      ["boolean"],
      "boolean",
      folding({
        of: (value: boolean) => value,
        merge: (a, b) => (isAll ? a && b : a || b),
        result: (value) => value,
      }),
      { isTotal: true },
    ),
);

/** Each row's separator stands before it, and a null one is empty. */
const joinedTexts = folding({
  of: (text: string, separator: string | null) => ({ separator: separator ?? "", text }),
  merge(a, b) {
    const text = a.text + b.separator + b.text;
    if (text.length > 2 * maxTextLength) throw new DataError("textTooLong");
    return { separator: a.separator, text };
  },
  result: ({ text }) => bounded(text),
});

const stringAgg: AggregateFunction = {
  ...aggregate("string_agg", ["text", "text"], "text", joinedTexts, {
    isOrderSensitive: true,
    keepsValues: true,
    finish: boundedSql("$1"),
  }),
  start(isSliding = true) {
    const state = joinedTexts(isSliding);
    const pass =
      (method: "add" | "remove") =>
      (text: Value | null = null, separator: Value | null = null) => {
        if (text !== null)
          state[method](String(text), separator === null ? null : String(separator));
      };
    return { add: pass("add"), remove: pass("remove"), result: () => state.result() };
  },
};

export const aggregateFunctions: AggregateFunction[] = [
  aggregate(
    "sum",
    ["integer"],
    "bigint",
    summing(({ units }) => int64(units)),
    { finish: "$1::int8" },
  ),
  aggregate("sum", ["bigint"], "numeric", summing(numeralOf), { finish: "$1::numeric" }),
  aggregate("sum", ["numeric"], "numeric", summing(numeralOf)),
  aggregate("sum", ["float"], "float", floatSum),
  ...(["integer", "bigint", "numeric"] as const).map((type) =>
    aggregate("avg", [type], "numeric", exactMean),
  ),
  ...allOrAny,
  stringAgg,
];
