import { memoized } from "../../common/memo.js";
import {
  dayOfYear,
  invalidTime,
  isoWeek,
  isoWeekday,
  isoYear,
  julianDay,
  monthNames,
  weekday,
  weekdayNames,
} from "./calendar.js";
import { pad } from "./moment.js";
import { periodOf, secondsOfDay, type LocalParts, type Parts } from "./time-parts.js";
import { templateItems, type TemplateItem } from "./time-template.js";

type Write<Source> = (source: Source) => string;

/** Makes the writer for one use of a pattern. */
type Pattern<Source> = (item: Extract<TemplateItem, { name: string }>) => Write<Source>;

export type Patterns<Source> = Readonly<Record<string, Pattern<Source>>>;

function ordinalEnding(digits: string): string {
  return (
    (digits.at(-2) === "1" ? undefined : ["st", "nd", "rd"][Number(digits.at(-1)) - 1]) ?? "th"
  );
}

/** Adds the ending that `TH` or `th` asks for. */
const ordinal =
  <Source>(pattern: Pattern<Source>): Pattern<Source> =>
  (item) => {
    const write = pattern(item);
    if (!item.suffix) return write;
    return (source) => {
      const digits = write(source);
      const ending = ordinalEnding(digits);
      return digits + (item.suffix === "TH" ? ending.toUpperCase() : ending);
    };
  };

/** A minus counts towards the width only for some patterns. */
const padded = (value: number, width: number, widthAfterMinus: number) =>
  value < 0 ? `-${pad(-value, widthAfterMinus)}` : pad(value, width);

const number = <Source>(width: number, read: (source: Source) => number, afterMinus = width) =>
  ordinal<Source>(({ prefix }) =>
    prefix ? (source) => String(read(source)) : (source) => padded(read(source), width, afterMinus),
  );

const fraction = (places: number) =>
  ordinal<Parts>(
    () =>
      ({ micros }) =>
        padded(Math.trunc(micros / 10 ** (6 - places)), places, places - 1),
  );

/** One of `words`, in the letter case of the pattern. */
const word =
  <Source>(
    words: readonly string[],
    width: number,
    at: (source: Source) => number,
  ): Pattern<Source> =>
  ({ name, spelling, prefix }) => {
    const cased = words.map((each) => {
      if (spelling === name) return each.toUpperCase();
      return spelling === name.toLowerCase() ? each.toLowerCase() : each;
    });
    const texts = prefix ? cased : cased.map((each) => each.padEnd(width));
    return (source) => texts[at(source)] ?? "";
  };

const short = (names: readonly string[]) => names.map((name) => name.slice(0, 3));

/** An interval's -12 hours lose their minus, and keep its place. */
const twelveHours = ordinal<Parts>(({ prefix }) => ({ hour }) => {
  const shown = hour % 12 || 12;
  return prefix ? String(shown) : padded(shown, hour < 0 ? 3 : 2, 2);
});

const sharedPatterns: Patterns<Parts> = {
  MM: number(2, ({ month }) => month),
  DD: number(2, ({ day }) => day, 1),
  HH24: number(2, ({ hour }) => hour),
  HH12: twelveHours,
  HH: twelveHours,
  MI: number(2, ({ minute }) => minute),
  SS: number(2, ({ second }) => second),
  MS: fraction(3),
  US: fraction(6),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((places) => [`FF${places}`, fraction(places)])),
  SSSS: number(0, secondsOfDay),
  SSSSS: number(0, secondsOfDay),
};

export const intervalPatterns: Patterns<Parts> = {
  YYYY: number(4, ({ year }) => year),
  ...sharedPatterns,
};

/** The year 0 is written as 1, for 1 BC. */
function years(letter: string, read: (parts: LocalParts) => number): Patterns<LocalParts> {
  const digits = (width: number) =>
    number<LocalParts>(width, (parts) => (read(parts) || 1) % (width < 4 ? 10 ** width : Infinity));
  return Object.fromEntries(
    [4, 3, 2, 1].map((width) => [letter.padEnd(width, "Y"), digits(width)]),
  );
}

const half = (words: readonly string[]) => word<Parts>(words, 0, ({ hour }) => (hour < 12 ? 0 : 1));
const era = (words: readonly string[]) => word<Parts>(words, 0, ({ year }) => (year > 0 ? 0 : 1));

const offsetHours = (offset: number, width: number) =>
  (offset < 0 ? "-" : "+") + pad(Math.floor(Math.abs(offset) / 3600), width);

const offsetMinutes = (offset: number) => pad(Math.floor(Math.abs(offset) / 60) % 60);

export const momentPatterns: Patterns<LocalParts> = {
  ...years("Y", ({ year }) => year),
  Q: number(0, ({ month }) => Math.ceil(month / 3)),
  MONTH: word(monthNames, 9, ({ month }) => month - 1),
  MON: word(short(monthNames), 0, ({ month }) => month - 1),
  DAY: word(weekdayNames, 9, ({ days }) => weekday(days)),
  DY: word(short(weekdayNames), 0, ({ days }) => weekday(days)),
  ...sharedPatterns,
  AM: half(["AM", "PM"]),
  PM: half(["AM", "PM"]),
  "A.M.": half(["A.M.", "P.M."]),
  "P.M.": half(["A.M.", "P.M."]),
  D: number(0, ({ days }) => weekday(days) + 1),
  DDD: number(3, ({ days }) => dayOfYear(days)),
  W: number(0, ({ day }) => Math.ceil(day / 7)),
  WW: number(2, ({ days }) => Math.ceil(dayOfYear(days) / 7)),
  ...years("I", ({ days }) => isoYear(days)),
  IW: number(2, ({ days }) => isoWeek(days)),
  ID: number(0, ({ days }) => isoWeekday(days)),
  IDDD: number(3, ({ days }) => (isoWeek(days) - 1) * 7 + isoWeekday(days)),
  CC: number(2, ({ year }) => periodOf(year, 100)),
  J: number(0, ({ days }) => julianDay(days)),
  RM: word("I II III IV V VI VII VIII IX X XI XII".split(" "), 4, ({ month }) => month - 1),
  AD: era(["AD", "BC"]),
  BC: era(["AD", "BC"]),
  TZH:
    () =>
    ({ offset }) =>
      offsetHours(offset, 2),
  TZM:
    () =>
    ({ offset }) =>
      offsetMinutes(offset),
  OF:
    ({ prefix }) =>
    ({ offset }) =>
      offsetHours(offset, prefix ? 0 : 2) +
      (offset % 3600 === 0 ? "" : `:${offsetMinutes(offset)}`),
};

/** As in PostgreSQL, an empty format gives null. */
function formatter<Source>(patterns: Patterns<Source>) {
  const compiled = memoized((format) =>
    templateItems(format).map((item): Write<Source> =>
      item.name === undefined ? () => item.character : (patterns[item.name] ?? invalidTime())(item),
    ),
  );
  return (source: Source, format: string): string | null => {
    if (format === "") return null;
    let text = "";
    for (const write of compiled(format)) text += write(source);
    return text;
  };
}

export const formatMoment = formatter(momentPatterns);

export const formatInterval = formatter(intervalPatterns);
