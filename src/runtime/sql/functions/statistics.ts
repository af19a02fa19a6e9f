import { DecimalSum } from "../values/decimal-sum.js";
import {
  checkedDeviations,
  mergeDeviations,
  type Deviations,
  deviationsOf,
} from "../values/deviations.js";
import { finite } from "../values/float.js";
import { folding } from "../values/folding.js";
import {
  decimalOf,
  divide,
  multiply,
  numeralOf,
  squareRoot,
  subtract,
  whole,
} from "../values/numeric.js";
import { type Accumulator, aggregate, type AggregateFunction } from "./define.js";

function ofDeviations(compute: (deviations: Deviations) => number | null, isOfPairs = false) {
  return folding({
    of: deviationsOf,
    merge: (a, b) => mergeDeviations(a, b, isOfPairs),
    result(deviations) {
      const result = compute(checkedDeviations(deviations));
      return result === null ? null : finite(result);
    },
    isInexact: true,
  });
}

interface Spread {
  /** Bessel's correction, which is subtracted from the count: 1 for a sample, and 0 for a population. */
  readonly correction: 0 | 1;
  readonly isRoot: boolean;
}

const spreads: Record<string, Spread> = {
  variance: { correction: 1, isRoot: false },
  var_samp: { correction: 1, isRoot: false },
  var_pop: { correction: 0, isRoot: false },
  stddev: { correction: 1, isRoot: true },
  stddev_samp: { correction: 1, isRoot: true },
  stddev_pop: { correction: 0, isRoot: true },
};

function exactSpread({ correction, isRoot }: Spread): Accumulator<[bigint | string], string> {
  const [sum, squares] = [new DecimalSum(), new DecimalSum()];
  const change = (sign: 1 | -1) => (value: bigint | string) => {
    const decimal = decimalOf(String(value));
    sum.change(decimal, sign);
    squares.change(multiply(decimal, decimal), sign);
  };
  return {
    add: change(1),
    remove: change(-1),
    result() {
      if (sum.count <= correction) return null;
      const count = BigInt(sum.count);
      const excess = subtract(
        multiply(whole(count), squares.total),
        multiply(sum.total, sum.total),
      );
      if (excess.units === 0n) return "0";
      const variance = divide(excess, whole(count * (count - BigInt(correction))));
      return numeralOf(isRoot ? squareRoot(variance, variance.scale) : variance);
    },
  };
}

function floatSpread({ correction, isRoot }: Spread) {
  return ofDeviations(({ count, yy }) => {
    if (count <= correction) return null;
    return isRoot ? Math.sqrt(yy / (count - correction)) : yy / (count - correction);
  });
}

const ofPairs: Record<string, (deviations: Deviations) => number | null> = {
  corr: ({ xx, yy, xy }) => (xx === 0 || yy === 0 ? null : xy / Math.sqrt(xx * yy)),
  covar_pop: ({ count, xy }) => xy / count,
  covar_samp: ({ count, xy }) => (count < 2 ? null : xy / (count - 1)),
  regr_slope: ({ xx, xy }) => (xx === 0 ? null : xy / xx),
  regr_intercept: ({ count, x, y, xx, xy }) => (xx === 0 ? null : (y - (x * xy) / xx) / count),
};

export const statisticalAggregates: AggregateFunction[] = [
  aggregate(
    "avg",
    ["float"],
    "float",
    ofDeviations(({ count, y }) => y / count + 0),
  ),
  ...Object.entries(spreads).flatMap(([name, spread]) => [
    ...(["integer", "bigint", "numeric"] as const).map((type) =>
      aggregate(name, [type], "numeric", () => exactSpread(spread)),
    ),
    aggregate(name, ["float"], "float", floatSpread(spread)),
  ]),
  ...Object.entries(ofPairs).map(([name, compute]) =>
    aggregate(name, ["float", "float"], "float", ofDeviations(compute, true)),
  ),
];
