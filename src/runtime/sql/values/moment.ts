import {
  calendarDate,
  dayNumber,
  invalidTime,
  microsPerDay,
  microsPerHour,
  microsPerMinute,
  microsPerSecond,
} from "./calendar.js";

/** A date with a time. It has two parts because one number cannot hold all microseconds exactly. */
export interface Moment {
  /** Since 1 January 1970. */
  readonly days: number;
  /** Since midnight. */
  readonly micros: number;
}

/** Carries whole days over from `micros`. */
export function moment(days: number, micros = 0): Moment {
  const carried = Math.floor(micros / microsPerDay);
  return { days: days + carried, micros: micros - carried * microsPerDay };
}

const day = BigInt(microsPerDay);

export const epochMicroseconds = ({ days, micros }: Moment) => BigInt(days) * day + BigInt(micros);

export const addMicroseconds = ({ days, micros }: Moment, added: bigint) =>
  moment(days + Number(added / day), micros + Number(added % day));

const twoDigits = (text: string, at: number) =>
  (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;

/** The day of a canonical date or timestamp. */
export function readDate(text: string): number {
  const year = twoDigits(text, 0) * 100 + twoDigits(text, 2);
  return dayNumber(year, twoDigits(text, 5), twoDigits(text, 8));
}

/** The microseconds since midnight of the canonical time that starts at `at`. */
export function readTime(text: string, at = 0): number {
  const minutes = twoDigits(text, at) * 60 + twoDigits(text, at + 3);
  let micros = minutes * 60 + twoDigits(text, at + 6);
  for (let place = at + 9; place < at + 15; place++) {
    const digit = text.charCodeAt(place) - 48;
    micros = micros * 10 + (digit >= 0 && digit <= 9 ? digit : 0);
  }
  return micros;
}

/** Reads a canonical date, timestamp or timestamptz. */
export function readMoment(text: string): Moment {
  return { days: readDate(text), micros: text.length > 10 ? readTime(text, 11) : 0 };
}

export const pad = (value: number | bigint, width = 2) => String(value).padStart(width, "0");

export function writeDate(days: number): string {
  const { year, month, day } = calendarDate(days);
  if (!(year >= 1 && year <= 9999)) invalidTime();
  return `${pad(year, 4)}-${pad(month)}-${pad(day)}`;
}

/** What follows the hours, without a fraction. */
function minutesAndSeconds(micros: number): string {
  const minutes = Math.floor(micros / microsPerMinute) % 60;
  return `:${pad(minutes)}:${pad(Math.floor(micros / microsPerSecond) % 60)}`;
}

const wholeSeconds = (micros: number) =>
  pad(Math.floor(micros / microsPerHour)) + minutesAndSeconds(micros);

export function writeTime(micros: number): string {
  const fraction = micros % microsPerSecond;
  return wholeSeconds(micros) + (fraction ? `.${pad(fraction, 6).replace(/0+$/, "")}` : "");
}

export const writeTimestamp = ({ days, micros }: Moment) =>
  `${writeDate(days)}T${writeTime(micros)}`;

export const writeInstant = ({ days, micros }: Moment) =>
  `${writeDate(days)}T${wholeSeconds(micros)}.${pad(micros % microsPerSecond, 6)}Z`;
