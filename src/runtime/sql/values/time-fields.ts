import {
  dayOfYear,
  isoWeek,
  isoWeekday,
  isoYear,
  julianDay,
  microsPerDay,
  microsPerSecond,
  secondsPerDay,
  weekday,
} from "./calendar.js";
import type { Interval } from "./interval.js";
import { numeralOf } from "./numeric.js";
import {
  intervalParts,
  periodOf,
  secondsOfDay,
  signedYear,
  type LocalParts,
  type Parts,
} from "./time-parts.js";

/** `extract` gives the exact value. `date_part` gives a float, with PostgreSQL's rounding errors. */
export interface Field<Source> {
  exact(source: Source): string;
  float(source: Source): number;
}

export type Fields<Source> = Readonly<Record<string, Field<Source>>>;

/** Adding zero turns a negative zero into the ordinary one. */
const whole = <Source>(read: (source: Source) => number): Field<Source> => ({
  exact: (source) => String(read(source)),
  float: (source) => read(source) + 0,
});

/** The count of the last place's units, as a decimal. */
const decimal = (units: number | bigint, scale: number) =>
  numeralOf({ units: BigInt(units), scale });

const microsOfMinute = ({ second, micros }: Parts) => second * microsPerSecond + micros;

const microsOfDay = (parts: Parts) => secondsOfDay(parts) * microsPerSecond + parts.micros;

const clockFields: Fields<Parts> = {
  hour: whole(({ hour }) => hour),
  minute: whole(({ minute }) => minute),
  second: {
    exact: (parts) => decimal(microsOfMinute(parts), 6),
    float: ({ second, micros }) => second + micros / microsPerSecond + 0,
  },
  millisecond: {
    exact: (parts) => decimal(microsOfMinute(parts), 3),
    float: ({ second, micros }) => second * 1000 + micros / 1000 + 0,
  },
  microsecond: whole(microsOfMinute),
};

export const dateFields: Fields<LocalParts> = {
  year: whole(({ year }) => signedYear(year)),
  quarter: whole(({ month }) => Math.ceil(month / 3)),
  month: whole(({ month }) => month),
  week: whole(({ days }) => isoWeek(days)),
  day: whole(({ day }) => day),
  dow: whole(({ days }) => weekday(days)),
  isodow: whole(({ days }) => isoWeekday(days)),
  doy: whole(({ days }) => dayOfYear(days)),
  isoyear: whole(({ days }) => signedYear(isoYear(days))),
  decade: whole(({ year }) => Math.floor(year / 10)),
  century: whole(({ year }) => periodOf(year, 100)),
  millennium: whole(({ year }) => periodOf(year, 1000)),
  julian: whole(({ days }) => julianDay(days)),
  epoch: whole(({ days }) => days * secondsPerDay),
};

const epochOf = (micros: (parts: LocalParts) => number | bigint): Field<LocalParts> => ({
  exact: (parts) => decimal(micros(parts), 6),
  float: (parts) => Number(micros(parts)) / microsPerSecond,
});

export const timeFields: Fields<LocalParts> = { ...clockFields, epoch: epochOf(microsOfDay) };

/** PostgreSQL gives the day's fraction four more places for each factor of 10,000 that it shrinks. */
function exactJulianDay(parts: LocalParts): string {
  const micros = microsOfDay(parts);
  const places = 20 + 4 * [8_650_000, 865].filter((limit) => micros < limit).length;
  const unit = 10n ** BigInt(places);
  const day = BigInt(microsPerDay);
  return decimal(
    BigInt(julianDay(parts.days)) * unit + (BigInt(micros) * unit + day / 2n) / day,
    places,
  );
}

export const timestampFields: Fields<LocalParts> = {
  ...dateFields,
  ...clockFields,
  julian: {
    exact: exactJulianDay,
    float: (parts) =>
      julianDay(parts.days) +
      (secondsOfDay(parts) + parts.micros / microsPerSecond) / secondsPerDay,
  },
  epoch: epochOf(
    (parts) =>
      BigInt(parts.days * secondsPerDay - parts.offset) * BigInt(microsPerSecond) +
      BigInt(microsOfDay(parts)),
  ),
};

export const instantFields: Fields<LocalParts> = {
  ...timestampFields,
  timezone: whole(({ offset }) => offset),
  timezone_hour: whole(({ offset }) => Math.trunc(offset / 3600)),
  timezone_minute: whole(({ offset }) => Math.trunc(offset / 60) % 60),
};

const secondsPerYear = 365.25 * secondsPerDay;
const secondsPerMonth = 30 * secondsPerDay;

/** Unlike in a comparison, a year has 365.25 days here. */
export function intervalEpoch({ months, days, micros }: Interval): bigint {
  const seconds =
    Math.trunc(months / 12) * secondsPerYear +
    (months % 12) * secondsPerMonth +
    days * secondsPerDay;
  return BigInt(seconds) * BigInt(microsPerSecond) + micros;
}

const spanFields: Fields<Parts> = {
  year: whole(({ year }) => year),
  quarter: whole(({ month }) => Math.trunc(month / 3) + 1),
  month: whole(({ month }) => month),
  day: whole(({ day }) => day),
  ...clockFields,
  decade: whole(({ year }) => Math.trunc(year / 10)),
  century: whole(({ year }) => Math.trunc(year / 100)),
  millennium: whole(({ year }) => Math.trunc(year / 1000)),
};

const ofInterval = (field: Field<Parts>): Field<Interval> => ({
  exact: (span) => field.exact(intervalParts(span)),
  float: (span) => field.float(intervalParts(span)),
});

export const intervalFields: Fields<Interval> = {
  ...Object.fromEntries(
    Object.entries(spanFields).map(([name, field]) => [name, ofInterval(field)]),
  ),
  epoch: {
    exact: (span) => decimal(intervalEpoch(span), 6),
    float: ({ months, days, micros }) =>
      Number(micros) / microsPerSecond +
      Math.trunc(months / 12) * secondsPerYear +
      (months % 12) * secondsPerMonth +
      days * secondsPerDay,
  },
};
