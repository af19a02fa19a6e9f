import { readInterval, writeInterval } from "../values/interval.js";
import {
  pad,
  readMoment,
  readTime,
  writeDate,
  writeInstant,
  writeTime,
  writeTimestamp,
  type Moment,
} from "../values/moment.js";
import { parseInterval } from "../values/parse-interval.js";
import { parseDate, parseInstant, parseTime, parseTimestamp } from "../values/parse-moment.js";
import { addToTime } from "../values/time-arithmetic.js";
import { isUtc, isZoneName, shift, zoneNamed } from "../values/zone.js";
import { cast, scalar, type Environment, type ScalarFunction } from "./define.js";

const isTotal = true;
const isImplicit = true;

/** In any other zone, the first or the last hours of the calendar fall outside it. */
const isTotalFor = ({ timeZone }: Environment) => isUtc(timeZone);

export function checkZone(name: string | undefined): string | undefined {
  if (name === undefined || isZoneName(name)) return undefined;
  return "The time zone must be 'UTC' or an IANA name such as 'Europe/Oslo'.";
}

const local = (instant: string, zone: string): Moment =>
  zoneNamed(zone).toLocal(readMoment(instant));

const instantIn = (zone: string, text: string) =>
  writeInstant(zoneNamed(zone).toInstant(readMoment(text)));

function toInstant(this: Environment, text: string): string {
  return instantIn(this.timeZone, text);
}

/** Such as `2026-03-01 10:30:00+01`. The offset has minutes and seconds only if it needs them. */
function instantText(this: Environment, text: string): string {
  const instant = readMoment(text);
  const offset = zoneNamed(this.timeZone).offsetAt(instant);
  const { days, micros } = shift(instant, offset);
  const size = Math.abs(offset);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  const digits = parts
    .map((part) => pad(part))
    .join(":")
    .replace(/(?::00)+$/, "");
  return `${writeDate(days)} ${writeTime(micros)}${offset < 0 ? "-" : "+"}${digits}`;
}

export const timeCasts: ScalarFunction[] = [
  cast("date", "timestamp", (date) => `${date}T00:00:00`, { isImplicit, isTotal }),
  cast("date", "timestamptz", toInstant, { isImplicit, isTotalFor }),
  cast("timestamp", "timestamptz", toInstant, { isImplicit, isTotalFor }),
  cast("timestamp", "date", (text) => text.slice(0, 10), { isTotal }),
  cast("timestamp", "time", (text) => text.slice(11), { isTotal }),
  cast(
    "timestamptz",
    "date",
    function (text) {
      return writeDate(local(text, this.timeZone).days);
    },
    { isTotalFor },
  ),
  cast(
    "timestamptz",
    "timestamp",
    function (text) {
      return writeTimestamp(local(text, this.timeZone));
    },
    { isTotalFor },
  ),
  cast(
    "timestamptz",
    "time",
    function (text) {
      return writeTime(local(text, this.timeZone).micros);
    },
    { isTotal },
  ),
  cast(
    "time",
    "interval",
    (time) => writeInterval({ months: 0, days: 0, micros: BigInt(readTime(time)) }),
    { isTotal },
  ),
  cast("interval", "time", (span) => writeTime(addToTime(0, readInterval(span).micros))),

  cast("date", "text", (date) => date, { isTotal }),
  cast("time", "text", (time) => time, { isTotal }),
  cast("timestamp", "text", (text) => text.replace("T", " "), { isTotal }),
  cast("timestamptz", "text", instantText, { isTotalFor }),
  cast("interval", "text", (span) => span, { isTotal }),

  cast("text", "date", (text) => writeDate(parseDate(text))),
  cast("text", "time", (text) => writeTime(parseTime(text))),
  cast("text", "timestamp", (text) => writeTimestamp(parseTimestamp(text))),
  cast("text", "timestamptz", function (text) {
    return writeInstant(parseInstant(text, zoneNamed(this.timeZone)));
  }),
  cast("text", "interval", (text) => writeInterval(parseInterval(text))),

  scalar(
    "timezone",
    ["text", "timestamptz"],
    "timestamp",
    (zone, text) => writeTimestamp(local(text, zone)),
    { literals: [0], check: checkZone },
  ),
  scalar("timezone", ["text", "timestamp"], "timestamptz", instantIn, {
    literals: [0],
    check: checkZone,
  }),
];
