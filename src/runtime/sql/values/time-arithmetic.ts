import { addMonths, calendarDate, daysInMonth, invalidTime, microsPerDay } from "./calendar.js";
import { interval, justifyHours, lengthOf, type Interval } from "./interval.js";
import { addMicroseconds, epochMicroseconds, moment, type Moment } from "./moment.js";
import type { Zone } from "./zone.js";

/** Months and then days move the zone's calendar and keep its clock. The rest is elapsed time. */
export function addInterval(start: Moment, span: Interval, zone: Zone): Moment {
  let instant = start;
  if (span.months !== 0) {
    const { days, micros } = zone.toLocal(instant);
    instant = zone.toInstant({ days: addMonths(days, span.months), micros });
  }
  if (span.days !== 0) {
    const { days, micros } = zone.toLocal(instant);
    instant = zone.toInstant({ days: days + span.days, micros });
  }
  return addMicroseconds(instant, span.micros);
}

/** The clock wraps around at midnight. */
export const addToTime = (micros: number, added: bigint) =>
  addMicroseconds(moment(0, micros), added).micros;

export const elapsed = (end: Moment, start: Moment) =>
  justifyHours({
    months: 0,
    days: end.days - start.days,
    micros: BigInt(end.micros - start.micros),
  });

/** The difference by the calendar. Days are borrowed from the earlier one's month. */
export function age(end: Moment, start: Moment, zone: Zone): Interval {
  const sign = (end.days - start.days || end.micros - start.micros) < 0 ? -1 : 1;
  const late = zone.toLocal(sign < 0 ? start : end);
  const early = zone.toLocal(sign < 0 ? end : start);
  const to = calendarDate(late.days);
  const from = calendarDate(early.days);
  let months = (to.year - from.year) * 12 + to.month - from.month;
  let days = to.day - from.day;
  let micros = late.micros - early.micros;
  if (micros < 0) {
    micros += microsPerDay;
    days--;
  }
  while (days < 0) {
    days += daysInMonth(from.year, from.month);
    months--;
  }
  return interval(sign * months, sign * days, BigInt(sign * micros));
}

/** The start of the stride that holds `source`, where one stride starts at `origin`. */
export function bin(stride: Interval, source: Moment, origin: Moment): Moment {
  const length = lengthOf(stride);
  if (stride.months !== 0 || length <= 0n || length >= 2n ** 63n) invalidTime();
  const past = (epochMicroseconds(source) - epochMicroseconds(origin)) % length;
  return addMicroseconds(source, past < 0n ? -past - length : -past);
}
