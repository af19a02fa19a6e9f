import type { Field } from "../values/field.js";

// Regular expressions for the dates that `coerce` reads, for engines that must read them in SQL.

const leapYear = String.raw`\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][48]|[2468]0|[13579][26])00`;
const monthAndDay = String.raw`(?:0?[1-9]|1[0-2])-(?:0?[1-9]|1\d|2[0-8])|(?:0?[13-9]|1[0-2])-(?:29|30)|(?:0?[13578]|1[02])-31`;
const minutes = String.raw`:[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?`;
const timeOfDay = String.raw`(?:[T ](?:[01]?\d|2[0-3])${minutes}| (?:0?\d|1[0-2])${minutes} ?[ap]m(?![a-z])) ?(?:Z|UTC|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?`;

/** A real day with its year first, and perhaps a time. Case is to be ignored. */
export const isoTimePattern = String.raw`^(?:(?!0000)\d{4}-(?:${monthAndDay})|(?:${leapYear})-0?2-29)(?:${timeOfDay})?$`;

const pastTwelve = String.raw`(?:1[3-9]|[23]\d)`;
const sameNumbers = Array.from({ length: 12 }, (_, at) => String.raw`0?${at + 1}\D+0?${at + 1}\D`);

/**
 * For each `dateOrder`, the lookaheads that recognize a day-first and a month-first date that ends
 * in its year.
 */
const starts = {
  dmy: [String.raw`(?!\d+\D+${pastTwelve})`, ""],
  mdy: [`(?=${pastTwelve})`, ""],
  unknown: [
    String.raw`(?=${pastTwelve}|\d+\.(?! ?${pastTwelve})|${sameNumbers.join("|")})`,
    String.raw`(?=\d+\D+${pastTwelve})`,
  ],
} as const;

/** The patterns and replacements that bring any other date into that form, in their order. */
export function dateReorderings({ dateOrder }: Field): (readonly [string, string])[] {
  const [dayFirst, monthFirst] = starts[dateOrder ?? "unknown"];
  const yearLast = String.raw`(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})`;
  return [
    [`^${dayFirst}${yearLast}`, String.raw`\4-\3-\1`],
    [`^${monthFirst}${yearLast}`, String.raw`\4-\1-\3`],
    [String.raw`^(\d{4})[-/.](\d\d?)[-/.]`, String.raw`\1-\2-`],
  ];
}
