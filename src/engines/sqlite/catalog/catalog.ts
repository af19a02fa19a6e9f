import type Sqlite from "better-sqlite3";
import type { Catalog } from "../../../database/catalog/catalog.js";
import { CannotRunError, code } from "../../../diagnostics/diagnostic.js";
import { messageOf } from "../../../runtime/common/errors.js";
import { failedWith } from "../../../runtime/engines/sqlite/driver.js";
import { openReadOnly } from "../../../runtime/engines/sqlite/native/installed.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { joinList } from "../../../runtime/text/wording.js";
import { shadowsOf } from "./shadows.js";
import { describeTable, fold, type TableRow } from "./table.js";

const listing = `
  select list.name, list.type, list.wr = 0 and list.type = 'table' as hasRowid, master.sql,
    master.rowid as position
  from pragma_table_list as list join sqlite_schema as master using (name)
  where list.schema = 'main' and list.type <> 'shadow' and master.type in ('table', 'view')
    and lower(list.name) not glob 'sqlite_*'
  order by list.type = 'view', list.name collate nocase`;

export function openSqlite(file: string): Catalog {
  let database: Sqlite.Database | undefined;
  try {
    database = openReadOnly(file);
    database.pragma("busy_timeout = 5000");
    return catalogOf(database, file);
  } catch (error) {
    database?.close();
    const hint = failedWith(error, /^SQLITE_NOTADB/) ? hintFor(file) : undefined;
    throw new CannotRunError(`${file} ${describeError(error)}`, hint);
  }
}

/** Any file whose extension is not known is tried as a database. */
function hintFor(file: string): string {
  return /\.sql$/i.test(file)
    ? "run the script into a database, and import that"
    : "other sources are known by their extension: .prisma, .xlsx, .csv, .tsv, .json, .jsonl, .ndjson, .yaml or .yml";
}

function describeError(error: unknown): string {
  if (failedWith(error, /^SQLITE_NOTADB/)) return "is not an SQLite database, or is encrypted";
  if (failedWith(error, /^SQLITE_CANTOPEN/)) return "does not exist, or may not be read";
  if (failedWith(error, /^SQLITE_BUSY/)) return "is locked by another program";
  return `cannot be read: ${messageOf(error)}`;
}

function catalogOf(database: Sqlite.Database, file: string): Catalog {
  const listed = database.prepare<[], TableRow>(listing).all();
  const byName = new Map(listed.map((it) => [fold(it.name), it]));
  const modules = database
    .prepare<[], string>("select lower(name) from pragma_module_list")
    .pluck()
    .all();
  const inOrder = [...listed].sort((a, b) => a.position - b.position);
  const shadows = new Map(
    listed
      .filter(({ type }) => type === "virtual")
      .map((it) => [it, shadowsOf(it, inOrder, modules)]),
  );
  const internal = new Set([...shadows.values()].flat());
  return {
    enforcesTypes: false,
    label: file,
    names: listed.filter((it) => !internal.has(it)).map(({ name }) => name),
    fold,
    describe: async (name) => {
      const table = byName.get(fold(name));
      try {
        return table
          ? describeTable(database, table, byName.has("_prisma_migrations"))
          : { reason: "does not exist" };
      } catch (error) {
        if (!failedWith(error, /^SQLITE_/)) throw error;
        // This happens for a view of a dropped table, or a virtual table whose module is not
        // loaded.
        const own = ((table && shadows.get(table)) ?? []).map((it) => code(it.name));
        const rest = own.length > 0 ? `; its data in ${joinList(own, "and")} is left out too` : "";
        if (failedWith(error, /^SQLITE_ERROR/)) return { reason: describeError(error) + rest };
        throw new CannotRunError(`${file} ${describeError(error)}`);
      }
    },
    hasRow: async (table, clauses) =>
      database.prepare(`select 1 from ${identifier(table)} ${clauses} limit 1`).get() !== undefined,
    close: async () => void database.close(),
  };
}
