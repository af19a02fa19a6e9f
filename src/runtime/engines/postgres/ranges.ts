import { sql } from "kysely";
import type { IndexRanges } from "../../query/unmanaged-column.js";
import { coerce } from "../../unmanaged/coerce.js";
import {
  epochRanges,
  floatRanges,
  type IndexedColumn,
  isoRanges,
  dominantTimeFormat,
} from "../../unmanaged/ranges.js";
import { type Field, isNumeric, isTemporal } from "../../values/field.js";
import { textOf } from "../../values/json.js";
import { postgresDialect } from "./dialect.js";
import { exactNumericTypes, timeTypes } from "./normalize.js";

interface Indexed {
  readonly quoted: string;
  readonly name: string;
  readonly base: string;
  readonly isBytewise: boolean;
}

/**
 * Returns how an index that starts with this column can serve a field whose values need
 * normalizing.
 */
export function rangesOf(
  field: Field,
  { quoted, name, base, isBytewise }: Indexed,
  samples: readonly string[],
): IndexRanges | undefined {
  if (field.list) return undefined;
  const indexed: IndexedColumn = {
    dialect: postgresDialect,
    quoted,
    name,
    // Inside an `or`, the planner uses the index for an array but not for a subquery.
    isAmong: (column, strays) => sql`${column} = any (array(${strays}))`,
    isNumber: () => true,
  };
  if (isNumeric(field))
    return base.startsWith("float")
      ? floatRanges(field, indexed, base === "float4" ? 1e-6 : 1e-15)
      : undefined;
  if (!isTemporal(field)) return undefined;
  if (timeTypes.includes(base)) return timeRanges(field);
  const format = dominantTimeFormat(samples);
  if (format !== "iso")
    return format && exactNumericTypes.includes(base)
      ? epochRanges(field, indexed, format)
      : undefined;
  // Another collation may ignore the hyphens, and then no range would hold exactly one day.
  if (!isBytewise || !["text", "varchar"].includes(base)) return undefined;
  return isoRanges(field, {
    ...indexed,
    startsLike: (value, pattern) =>
      sql`${value} ~ ${sql.lit(`^${pattern.replaceAll("9", "[0-9]")}`)}`,
  });
}

/** Handles a column whose time type differs from the field's. All of its values are in order. */
function timeRanges(field: Field): IndexRanges {
  // An operand takes the column's type, which drops the parts that the type cannot hold.
  const inUtc = (time: string, hour: string) =>
    field.type === "date" ? `${time}T${hour}Z` : time.replace(/Z?$/, "Z");
  return {
    window: (column, { low, high }) => [
      ...(low === undefined ? [] : [sql`${column} >= ${inUtc(textOf(low), "00:00:00")}`]),
      ...(high === undefined ? [] : [sql`${column} <= ${inUtc(textOf(high), "23:59:59.999999")}`]),
    ],
    extent: (column) => sql`${column} is not null`,
    regular: () => sql`true`,
    isRegular: () => true,
    coerce: (stored) => coerce(field, textOf(coerce({ type: "datetime" }, stored) ?? "")),
    strays: () => sql`select 1 where false`,
    isAmong: () => sql`false`,
  };
}
