import { int32 } from "../values/integer.js";
import {
  addIntervals,
  divideInterval,
  multiplyInterval,
  negateInterval,
  readInterval,
  subtractIntervals,
  writeInterval,
  type Interval,
} from "../values/interval.js";
import {
  moment,
  readDate,
  readMoment,
  readTime,
  writeDate,
  writeInstant,
  writeTime,
  writeTimestamp,
} from "../values/moment.js";
import { addInterval, addToTime, elapsed } from "../values/time-arithmetic.js";
import { utc, zoneNamed } from "../values/zone.js";
import { scalar, type Environment, type ScalarFunction } from "./define.js";

const isTotal = true;

type Move = (text: string, span: Interval, environment: Environment) => string;

/** Adds an interval on either side, and subtracts one. */
function movedByInterval(
  type: "date" | "time" | "timestamp" | "timestamptz",
  move: Move,
): ScalarFunction[] {
  const returns = type === "date" ? "timestamp" : type;
  return [
    scalar("+", [type, "interval"], returns, function (text, span) {
      return move(text, readInterval(span), this);
    }),
    scalar("+", ["interval", type], returns, function (span, text) {
      return move(text, readInterval(span), this);
    }),
    scalar("-", [type, "interval"], returns, function (text, span) {
      return move(text, negateInterval(readInterval(span)), this);
    }),
  ];
}

const moveTimestamp: Move = (text, span) =>
  writeTimestamp(addInterval(readMoment(text), span, utc));

const addDays = (date: string, days: bigint) => writeDate(readDate(date) + int32(days));

const atTime = (date: string, time: string) =>
  writeTimestamp(moment(readDate(date), readTime(time)));

const between = (end: string, start: string) =>
  writeInterval(elapsed(readMoment(end), readMoment(start)));

const times = (span: string, factor: number) =>
  writeInterval(multiplyInterval(readInterval(span), factor));

export const timeOperators: ScalarFunction[] = [
  scalar("+", ["date", "integer"], "date", addDays, { sql: "$1 + $2::int4" }),
  scalar("+", ["integer", "date"], "date", (days, date) => addDays(date, days), {
    sql: "$1::int4 + $2",
  }),
  scalar(
    "-",
    ["date", "integer"],
    "date",
    (date, days) => writeDate(readDate(date) - int32(days)),
    {
      sql: "$1 - $2::int4",
    },
  ),
  scalar("+", ["date", "time"], "timestamp", atTime),
  scalar("+", ["time", "date"], "timestamp", (time, date) => atTime(date, time)),

  ...movedByInterval("date", moveTimestamp),
  ...movedByInterval("timestamp", moveTimestamp),
  ...movedByInterval("timestamptz", (text, span, { timeZone }) =>
    writeInstant(addInterval(readMoment(text), span, zoneNamed(timeZone))),
  ),
  ...movedByInterval("time", (text, span) => writeTime(addToTime(readTime(text), span.micros))),

  // PostgreSQL cannot subtract an infinite date or timestamp, which its columns may hold.
  scalar("-", ["date", "date"], "integer", (a, b) => BigInt(readDate(a) - readDate(b))),
  scalar("-", ["timestamp", "timestamp"], "interval", between),
  scalar("-", ["timestamptz", "timestamptz"], "interval", between),
  scalar(
    "-",
    ["time", "time"],
    "interval",
    (a, b) => writeInterval({ months: 0, days: 0, micros: BigInt(readTime(a) - readTime(b)) }),
    { isTotal },
  ),

  scalar("+", ["interval", "interval"], "interval", (a, b) =>
    writeInterval(addIntervals(readInterval(a), readInterval(b))),
  ),
  scalar("-", ["interval", "interval"], "interval", (a, b) =>
    writeInterval(subtractIntervals(readInterval(a), readInterval(b))),
  ),
  scalar("-", ["interval"], "interval", (span) =>
    writeInterval(negateInterval(readInterval(span))),
  ),
  scalar("*", ["interval", "float"], "interval", times),
  scalar("*", ["float", "interval"], "interval", (factor, span) => times(span, factor)),
  scalar("/", ["interval", "float"], "interval", (span, divisor) =>
    writeInterval(divideInterval(readInterval(span), divisor)),
  ),
];
