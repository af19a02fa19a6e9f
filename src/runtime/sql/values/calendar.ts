import { DataError } from "../data-error.js";

export const microsPerSecond = 1_000_000;
export const microsPerMinute = 60 * microsPerSecond;
export const microsPerHour = 60 * microsPerMinute;
export const microsPerDay = 24 * microsPerHour;
export const secondsPerDay = 86_400;

/** A day of the Gregorian calendar, which is extended backwards. The year 0 is 1 BC. */
export interface CalendarDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export const monthNames: readonly string[] =
  "January February March April May June July August September October November December".split(
    " ",
  );

export const weekdayNames: readonly string[] =
  "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export function invalidTime(): never {
  throw new DataError("invalidTime");
}

/** The remainder that is never negative. */
const modulo = (value: number, divisor: number) => ((value % divisor) + divisor) % divisor;

/** Years are counted from March here, so that the leap day comes last. */
const startOfMarch = (year: number) =>
  365 * year + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400) - 719_468;

/** The days since 1 January 1970. */
export function dayNumber(year: number, month: number, day: number): number {
  const sinceMarch = Math.floor((153 * ((month + 9) % 12) + 2) / 5);
  return startOfMarch(month > 2 ? year : year - 1) + sinceMarch + day - 1;
}

export function calendarDate(days: number): CalendarDate {
  const guess = Math.floor((days + 719_470) / 365.2425);
  const year = startOfMarch(guess) > days ? guess - 1 : guess;
  const sinceMarch = days - startOfMarch(year);
  const months = Math.floor((5 * sinceMarch + 2) / 153);
  return {
    year: months < 10 ? year : year + 1,
    month: ((months + 2) % 12) + 1,
    day: sinceMarch - Math.floor((153 * months + 2) / 5) + 1,
  };
}

export function daysInMonth(year: number, month: number): number {
  return month === 12 ? 31 : dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);
}

/** Like `dayNumber`, for parts that may not make a date. */
export function checkedDayNumber(year: number, month: number, day: number): number {
  const isMonth = year >= 1 && month >= 1 && month <= 12;
  return isMonth && day >= 1 && day <= daysInMonth(year, month)
    ? dayNumber(year, month, day)
    : invalidTime();
}

/** A day that the new month lacks becomes its last. */
export function addMonths(days: number, months: number): number {
  const date = calendarDate(days);
  const total = date.year * 12 + date.month - 1 + months;
  const year = Math.floor(total / 12);
  const month = modulo(total, 12) + 1;
  return dayNumber(year, month, Math.min(date.day, daysInMonth(year, month)));
}

/** From 0 for Sunday. */
export const weekday = (days: number) => modulo(days + 4, 7);

/** From 1 for Monday. */
export const isoWeekday = (days: number) => weekday(days) || 7;

export const dayOfYear = (days: number) => days - dayNumber(calendarDate(days).year, 1, 1) + 1;

/** A week belongs to the year of its Thursday. */
const thursdayOf = (days: number) => days + 4 - isoWeekday(days);

export const isoYear = (days: number) => calendarDate(thursdayOf(days)).year;

export const isoWeek = (days: number) => Math.ceil(dayOfYear(thursdayOf(days)) / 7);

export const julianDay = (days: number) => days + 2_440_588;
