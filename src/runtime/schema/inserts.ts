import { sql } from "kysely";
import type { Database, Sql } from "../query/database.js";
import { Expressions } from "../query/expressions.js";
import type { Json, Values } from "../values/json.js";
import { columnOf, type Table } from "../values/table.js";
import { createSchema, type Ddl, layoutOf } from "./layout.js";

/** These are below every database's limit for one statement. */
const maxParameters = 8000;
const maxChars = 500_000;

function charsIn(value: Json | undefined): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce<number>((sum, it) => sum + charsIn(it), 0);
}

/** Builds an insert for validated records, without checking for duplicates. */
export function insertStatement(target: Expressions, records: readonly Values[]): Sql {
  // An unmanaged table may have its own defaults and generated columns.
  const names = Object.keys(target.table.fields).filter(
    (name) => !target.unmanaged || records.some((record) => record[name] !== undefined),
  );
  const into = target.dialect.relation?.(target.table.name).into ?? target.from;
  if (names.length === 0) return sql`insert into ${into} ${target.dialect.defaultRow}`;
  const row = (record: Values) =>
    names.map((name) =>
      target.field(name).auto === "increment" && record[name] === undefined
        ? target.dialect.nextKey
        : target.encode(name, record[name]),
    );
  return sql`insert into ${into} (${target.columns(names)}) values ${sql.join(records.map((record) => sql`(${sql.join(row(record))})`))}`;
}

/** Stops the database from generating a key that one of these records already has. */
export async function advanceKeySequence(
  database: Database,
  table: Table,
  records: readonly Values[],
): Promise<void> {
  const name = table.key.find(
    (it) => table.fields[it]?.auto === "increment" && records.some((record) => it in record),
  );
  const statement =
    name === undefined
      ? undefined
      : database.dialect.advanceSequence?.(table.name, columnOf(table, name));
  if (statement) await database.query(statement);
}

export async function insertAll(
  database: Database,
  table: Table,
  records: readonly Values[],
): Promise<void> {
  const target = Expressions.of(table, database.dialect);
  const size = Math.min(500, Math.ceil(maxParameters / Object.keys(table.fields).length));
  let [start, chars] = [0, 0];
  for (const [at, record] of records.entries()) {
    chars += charsIn(record);
    if (at + 1 - start < size && chars < maxChars && at + 1 < records.length) continue;
    await database.query(insertStatement(target, records.slice(start, at + 1)));
    [start, chars] = [at + 1, 0];
  }
  await advanceKeySequence(database, table, records);
}

/** Creates and fills the tables of a store that starts empty each time, and so has no migrations. */
export async function createTables(
  transaction: Database,
  ddl: Ddl,
  tables: readonly Table[],
  hasData: boolean,
): Promise<void> {
  await transaction.script(createSchema(ddl, tables.map(layoutOf)).join(";\n"));
  for (const table of hasData ? tables : [])
    await insertAll(transaction, table, table.data?.load(table) ?? []);
}
