import { DataError } from "../data-error.js";
import {
  checkedDayNumber,
  dayNumber,
  microsPerMinute,
  microsPerSecond,
  roundToEven,
  secondsPerDay,
} from "../values/calendar.js";
import { interval, wholeMicroseconds, writeInterval } from "../values/interval.js";
import {
  addMicroseconds,
  moment,
  writeDate,
  writeInstant,
  writeTime,
  writeTimestamp,
} from "../values/moment.js";
import { checkedTime } from "../values/parse-moment.js";
import { scalar, type ScalarFunction } from "./define.js";

/** PostgreSQL takes the parts of dates and times as integers of 32 bits. */
export function int4(value: bigint): number {
  if (BigInt.asIntN(32, value) !== value) throw new DataError("outOfRange");
  return Number(value);
}

const daysOf = (year: bigint, month: bigint, day: bigint) =>
  checkedDayNumber(int4(year), int4(month), int4(day));

const microsOf = (hour: bigint, minute: bigint, seconds: number) =>
  checkedTime(int4(hour), int4(minute), roundToEven(seconds * microsPerSecond));

/** PostgreSQL counts from here, which decides how a fraction is rounded. */
const year2000 = dayNumber(2000, 1, 1);

export const timeConstructors: ScalarFunction[] = [
  scalar(
    "make_date",
    ["integer", "integer", "integer"],
    "date",
    (...date) => writeDate(daysOf(...date)),
    { sql: "make_date($1::int4, $2::int4, $3::int4)" },
  ),
  scalar(
    "make_time",
    ["integer", "integer", "float"],
    "time",
    (...time) => writeTime(microsOf(...time)),
    { sql: "make_time($1::int4, $2::int4, $3)" },
  ),
  scalar(
    "make_timestamp",
    ["integer", "integer", "integer", "integer", "integer", "float"],
    "timestamp",
    (year, month, day, hour, minute, seconds) => {
      // The integers' range is checked first, as the casts are on PostgreSQL.
      for (const part of [hour, minute]) int4(part);
      return writeTimestamp(moment(daysOf(year, month, day), microsOf(hour, minute, seconds)));
    },
    { sql: "make_timestamp($1::int4, $2::int4, $3::int4, $4::int4, $5::int4, $6)" },
  ),
  scalar(
    "make_interval",
    ["integer", "integer", "integer", "integer", "integer", "integer", "float"],
    "interval",
    (years, months, weeks, days, hours, minutes, seconds) =>
      writeInterval(
        interval(
          int4(years * 12n + months),
          int4(weeks * 7n + days),
          BigInt(int4(hours) * 60 + int4(minutes)) * BigInt(microsPerMinute) +
            wholeMicroseconds(seconds * microsPerSecond),
        ),
      ),
    // PostgreSQL 15's own sums wrap around where they overflow.
    {
      sql: "make_interval(0, ($1::int8 * 12 + $2)::int4, 0, ($3::int8 * 7 + $4)::int4, $5::int4, $6::int4) + $7 * interval '1 second'",
    },
  ),
  scalar("to_timestamp", ["float"], "timestamptz", (seconds) => {
    const micros = wholeMicroseconds((seconds - year2000 * secondsPerDay) * microsPerSecond);
    return writeInstant(addMicroseconds(moment(year2000), micros));
  }),
];
