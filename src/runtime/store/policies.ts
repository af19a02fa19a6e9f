import { StartError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { joinList } from "../text/wording.js";
import type { Table } from "../values/table.js";

/** A spec with `storage.session` relies on the database's policies, so they must bind its user. */
export async function requirePolicies(database: Database, tables: readonly Table[]): Promise<void> {
  const query = database.dialect.bypassedPolicies?.(tables.map(({ name }) => name));
  const names = query ? (await database.query(query)).map(([name]) => String(name)) : [];
  if (names.length > 0)
    throw new StartError(
      `Every caller would see all of ${joinList(names, "and")}: row-level security does not apply to this database user. Connect as one that is not a superuser, has no BYPASSRLS and does not own the tables.`,
    );
}
