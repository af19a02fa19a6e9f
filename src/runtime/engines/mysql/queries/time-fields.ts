// The parts of a date or a time on some clock, and the starts of its periods.

type Field = (time: string) => string;

export const asTimestamp = (value: string) => `cast(${value} as datetime(6))`;

export const microsBetween = (start: string, end: string) =>
  `timestampdiff(microsecond, ${start}, ${end})`;

export const epoch = asTimestamp("'1970-01-01'");

/** `extract` reads a `time` too, but gives its microseconds behind its seconds. */
const microsOfMinute: Field = (it) => `extract(second_microsecond from ${it})`;

export const microsOfDay: Field = (it) =>
  microsBetween(epoch, `addtime(${epoch}, cast(${it} as time(6)))`);

export const timeFields: Readonly<Record<string, Field>> = {
  year: (it) => `year(${it})`,
  quarter: (it) => `quarter(${it})`,
  month: (it) => `month(${it})`,
  week: (it) => `week(${it}, 3)`,
  day: (it) => `dayofmonth(${it})`,
  dow: (it) => `(dayofweek(${it}) - 1)`,
  isodow: (it) => `(weekday(${it}) + 1)`,
  doy: (it) => `dayofyear(${it})`,
  isoyear: (it) => `(yearweek(${it}, 3) div 100)`,
  decade: (it) => `(year(${it}) div 10)`,
  century: (it) => `((year(${it}) + 99) div 100)`,
  millennium: (it) => `((year(${it}) + 999) div 1000)`,
  julian: (it) => `(to_days(${it}) + 1721060)`,
  hour: (it) => `hour(${it})`,
  minute: (it) => `minute(${it})`,
  second: (it) => `(${microsOfMinute(it)} * 0.000001)`,
  millisecond: (it) => `(${microsOfMinute(it)} * 0.001)`,
  microsecond: microsOfMinute,
};

/** The length of each unit that is shorter than a day, in microseconds. */
export const unitSizes: Readonly<Record<string, number>> = {
  microsecond: 1,
  millisecond: 1e3,
  second: 1e6,
  minute: 6e7,
  hour: 3.6e9,
};

/** `makedate` would take a year below 100 for one of the last century. */
export const firstOfMonth = (year: string, month = "1") =>
  `(${asTimestamp("'2000-01-01'")} + interval ((${year}) - 2000) * 12 + (${month}) - 1 month)`;

const years =
  (size: number, first: number): Field =>
  (it) =>
    firstOfMonth(`(year(${it}) - ${first}) div ${size} * ${size} + ${first}`);

export const periodStarts: Readonly<Record<string, Field>> = {
  day: (it) => asTimestamp(`date(${it})`),
  // The first day of the year 1 was a Monday.
  week: (it) => `(${asTimestamp("'0001-01-01'")} + interval (to_days(${it}) - 366) div 7 * 7 day)`,
  month: (it) => asTimestamp(`date_format(${it}, '%Y-%m-01')`),
  quarter: (it) => firstOfMonth(`year(${it})`, `quarter(${it}) * 3 - 2`),
  year: years(1, 0),
  decade: years(10, 0),
  century: years(100, 1),
  millennium: years(1000, 1),
};
