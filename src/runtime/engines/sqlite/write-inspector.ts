import { sql } from "kysely";
import type { WriteInspector } from "../../query/write-inspector.js";

export const sqliteWriteInspector: WriteInspector = {
  async traits(database, table, kind) {
    const [[type, rootPage, definition, mayIgnore] = []] = await database.query(sql`
      select type, rootpage, sql, exists (
        select 1 from sqlite_schema where type = 'trigger' and tbl_name = ${table} collate nocase and sql like '%ignore%')
      from sqlite_schema where type in ('table', 'view') and name = ${table} collate nocase`);
    // A view or a virtual table returns the values that it was given, whether or not it stored
    // them.
    const isStored = type === "table" && Number(rootPage) > 0;
    return {
      // A trigger cannot edit a new row, so it may insert its own row and have the original
      // ignored.
      returns: isStored ? (Number(mayIgnore) ? "maybe" : "yes") : "no",
      replaces: kind !== "delete" && /\bon\s+conflict\s+replace\b/i.test(String(definition)),
    };
  },
  refusesReturning: () => false,
  isConflict: (error) =>
    error instanceof Error &&
    "code" in error &&
    /^SQLITE_CONSTRAINT_(?:UNIQUE|PRIMARYKEY)/.test(String(error.code)),
  rowsWritten: sql`select total_changes()`,
};
