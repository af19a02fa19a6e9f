import { type Interval, lengthOf, readInterval } from "../../../sql/values/interval.js";
import type { Site, Writer, Writers } from "./call.js";
import { asDouble, quotient } from "./numbers.js";

// MySQL has no values of an interval type. So one is a decimal: its length in microseconds, and
// then 11 digits each for its months and its days. Such numbers add up and sort as intervals do.

const partSize = 10n ** 11n;
const lengthSize = partSize * partSize;
const dayMicros = 86_400_000_000n;

/** The SQL of an interval's parts. One that is known to be zero is `0`. */
export type Parts = Readonly<Record<keyof Interval, string>>;

export function packed(span: Interval): bigint {
  return lengthOf(span) * lengthSize + BigInt(span.months) * partSize + BigInt(span.days);
}

export function unpacked(value: bigint): Interval {
  const signedPart = (number: bigint) =>
    ((((number + partSize / 2n) % partSize) + partSize) % partSize) - partSize / 2n;
  const days = signedPart(value);
  const months = signedPart((value - days) / partSize);
  const length = (value - days - months * partSize) / lengthSize;
  return {
    months: Number(months),
    days: Number(days),
    micros: length - (months * 30n + days) * dayMicros,
  };
}

export const asWhole = (value: string) => `cast(${value} as decimal(50))`;

export function pack({ months = "0", days = "0", micros = "0" }: Partial<Parts>): string {
  const units = [
    [months, 30n * dayMicros * lengthSize + partSize],
    [days, dayMicros * lengthSize + 1n],
    [micros, lengthSize],
  ] as const;
  const terms = units.flatMap(([count, unit]) =>
    count === "0" ? [] : `cast(${count} as decimal(20)) * ${unit}`,
  );
  return asWhole(terms.join(" + ") || "0");
}

/** Keeps the remainders positive. */
const bias = 10n ** 50n + lengthSize / 2n + partSize / 2n;

export const lengthIn = (value: string) =>
  `floor((${value} + ${lengthSize / 2n}) * 0.${"1".padStart(22, "0")})`;

export function partsOf(value: string, known?: unknown): Parts {
  if (typeof known === "string") {
    const { months, days, micros } = readInterval(known);
    return { months: String(months), days: String(days), micros: String(micros) };
  }
  const months = `(mod(${value} + ${bias}, ${lengthSize}) div ${partSize} - ${partSize / 2n})`;
  const days = `(mod(${value} + ${bias}, ${partSize}) div 1 - ${partSize / 2n})`;
  const micros = `((${lengthIn(value)} - cast(${months} * 30 + ${days} as decimal(20)) * ${dayMicros}) div 1)`;
  return { months, days, micros };
}

export const partsAt = (site: Site, value: string, at: number) => partsOf(value, site.literals[at]);

/** Makes days of each 24 hours. */
export function ofMicros(micros: string, months = "0"): string {
  // Each whole day is in the length already, so only its count is added.
  return asWhole(`${pack({ months, micros })} + (${micros}) div ${dayMicros}`);
}

/** Fractions of months spill into days, and those of days into the time. */
function scaled({ months, days, micros }: Parts, scale: (part: string) => string): string {
  const whole = (value: string) => `truncate(${value}, 0)`;
  const fraction = (part: string) => (part === "0" ? "0e0" : `mod(${scale(part)}, 1)`);
  const spiltDays = months === "0" ? "0e0" : `round(${fraction(months)} * 30, 6)`;
  const seconds = `round((${fraction(days)} + mod(${spiltDays}, 1)) * 86400, 6)`;
  return pack({
    months: months === "0" ? "0" : whole(scale(months)),
    days: `${whole(scale(days))} + ${whole(`${seconds} / 86400`)} + ${whole(spiltDays)}`,
    micros: `round(${scale(micros)} + mod(${seconds}, 86400) * 1e6)`,
  });
}

export const divided = (span: Parts, divisor: string) =>
  scaled(span, (it) => `(${asDouble(it)} / ${divisor})`);

const times = (at: 0 | 1): Writer =>
  function (a, b) {
    const [span, factor] = at === 0 ? [a, b] : [b, a];
    return scaled(partsAt(this, span, at), (it) => `(${asDouble(it)} * ${factor})`);
  };

function justifiedDays(days: string, micros: string): string {
  return pack({ months: `(${days}) div 30`, days: `mod(${days}, 30)`, micros });
}

const seconds = (micros: string) => `(mod(${micros}, 60000000) * 0.000001)`;

const years = (size: number) => (span: Parts) => `(${span.months} div ${12 * size})`;

export const intervalFields: Readonly<Record<string, (span: Parts, value: string) => string>> = {
  year: years(1),
  decade: years(10),
  century: years(100),
  millennium: years(1000),
  quarter: ({ months }) => `(mod(${months}, 12) div 3 + 1)`,
  month: ({ months }) => `mod(${months}, 12)`,
  day: ({ days }) => days,
  hour: ({ micros }) => `(${micros} div 3600000000)`,
  minute: ({ micros }) => `mod(${micros} div 60000000, 60)`,
  second: ({ micros }) => seconds(micros),
  millisecond: ({ micros }) => `(mod(${micros}, 60000000) * 0.001)`,
  microsecond: ({ micros }) => `mod(${micros}, 60000000)`,
  epoch: (span, value) => `(${epochMicros(span, value)} * 0.000001)`,
};

/** Unlike in a comparison, a year has 365.25 days here. */
export const epochMicros = ({ months }: Parts, value: string) =>
  `(${lengthIn(value)} + (${months} div 12) * ${(dayMicros * 21n) / 4n})`;

const keepMicros = (size: number) => (span: Parts) =>
  pack({ ...span, micros: `${span.micros} div ${size} * ${size}` });

const keepMonths = (size: number) => (span: Parts) =>
  pack({ months: `${span.months} div ${size} * ${size}` });

export const intervalTruncations: Readonly<Record<string, (span: Parts) => string>> = {
  microsecond: pack,
  millisecond: keepMicros(1e3),
  second: keepMicros(1e6),
  minute: keepMicros(6e7),
  hour: keepMicros(3.6e9),
  day: (span) => pack({ ...span, micros: "0" }),
  month: keepMonths(1),
  quarter: keepMonths(3),
  year: keepMonths(12),
  decade: keepMonths(120),
  century: keepMonths(1200),
  millennium: keepMonths(12_000),
};

/** As `writeInterval` does it: a positive part has a sign only after a negative one. */
function intervalText(value: string): string {
  const { months, days, micros } = partsOf(value);
  const counted = (count: string, unit: string, isAfterNegative = "false") =>
    `if(${count} = 0, null, concat(if(${count} > 0 and ${isAfterNegative}, '+', ''), ${count}, ' ${unit}', if(${count} = 1, '', 's')))`;
  const hours = `abs(${micros}) div 3600000000`;
  const rest = `time_format(sec_to_time(${quotient(`mod(abs(${micros}), 3600000000)`, "1000000")}), ':%i:%s.%f')`;
  const sign = `if(${micros} < 0, '-', if(${days} < 0 or ${days} = 0 and ${months} < 0, '+', ''))`;
  const clock = `concat(${sign}, if(${hours} < 10, '0', ''), ${hours}, trim(trailing '.' from trim(trailing '0' from ${rest})))`;
  const parts = [
    counted(`(${months} div 12)`, "year"),
    counted(`mod(${months}, 12)`, "mon"),
    counted(days, "day", `${months} < 0`),
    `if(${micros} = 0 and ${value} <> 0, null, ${clock})`,
  ];
  return `if(${value} is null, null, concat_ws(' ', ${parts.join(", ")}))`;
}

export const intervalWriters: Writers = {
  "+(interval,interval)": (a, b) => `(${a} + ${b})`,
  "-(interval,interval)": (a, b) => `(${a} - ${b})`,
  "-(interval)": (a) => `(- ${a})`,
  "*(interval,float)": times(0),
  "*(float,interval)": times(1),
  "/(interval,float)"(span, divisor) {
    return divided(partsAt(this, span, 0), divisor);
  },
  "interval::text": intervalText,
  justify_hours(value) {
    const { months } = partsOf(value);
    return ofMicros(`(${lengthIn(value)} - ${months} * ${30n * dayMicros})`, months);
  },
  justify_days(value) {
    const { months, days, micros } = partsOf(value);
    return justifiedDays(`${months} * 30 + ${days}`, micros);
  },
  justify_interval: (value) =>
    justifiedDays(`${lengthIn(value)} div ${dayMicros}`, `mod(${lengthIn(value)}, ${dayMicros})`),
  make_interval: (y, months, weeks, days, hours, minutes, s) =>
    pack({
      months: `${y} * 12 + ${months}`,
      days: `${weeks} * 7 + ${days}`,
      micros: `(${hours} * 60 + ${minutes}) * 60000000 + cast(round(${s} * 1e6) as decimal(20))`,
    }),
};
