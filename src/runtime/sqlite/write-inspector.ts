import { sql } from "kysely";
import type { WriteInspector } from "../store/write-inspector.js";

export const sqliteWriteInspector: WriteInspector = {
  async traits(database, table, kind) {
    const [[type, rootPage, definition] = []] = await database.query(
      sql`select type, rootpage, sql from sqlite_schema where type in ('table', 'view') and name = ${table} collate nocase`,
    );
    // A view or a virtual table returns what it was given, whatever became of that.
    const isStored = type === "table" && Number(rootPage) > 0;
    return {
      returns: isStored ? "yes" : "no",
      replaces: kind !== "delete" && /\bon\s+conflict\s+replace\b/i.test(String(definition)),
    };
  },
  refusesReturning: () => false,
  rowsWritten: sql`select total_changes()`,
};
