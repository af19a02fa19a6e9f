export type DayOrder = "day first" | "month first";

const months = [
  "january",
  "february",
  "march",
  "april",
  "may",
  "june",
  "july",
  "august",
  "september",
  "october",
  "november",
  "december",
];

const yearFirst = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$|^(\d{4})(\d\d)(\d\d)$/;
const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})$/;
const dayThenName = /^(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})\.?,?[ -](\d{4})$/i;
const nameThenDay = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i;
const timePattern =
  /(?:T|,? )(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

function iso(year = "", month = "", day = ""): string {
  return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
}

function monthNumber(name = ""): string {
  return String(months.findIndex((month) => month.startsWith(name.toLowerCase())) + 1);
}

function dayPart(text: string): string {
  return text
    .trim()
    .replace(timePattern, "")
    .replace(/^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, "");
}

/** Returns each order that is the only possible one for some text. Dots always mean day first. */
export function ordersShownBy(texts: Iterable<string>): DayOrder[] {
  const orders = new Set<DayOrder>();
  for (const text of texts) {
    const [, first, separator, second] = yearLast.exec(dayPart(text)) ?? [];
    if (Number(second) > 12) orders.add("month first");
    else if (Number(first) > 12 || separator === ".") orders.add("day first");
  }
  return [...orders];
}

/** Returns whether the text, like `03/04/2026`, means a different day in each order. */
export function isAmbiguousDate(text: string): boolean {
  const [, first, , second] = yearLast.exec(dayPart(text)) ?? [];
  return Number(first) <= 12 && Number(second) <= 12 && Number(first) !== Number(second);
}

function parseDay(text: string, order: DayOrder): string | undefined {
  const ordered = yearFirst.exec(text)?.slice(1).filter(Boolean);
  if (ordered) return iso(...ordered);
  const numeric = yearLast.exec(text);
  if (numeric) {
    const [, first, , second, year] = numeric;
    const dayFirst = Number(first) > 12 || (order === "day first" && Number(second) <= 12);
    return dayFirst ? iso(year, second, first) : iso(year, first, second);
  }
  const british = dayThenName.exec(text);
  if (british) return iso(british[3], monthNumber(british[2]), british[1]);
  const american = nameThenDay.exec(text);
  return american ? iso(american[3], monthNumber(american[1]), american[2]) : undefined;
}

export interface DateTimeParts {
  readonly day: string;
  /** The time, or midnight if the text has none. */
  readonly time: string;
  /** The UTC offset, or an empty string if the text has none. */
  readonly offset: string;
}

/**
 * Parses a date or time into ISO parts. It accepts any format that is unambiguous given `order`.
 */
export function parseDateTime(text: string, order: DayOrder): DateTimeParts | undefined {
  const day = parseDay(dayPart(text), order);
  if (day === undefined) return undefined;
  const [, hours = "0", minutes = "00", seconds = ":00", meridiem, zone = ""] =
    timePattern.exec(text.trim()) ?? [];
  if (meridiem && Number(hours) > 12) return undefined;
  const hour = meridiem
    ? (Number(hours) % 12) + (meridiem.toLowerCase() === "pm" ? 12 : 0)
    : Number(hours);
  const offset = /\d/.test(zone)
    ? `${zone.slice(0, 3)}:${zone.slice(3).replace(":", "") || "00"}`
    : zone && "Z";
  return {
    day,
    time: `${String(hour).padStart(2, "0")}:${minutes}${seconds.replace(",", ".")}`,
    offset,
  };
}
