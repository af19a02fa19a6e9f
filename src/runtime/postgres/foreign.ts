import { sql } from "kysely";
import { type Catalog, foreignTables } from "../foreign/columns.js";
import { identifier } from "../schema/layout.js";
import type { Setting } from "../store/setting.js";
import { createTables } from "../store/statements.js";
import type { Storage } from "../store/storage.js";
import { adaptColumn, type Column } from "./column-adapter.js";
import { postgresDdl } from "./ddl.js";
import { openPostgres, type PostgresOptions } from "./open.js";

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
    const columns = rows.map(([name, type, isRequired, base]) => ({
      name: String(name),
      type: String(type),
      isNullable: !isRequired,
      base: String(base),
      mayHoldNaN: true,
    }));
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
  adapt: adaptColumn,
};
