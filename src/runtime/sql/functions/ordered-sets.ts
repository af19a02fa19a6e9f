import { DataError } from "../data-error.js";
import { sqlTypes, type SqlType, type Value } from "../types.js";
import { compareValues } from "../values/compare.js";
import { finite } from "../values/float.js";
import { type Accumulator, aggregate, type AggregateFunction } from "./define.js";

function sorting<Held extends Value>(
  type: SqlType,
  direction: number,
  pick: (sorted: readonly Held[], fraction: number) => Held | undefined,
) {
  return (): Accumulator<[value: Held, fraction?: number], Held> => {
    const values: Held[] = [];
    let fraction = 0.5;
    return {
      add(value, given = fraction) {
        if (given < 0 || given > 1) throw new DataError("invalidArgument");
        fraction = given;
        values.push(value);
      },
      remove: () => void values.shift(),
      result() {
        const sorted = [...values].sort((a, b) => direction * compareValues(type, a, b));
        return pick(sorted, fraction) ?? null;
      },
    };
  };
}

function interpolated(sorted: readonly number[], fraction: number): number | undefined {
  const at = fraction * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  if (low === undefined || high === undefined) return undefined;
  return at % 1 === 0 ? low : finite(low + (at % 1) * (high - low));
}

function discrete(sorted: readonly Value[], fraction: number): Value | undefined {
  return sorted[Math.max(Math.ceil(fraction * sorted.length) - 1, 0)];
}

function firstCommonest(type: SqlType, sorted: readonly Value[]): Value | undefined {
  let [start, bestStart, bestLength] = [0, 0, 0];
  sorted.forEach((value, at) => {
    if (compareValues(type, sorted[start] ?? value, value) !== 0) start = at;
    if (at - start > bestLength) [bestStart, bestLength] = [start, at - start];
  });
  return sorted[bestStart];
}

/** For `order by x desc`, the binder takes the entry `_name_desc`. */
export const orderedSetAggregates: AggregateFunction[] = [
  ...Object.entries({ asc: 1, desc: -1 }).flatMap(([order, direction]) => {
    const named = (name: string) => (direction > 0 ? name : `_${name}_desc`);
    const spelled = (call: string) => ({
      isOrderedSet: true,
      isGroupOnly: true,
      sql: `pg_catalog.${call} within group (order by $1 ${order})`,
    });
    return [
      aggregate(
        named("percentile_cont"),
        ["float", "float"],
        "float",
        sorting("float", direction, interpolated),
        spelled("percentile_cont($2)"),
      ),
      ...sqlTypes.flatMap((type) => [
        aggregate(
          named("percentile_disc"),
          [type, "float"],
          type,
          sorting(type, direction, discrete),
          spelled("percentile_disc($2)"),
        ),
        aggregate(
          named("mode"),
          [type],
          type,
          sorting<Value>(type, direction, (sorted) => firstCommonest(type, sorted)),
          spelled("mode()"),
        ),
      ]),
    ];
  }),
  aggregate("median", ["float"], "float", sorting("float", 1, interpolated), {
    isGroupOnly: true,
    sql: "pg_catalog.percentile_cont(0.5) within group (order by $1)",
  }),
];
