import {
  invalidTime,
  microsPerDay,
  microsPerHour,
  microsPerMinute,
  microsPerSecond,
} from "./calendar.js";
import { roundToEven } from "./float.js";
import { addIntervals, interval, negateInterval, type Interval } from "./interval.js";
import { unitNamed } from "./time-units.js";

/** The interval of so many of a unit. Both numbers have the same sign. */
type Measure = (whole: bigint, fraction: number) => Interval;

/** A half is rounded towards zero. */
const nearest = (micros: number) => BigInt(Math.sign(micros) * Math.ceil(Math.abs(micros) - 0.5));

const ofMicros =
  (size: number): Measure =>
  (whole, fraction) =>
    interval(0, 0, whole * BigInt(size) + nearest(fraction * size));

const withDays = (months: number, days: number, more: number) =>
  interval(months, days + Math.trunc(more), nearest((more % 1) * microsPerDay));

const ofYears =
  (size: number): Measure =>
  (whole, fraction) =>
    interval(Number(whole) * size * 12 + roundToEven(fraction * size * 12), 0, 0n);

const measures = new Map<string, Measure>([
  ["microsecond", ofMicros(1)],
  ["millisecond", ofMicros(1000)],
  ["second", ofMicros(microsPerSecond)],
  ["minute", ofMicros(microsPerMinute)],
  ["hour", ofMicros(microsPerHour)],
  ["day", (whole, fraction) => withDays(0, Number(whole), fraction)],
  ["week", (whole, fraction) => withDays(0, Number(whole) * 7, fraction * 7)],
  ["month", (whole, fraction) => withDays(Number(whole), 0, fraction * 30)],
  ["year", ofYears(1)],
  ["decade", ofYears(10)],
  ["century", ofYears(100)],
  ["millennium", ofYears(1000)],
]);

const measure = (unit: string) => measures.get(unit) ?? invalidTime();

const zero = interval(0, 0, 0n);

const isoCount = String.raw`-?\d{1,15}(?:\.\d+)?`;
const iso = new RegExp(
  `^P(?=.)(?:(?<year>#)Y)?(?:(?<month>#)M)?(?:(?<week>#)W)?(?:(?<day>#)D)?(?:T(?:(?<hour>#)H)?(?:(?<minute>#)M)?(?:(?<second>#)S)?)?$`.replaceAll(
    "#",
    isoCount,
  ),
);

function fromIso(counts: Partial<Record<string, string>>): Interval {
  return Object.entries(counts)
    .map(([unit, count = "0"]) =>
      measure(unit)(BigInt(Math.trunc(Number(count))), Number(count) % 1),
    )
    .reduce(addIntervals);
}

/** One part of an interval's text, and the units that it gives. No unit may be given twice. */
interface Term {
  readonly value: Interval;
  readonly units: readonly string[];
}

const secondUnits = ["second", "millisecond", "microsecond"];

function counted(unit: string, whole = "0", fraction = "0"): Term {
  return {
    value: measure(unit)(BigInt(whole), Number(fraction)),
    units: unit === "second" && Number(fraction) !== 0 ? secondUnits : [unit],
  };
}

function clock(hours = "0", minutes = "0", seconds = "0", fraction = "0"): Term {
  if (Number(minutes) > 59 || Number(seconds) > 60) invalidTime();
  const rest =
    Number(minutes) * microsPerMinute +
    Number(seconds) * microsPerSecond +
    roundToEven(Number(fraction) * microsPerSecond);
  return {
    value: interval(0, 0, BigInt(hours) * BigInt(microsPerHour) + BigInt(rest)),
    units: ["hour", "minute", ...secondUnits],
  };
}

/** Each pattern starts after the term's sign. */
const termForms: readonly [RegExp, (...groups: (string | undefined)[]) => Term][] = [
  [
    // Only a unit of one letter may touch the next number, as in `1h30m`.
    /^(?=\.?\d)(\d+)?(\.\d+)? *([ymdhs](?=\d)|[a-z]+(?=[ ,]|$))/i,
    (whole, fraction, unit = "") => counted(unitNamed(unit), whole, fraction),
  ],
  [/^(\d+):(\d\d?)(?::(\d\d?)(\.\d+)?)?$/, clock],
  [/^(\d+)(?= +[+-]?\d+:)/, (days) => counted("day", days)],
  [/^(?=\.?\d)(\d+)?(\.\d+)?$/, (whole, fraction) => counted("second", whole, fraction)],
  [
    /^(\d+)-(\d|0\d|1[01])(?= |$)/,
    (years, months) => ({
      value: interval(Number(years) * 12 + Number(months), 0, 0n),
      units: ["month"],
    }),
  ],
];

function firstTerm(text: string): Term & { readonly rest: string } {
  const sign = /^[+-] *(?=\d)/.exec(text)?.[0] ?? "";
  const unsigned = text.slice(sign.length);
  for (const [form, read] of termForms) {
    const match = form.exec(unsigned);
    if (!match) continue;
    const { value, units } = read(...match.slice(1));
    const rest = unsigned.slice(match[0].length).replace(/^[ ,]+/, "");
    return { value: sign.startsWith("-") ? negateInterval(value) : value, units, rest };
  }
  return invalidTime();
}

/** Reads `1 year 2.5 days ago`, `3 04:05:06`, `1-2` and ISO 8601's `P1Y2M`. */
export function parseInterval(text: string): Interval {
  // The limit keeps the patterns quick, and PostgreSQL has one too.
  if (text.length > 256) invalidTime();
  const counts = iso.exec(text)?.groups;
  if (counts) return fromIso(counts);
  const words = text.replace(/[ \t-\r]+/g, " ").replace(/^ ?@? ?| $/g, "");
  // PostgreSQL would take the last word for the unit of a number that has none.
  let rest = words.replace(/(?<=[a-z]|:[\d.]+) ago$/i, "");
  const isAgo = rest !== words;
  const given = new Set<string>();
  let total = zero;
  do {
    const term = firstTerm(rest);
    if (term.units.some((unit) => given.has(unit))) invalidTime();
    for (const unit of term.units) given.add(unit);
    total = addIntervals(total, term.value);
    rest = term.rest;
  } while (rest !== "");
  return isAgo ? negateInterval(total) : total;
}
