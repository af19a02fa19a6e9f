import { invalidTime } from "../values/calendar.js";
import { int64 } from "../values/integer.js";
import { readInterval, writeInterval } from "../values/interval.js";
import {
  epochMicroseconds,
  readMoment,
  readTime,
  writeInstant,
  writeTimestamp,
} from "../values/moment.js";
import {
  dateFields,
  instantFields,
  intervalEpoch,
  intervalFields,
  timeFields,
  timestampFields,
  type Fields,
} from "../values/time-fields.js";
import { instantParts, localParts } from "../values/time-parts.js";
import { unitNamed } from "../values/time-units.js";
import { intervalTruncations, momentTruncations } from "../values/truncate.js";
import { isUtc, utc, zoneNamed } from "../values/zone.js";
import { scalar, type Environment, type ScalarFunction } from "./define.js";
import { checkZone } from "./time-casts.js";

type TimeType = "date" | "time" | "timestamp" | "timestamptz" | "interval";

/** The options of a function whose first argument names one of `units`. */
function unitOptions(units: object, type: TimeType) {
  const check = (unit: string | undefined) =>
    unit === undefined || Object.hasOwn(units, unitNamed(unit))
      ? undefined
      : `For the type ${type}, the unit must be one of ${Object.keys(units).join(", ")}.`;
  return { literals: [0], check };
}

const pick = <Entry>(units: Readonly<Record<string, Entry>>, unit: string): Entry =>
  units[unitNamed(unit)] ?? invalidTime();

function fieldFunctions<Source>(
  type: TimeType,
  read: (text: string, environment: Environment) => Source,
  fields: Fields<Source>,
  floatFields = fields,
): ScalarFunction[] {
  return [
    scalar(
      "extract",
      ["text", type],
      "numeric",
      function (unit, text) {
        return pick(fields, unit).exact(read(text, this));
      },
      { ...unitOptions(fields, type), isTotal: true, sql: "pg_catalog.extract($1, $2)" },
    ),
    scalar(
      "date_part",
      ["text", type],
      "float",
      function (unit, text) {
        return pick(floatFields, unit).float(read(text, this));
      },
      { ...unitOptions(floatFields, type), isTotal: true },
    ),
  ];
}

const readParts = (text: string) => localParts(readMoment(text));

const truncateInstant = (unit: string, text: string, zone: string) =>
  writeInstant(pick(momentTruncations, unit)(readMoment(text), zoneNamed(zone)));

/** The first decade starts before the year 1. */
const staysInCalendar = (unit: string | undefined) =>
  unit !== undefined && unitNamed(unit) !== "decade";

const instantUnit = unitOptions(momentTruncations, "timestamptz");

const epochOptions = { sql: "(extract(epoch from $1) * 1000000)::int8" };

export const timeFieldFunctions: ScalarFunction[] = [
  // PostgreSQL's `date_part` takes a date for its midnight, and its `extract` does not.
  ...fieldFunctions("date", readParts, dateFields, timestampFields),
  ...fieldFunctions("time", (text) => localParts({ days: 0, micros: readTime(text) }), timeFields),
  ...fieldFunctions("timestamp", readParts, timestampFields),
  ...fieldFunctions(
    "timestamptz",
    (text, { timeZone }) => instantParts(readMoment(text), zoneNamed(timeZone)),
    instantFields,
  ),
  ...fieldFunctions("interval", readInterval, intervalFields),

  scalar(
    "date_trunc",
    ["text", "timestamp"],
    "timestamp",
    (unit, text) => writeTimestamp(pick(momentTruncations, unit)(readMoment(text), utc)),
    {
      ...unitOptions(momentTruncations, "timestamp"),
      isTotalFor: (_, unit) => staysInCalendar(unit),
    },
  ),
  scalar(
    "date_trunc",
    ["text", "timestamptz"],
    "timestamptz",
    function (unit, text) {
      return truncateInstant(unit, text, this.timeZone);
    },
    {
      ...instantUnit,
      isTotalFor: ({ timeZone }, unit) => isUtc(timeZone) && staysInCalendar(unit),
    },
  ),
  scalar("date_trunc", ["text", "timestamptz", "text"], "timestamptz", truncateInstant, {
    literals: [0, 2],
    check: (unit, _, zone) => instantUnit.check(unit) ?? checkZone(zone),
  }),
  scalar(
    "date_trunc",
    ["text", "interval"],
    "interval",
    (unit, text) => writeInterval(pick(intervalTruncations, unit)(readInterval(text))),
    { ...unitOptions(intervalTruncations, "interval"), isTotal: true },
  ),

  ...(["date", "timestamp", "timestamptz"] as const).map((type) =>
    scalar(
      "_epoch_microseconds",
      [type],
      "bigint",
      (text) => epochMicroseconds(readMoment(text)),
      epochOptions,
    ),
  ),
  scalar(
    "_epoch_microseconds",
    ["interval"],
    "bigint",
    (text) => int64(intervalEpoch(readInterval(text))),
    epochOptions,
  ),
];
