import {
  checkedDayNumber,
  invalidTime,
  microsPerDay,
  microsPerSecond,
  monthNames,
  weekdayNames,
} from "./calendar.js";
import { roundToEven } from "./float.js";
import { moment, type Moment } from "./moment.js";
import { isZoneName, shift, zoneNamed, type Zone } from "./zone.js";

// These are the forms that PostgreSQL reads the same way under every order of day and month.

const spellings = (names: readonly string[]) =>
  names.flatMap((name) => [name, name.slice(0, 3)]).join("|");

const month = `(?<month>${spellings(monthNames)}|Sept)`;
const weekday = `(?:(?:${spellings(weekdayNames)}),? +)?`;
const year = String.raw`(?<year>\d{4})`;
const day = String.raw`(?<day>\d\d?)`;
const clock = String.raw`(?<hour>\d\d?)(?::(?<minute>\d\d?)(?::(?<second>\d\d?)(?<fraction>\.\d{1,20})?)?)(?: *(?<half>[ap]m)(?![\w+-]))?`;
const compactClock = String.raw`(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)`;
const offset = String.raw`(?<sign>[+-])(?<offset>\d{4}|\d\d?(?::\d\d){0,2})`;
const zone = String.raw`(?: *(?:(?<utc>z|utc|gmt)|${offset})| +(?<zone>[a-z]+(?:/[a-z_-]+)+))?`;
/** PostgreSQL takes a zone that touches a date, `am` or `pm` for a part of that word. */
const timeOfDay = (before: string) => `(?:(?:${before})${clock}|(?!\\S))${zone}`;

const whole = (pattern: string) => new RegExp(`^[ \\t-\\r]*${pattern}[ \\t-\\r]*$`, "i");

const dateForms = [
  String.raw`${year}(?<mark>[-/.])(?<month>\d\d?)\k<mark>${day}${timeOfDay("t| +")}`,
  String.raw`${year}(?<month>\d\d)(?<day>\d\d)${timeOfDay("t| +")}`,
  String.raw`${year}(?<month>\d\d)(?<day>\d\d)[t ]${compactClock}(?<utc>z)?`,
  `${weekday}${month} +${day}(?:, *| +)${year}${timeOfDay(",? +")}`,
  `${weekday}${day} +${month},? +${year}${timeOfDay(",? +")}`,
  `${day}-${month}-${year}${timeOfDay(" +")}`,
  `${year}-${month}-${day}${timeOfDay(" +")}`,
].map(whole);

const timeForms = [
  `${clock}${zone}`,
  compactClock,
  String.raw`${year}-(?<month>\d\d?)-${day} +${clock}${zone}`,
].map(whole);

type Parts = Partial<Record<string, string>>;

function partsOf(text: string, forms: readonly RegExp[]): Parts {
  // The limit keeps the patterns quick, and PostgreSQL has one too.
  if (text.length > 128) invalidTime();
  for (const form of forms) {
    const parts = form.exec(text)?.groups;
    if (parts) return parts;
  }
  return invalidTime();
}

function daysOf({ year, month = "", day }: Parts): number {
  const name = month.slice(0, 3).toLowerCase();
  const number = /\d/.test(month)
    ? Number(month)
    : monthNames.findIndex((each) => each.toLowerCase().startsWith(name)) + 1;
  return checkedDayNumber(Number(year), number, Number(day));
}

/** As in PostgreSQL, a minute may have a 60th second, and a day ends at 24:00. */
export function checkedTime(hour: number, minute: number, micros: number): number {
  const total = (hour * 60 + minute) * 60 * microsPerSecond + micros;
  const isValid = hour >= 0 && minute >= 0 && minute < 60 && micros >= 0;
  return isValid && micros <= 60 * microsPerSecond && total <= microsPerDay ? total : invalidTime();
}

function microsOf({ hour = "0", minute = "0", second = "0", fraction = "0", half }: Parts): number {
  let hours = Number(hour);
  if (half) hours = hours > 12 ? invalidTime() : (hours % 12) + (/p/i.test(half) ? 12 : 0);
  const micros = Number(second) * microsPerSecond + roundToEven(Number(fraction) * microsPerSecond);
  return checkedTime(hours, Number(minute), micros);
}

/** A zone, or the seconds of an offset. */
function zoneOf({ utc, sign, offset, zone }: Parts): Zone | number | undefined {
  if (utc) return 0;
  if (zone) return isZoneName(zone) ? zoneNamed(zone) : invalidTime();
  if (!offset) return undefined;
  const [hours = 0, minutes = 0, seconds = 0] = offset.match(/\d\d?/g)?.map(Number) ?? [];
  if (hours > 15 || minutes > 59 || seconds > 59) invalidTime();
  return (sign === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

/** Every part must be valid, even one that the type ignores. */
function parse(text: string, forms: readonly RegExp[]) {
  const parts = partsOf(text, forms);
  return { days: parts["year"] ? daysOf(parts) : 0, micros: microsOf(parts), zone: zoneOf(parts) };
}

export const parseDate = (text: string) => parse(text, dateForms).days;

export function parseTime(text: string): number {
  const { micros, zone } = parse(text, timeForms);
  return typeof zone === "object" ? invalidTime() : micros;
}

export function parseTimestamp(text: string): Moment {
  const { days, micros } = parse(text, dateForms);
  return moment(days, micros);
}

export function parseInstant(text: string, defaultZone: Zone): Moment {
  const { days, micros, zone = defaultZone } = parse(text, dateForms);
  const local = moment(days, micros);
  return typeof zone === "number" ? shift(local, -zone) : zone.toInstant(local);
}
