import { sql } from "kysely";
import type { Values } from "../values/json.js";
import type { Database, Sql } from "./database.js";
import type { Expressions } from "./expressions.js";
import { matchingKey } from "./lookups.js";
import { insertStatement } from "./statements.js";

// Each of these writes one checked record, and returns it as the database had it.

export async function insertRow(
  transaction: Database,
  on: Expressions,
  record: Values,
): Promise<Values> {
  return (await returning(transaction, on, insertStatement(on, [record]))) ?? record;
}

export async function updateRow(
  transaction: Database,
  on: Expressions,
  key: Values,
  before: Values,
  changed: Values,
): Promise<Values> {
  const assignments = Object.entries(changed).map(
    ([name, value]) => sql`${on.columns([name])} = ${on.written(name, value)}`,
  );
  const statement = sql`update ${on.from} set ${sql.join(assignments)} where ${matchingKey(on, key)}`;
  return (await returning(transaction, on, statement)) ?? before;
}

export async function deleteRow(
  transaction: Database,
  on: Expressions,
  key: Values,
  record: Values,
): Promise<Values> {
  const statement = sql`delete from ${on.from} where ${matchingKey(on, key)}`;
  return (await returning(transaction, on, statement)) ?? record;
}

async function returning(
  transaction: Database,
  on: Expressions,
  statement: Sql,
): Promise<Values | undefined> {
  const names = on.visible();
  const [row] = await transaction.query(sql`${statement} returning ${on.selection(names)}`);
  return row && on.decoder(names)(row);
}
