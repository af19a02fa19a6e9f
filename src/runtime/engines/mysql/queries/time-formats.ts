import { templateItems, type TemplateItem } from "../../../sql/values/time-template.js";
import { literal } from "../compiler.js";
import { unavailable } from "./call.js";
import { asTimestamp, microsOfDay, timeFields } from "./time-fields.js";

type Item = Extract<TemplateItem, { name: string }>;

/** The patterns that `date_format` and `str_to_date` have too. */
const specifiers: Readonly<Record<string, string>> = {
  YYYY: "%Y",
  YY: "%y",
  MM: "%m",
  DD: "%d",
  DDD: "%j",
  HH24: "%H",
  HH12: "%h",
  HH: "%h",
  MI: "%i",
  SS: "%s",
  US: "%f",
  FF6: "%f",
  IYYY: "%x",
  IW: "%v",
  MONTH: "%M",
  MON: "%b",
  DAY: "%W",
  DY: "%a",
  AM: "%p",
  PM: "%p",
};

const field = (name: string, time: string) => timeFields[name]?.(time) ?? "null";

const lastDigits = (specifier: string, count: number) => (time: string) =>
  `right(date_format(${time}, '${specifier}'), ${count})`;

const fraction = (places: number) => (time: string) =>
  `left(date_format(${time}, '%f'), ${places})`;

const twoDigits = (value: string) => `lpad(${value}, 2, '0')`;
const offsetHours = (offset: string) =>
  `concat(if(${offset} < 0, '-', '+'), ${twoDigits(`abs(${offset}) div 3600`)})`;
const offsetMinutes = (offset: string) => twoDigits(`mod(abs(${offset}) div 60, 60)`);

export const offsetText = (offset: string) =>
  `concat(${offsetHours(offset)}, if(mod(${offset}, 3600) = 0, '', concat(':', ${offsetMinutes(offset)})))`;

const others: Readonly<Record<string, (time: string, offset: string) => string>> = {
  YYY: lastDigits("%Y", 3),
  Y: lastDigits("%Y", 1),
  IYY: lastDigits("%x", 3),
  IY: lastDigits("%x", 2),
  I: lastDigits("%x", 1),
  Q: (it) => field("quarter", it),
  D: (it) => `dayofweek(${it})`,
  ID: (it) => field("isodow", it),
  W: (it) => `((dayofmonth(${it}) + 6) div 7)`,
  WW: (it) => twoDigits(`(dayofyear(${it}) + 6) div 7`),
  IDDD: (it) => `lpad(week(${it}, 3) * 7 + weekday(${it}) - 6, 3, '0')`,
  CC: (it) => twoDigits(field("century", it)),
  J: (it) => field("julian", it),
  MS: fraction(3),
  ...Object.fromEntries([1, 2, 3, 4, 5].map((places) => [`FF${places}`, fraction(places)])),
  SSSS: (it) => `(${microsOfDay(it)} div 1000000)`,
  SSSSS: (it) => `(${microsOfDay(it)} div 1000000)`,
  "A.M.": (it) => `if(hour(${it}) < 12, 'A.M.', 'P.M.')`,
  "P.M.": (it) => `if(hour(${it}) < 12, 'A.M.', 'P.M.')`,
  AD: () => "'AD'",
  BC: () => "'AD'",
  RM: (it) =>
    `elt(month(${it}), 'I', 'II', 'III', 'IV', 'V', 'VI', 'VII', 'VIII', 'IX', 'X', 'XI', 'XII')`,
  TZH: (_, offset) => offsetHours(offset),
  TZM: (_, offset) => offsetMinutes(offset),
  OF: (_, offset) => offsetText(offset),
};

const wordWidths: Readonly<Record<string, number>> = { MONTH: 9, DAY: 9, RM: 4 };
const isWord = (name: string) => /^(?:MON|DAY|DY|[AP]\.?M|AD|BC|RM)/.test(name);
const keepsZeros = (name: string) => /^(?:MS|US|FF|TZ|OF)/.test(name);

function written({ name, spelling, prefix, suffix }: Item, time: string, offset: string): string {
  const specifier = specifiers[name];
  const plain = specifier
    ? `date_format(${time}, '${specifier}')`
    : (others[name]?.(time, offset) ?? unavailable(`pattern ${name}`));
  if (isWord(name)) {
    const cased =
      spelling === name
        ? `upper(${plain})`
        : spelling === name.toLowerCase()
          ? `lower(${plain})`
          : plain;
    return prefix || !wordWidths[name] ? cased : `rpad(${cased}, ${wordWidths[name]}, ' ')`;
  }
  const number = `cast(${plain} as signed)`;
  const digits = prefix && !keepsZeros(name) ? number : plain;
  if (!suffix) return digits;
  const ending = `coalesce(if(mod(${number}, 100) div 10 = 1, null, elt(mod(${number}, 10), 'st', 'nd', 'rd')), 'th')`;
  return `concat(${digits}, ${suffix === "TH" ? `upper(${ending})` : ending})`;
}

/** `to_char`. Neighbouring patterns share one `date_format`, so that the time is computed once for them. */
export function formatTime(time: string, offset: string, format: string): string {
  if (format === "") return "null";
  const parts: string[] = [];
  let run = "";
  const endRun = () => {
    if (run !== "") parts.push(`date_format(${time}, ${literal(run)})`);
    run = "";
  };
  for (const item of templateItems(format)) {
    if (item.name === undefined) run += item.character.replace("%", "%%");
    else if (specifiers[item.name] && !item.prefix && !item.suffix && !isWord(item.name))
      run += specifiers[item.name];
    else {
      endRun();
      parts.push(written(item, time, offset));
    }
  }
  endRun();
  return `concat(${parts.join(", ")})`;
}

/** `to_date` and `to_timestamp`. A text that does not fit gives a warning, which fails the statement. */
export function scanTime(text: string, format: string): string {
  const items = templateItems(format);
  const pieces = items.map((it) =>
    it.name === undefined
      ? it.character.replace("%", "%%")
      : (((it.suffix ?? /^I|^D(?:AY|Y)$/.test(it.name)) ? undefined : specifiers[it.name]) ??
        unavailable(`pattern ${it.spelling} for reading`)),
  );
  const has = (pattern: RegExp) => pieces.some((it) => pattern.test(it));
  // MySQL would leave a missing month or day at zero.
  const missing = has(/^%j/) ? [] : [has(/^%[mMb]/) ? [] : ["%m"], has(/^%d/) ? [] : ["%d"]].flat();
  const whole = `concat('${"1 ".repeat(missing.length)}', ${text})`;
  const time = asTimestamp(
    `str_to_date(${whole}, ${literal([...missing, pieces.join("")].join(" "))})`,
  );
  // A text that ends early leaves zeros, with which nothing can be computed.
  return `(${time} + interval 0 day)`;
}
