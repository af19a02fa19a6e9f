import { sql } from "kysely";
import type { Setting } from "../../common/setting.js";
import type { Database } from "../../query/database.js";
import { insertAll } from "../../schema/inserts.js";
import { createSchema, layoutOf } from "../../schema/layout.js";
import type { Storage } from "../../store/storage.js";
import { type Catalog, indexesWith, unmanagedTables } from "../../unmanaged/columns.js";
import { needsStandIns } from "../../unmanaged/scratch.js";
import type { Table } from "../../values/table.js";
import { adaptColumn, type Column } from "./column-adapter.js";
import type { MysqlConnection } from "./connection.js";
import { mysqlDdl } from "./ddl.js";
import { forServer } from "./migration/statements.js";
import { isTimeType } from "./normalize.js";
import { type MysqlOptions, openMysql } from "./open.js";
import type { Server } from "./server.js";

/** A database that something else owns. Without `writes`, the database itself refuses every write. */
export function unmanagedMysql(
  url: Setting,
  { writes, ...settings }: MysqlOptions & { writes: boolean },
): Storage {
  return {
    type: "mysql",
    isDatabase: true,
    open: (tables, _, options) =>
      openMysql(
        url,
        { ...settings, isReadOnly: !writes, isUnmanaged: true },
        options,
        async (connection) => {
          if (await needsStandIns(connection, options.scratch))
            await createStandIns(connection, tables, options.data ?? true);
          const unmanaged = await unmanagedTables(connection, tables, catalogOf(connection.server));
          connection.dialect = { ...connection.dialect, unmanaged };
        },
      ),
  };
}

/** Gives a throwaway database the tables that the spec describes. */
function createStandIns(
  connection: MysqlConnection,
  tables: readonly Table[],
  hasData: boolean,
): Promise<void> {
  const layouts = tables.map(layoutOf);
  const statements = ["set foreign_key_checks = 0", ...createSchema(mysqlDdl(layouts), layouts)];
  return connection.exclusively(async (database) => {
    await database.script(forServer(statements.join(";\n"), connection.server));
    for (const table of hasData ? tables : [])
      await insertAll(database, table, table.data?.load(table) ?? []);
  });
}

async function describe(database: Database, table: string) {
  const isThisTable = sql`table_schema = database() and table_name = ${table}`;
  const rows = await database.query(sql`
    select column_name, data_type, is_nullable, collation_name, character_set_name, coalesce(datetime_precision, numeric_scale), column_type, column_key
    from information_schema.columns where ${isThisTable} order by ordinal_position`);
  const [[kind] = []] = await database.query(
    sql`select table_type from information_schema.tables where ${isThisTable}`,
  );
  // An index that has only the start of a text finds rows, but cannot sort them.
  const parts = await database.query(sql`
    select index_name, column_name, index_type = 'BTREE' and sub_part is null
    from information_schema.statistics where ${isThisTable} order by index_name, seq_in_index`);
  const keyLength = rows.filter((row) => row.at(-1) === "PRI").length;
  const columns = rows.map(
    ([name = null, type, isNullable, collation, charset, places, declared, keyKind]): Column => ({
      name: String(name),
      type: String(type),
      isNullable: isNullable === "YES",
      collation: collation ? { name: String(collation), charset: String(charset) } : undefined,
      places: places === null ? undefined : Number(places),
      declared: String(declared),
      isInKey: keyKind === "PRI",
      isSoleKey: keyKind === "PRI" && keyLength === 1,
      indexes: kind === "VIEW" ? undefined : indexesWith(name, parts),
    }),
  );
  // Rows have no physical order that a query can name, so they are sorted by all that they hold.
  const order = columns.map(({ name, collation, type }) =>
    collation || !/int$|^(?:decimal|double|float|date|time)/.test(type)
      ? sql`sha2(${sql.id(table, name)}, 256)`
      : sql.id(table, name),
  );
  return { columns, order: sql.join(order) };
}

const catalogOf = (server: Server): Catalog<Column> => ({
  describe,
  isSameName: (a, b) => a.toLowerCase() === b.toLowerCase(),
  async adapt(field, column, context) {
    const hasOwnFormat = isTimeType(column.type) || column.type === "bit";
    const samples = context.hasKey && !hasOwnFormat ? await context.samples() : [];
    return adaptColumn(field, column, { ...context, server, samples });
  },
});
