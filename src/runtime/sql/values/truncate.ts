import {
  calendarDate,
  dayNumber,
  isoWeekday,
  microsPerHour,
  microsPerMinute,
  microsPerSecond,
} from "./calendar.js";
import type { Interval } from "./interval.js";
import { moment, type Moment } from "./moment.js";
import type { Zone } from "./zone.js";

type TruncateMoment = (instant: Moment, zone: Zone) => Moment;

/** The instant keeps its offset, so the two hours that a clock repeats stay apart. */
const toMicros =
  (size: number): TruncateMoment =>
  (instant, zone) =>
    moment(instant.days, instant.micros - (zone.toLocal(instant).micros % size));

const toDay =
  (first: (days: number) => number): TruncateMoment =>
  (instant, zone) =>
    zone.toInstant({ days: first(zone.toLocal(instant).days), micros: 0 });

const toMonths = (size: number) =>
  toDay((days) => {
    const { year, month } = calendarDate(days);
    return dayNumber(year, month - ((month - 1) % size), 1);
  });

const toYears = (size: number, firstYear: number) =>
  toDay((days) => {
    const periods = Math.floor((calendarDate(days).year - firstYear) / size);
    return dayNumber(periods * size + firstYear, 1, 1);
  });

export const momentTruncations: Readonly<Record<string, TruncateMoment>> = {
  microsecond: toMicros(1),
  millisecond: toMicros(1000),
  second: toMicros(microsPerSecond),
  minute: toMicros(microsPerMinute),
  hour: toMicros(microsPerHour),
  day: toDay((days) => days),
  week: toDay((days) => days + 1 - isoWeekday(days)),
  month: toMonths(1),
  quarter: toMonths(3),
  year: toMonths(12),
  decade: toYears(10, 0),
  century: toYears(100, 1),
  millennium: toYears(1000, 1),
};

type TruncateInterval = (span: Interval) => Interval;

const keepMicros =
  (size: number): TruncateInterval =>
  (span) => ({ ...span, micros: span.micros - (span.micros % BigInt(size)) });

const keepMonths =
  (size: number): TruncateInterval =>
  ({ months }) => ({ months: months - (months % size), days: 0, micros: 0n });

export const intervalTruncations: Readonly<Record<string, TruncateInterval>> = {
  microsecond: keepMicros(1),
  millisecond: keepMicros(1000),
  second: keepMicros(microsPerSecond),
  minute: keepMicros(microsPerMinute),
  hour: keepMicros(microsPerHour),
  day: (span) => ({ ...span, micros: 0n }),
  month: keepMonths(1),
  quarter: keepMonths(3),
  year: keepMonths(12),
  decade: keepMonths(120),
  century: keepMonths(1200),
  millennium: keepMonths(12_000),
};
