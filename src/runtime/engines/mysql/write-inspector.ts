import { sql } from "kysely";
import { ToolError } from "../../common/errors.js";
import type { WriteInspector } from "../../query/write-inspector.js";
import { duplicateKey, failedWith } from "./errors.js";
import { lastInsertId, rowsWritten } from "./transaction.js";

/** The tables of the database whose storage engine cannot roll back, such as MyISAM. */
export const tablesWithoutRollback = sql`
  select table_name from information_schema.tables join information_schema.engines using (engine)
  where table_schema = database() and transactions <> 'YES'`;

export const mysqlWriteInspector: WriteInspector = {
  async traits(database, table) {
    const found = await database.query(sql`${tablesWithoutRollback} and table_name = ${table}`);
    if (found.length > 0)
      throw new ToolError(
        "forbidden",
        "This table's storage engine has no transactions, so a write that fails could not be undone. Nothing was changed.",
      );
    return { returns: "no", replaces: false };
  },
  refusesReturning: () => false,
  isConflict: (error) => failedWith(error, duplicateKey),
  rowsWritten,
  lastNumber: async (database) => (await database.query(lastInsertId))[0]?.[0] ?? null,
  // An insert that lists its rows takes all their numbers at once.
  async insertedNumbers(database, count) {
    const [[first] = []] = await database.query(lastInsertId);
    const [[step] = []] =
      count > 1 ? await database.query(sql`select @@auto_increment_increment`) : [[1]];
    return Array.from(
      { length: count },
      (_, at) => BigInt(String(first)) + BigInt(at * Number(step)),
    );
  },
};
