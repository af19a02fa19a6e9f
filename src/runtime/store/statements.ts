import { sql } from "kysely";
import type { Values } from "../values/json.js";
import { toColumn } from "./codec.js";
import type { Database, Sql } from "./database.js";
import { Expressions } from "./expressions.js";
import type { Table } from "./table.js";

/** Stores a checked record without asking whether it is a duplicate. */
export function insertStatement(on: Expressions, record: Values): Sql {
  const values = Object.entries(on.table.fields).map(([name, field]) =>
    toColumn(field, record[name]),
  );
  return sql`insert into ${on.from} (${on.allColumns}) values (${sql.join(values)})`;
}

export async function insertAll(
  database: Database,
  table: Table,
  records: readonly Values[],
): Promise<void> {
  const on = Expressions.of(table, database.dialect);
  for (const record of records) await database.query(insertStatement(on, record));
}
