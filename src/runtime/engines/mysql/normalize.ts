import { sql } from "kysely";
import type { Sql } from "../../query/database.js";
import { storedType } from "../../schema/layout.js";
import { dateReorderings, isoTimePattern } from "../../unmanaged/text-patterns.js";
import type { Family } from "../../values/field-types.js";
import { familyOf, type Field, isInteger } from "../../values/field.js";
import type { Server } from "./server.js";
import { exactText, fromText } from "./values.js";

// MySQL reads any text as a number, and 'abc' as 0. So a value is converted only where its form says
// that it is one, and no conversion here gives a warning.

export const isExactNumber = (type: string) => /int$|^decimal$/.test(type);
export const isTimeType = (type: string) => ["date", "datetime", "timestamp"].includes(type);
export const isBinaryType = (type: string) => /blob$|binary$/.test(type);

const forms = {
  whole: String.raw`^[+-]?[0-9]{1,27}(?:[.]0*)?\z`,
  number: String.raw`^[+-]?(?:[0-9]{1,27}[.]?[0-9]{0,30}|[.][0-9]{1,30})(?:e[+-]?[0-8])?\z`,
  double: String.raw`^[+-]?(?:[0-9]{1,100}[.]?[0-9]{0,100}|[.][0-9]{1,100})(?:e[+-]?[0-9]{1,2})?\z`,
  uuid: String.raw`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\z`,
};

const matches = (text: Sql, pattern: string) => sql`${text} regexp ${`(?i)${pattern}`}`;

/** A date may have zeros for its parts, and with `ALLOW_INVALID_DATES` a day that its month lacks. */
export const isRealDate = (time: Sql) =>
  sql`(year(${time}) > 0 and month(${time}) > 0 and dayofmonth(${time}) between 1 and case when month(${time}) = 2 then 28 + (mod(year(${time}), 4) = 0 and (mod(year(${time}), 100) > 0 or mod(year(${time}), 400) = 0)) else 30 + mod(month(${time}) + month(${time}) div 8, 2) end)`;

const timeAs = (field: Field, time: Sql) =>
  field.type === "date" ? sql`date(${time})` : sql`cast(${time} as datetime(6))`;

interface Source {
  readonly server: Server;
  /** The column's type, without its size. */
  readonly type: string;
}

/** Converts a column to a field's own type, and an unreadable value to null. */
type Conversion = (field: Field, column: Sql, source: Source) => Sql;

export function textOf(column: Sql, { server, type }: Source): Sql {
  if (type === "float") return exactText(server, shortestDouble(column));
  return exactText(server, type === "bit" ? sql`${column} + 0` : column);
}

const trimmed = (column: Sql, source: Source) => sql`trim(${textOf(column, source)})`;

/** A `float` as the shortest decimal that gives it again. MySQL's own text of one has only six digits. */
function shortestDouble(column: Sql): Sql {
  const exact = sql`cast(${column} as double)`;
  const rounded = (digits: number) =>
    sql`round(${exact}, ${digits - 1} - floor(log10(greatest(abs(${exact}), 1e-60))))`;
  const tries = [6, 7, 8].map(
    (digits) => sql`when cast(${rounded(digits)} as float) = ${column} then ${rounded(digits)}`,
  );
  return sql`cast(case ${sql.join(tries, sql` `)} else ${rounded(9)} end as double)`;
}

const conversions: Record<Family, Conversion> = {
  text: (_, column, source) => textOf(column, source),
  enum: (_, column, source) => textOf(column, source),
  uuid(_, column, source) {
    if (!isBinaryType(source.type)) {
      const text = trimmed(column, source);
      return sql`(case when ${matches(text, forms.uuid)} then lower(concat(${text})) end)`;
    }
    const dashed = [21, 17, 13, 9].reduce(
      (text, at) => sql`insert(${text}, ${at}, 0, '-')`,
      sql`lower(hex(${column}))`,
    );
    return sql`(case when length(${column}) = 16 then ${exactText(source.server, dashed)} end)`;
  },
  number(field, column, source) {
    if (source.type === "float" && field.type === "number") return shortestDouble(column);
    const text = trimmed(column, source);
    if (field.type === "number")
      return sql`(case when ${matches(text, forms.double)} then ${fromText("number", text)} end)`;
    const target = sql.raw(isInteger(field) ? "decimal(27)" : "decimal(65, 30)");
    return sql`(case when ${matches(text, isInteger(field) ? forms.whole : forms.number)} then cast(${text} as ${target}) end)`;
  },
  boolean(_, column, source) {
    if (isExactNumber(source.type) || source.type === "bit")
      return sql`(case ${column} + 0 when 0 then 0 when 1 then 1 end)`;
    const text = sql`lower(concat(${trimmed(column, source)}))`;
    return sql`(case when ${text} in ('true', 't', 'yes', 'y', '1', 'on') then 1 when ${text} in ('false', 'f', 'no', 'n', '0', 'off') then 0 end)`;
  },
  calendar(field, column, source) {
    if (isTimeType(source.type))
      return sql`(case when ${isRealDate(column)} then ${timeAs(field, column)} end)`;
    if (!isExactNumber(source.type))
      return timeInText(field, trimmed(column, source), source.server);
    const micros = field.timeFormat
      ? sql`case when ${column} between -62135596800000 and 253402300799999 then ${column} * 1000 end`
      : sql`case when ${column} >= 1e8 and ${column} < 1e11 then ${column} * 1000000 when ${column} >= 1e11 and ${column} < 1e14 then ${column} * 1000 end`;
    return timeAs(
      field,
      sql`cast('1970-01-01' as datetime(6)) + interval (${micros}) div 1 microsecond`,
    );
  },
  binary: (_, column) => sql`cast(${column} as binary)`,
  document: (_, column, source) => json(column, source),
};

function json(column: Sql, source: Source): Sql {
  const text = textOf(column, source);
  return source.type === "json" ? text : sql`(case when json_valid(${text}) then ${text} end)`;
}

export function normalized(field: Field, column: Sql, source: Source): Sql {
  if (!field.list) return conversions[familyOf(field)](field, column, source);
  const value = json(column, source);
  return sql`(case when left(ltrim(${value}), 1) = '[' then ${value} end)`;
}

function timeInText(field: Field, text: Sql, { isMariaDb }: Server): Sql {
  const replaced = (inner: Sql, pattern: string, replacement: string) =>
    sql`regexp_replace(${inner}, ${`(?i)${pattern}`}, ${isMariaDb ? replacement : replacement.replaceAll("\\", "$")})`;
  const iso = dateReorderings(field).reduce(
    (inner, [pattern, replacement]) => replaced(inner, pattern, replacement),
    text,
  );
  // Without the `concat`, MySQL would cast what `nullif` gives by way of a number.
  const part = (pattern: string) =>
    sql`concat(nullif(regexp_substr(${iso}, ${`(?i)${pattern}`}), ''))`;
  const day = sql`cast(${part("^[0-9]+-[0-9]+-[0-9]+")} as datetime(6))`;
  const clock = sql`cast(${part("(?<=[T ])[0-9]+:[0-9:]+(?:[.][0-9]{1,6})?")} as time(6))`;
  const start = sql`cast('2000-01-01' as datetime(6))`;
  const given = sql`timestampdiff(microsecond, ${start}, addtime(${start}, ${clock})) * 0.000001`;
  const seconds = sql`case when ${matches(iso, "[ap]m")} then mod(${given}, 43200) + 43200 * (${matches(iso, "pm")}) else coalesce(${given}, 0) end`;
  const suffix = sql`replace(regexp_replace(${iso}, ${String.raw`(?i)^[0-9-]+(?:[T ][0-9:.]+ ?(?:[ap]m)? ?(?:Z|UTC)?)?`}, ''), ':', '')`;
  const ahead = sql`if(${suffix} = '', 0, time_to_sec(cast(rpad(${suffix}, 7, '0') as signed)))`;
  const elapsed = storedType(field) === "datetime" ? sql`${seconds} - ${ahead}` : seconds;
  const time =
    field.type === "date" ? day : sql`${day} + interval ((${elapsed}) * 1000000) div 1 microsecond`;
  return sql`(case when ${matches(iso, isoTimePattern)} then ${timeAs(field, time)} end)`;
}
