import { sql } from "kysely";
import type { Catalog, Described } from "../foreign/columns.js";
import { spelledLike } from "../foreign/spelling.js";
import { identifier, storedType } from "../schema/layout.js";
import { toColumn } from "../store/codec.js";
import type { Database } from "../store/database.js";
import { finite, isAlike, tidying } from "./tidying.js";

export interface Column extends Described {
  /** Under any domains, by its internal name: `int4`, or `_int4` for an array. */
  readonly base: string;
  readonly mayHoldNaN?: boolean;
}

/**
 * Leaving NaN out costs a query the column's index. So where there is an index, it is asked for the
 * least and the greatest value, which is where NaN and the infinities would be.
 */
export async function mayHoldNaN(
  database: Database,
  table: string,
  name: string,
): Promise<boolean> {
  const indexes = await database.query(sql`
    select 1 from pg_index
    join pg_attribute on attrelid = indrelid and attnum = indkey[0]
    where indrelid = to_regclass(${identifier(table)}) and attname = ${name}
      and has_column_privilege(indrelid, attnum, 'select')
      and indisvalid and indpred is null and pg_index_column_has_property(indexrelid, 1, 'orderable')`);
  if (indexes.length === 0) return true;
  const [least, greatest] = [sql`min(${sql.id(name)})`, sql`max(${sql.id(name)})`];
  const [row] = await database.query(
    sql`select ${least} - ${least} <> 0 or ${greatest} - ${greatest} <> 0 from ${sql.id(table)}`,
  );
  return Boolean(row?.[0]);
}

export const adaptColumn: Catalog<Column>["adapt"] = (field, column, sample) => {
  const { type, base } = column;
  const isFraction = field.type === "decimal" || field.type === "number";
  const needsGuard = isFraction && (column.mayHoldNaN ?? true) && isAlike(field, base);
  const tidy = needsGuard ? finite : tidying(field, base);
  const isArray = base.startsWith("_");
  const isShownTidy = isArray || base === "money" || (storedType(field) === "text" && !field.list);
  const hasOwnSpelling = /^(?:bool|date|timestamp)/.test(base);
  return (
    tidy && {
      isDirect: isAlike(field, base) && !needsGuard,
      tidy,
      shown: (stored) => (isShownTidy ? tidy(stored) : stored),

      // Without a cast, a value takes the type of its column, whatever that is.
      written: (value) =>
        field.list && isArray
          ? sql`array(select jsonb_array_elements_text(${toColumn(field, value)}::jsonb))::${sql.raw(type.replace(/^character\[/, "bpchar["))}`
          : sql.val(hasOwnSpelling ? toColumn(field, value) : spelledLike(sample, field, value)),
    }
  );
};
