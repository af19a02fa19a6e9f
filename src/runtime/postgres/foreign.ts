import { sql } from "kysely";
import { type Catalog, type Described, foreignTables } from "../foreign/columns.js";
import { spelledLike } from "../foreign/spelling.js";
import { identifier, storedType } from "../schema/layout.js";
import { toColumn } from "../store/codec.js";
import type { Database } from "../store/database.js";
import type { Setting } from "../store/setting.js";
import { createTables } from "../store/statements.js";
import type { Storage } from "../store/storage.js";
import { postgresDdl } from "./ddl.js";
import { openPostgres, type PostgresOptions } from "./open.js";
import { finite, isAlike, tidying } from "./tidying.js";

/** A database that something else owns. Without `writes`, the database itself refuses every write. */
export function unmanagedPostgres(
  url: Setting,
  { writes, ...settings }: PostgresOptions & { writes: boolean },
): Storage {
  return {
    type: "postgres",
    open: (tables, _, options) =>
      openPostgres(url, { ...settings, isReadOnly: !writes }, options, async (connection) => {
        const isNew =
          options.scratch !== undefined &&
          (await connection.query(connection.dialect.tableNames)).length === 0;
        if (isNew)
          await connection.transaction((it) =>
            createTables(it, postgresDdl, tables, options.data ?? true),
          );
        connection.dialect = {
          ...connection.dialect,
          foreign: await foreignTables(connection, tables, catalog),
        };
      }),
  };
}

interface Column extends Described {
  /** Under any domains, by its internal name: `int4`, or `_int4` for an array. */
  readonly base: string;
  readonly mayHoldNaN: boolean;
}

/**
 * Leaving NaN out costs a query the column's index. So where there is an index, it is asked for the
 * least and the greatest value, which is where NaN and the infinities would be.
 */
async function mayHoldNaN(database: Database, table: string, name: string): Promise<boolean> {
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

const catalog: Catalog<Column> = {
  async describe(database, table) {
    const rows = await database.query(sql`
      with recursive typed as (
        select attname, format_type(atttypid, null) as type, attnotnull, atttypid as base
        from pg_attribute where attrelid = to_regclass(${identifier(table)}) and attnum > 0 and not attisdropped
        union all
        select attname, type, attnotnull, typbasetype from typed join pg_type on oid = base and typtype = 'd'
      )
      select attname, type, attnotnull, typname, (select relkind from pg_class where oid = to_regclass(${identifier(table)}))
      from typed join pg_type on oid = base and typtype <> 'd'`);
    const columns: Column[] = [];
    for (const [name, type, isRequired, base] of rows)
      columns.push({
        name: String(name),
        type: String(type),
        isNullable: !isRequired,
        base: String(base),
        mayHoldNaN:
          (base === "numeric" || base === "float8") &&
          (await mayHoldNaN(database, table, String(name))),
      });
    // A view has no place for its rows, and some types have no order.
    const order = ["r", "p", "m"].includes(String(rows[0]?.[4]))
      ? [sql.id(table, "tableoid"), sql.id(table, "ctid")]
      : columns.map(({ name, base }) =>
          /^(?:int|numeric|float|date|timestamp)/.test(base)
            ? sql.id(table, name)
            : sql`${sql.id(table, name)}::text`,
        );
    return { columns, order: sql.join(order) };
  },
  isSameName: (a, b) => a === b,
  adapt(field, column, sample) {
    const { type, base } = column;
    const isFraction = field.type === "decimal" || field.type === "number";
    const needsGuard = isFraction && column.mayHoldNaN && isAlike(field, base);
    const tidy = needsGuard ? finite : tidying(field, base);
    const isArray = base.startsWith("_");
    const isShownTidy =
      isArray || base === "money" || (storedType(field) === "text" && !field.list);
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
  },
};
