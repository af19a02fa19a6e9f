import { sql } from "kysely";
import { memoPerOwner } from "../../common/memo.js";
import type { Database } from "../../query/database.js";
import { indexesWith, type ColumnTraits } from "../../unmanaged/columns.js";

/** `collation` is set only if it is nondeterministic, so that different texts can be equal. */
export interface PostgresTraits extends ColumnTraits {
  /** Its texts sort by code point. */
  readonly isBytewise: boolean;
  /** It is a `citext`, and the search path does not have that extension. */
  readonly lacksOperators: boolean;
}

const tables = memoPerOwner<Promise<Map<string, PostgresTraits>>>();

export async function columnTraitsOf(
  database: Database,
  quoted: string,
  name: string,
): Promise<PostgresTraits> {
  const columns = await tables(database, quoted, () => read(database, quoted));
  return (
    columns.get(name) ?? {
      collation: undefined,
      indexes: undefined,
      isBytewise: false,
      lacksOperators: false,
    }
  );
}

async function read(database: Database, quoted: string): Promise<Map<string, PostgresTraits>> {
  const relation = sql`to_regclass(${quoted})`;
  const bytewise = sql.lit("^(C|POSIX|C[.]utf-?8)$");
  const columns = await database.query(sql`
    select attname, relkind in ('r', 'p', 'm'),
      case when not collisdeterministic then collnamespace::regnamespace || '.' || quote_ident(collname) end,
      case collprovider
        when 'c' then collcollate ~* ${bytewise}
        when 'd' then (
          select datcollate ~* ${bytewise} and coalesce(to_jsonb(own) ->> 'datlocprovider', 'c') <> 'i'
          from pg_database as own where datname = current_database())
        else collprovider = 'b' end,
      exists (
        select from pg_type as own join pg_type as base on base.oid in (own.oid, own.typbasetype)
        where own.oid = atttypid and base.typname = 'citext' and not pg_type_is_visible(base.oid))
    from pg_attribute join pg_class on pg_class.oid = attrelid
    left join pg_collation on pg_collation.oid = attcollation
    where attrelid = ${relation} and attnum > 0 and not attisdropped`);
  const parts = await database.query(sql`
    select indexrelid, attname,
      indpred is null and indcollation[at] = attcollation and opcdefault
        and pg_index_column_has_property(indexrelid, at + 1, 'orderable')
    from pg_index cross join generate_series(0, indnkeyatts - 1) as at
    join pg_opclass on pg_opclass.oid = indclass[at]
    left join pg_attribute on attrelid = indrelid and attnum = indkey[at]
    where indrelid = ${relation} and indisvalid order by indexrelid, at`);
  return new Map(
    columns.map(([name, isStored, collation, isBytewise, lacksOperators]) => [
      String(name),
      {
        collation: typeof collation === "string" ? collation : undefined,
        indexes: isStored ? indexesWith(name ?? null, parts) : undefined,
        isBytewise: Boolean(isBytewise),
        lacksOperators: Boolean(lacksOperators),
      },
    ]),
  );
}
