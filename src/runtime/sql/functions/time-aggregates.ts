import {
  addIntervals,
  divideInterval,
  interval,
  readInterval,
  subtractIntervals,
  writeInterval,
  type Interval,
} from "../values/interval.js";
import { aggregate, type AggregateFunction } from "./define.js";

function ofIntervals(
  name: string,
  finish: (sum: Interval, count: number) => Interval,
): AggregateFunction {
  return aggregate(name, ["interval"], "interval", () => {
    let sum = interval(0, 0, 0n);
    let count = 0;
    return {
      add(span) {
        sum = addIntervals(sum, readInterval(span));
        count++;
      },
      remove(span) {
        sum = subtractIntervals(sum, readInterval(span));
        count--;
      },
      result: () => (count === 0 ? null : writeInterval(finish(sum, count))),
    };
  });
}

export const timeAggregates: AggregateFunction[] = [
  ofIntervals("sum", (sum) => sum),
  ofIntervals("avg", divideInterval),
];
