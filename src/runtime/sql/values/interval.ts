import { DataError } from "../data-error.js";
import {
  invalidTime,
  microsPerDay,
  microsPerHour,
  microsPerSecond,
  secondsPerDay,
} from "./calendar.js";
import { roundToEven } from "./float.js";
import { pad, readTime, writeTime } from "./moment.js";

/** The three parts stay apart, since neither months nor days have a fixed length. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: bigint;
}

const hour = BigInt(microsPerHour);
const day = BigInt(microsPerDay);

/** Checks that the parts fit PostgreSQL's 32, 32 and 64 bits. */
export function interval(months: number, days: number, micros: bigint): Interval {
  const fits = (months | 0) === months && (days | 0) === days;
  return fits && BigInt.asIntN(64, micros) === micros ? { months, days, micros } : invalidTime();
}

const canonical =
  /^(?:(\S+) years? ?)?(?:(\S+) mons? ?)?(?:(\S+) days? ?)?(?:([+-]?)(\d+)(:[\d:.]+))?$/;

export function readInterval(text: string): Interval {
  const [, years = 0, months = 0, days = 0, sign, hours = 0, rest] =
    canonical.exec(text) ?? invalidTime();
  const size = rest ? BigInt(hours) * hour + BigInt(readTime(`00${rest}`)) : 0n;
  return {
    months: Number(years) * 12 + Number(months),
    days: Number(days),
    micros: sign === "-" ? -size : size,
  };
}

export function writeInterval({ months, days, micros }: Interval): string {
  const parts: string[] = [];
  // A positive part has a sign only after a negative one.
  let plus = "";
  const add = (count: number, unit: string) => {
    if (count === 0) return;
    parts.push(`${count > 0 ? plus : ""}${count} ${unit}${count === 1 ? "" : "s"}`);
    plus = count < 0 ? "+" : "";
  };
  add(Math.trunc(months / 12), "year");
  add(months % 12, "mon");
  add(days, "day");
  if (micros !== 0n || parts.length === 0) {
    const size = micros < 0n ? -micros : micros;
    const rest = writeTime(Number(size % hour)).slice(2);
    parts.push(`${micros < 0n ? "-" : plus}${pad(size / hour)}${rest}`);
  }
  return parts.join(" ");
}

export const lengthOf = ({ months, days, micros }: Interval) =>
  BigInt(months * 30 + days) * day + micros;

/** The length by which intervals are compared: a month has 30 days, and a day 24 hours. */
export function intervalMicroseconds(text: string): bigint {
  return lengthOf(readInterval(text));
}

export const addIntervals = (a: Interval, b: Interval) =>
  interval(a.months + b.months, a.days + b.days, a.micros + b.micros);

export const subtractIntervals = (a: Interval, b: Interval) =>
  interval(a.months - b.months, a.days - b.days, a.micros - b.micros);

export const negateInterval = ({ months, days, micros }: Interval) =>
  interval(-months, -days, -micros);

export const wholeMicroseconds = (micros: number) =>
  Number.isFinite(micros) ? BigInt(roundToEven(micros)) : invalidTime();

const toSixPlaces = (value: number) => roundToEven(value * 1e6) / 1e6;

/** Fractions of months spill into days, and those of days into the time. Nothing moves upwards. */
function scaleInterval(span: Interval, scale: (part: number) => number): Interval {
  const months = scale(span.months);
  const days = scale(span.days);
  const spiltDays = toSixPlaces((months % 1) * 30);
  const seconds = toSixPlaces(((days % 1) + spiltDays - Math.trunc(spiltDays)) * secondsPerDay);
  const carried = Math.trunc(seconds / secondsPerDay);
  const spiltMicros = (seconds - carried * secondsPerDay) * microsPerSecond;
  return interval(
    Math.trunc(months),
    Math.trunc(days) + carried + Math.trunc(spiltDays),
    wholeMicroseconds(scale(Number(span.micros)) + spiltMicros),
  );
}

export const multiplyInterval = (span: Interval, factor: number) =>
  scaleInterval(span, (part) => part * factor);

export function divideInterval(span: Interval, divisor: number): Interval {
  if (divisor === 0) throw new DataError("divisionByZero");
  return scaleInterval(span, (part) => part / divisor);
}

/** Makes days of each 24 hours, and gives both parts one sign. */
export function justifyHours({ months, days, micros }: Interval): Interval {
  const total = BigInt(days) * day + micros;
  return interval(months, Number(total / day), total % day);
}

/** Makes months of each 30 days, and gives both parts one sign. */
export function justifyDays({ months, days, micros }: Interval): Interval {
  const total = months * 30 + days;
  return interval(Math.trunc(total / 30), total % 30, micros);
}

export function justifyInterval(span: Interval): Interval {
  const total = lengthOf(span);
  return justifyDays({ months: 0, days: Number(total / day), micros: total % day });
}
