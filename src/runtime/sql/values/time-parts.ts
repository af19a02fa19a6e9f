import { calendarDate, microsPerHour, microsPerMinute, microsPerSecond } from "./calendar.js";
import type { Interval } from "./interval.js";
import type { Moment } from "./moment.js";
import { shift, type Zone } from "./zone.js";

/** A moment or an interval as it is written. An interval's parts may be negative. */
export interface Parts {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  /** Within the second. */
  readonly micros: number;
}

/** A moment on a zone's clock. */
export interface LocalParts extends Parts {
  /** Since 1 January 1970. */
  readonly days: number;
  /** The seconds by which the clock is ahead of UTC. */
  readonly offset: number;
}

export function localParts({ days, micros }: Moment, offset = 0): LocalParts {
  const { year, month, day } = calendarDate(days);
  const seconds = Math.floor(micros / microsPerSecond);
  return {
    year,
    month,
    day,
    hour: Math.floor(seconds / 3600),
    minute: Math.floor(seconds / 60) % 60,
    second: seconds % 60,
    micros: micros - seconds * microsPerSecond,
    days,
    offset,
  };
}

export function intervalParts({ months, days, micros }: Interval): Parts {
  const rest = Number(micros % BigInt(microsPerHour));
  return {
    year: Math.trunc(months / 12),
    month: months % 12,
    day: days,
    hour: Number(micros / BigInt(microsPerHour)),
    minute: Math.trunc(rest / microsPerMinute),
    second: Math.trunc(rest / microsPerSecond) % 60,
    micros: rest % microsPerSecond,
  };
}

/** There is no year 0: the one before 1 is -1. A zone's clock can show it in the year 1. */
export const signedYear = (year: number) => (year > 0 ? year : year - 1);

/** Centuries and millennia start in the year 1. */
export const periodOf = (year: number, length: number) => signedYear(Math.ceil(year / length));

export const secondsOfDay = ({ hour, minute, second }: Parts) => hour * 3600 + minute * 60 + second;

export function instantParts(instant: Moment, zone: Zone): LocalParts {
  const offset = zone.offsetAt(instant);
  return localParts(shift(instant, offset), offset);
}
