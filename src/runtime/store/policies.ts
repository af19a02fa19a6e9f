import { StartError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { joinList } from "../text/wording.js";
import type { Table } from "../values/table.js";

/** A spec with `storage.session` relies on the database's policies, so they must bind its user. */
export async function requirePolicies(database: Database, tables: readonly Table[]): Promise<void> {
  const names = await namesAmong(database, tables, "bypassedPolicies");
  if (names.length > 0)
    throw new StartError(
      `Every caller would see all of ${joinList(names, "and")}: row-level security does not apply to this database user. Connect as one that is not a superuser, has no BYPASSRLS and does not own the tables.`,
    );
}

export async function requireAllRows(database: Database, tables: readonly Table[]): Promise<void> {
  const names = await namesAmong(database, tables, "activePolicies");
  if (names.length > 0)
    throw new StartError(
      `Row-level security may hide records of ${joinList(names, "and")}. Connect as a user whom it does not bind.`,
    );
}

async function namesAmong(
  database: Database,
  tables: readonly Table[],
  kind: "bypassedPolicies" | "activePolicies",
): Promise<string[]> {
  const query = database.dialect[kind]?.(tables.map(({ name }) => name));
  return query ? (await database.query(query)).map(([name]) => String(name)) : [];
}
