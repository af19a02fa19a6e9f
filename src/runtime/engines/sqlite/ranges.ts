import { sql } from "kysely";
import type { Sql } from "../../query/database.js";
import type { Bounds, IndexRanges } from "../../query/unmanaged-column.js";
import {
  epochRanges,
  floatRanges,
  type IndexedColumn,
  isoRanges,
  dominantTimeFormat,
} from "../../unmanaged/ranges.js";
import { type Field, isTemporal } from "../../values/field.js";
import { type Json, textOf } from "../../values/json.js";
import { sqliteDialect } from "./dialect.js";
import type { Affinity } from "./normalize.js";

/**
 * Returns how an index that starts with this column can serve a field whose values need
 * normalizing.
 */
export function rangesOf(
  field: Field,
  quoted: string,
  name: string,
  affinity: Affinity,
  samples: readonly string[],
): IndexRanges | undefined {
  if (field.list) return undefined;
  const indexed: IndexedColumn = {
    dialect: sqliteDialect,
    quoted,
    name,
    // Without a hint, SQLite expects 25 strays, and scans a whole table that has few distinct
    // values.
    isAmong: (column, strays) => sql`likelihood(${column} in (${strays}), 0.000001)`,
    isNumber: (stored) => typeof stored === "number" || typeof stored === "bigint",
  };
  if (!isTemporal(field)) {
    const holdsNumbers =
      field.type === "decimal" || (field.type === "boolean" && /^[01]?$/.test(samples[0] ?? ""));
    return holdsNumbers && affinity === "numeric" ? floatRanges(field, indexed, 1e-15) : undefined;
  }
  const format = dominantTimeFormat(samples, field);
  if (format !== "iso")
    return format && affinity !== "text" ? epochRanges(field, indexed, format) : undefined;
  return isoRanges(field, {
    ...indexed,
    startsLike: (value, pattern) =>
      sql`(typeof(${value}) = 'text' and +${value} glob ${sql.lit(`${pattern.replaceAll("9", "[0-9]")}*`)})`,
    near: field.type === "date" ? undefined : (column, bounds) => near(field, column, bounds),
    // With this hint the index serves even a table of few days, unless another one is more selective.
    isAmongDays:
      field.type === "date" && samples.every((it) => it.length <= "2026-03-01".length)
        ? (column, days) => sql`likelihood(${column} in (${days}), 0.01)`
        : undefined,
  });
}

/**
 * A quick prefilter. SQLite parses the common formats itself, to the second, and anything that it
 * cannot parse passes.
 */
function near({ zone }: Field, column: Sql, { low, high }: Bounds): Sql {
  const seconds = (time: Json | undefined, side: number) =>
    time === undefined ? side * 1e12 : Date.parse(`${textOf(time).slice(0, 19)}Z`) / 1000 + side;
  const isNear = sql`coalesce(unixepoch(${column}) between ${seconds(low, -1)} and ${seconds(high, 1)}, 1)`;
  // A local time ignores its offset, but SQLite would apply it.
  return zone === false ? sql`(${isNear} or substr(${column}, 11) glob '*[+-]*')` : isNear;
}
