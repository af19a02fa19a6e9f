const list = (text) => text.trim().split(/\s*[|\n]\s*/);

export const timeZones = ["UTC", "Europe/Oslo", "America/St_Johns", "Australia/Lord_Howe"];

const localTimes = list(`
  2024-02-29T00:00:00 | 2026-01-31T09:30:00 | 2026-01-31T09:30:00.25 | 2026-03-29T02:30:00 | 2026-10-25T02:30:00
  2027-01-03T23:59:59.999999 | 2020-12-31T12:00:00 | 1999-12-31T23:59:59.5 | 2000-01-01T00:00:00
  1969-12-31T23:59:59.75 | 0001-01-01T00:00:00 | 9999-12-31T23:59:59
`);

export const timePools = {
  date: list(`
    2024-02-29 | 2026-01-31 | 2026-03-29 | 2026-10-25 | 2027-01-03 | 2020-12-31 | 2024-12-30 | 1999-12-31
    2000-01-01 | 1970-01-01 | 0001-01-01 | 9999-12-31
  `),
  time: list("00:00:00 | 09:30:00 | 09:30:00.25 | 12:00:00 | 23:59:59.999999"),
  timestamp: localTimes,
  timestamptz: [
    ...list(
      "2026-03-29T00:59:59.999999Z | 2026-03-29T01:00:00.000000Z | 2026-10-25T00:30:00.000000Z",
    ),
    ...localTimes
      .slice(0, -2)
      .map((it) => `${(it.includes(".") ? it : `${it}.`).padEnd(26, "0")}Z`),
  ],
  interval: list(`
    00:00:00 | 1 mon | 30 days | 1 day | 24:00:00 | -1 days +04:00:00 | 1 year 2 mons | -1 years -2 mons | 00:00:00.000001
    -00:30:00.5 | 1 mon -1 days | 100:00:00 | 11 mons 29 days 23:59:59.5 | 9000 years
  `),
};

const units = list(`
  microseconds | milliseconds | second | minute | hour | day | week | month | quarter | year | decade | century
  millennium | dow | isodow | doy | isoyear | epoch | timezone | timezone_hour | julian | YEARS | mon | days
`);

// Copies of the zone database disagree about Oslo before 1970.
const zones = [
  ...timeZones.filter((it) => !it.endsWith("Oslo")),
  "Europe/Berlin",
  "america/new_york",
];

const formats = list(`
  YYYY-MM-DD | YYYY-MM | HH24:MI:SS | HH12:MI AM | YYYY-"Q"Q | IYYY-"W"IW | Mon YYYY | FMMonth FMDD, YYYY | Day | DY dy | D ID DDD
  MONTH month | YY/MM/DD | DDth | SS.MS | SS.US | YYYYMMDD | WW W | DD.MM.YYYY HH24:MI | Dy, DD Mon
`);

const timeTexts = list(`
  2026-03-01 | 2026-3-1 | 2026-02-30 | 20260301 | 2026-03-01 09:30 | 2026-03-01T09:30:00.25 | 2026-03-01 09:30:00+02
  2026-03-29 02:30 | 2026-03-01T09:30:00Z | 2026-03-01 24:00 | 2026-03-01 09:30:00.1234567 | 09:30 | 9:30:15.5 | 25:00 | x
`);

/** See `candidates`. */
export const timeArguments = {
  ...Object.fromEntries(
    ["extract", "date_part", "date_trunc"].map((it) => [it, { 0: units, 2: zones }]),
  ),
  date_bin: { 0: list("00:15:00 | 1 day | 7 days | 36:00:00") },
  timezone: { 0: zones },
  to_char: { 1: formats },
  ...Object.fromEntries(
    ["to_date(text,text)", "to_timestamp(text,text)"].map((id) => [
      id,
      {
        0: list("2026-03-01 | 2026-02-30 | 01.03.2026 09:30 | Mar 2026 | 26/03/1999 | 2026-03 | x"),
        1: list("YYYY-MM-DD | DD.MM.YYYY HH24:MI | Mon YYYY | YY/MM/DD | YYYY-MM"),
      },
    ]),
  ),
  ...Object.fromEntries(
    ["date", "time", "timestamp", "timestamptz"].map((type) => [`text::${type}`, { 0: timeTexts }]),
  ),
  "text::interval": {
    0: list(`
      1 day | 2 weeks | 1.5 hours | -3 mons | 1 year 2 months 3 days | 01:30 | 1 day 02:00:00 | 90 minutes | 1.5 months
      2 days ago | 30 | 1d 2h | x | 1 fortnight
    `),
  },
  make_date: { 0: [1n, 2024n, 2026n, 9999n, 0n], 1: [0n, 1n, 2n, 12n, 13n], 2: [0n, 1n, 29n, 31n] },
  make_time: { 0: [0n, 9n, 23n, 25n], 1: [0n, 59n, 60n], 2: [0, 0.25, 59.9999995, -1] },
  make_timestamp: {
    0: [2024n, 2026n],
    1: [2n, 12n],
    2: [1n, 29n],
    3: [0n, 23n],
    4: [0n, 59n],
    5: [0, 0.25, 59.5],
  },
  make_interval: {
    ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((at) => [at, [0n, 1n, -2n, 40n]])),
    6: [0, 1.5, -0.000001],
  },
};
