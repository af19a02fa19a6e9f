import { sql } from "kysely";
import type { Catalog } from "../../../database/catalog/catalog.js";
import { CannotRunError, code } from "../../../diagnostics/diagnostic.js";
import { MysqlConnection } from "../../../runtime/engines/mysql/connection.js";
import { reasonOf } from "../../../runtime/engines/mysql/open.js";
import { connectionOptions } from "../../../runtime/engines/mysql/url.js";
import { tablesWithoutRollback } from "../../../runtime/engines/mysql/write-inspector.js";
import type { Sql } from "../../../runtime/query/database.js";
import type { Reader } from "./reader.js";
import { describeTable } from "./table.js";

export async function connectReadOnly(url: string, timeoutMs: number): Promise<MysqlConnection> {
  try {
    return await MysqlConnection.open(connectionOptions(url), {
      timeoutMs,
      isReadOnly: true,
      isUnmanaged: true,
    });
  } catch (error) {
    throw new CannotRunError(`cannot connect to MySQL: ${reasonOf(error).replace(/\.$/, "")}`);
  }
}

export async function openMysqlCatalog(url: string): Promise<Catalog> {
  const connection = await connectReadOnly(url, 20_000);
  const read = (statement: Sql) =>
    connection.query(statement).catch((error: unknown) => {
      throw new CannotRunError(`the database cannot be read: ${reasonOf(error)}`);
    });
  try {
    const [[name, foldsNames] = []] = await read(sql`select database(), @@lower_case_table_names`);
    const tables = await read(sql`
      select table_name, table_type, table_comment from information_schema.tables
      where table_schema = database() and table_type <> 'SEQUENCE'`);
    const withoutRollback = (await read(tablesWithoutRollback)).map(([it]) => String(it));
    const reader: Reader = { read, server: connection.server };
    return {
      enforcesTypes: true,
      label: `the database ${code(String(name))}`,
      names: tables.map(([it]) => String(it)).sort(),
      // Column names are case-insensitive, and tables whose names differ only in case are rare.
      fold: (it) => it.toLowerCase(),
      async describe(table) {
        const isNamed = (it: unknown) =>
          it === table || (Boolean(foldsNames) && String(it).toLowerCase() === table.toLowerCase());
        const [own, kind, comment] = tables.find(([it]) => isNamed(it)) ?? [];
        if (own === undefined) return { reason: "does not exist" };
        const isView = kind === "VIEW";
        const relation = {
          name: String(own),
          isView,
          canRollBack: !withoutRollback.includes(String(own)),
        };
        return describeTable(reader, {
          ...relation,
          comment: isView || !comment ? undefined : String(comment),
        });
      },
      hasRow: async (table, clauses) =>
        (await read(sql`select 1 from ${sql.id(table)} ${sql.raw(clauses)} limit 1`)).length > 0,
      close: () => connection.close(),
    };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
