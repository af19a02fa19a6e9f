import {
  formatInterval,
  formatMoment,
  intervalPatterns,
  momentPatterns,
} from "../values/format-time.js";
import { readInterval } from "../values/interval.js";
import { readMoment, writeDate, writeInstant } from "../values/moment.js";
import { scanMoment, scannedParts, scanPatterns } from "../values/scan-time.js";
import { instantParts, intervalParts, localParts } from "../values/time-parts.js";
import { unsupportedPattern } from "../values/time-template.js";
import { shift, zoneNamed } from "../values/zone.js";
import { scalar, type ScalarFunction } from "./define.js";

/** It bounds the result's length, which `to_char` needs to be total. */
const maxFormatLength = 1000;

function checkPatterns(format: string, patterns: object): string | undefined {
  if (format.length > maxFormatLength) return `A format has at most ${maxFormatLength} characters.`;
  const pattern = unsupportedPattern(format, patterns);
  return (
    pattern &&
    `The pattern ${pattern} is not supported here. Use ${Object.keys(patterns).join(", ")}, with FM or TH, and put other text in double quotes.`
  );
}

const writing = (patterns: object) => ({
  isTotal: true,
  mayGiveNull: true,
  literals: [1],
  check: (_?: string, format = "") => checkPatterns(format, patterns),
});

function checkParts(format: string): string | undefined {
  const parts = scannedParts(format);
  if (!parts.includes("year"))
    return "The format needs a year, as in to_date('2000 ' || x, 'YYYY Month').";
  return new Set(parts).size < parts.length
    ? "The format may give each part only once."
    : undefined;
}

const reading = {
  literals: [1],
  check: (_?: string, format?: string) =>
    format === undefined ? undefined : (checkPatterns(format, scanPatterns) ?? checkParts(format)),
};

export const timeFormatFunctions: ScalarFunction[] = [
  scalar(
    "to_char",
    ["timestamp", "text"],
    "text",
    (text, format) => formatMoment(localParts(readMoment(text)), format),
    writing(momentPatterns),
  ),
  scalar(
    "to_char",
    ["timestamptz", "text"],
    "text",
    function (text, format) {
      return formatMoment(instantParts(readMoment(text), zoneNamed(this.timeZone)), format);
    },
    writing(momentPatterns),
  ),
  scalar(
    "to_char",
    ["interval", "text"],
    "text",
    (text, format) => formatInterval(intervalParts(readInterval(text)), format),
    writing(intervalPatterns),
  ),
  scalar(
    "to_date",
    ["text", "text"],
    "date",
    (text, format) => writeDate(scanMoment(text, format).days),
    reading,
  ),
  scalar(
    "to_timestamp",
    ["text", "text"],
    "timestamptz",
    function (text, format) {
      const local = scanMoment(text, format);
      return writeInstant(
        local.offset === undefined
          ? zoneNamed(this.timeZone).toInstant(local)
          : shift(local, -local.offset),
      );
    },
    reading,
  ),
];
