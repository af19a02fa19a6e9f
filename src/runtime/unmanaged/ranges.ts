import { sql } from "kysely";
import type { Sql } from "../query/database.js";
import type { Dialect } from "../query/dialect.js";
import { hole, template } from "../query/template.js";
import type { Bounds, IndexRanges } from "../query/unmanaged-column.js";
import { type Field, isInstant } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import {
  type EpochFormat,
  epochFormatOf,
  coerce,
  milliseconds,
  type StoredValue,
} from "./coerce.js";
import { instantOf } from "./stored-format.js";

/** The first column of an index, with the engine-specific SQL for it. */
export interface IndexedColumn {
  readonly dialect: Dialect;
  /** The table's name in SQL. */
  readonly quoted: string;
  readonly name: string;
  readonly isAmong: IndexRanges["isAmong"];
  /** Whether the database treats a value that it returned as a number. */
  isNumber(stored: StoredValue): boolean;
}

export interface IsoColumn extends IndexedColumn {
  /** Whether a value is a text that starts like a pattern, in which 9 is any digit. */
  startsLike(value: Sql, pattern: string): Sql;
  /** A quick test that lets every time within the bounds pass, to spare the exact one most rows. */
  readonly near?: ((column: Sql, bounds: Bounds) => Sql) | undefined;
  /** Present if its values are days without a time. It tests for one of some values, through the index. */
  readonly isAmongDays?: IndexRanges["isAmong"] | undefined;
}

const dayMs = 86_400_000;
const maxFewDays = 400;
const value = sql`_mcpgen_walk.value`;
const scanned = ({ quoted, name }: IndexedColumn) => ({
  from: sql`${sql.raw(quoted)} as _mcpgen_scan`,
  column: sql.id("_mcpgen_scan", name),
});

/**
 * Steps through an index from one distinct value to the next. `end` is null for a stray. For any
 * other value it is the end of a range that the scan can skip.
 */
function skipScan(indexed: IndexedColumn, end: Sql, more: Sql = sql``): Sql {
  const { from, column } = scanned(indexed);
  const first = (test: Sql) =>
    sql`(select ${column} from ${from} where ${column} ${test} order by ${column} limit 1)`;
  return sql`with recursive _mcpgen_walk (value) as (
      select ${first(sql`is not null`)}
      union all
      select case when ${end} is null then ${first(sql`> ${value}`)} else ${first(sql`> ${end}`)} end
      from _mcpgen_walk where ${value} is not null
    )
    select _mcpgen_stray.value
    from (select ${value} from _mcpgen_walk where ${value} is not null and ${end} is null ${more}) as _mcpgen_stray
    where ${hole(0)}`;
}

const stray = sql`_mcpgen_stray.value`;

/** Selects each value from the first hole to the second that passes the third, with one seek for each. */
function distinctBetween(indexed: IndexedColumn): Sql {
  const { from, column } = scanned(indexed);
  const next = (test: Sql) =>
    sql`(select ${column} from ${from} where ${column} ${test} and ${column} <= ${hole(1)} order by ${column} limit 1)`;
  return sql`with recursive _mcpgen_day (value) as (
      select ${next(sql`>= ${hole(0)}`)}
      union all
      select ${next(sql`> _mcpgen_day.value`)} from _mcpgen_day where value is not null
    )
    select value from _mcpgen_day where ${hole(2)}`;
}

/** The gaps within a month where days without a leading zero, such as 2026-03-1, sort. */
const gapsInMonth = [
  ["-09~", "-10"],
  ["-19~", "-20"],
  ["-29~", "-30"],
  ["-31~", "~"],
] as const;

/**
 * Returns the ranges for texts that start with a day, such as 2026-03-01. Nothing else is assumed,
 * so the window covers whole days, plus one day on each side if an offset may move a time.
 */
export function isoRanges(field: Field, indexed: IsoColumn): IndexRanges {
  const marginDays = isInstant(field) ? 1 : 0;
  const days = ({ low, high }: Bounds) => [shiftDay(low, -marginDays), shiftDay(high, marginDays)];
  const [year, rest] = [sql`substr(${value}, 1, 4)`, sql`substr(${value}, 5)`];
  // A month without its leading zero sorts after September or December, and 30 February is a stray
  // too.
  const february = sql`case when cast(${year} as integer) % 4 = 0 then '-02-29~' else '-02-28~' end`;
  const end = sql`(case when ${indexed.startsLike(value, "9999-")} then ${year} || case
    when ${rest} between '-10-01' and '-12-31~' then '-12-31~'
    when ${rest} between '-03-01' and '-09-30~' then '-09-30~'
    when ${rest} between '-01-01' and ${february} then ${february} end end)`;
  const { from, column } = scanned(indexed);
  // In months other than the first and the last, the window either covers these gaps or does not
  // need them.
  const gaps = [1, 2].flatMap((month) =>
    gapsInMonth.map(([after, before]) => {
      const edge = (suffix: string) =>
        sql`${indexed.dialect.asText(hole(month))} || ${sql.lit(suffix)}`;
      return sql`union all select ${column} from ${from} where ${column} > ${edge(after)} and ${column} < ${edge(before)}`;
    }),
  );
  const allStrays = template(indexed.dialect, skipScan(indexed, end, sql.join(gaps, sql` `)));
  const strays: IndexRanges["strays"] = (bounds, test) => {
    const [first = null, last = null] = days(bounds).map((day) => day?.slice(0, 7));
    return allStrays(test(stray), first, last === first ? null : last);
  };
  const inWindow = template(indexed.dialect, distinctBetween(indexed));
  return {
    amongFew(stored, bounds, test) {
      const [first = "", last = ""] = days(bounds);
      const isFew = Date.parse(last) - Date.parse(first) <= maxFewDays * dayMs;
      if (!isFew || !indexed.isAmongDays) return undefined;
      const regular = inWindow(first, `${last}~`, test(sql`_mcpgen_day.value`));
      return indexed.isAmongDays(
        stored,
        sql`select * from (${regular}) union all select * from (${strays(bounds, test)})`,
      );
    },
    window(stored, bounds) {
      const [first, last] = days(bounds);
      return [
        ...(first === undefined ? [] : [sql`${stored} >= ${first}`]),
        ...(last === undefined ? [] : [sql`${stored} <= ${`${last}~`}`]),
        ...(indexed.near && (first ?? last) ? [indexed.near(stored, bounds)] : []),
      ];
    },
    extent: (stored) => sql`${stored} >= '0001-' and ${stored} <= '9999-12-31~'`,
    regular: (stored) => indexed.startsLike(stored, "9999-99-99"),
    isRegular: (stored) => typeof stored === "string" && /^\d{4}-\d\d-\d\d/.test(stored),
    strays,
    coerce: (stored) => coerce(field, stored),
    isAmong: indexed.isAmong,
  };
}

function shiftDay(time: Json | undefined, days: number): string | undefined {
  if (time === undefined) return undefined;
  const day = textOf(time).slice(0, 10);
  const moved = new Date(Date.parse(day) + days * dayMs).toISOString();
  return /^\d/.test(moved) ? moved.slice(0, 10) : day;
}

/**
 * Returns the ranges for numbers from `from` to `to`. `edge` gives a bound, on one side, for every
 * stored number that coerces to a value.
 */
function rangesBetween(
  field: Field,
  indexed: IndexedColumn,
  { from, to }: { from: number; to: number },
  edge: (coerced: Json, side: -1 | 1) => Sql,
): IndexRanges {
  const extent = (stored: Sql) =>
    sql`${stored} >= ${sql.lit(from)} and ${stored} <= ${sql.lit(to)}`;
  const strays = template(
    indexed.dialect,
    skipScan(indexed, sql`(case when ${extent(value)} then ${sql.lit(to)} end)`),
  );
  return {
    window: (stored, { low, high }) => [
      ...(low === undefined ? [] : [sql`${stored} >= ${edge(low, -1)}`]),
      ...(high === undefined ? [] : [sql`${stored} <= ${edge(high, 1)}`]),
    ],
    extent,
    regular: () => sql`true`,
    isRegular: (stored) =>
      indexed.isNumber(stored) && Number(stored) >= from && Number(stored) <= to,
    strays: (_, test) => strays(test(stray)),
    coerce: (stored) => coerce(field, stored),
    isAmong: indexed.isAmong,
  };
}

/** Returns the ranges for numeric times, such as Unix seconds. */
export function epochRanges(
  field: Field,
  indexed: IndexedColumn,
  format: EpochFormat,
): IndexRanges {
  const { from, to, unitMs, epoch } = format;
  return rangesBetween(field, indexed, { from, to: to - 1 }, (time, side) => {
    const start = Date.parse(instantOf(time));
    const ms = start + (side > 0 && field.type === "date" ? dayMs : 0) + 2 * side;
    const count = (side > 0 ? Math.ceil : Math.floor)(ms / unitMs + epoch);
    return indexed.dialect.asBigint(sql.val(BigInt(count)));
  });
}

/**
 * Returns the ranges for floating-point numbers, which are read as their shortest decimal text.
 * `error` is their relative precision.
 */
export function floatRanges(field: Field, indexed: IndexedColumn, error: number): IndexRanges {
  const largest = 1e308;
  return rangesBetween(field, indexed, { from: -largest, to: largest }, (coerced, side) => {
    const number = Math.max(-largest, Math.min(largest, Number(coerced)));
    return sql`cast(${number + side * (Math.abs(number) * error + 1e-37)} as double precision)`;
  });
}

/** Returns the time format that most of the samples use. An empty column gets ISO text, unless its field says otherwise. */
export function dominantTimeFormat(
  samples: readonly string[],
  field: Pick<Field, "timeFormat"> = {},
): "iso" | EpochFormat | undefined {
  const formats = samples.map((it) =>
    /^\d{4}-\d\d-\d\d/.test(it) ? "iso" : epochFormatOf(it, field),
  );
  if (formats.length === 0) return field.timeFormat === "unixepoch-ms" ? milliseconds : "iso";
  return formats.find(
    (it) => formats.filter((other) => other === it).length * 2 >= formats.length && it,
  );
}
