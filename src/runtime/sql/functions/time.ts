import {
  justifyDays,
  justifyHours,
  justifyInterval,
  lengthOf,
  readInterval,
  writeInterval,
} from "../values/interval.js";
import { readMoment, writeInstant, writeTimestamp } from "../values/moment.js";
import { age, bin } from "../values/time-arithmetic.js";
import { utc, zoneNamed } from "../values/zone.js";
import { scalar, type ScalarFunction } from "./define.js";
import { timeCasts } from "./time-casts.js";
import { timeConstructors } from "./time-constructors.js";
import { timeFieldFunctions } from "./time-fields.js";
import { timeFormatFunctions } from "./time-formats.js";
import { timeOperators } from "./time-operators.js";

const binOf = (stride: string, source: string, origin: string) =>
  bin(readInterval(stride), readMoment(source), readMoment(origin));

function checkStride(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const stride = readInterval(text);
  if (stride.months !== 0) return "A stride cannot have months or years. Use date_trunc for those.";
  return lengthOf(stride) > 0n ? undefined : "A stride must be longer than zero.";
}

const strideOptions = { literals: [0], check: checkStride };

const justifications = {
  justify_days: justifyDays,
  justify_hours: justifyHours,
  justify_interval: justifyInterval,
};

export const timeFunctions: ScalarFunction[] = [
  ...timeCasts,
  ...timeOperators,
  ...timeFieldFunctions,
  ...timeFormatFunctions,
  ...timeConstructors,
  scalar("age", ["timestamp", "timestamp"], "interval", (end, start) =>
    writeInterval(age(readMoment(end), readMoment(start), utc)),
  ),
  scalar("age", ["timestamptz", "timestamptz"], "interval", function (end, start) {
    return writeInterval(age(readMoment(end), readMoment(start), zoneNamed(this.timeZone)));
  }),
  scalar(
    "date_bin",
    ["interval", "timestamp", "timestamp"],
    "timestamp",
    (...values) => writeTimestamp(binOf(...values)),
    strideOptions,
  ),
  scalar(
    "date_bin",
    ["interval", "timestamptz", "timestamptz"],
    "timestamptz",
    (...values) => writeInstant(binOf(...values)),
    strideOptions,
  ),
  ...Object.entries(justifications).map(([name, justify]) =>
    scalar(name, ["interval"], "interval", (span) => writeInterval(justify(readInterval(span)))),
  ),
];
