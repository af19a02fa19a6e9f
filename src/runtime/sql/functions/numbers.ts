import { finite, floatToDecimal, inRange, roundToEven } from "../values/float.js";
import { divisor, int32, int64, magnitude } from "../values/integer.js";
import * as numeric from "../values/numeric.js";
import { type Decimal, decimalOf, numeralOf } from "../values/numeric.js";
import { scalar, type ScalarFunction } from "./define.js";

const total = { isTotal: true };

const integerFunctions = (["integer", "bigint"] as const).flatMap((type) => {
  const binary = (name: string, compute: (a: bigint, b: bigint) => bigint, sign = name) =>
    scalar(name, [type, type], type, (a, b) => int64(compute(a, b)), {
      sql: `$1::int8 ${sign} $2`,
    });
  return [
    binary("+", (a, b) => a + b),
    binary("-", (a, b) => a - b),
    binary("*", (a, b) => a * b),
    binary("/", (a, b) => a / divisor(b)),
    binary("%", (a, b) => a % divisor(b)),
    binary("mod", (a, b) => a % divisor(b), "%"),
    scalar("-", [type], type, (a) => int64(-a), { sql: "- $1::int8" }),
    scalar("abs", [type], type, (a) => int64(magnitude(a)), { sql: "pg_catalog.abs($1::int8)" }),
  ];
});

export function ofNumeric(name: string, compute: (value: Decimal) => Decimal): ScalarFunction {
  return scalar(name, ["numeric"], "numeric", (a) => numeralOf(compute(decimalOf(a))));
}

export function ofNumerics(
  name: string,
  compute: (a: Decimal, b: Decimal) => Decimal,
): ScalarFunction {
  return scalar(name, ["numeric", "numeric"], "numeric", (a, b) =>
    numeralOf(compute(decimalOf(a), decimalOf(b))),
  );
}

/** Converts a number of any type to a decimal. */
export function toDecimal(value: bigint | string | number): Decimal {
  return typeof value === "number" ? floatToDecimal(value) : decimalOf(String(value));
}

const isZero = (numeral: string) => !/[1-9]/.test(numeral);
const unsigned = (numeral: string) => numeral.replace("-", "");
const negated = (numeral: string) =>
  numeral.startsWith("-") || isZero(numeral) ? unsigned(numeral) : `-${numeral}`;

const numericFunctions = [
  ofNumerics("+", numeric.add),
  ofNumerics("-", numeric.subtract),
  ofNumerics("*", numeric.multiply),
  ofNumerics("/", numeric.divide),
  ofNumerics("%", numeric.remainder),
  ofNumerics("mod", numeric.remainder),
  ofNumerics("div", numeric.wholeQuotient),
  scalar("-", ["numeric"], "numeric", negated, total),
  scalar("abs", ["numeric"], "numeric", unsigned, total),
  scalar(
    "sign",
    ["numeric"],
    "numeric",
    (a) => (isZero(a) ? "0" : a.startsWith("-") ? "-1" : "1"),
    total,
  ),
  ofNumeric("ceil", numeric.ceiling),
  ofNumeric("ceiling", numeric.ceiling),
  ofNumeric("floor", numeric.floor),
  ofNumeric("round", numeric.round),
  ofNumeric("trunc", numeric.truncate),
];

const floatFunctions = [
  scalar("+", ["float", "float"], "float", (a, b) => finite(a + b)),
  scalar("-", ["float", "float"], "float", (a, b) => finite(a - b)),
  scalar("*", ["float", "float"], "float", (a, b) => inRange(a * b, a === 0 || b === 0)),
  scalar("/", ["float", "float"], "float", (a, b) => inRange(a / divisor(b), a === 0)),
  ...Object.entries({
    "-": (a: number) => -a,
    abs: Math.abs,
    sign: (a: number) => Math.sign(a) || 0,
    ceil: Math.ceil,
    ceiling: Math.ceil,
    floor: Math.floor,
    round: roundToEven,
    trunc: Math.trunc,
  }).map(([name, compute]) => scalar(name, ["float"], "float", compute, total)),
];

/**
 * `round` and `trunc` to a number of places, which PostgreSQL lacks for a float. Whole numbers have
 * their own overloads, so that they are not converted to floats.
 */
const toPlaces = Object.entries({ round: numeric.round, trunc: numeric.truncate }).flatMap(
  ([name, compute]) =>
    (["integer", "bigint", "numeric", "float"] as const).map((type) =>
      scalar(
        name,
        [type, "integer"],
        "numeric",
        (value, places) => numeralOf(compute(toDecimal(value), int32(places))),
        { sql: `pg_catalog.${name}($1::numeric, $2::int4)` },
      ),
    ),
);

export const numberFunctions: ScalarFunction[] = [
  ...integerFunctions,
  ...numericFunctions,
  ...floatFunctions,
  ...toPlaces,
];
