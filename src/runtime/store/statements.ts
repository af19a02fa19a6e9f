import { sql } from "kysely";
import type { Values } from "../values/json.js";
import { toColumn } from "./codec.js";
import type { Database, Sql } from "./database.js";
import { Expressions } from "./expressions.js";
import { columnOf, type Table } from "./table.js";

/** Below what any database takes in one statement. */
const mostParameters = 8000;

/** Stores checked records without asking whether they are duplicates. */
export function insertStatement(on: Expressions, records: readonly Values[]): Sql {
  const fields = Object.entries(on.table.fields);
  const row = (record: Values) =>
    fields.map(([name, field]) =>
      field.auto === "increment" && record[name] === undefined
        ? on.dialect.nextKey
        : toColumn(field, record[name]),
    );
  return sql`insert into ${on.from} (${on.allColumns}) values ${sql.join(records.map((record) => sql`(${sql.join(row(record))})`))}`;
}

/** Keeps the database from handing out a key that one of these records brought. */
export async function catchUpKeys(
  database: Database,
  table: Table,
  records: readonly Values[],
): Promise<void> {
  const name = table.key.find(
    (it) => table.fields[it]?.auto === "increment" && records.some((record) => it in record),
  );
  const statement =
    name === undefined ? undefined : database.dialect.catchUp?.(table.name, columnOf(table, name));
  if (statement) await database.query(statement);
}

export async function insertAll(
  database: Database,
  table: Table,
  records: readonly Values[],
): Promise<void> {
  const on = Expressions.of(table, database.dialect);
  const size = Math.min(500, Math.ceil(mostParameters / Object.keys(table.fields).length));
  for (let start = 0; start < records.length; start += size)
    await database.query(insertStatement(on, records.slice(start, start + size)));
  await catchUpKeys(database, table, records);
}
