import {
  checkedDayNumber,
  dayNumber,
  microsPerMinute,
  microsPerSecond,
  secondsPerDay,
} from "../values/calendar.js";
import { roundToEven } from "../values/float.js";
import { int32 } from "../values/integer.js";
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

const daysOf = (year: bigint, month: bigint, day: bigint) =>
  checkedDayNumber(int32(year), int32(month), int32(day));

const microsOf = (hour: bigint, minute: bigint, seconds: number) =>
  checkedTime(int32(hour), int32(minute), roundToEven(seconds * microsPerSecond));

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
      for (const part of [hour, minute]) int32(part);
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
          int32(years * 12n + months),
          int32(weeks * 7n + days),
          BigInt(int32(hours) * 60 + int32(minutes)) * BigInt(microsPerMinute) +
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
