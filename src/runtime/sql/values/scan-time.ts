import { memoized } from "../../common/memo.js";
import {
  checkedDayNumber,
  invalidTime,
  microsPerSecond,
  monthNames,
  weekdayNames,
} from "./calendar.js";
import type { Moment } from "./moment.js";
import { after } from "./text.js";
import { templateItems, type TemplateItem } from "./time-template.js";

type Part =
  | "year"
  | "month"
  | "day"
  | "weekday"
  | "hour"
  | "half"
  | "minute"
  | "second"
  | "micros"
  | "offsetHours"
  | "offsetMinutes";

type Pattern =
  | {
      readonly part: Part;
      readonly digits: number;
      readonly adjust?: (value: number, length: number) => number;
    }
  | { readonly part: Part; readonly words: readonly string[] };

const words = (part: Part, names: readonly string[], length?: number): Pattern => ({
  part,
  words: names.map((name) => name.slice(0, length).toLowerCase()),
});

const fraction = (digits: number): Pattern => ({
  part: "micros",
  digits,
  adjust: (value, length) => value * 10 ** (6 - Math.min(length, digits)),
});

/** A short year is the one nearest to 2020. */
function fullYear(year: number, length: number): number {
  if (length >= 4) return year;
  if (year < 100) return year + (year < 70 ? 2000 : 1900);
  return year + (year < 520 ? 2000 : 1000);
}

export const scanPatterns: Readonly<Record<string, Pattern>> = {
  YYYY: { part: "year", digits: 4 },
  YY: { part: "year", digits: 2, adjust: fullYear },
  MM: { part: "month", digits: 2 },
  MONTH: words("month", monthNames),
  MON: words("month", monthNames, 3),
  DD: { part: "day", digits: 2 },
  DAY: words("weekday", weekdayNames),
  DY: words("weekday", weekdayNames, 3),
  HH24: { part: "hour", digits: 2 },
  HH12: { part: "hour", digits: 2 },
  HH: { part: "hour", digits: 2 },
  AM: words("half", ["am", "pm"]),
  PM: words("half", ["am", "pm"]),
  MI: { part: "minute", digits: 2 },
  SS: { part: "second", digits: 2 },
  MS: fraction(3),
  US: fraction(6),
  TZH: { part: "offsetHours", digits: 2 },
  TZM: { part: "offsetMinutes", digits: 2 },
};

/** The parts that a format reads, in its order. */
export const scannedParts = (format: string): Part[] =>
  templateItems(format).flatMap(({ name }) => scanPatterns[name ?? ""]?.part ?? []);

const isSpace = (character = "") => /[ \t-\r]/.test(character);
const isSeparator = (character = "") => /[\t-\r -/:-@[-`{-~]/.test(character);

function startsWithDigit(item: TemplateItem | undefined): boolean {
  if (item?.name === undefined) return /\d/.test(item?.character ?? "");
  return item.name !== "TZH" && "digits" in (scanPatterns[item.name] ?? {});
}

/** Walks a text as loosely as PostgreSQL does: spaces are optional, and any separator matches any. */
class Scanner {
  readonly parts: Partial<Record<Part, number>> = {};
  offsetSign = 1;
  isTwelveHours = false;
  readonly #text: string;
  #at = 0;
  /** How many more characters were passed since the last pattern than the format has. */
  #surplus = 0;

  constructor(text: string, items: readonly TemplateItem[]) {
    this.#text = text;
    for (const [at, item] of items.entries()) {
      if (this.#at >= text.length) break;
      if (at === 0 || item.name) this.#skipSpaces();
      if (item.name === undefined) this.#pass(item.character, item.isQuoted);
      else this.#read(item, startsWithDigit(items[at + 1]));
    }
  }

  #skipSpaces(): void {
    for (; isSpace(this.#text[this.#at]); this.#at++) this.#surplus++;
  }

  #skipCharacter(): void {
    this.#at = after(this.#text, this.#at);
  }

  #pass(character: string, isQuoted: boolean): void {
    if (!isQuoted && isSeparator(character)) {
      if (isSeparator(this.#text[this.#at])) this.#at++;
      else this.#surplus--;
    } else if (this.#surplus > 0) this.#surplus--;
    else this.#skipCharacter();
  }

  #read(item: Extract<TemplateItem, { name: string }>, isBeforeDigit: boolean): void {
    const pattern = scanPatterns[item.name] ?? invalidTime();
    if (pattern.part === "half" || /^HH(?:12)?$/.test(item.name)) this.isTwelveHours = true;
    if (pattern.part === "offsetHours") this.#readSign();
    if ("words" in pattern) {
      this.parts[pattern.part] = this.#readWord(pattern.words);
    } else {
      const isFixed = isBeforeDigit && !item.prefix && !item.suffix;
      const digits = this.#readDigits(isFixed ? pattern.digits : undefined);
      this.parts[pattern.part] = pattern.adjust?.(Number(digits), digits.length) ?? Number(digits);
      if (item.suffix && !item.name.startsWith("TZ")) {
        this.#skipCharacter();
        this.#skipCharacter();
      }
    }
    this.#surplus = 0;
    this.#skipSpaces();
  }

  /** A minus may have been passed as a separator. */
  #readSign(): void {
    const isSigned = /[+-]/.test(this.#text.charAt(this.#at));
    if (isSigned) this.#at++;
    if ((isSigned || this.#surplus > 0) && this.#text[this.#at - 1] === "-") this.offsetSign = -1;
  }

  /** The word's place, from 1. */
  #readWord(choices: readonly string[]): number {
    const ahead = this.#text.slice(this.#at, this.#at + 9).toLowerCase();
    const word = choices.find((choice) => ahead.startsWith(choice)) ?? invalidTime();
    this.#at += word.length;
    return choices.indexOf(word) + 1;
  }

  #readDigits(count: number | undefined): string {
    const [digits] =
      /^\d+/.exec(this.#text.slice(this.#at, this.#at + (count ?? 10))) ?? invalidTime();
    if (count === undefined ? digits.length > 9 : digits.length < count) invalidTime();
    this.#at += digits.length;
    return digits;
  }
}

const itemsOf = memoized(templateItems);

/** Reads a text by a format. `offset` is in seconds, if the text has one. */
export function scanMoment(text: string, format: string): Moment & { offset: number | undefined } {
  const { parts, offsetSign, isTwelveHours } = new Scanner(text, itemsOf(format));
  const { year = 0, month, day, minute = 0, second = 0, micros = 0 } = parts;
  const { offsetHours = 0, offsetMinutes = 0 } = parts;
  let { hour = 0 } = parts;
  if (isTwelveHours) {
    hour = hour < 1 || hour > 12 ? invalidTime() : (hour % 12) + (parts.half === 2 ? 12 : 0);
  }
  if (hour > 23 || minute > 59 || second > 59 || micros >= microsPerSecond) invalidTime();
  if (offsetHours > 15 || offsetMinutes > 59) invalidTime();
  const hasOffset = (parts.offsetHours ?? parts.offsetMinutes) !== undefined;
  return {
    // PostgreSQL takes a month or day of zero for a missing one.
    days: checkedDayNumber(year, month || 1, day || 1),
    micros: (hour * 3600 + minute * 60 + second) * microsPerSecond + micros,
    offset: hasOffset ? offsetSign * (offsetHours * 3600 + offsetMinutes * 60) : undefined,
  };
}
