import { microsPerDay } from "../../../sql/values/calendar.js";
import { unitNamed } from "../../../sql/values/time-units.js";
import { literal } from "../compiler.js";
import { failingIf } from "../failure.js";
import { offsetAt, toInstant, toLocal } from "../time-zone.js";
import {
  literalAt,
  type Site,
  unavailable,
  type Writer,
  type Writers,
  writersFor,
} from "./call.js";
import {
  epochMicros,
  intervalFields,
  intervalTruncations,
  ofMicros,
  pack,
  type Parts,
  partsAt,
  partsOf,
} from "./intervals.js";
import { asDouble, asInteger, quotient } from "./numbers.js";
import {
  asTimestamp,
  epoch,
  firstOfMonth,
  microsBetween,
  microsOfDay,
  periodStarts,
  timeFields,
  unitSizes,
} from "./time-fields.js";
import { formatTime, offsetText, scanTime } from "./time-formats.js";

// An instant is a `datetime` in UTC.

/** The zone in which values of a type are read. Only an instant has one. */
const zoneOf = ({ environment }: Site, type = "timestamptz") =>
  type === "timestamptz" ? environment.timeZone : "UTC";

const plus = (time: string, count: string, unit: string) =>
  count === "0" ? time : `(${time} + interval ${count} ${unit})`;

const clockAt = (micros: string) =>
  `cast(${plus(epoch, `mod(mod(${micros}, ${microsPerDay}) + ${microsPerDay}, ${microsPerDay})`, "microsecond")} as time(6))`;

/** Months and then days move the zone's calendar and keep its clock. The rest is elapsed time. */
function moved(time: string, { months, days, micros }: Parts, zone: string): string {
  const onCalendar = (start: string, count: string, unit: string) => {
    const end = toInstant(plus(toLocal(start, zone), count, unit), zone);
    // The trip through the clock would move the earlier of two instants that it shows alike.
    const mayBeZero = !/^-?\d+$/.test(count) && end !== plus(start, count, unit);
    return count === "0" ? start : mayBeZero ? `if(${count} = 0, ${start}, ${end})` : end;
  };
  return plus(onCalendar(onCalendar(time, months, "month"), days, "day"), micros, "microsecond");
}

const negated = ({ months, days, micros }: Parts): Parts => {
  const minus = (it: string) => (/^-?\d+$/.test(it) ? String(-BigInt(it)) : `(- ${it})`);
  return { months: minus(months), days: minus(days), micros: minus(micros) };
};

const movements: Writers = Object.fromEntries(
  ["date", "time", "timestamp", "timestamptz"].flatMap((type): [string, Writer][] => {
    const move = (site: Site, time: string, span: Parts) =>
      type === "time"
        ? clockAt(`${microsOfDay(time)} + ${span.micros}`)
        : moved(type === "date" ? asTimestamp(time) : time, span, zoneOf(site, type));
    return [
      [
        `+(${type},interval)`,
        function (time, span) {
          return move(this, time, partsAt(this, span, 1));
        },
      ],
      [
        `+(interval,${type})`,
        function (span, time) {
          return move(this, time, partsAt(this, span, 0));
        },
      ],
      [
        `-(${type},interval)`,
        function (time, span) {
          return move(this, time, negated(partsAt(this, span, 1)));
        },
      ],
    ];
  }),
);

function fieldOf(site: Site, type: string, value: string): string {
  const [unit, zone] = [unitNamed(literalAt(site, 0)), zoneOf(site, type)];
  if (type === "interval")
    return intervalFields[unit]?.(partsOf(value), value) ?? unavailable(unit);
  const local = toLocal(value, zone);
  if (unit === "epoch") {
    const micros = type === "time" ? microsOfDay(value) : microsBetween(epoch, value);
    return type === "date" ? `(${micros} div 1000000)` : `(${micros} * 0.000001)`;
  }
  if (unit === "timezone") return offsetAt(value, zone);
  if (unit === "timezone_hour") return `(${offsetAt(value, zone)} div 3600)`;
  if (unit === "timezone_minute") return `mod(${offsetAt(value, zone)} div 60, 60)`;
  const field =
    timeFields[unit]?.(type === "date" ? asTimestamp(local) : local) ?? unavailable(unit);
  return unit === "julian" && type !== "date"
    ? `(${field} + ${quotient(microsOfDay(local), String(microsPerDay))})`
    : field;
}

const fields: Writers = Object.fromEntries(
  ["date", "time", "timestamp", "timestamptz", "interval"].flatMap((type): [string, Writer][] => [
    [
      `extract(text,${type})`,
      function (_, value) {
        return `(${fieldOf(this, type, value)} + cast(0 as decimal(1)))`;
      },
    ],
    [
      `date_part(text,${type})`,
      function (_, value) {
        return asDouble(fieldOf(this, type, value));
      },
    ],
  ]),
);

/** A unit below a day keeps the instant's offset, so the two hours that a clock repeats stay apart. */
function truncated(site: Site, time: string, zone: string): string {
  const unit = unitNamed(literalAt(site, 0));
  const [local, size] = [toLocal(time, zone), unitSizes[unit]];
  if (size !== undefined) return plus(time, `- mod(${microsOfDay(local)}, ${size})`, "microsecond");
  return toInstant(periodStarts[unit]?.(local) ?? unavailable(unit), zone);
}

/** The difference by the calendar. Days are borrowed from the earlier one's month. */
function age(end: string, start: string, zone: string): string {
  const forward = (late: string, early: string) => {
    const [to, from] = [toLocal(late, zone), toLocal(early, zone)];
    const sinceFirst = (it: string) => `(dayofmonth(${it}) * ${microsPerDay} + ${microsOfDay(it)})`;
    const rest = `(${sinceFirst(to)} - ${sinceFirst(from)})`;
    const months = `period_diff(extract(year_month from ${to}), extract(year_month from ${from})) - (${rest} < 0)`;
    return ofMicros(
      `(${rest} + (${rest} < 0) * dayofmonth(last_day(${from})) * ${microsPerDay})`,
      `(${months})`,
    );
  };
  return `(sign(${microsBetween(start, end)}) * ${forward(`greatest(${end}, ${start})`, `least(${end}, ${start})`)})`;
}

const day = "(?!0000)[0-9]{4}-(?:1[0-2]|0?[1-9])-(?:[12][0-9]|3[01]|0?[1-9])";
const clock = "(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,6})?)?";

/** Only the ISO forms are read. A day that its month lacks gives a warning, which fails the statement. */
function parsed(text: string, pattern: string, value: string): string {
  return failingIf(`${text} not regexp ${literal(`^ *${pattern} *\\z`)}`, "invalidTime", value);
}

const moment = `${day}(?:[T ]${clock}(?: ?(?:Z|[+-][0-9]{2}(?::[0-5][0-9])?))?)?`;
const wallTime = (text: string) =>
  asTimestamp(`concat(regexp_substr(${text}, '${day}(?:[T ]${clock})?'))`);

function parsedInstant(text: string, zone: string): string {
  const suffix = `trim(regexp_replace(${text}, '^ *${day}(?:[T ]${clock})?', ''))`;
  const seconds = `if(${suffix} = 'Z', 0, time_to_sec(concat(trim(leading '+' from ${suffix}), ':00')))`;
  const instant = `if(${suffix} = '', ${toInstant(wallTime(text), zone)}, ${wallTime(text)} - interval ${seconds} second)`;
  return parsed(text, moment, instant);
}

const timeText = (time: string, format: string) =>
  `trim(trailing '.' from trim(trailing '0' from date_format(${time}, '${format}')))`;
const timestampText = (time: string) => timeText(time, "%Y-%m-%d %H:%i:%s.%f");

function madeDay(year: string, month: string, date: string): string {
  const first = firstOfMonth(year, month);
  const isValid = `${year} between 1 and 9999 and ${month} between 1 and 12 and ${date} between 1 and dayofmonth(last_day(${first}))`;
  return failingIf(`not (${isValid})`, "invalidTime", plus(first, `${date} - 1`, "day"));
}

function madeMicros(hour: string, minute: string, seconds: string): string {
  const isValid = `${hour} between 0 and 23 and ${minute} between 0 and 59 and ${seconds} >= 0 and ${seconds} < 60`;
  return failingIf(
    `not (${isValid})`,
    "invalidTime",
    `(${hour} * 60 + ${minute}) * 60000000 + cast(round(${seconds} * 1e6) as signed)`,
  );
}

const atTime = (date: string, time: string) =>
  plus(asTimestamp(date), microsOfDay(time), "microsecond");

export const timeWriters: Writers = {
  ...movements,
  ...fields,
  "+(date,integer)": (date, days) => plus(date, days, "day"),
  "+(integer,date)": (days, date) => plus(date, days, "day"),
  "-(date,integer)": (date, days) => `(${date} - interval ${days} day)`,
  "+(date,time)": atTime,
  "+(time,date)": (time, date) => atTime(date, time),
  "-(date,date)": (a, b) => `datediff(${a}, ${b})`,
  ...writersFor(["-(timestamp,timestamp)", "-(timestamptz,timestamptz)"], (a, b) =>
    ofMicros(microsBetween(b, a)),
  ),
  "-(time,time)": (a, b) => pack({ micros: `${microsOfDay(a)} - ${microsOfDay(b)}` }),

  "date::timestamp": asTimestamp,
  ...writersFor(["date::timestamptz", "timestamp::timestamptz"], function (time) {
    return toInstant(asTimestamp(time), zoneOf(this));
  }),
  "timestamp::date": (time) => `date(${time})`,
  "timestamp::time": (time) => `cast(${time} as time(6))`,
  "timestamptz::date"(time) {
    return `date(${toLocal(time, zoneOf(this))})`;
  },
  "timestamptz::timestamp"(time) {
    return toLocal(time, zoneOf(this));
  },
  "timestamptz::time"(time) {
    return `cast(${toLocal(time, zoneOf(this))} as time(6))`;
  },
  "time::interval": (time) => pack({ micros: microsOfDay(time) }),
  "interval::time": (span) => clockAt(partsOf(span).micros),
  "date::text": (date) => `date_format(${date}, '%Y-%m-%d')`,
  "time::text": (time) => timeText(atTime(epoch, time), "%H:%i:%s.%f"),
  "timestamp::text": timestampText,
  "timestamptz::text"(time) {
    const zone = zoneOf(this);
    return `concat(${timestampText(toLocal(time, zone))}, ${offsetText(offsetAt(time, zone))})`;
  },
  "text::date": (text) => parsed(text, moment, `date(${wallTime(text)})`),
  "text::timestamp": (text) => parsed(text, moment, wallTime(text)),
  "text::timestamptz"(text) {
    return parsedInstant(text, zoneOf(this));
  },
  "text::time": (text) => parsed(text, clock, `cast(trim(${text}) as time(6))`),
  "timezone(text,timestamptz)"(_, time) {
    return toLocal(time, literalAt(this, 0));
  },
  "timezone(text,timestamp)"(_, time) {
    return toInstant(time, literalAt(this, 0));
  },

  "date_trunc(text,timestamp)"(_, time) {
    return truncated(this, time, "UTC");
  },
  "date_trunc(text,timestamptz)"(_, time) {
    return truncated(this, time, zoneOf(this));
  },
  "date_trunc(text,timestamptz,text)"(_, time) {
    return truncated(this, time, literalAt(this, 2));
  },
  "date_trunc(text,interval)"(_, span) {
    const unit = unitNamed(literalAt(this, 0));
    return intervalTruncations[unit]?.(partsOf(span)) ?? unavailable(unit);
  },
  _epoch_microseconds: (time) => microsBetween(epoch, time),
  "_epoch_microseconds(interval)": (span) => asInteger(epochMicros(partsOf(span), span)),
  "age(timestamp,timestamp)": (end, start) => age(end, start, "UTC"),
  "age(timestamptz,timestamptz)"(end, start) {
    return age(end, start, zoneOf(this));
  },
  date_bin(stride, source, origin) {
    const { days, micros } = partsAt(this, stride, 0);
    const length = `(${days} * ${microsPerDay} + ${micros})`;
    return plus(
      source,
      `- mod(mod(${microsBetween(origin, source)}, ${length}) + ${length}, ${length})`,
      "microsecond",
    );
  },

  "to_char(timestamp,text)"(time) {
    return formatTime(time, "0", literalAt(this, 1));
  },
  "to_char(timestamptz,text)"(time) {
    return formatTime(
      toLocal(time, zoneOf(this)),
      offsetAt(time, zoneOf(this)),
      literalAt(this, 1),
    );
  },
  to_date(text) {
    return `date(${scanTime(text, literalAt(this, 1))})`;
  },
  "to_timestamp(text,text)"(text) {
    return toInstant(scanTime(text, literalAt(this, 1)), zoneOf(this));
  },
  "to_timestamp(float)": (seconds) =>
    plus(epoch, asInteger(`cast(round(${seconds} * 1e6) as decimal(20))`), "microsecond"),
  make_date: (year, month, date) => `date(${madeDay(year, month, date)})`,
  make_time: (hour, minute, seconds) => clockAt(madeMicros(hour, minute, seconds)),
  make_timestamp: (year, month, date, hour, minute, seconds) =>
    plus(madeDay(year, month, date), madeMicros(hour, minute, seconds), "microsecond"),
};
