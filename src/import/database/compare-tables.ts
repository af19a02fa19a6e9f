import type { Catalog } from "../../database/catalog/catalog.js";
import { code, type Diagnostic } from "../../diagnostics/diagnostic.js";
import type { Server } from "../../model/model.js";
import type { Selection } from "../selection.js";
import type { ImportedTables } from "../update/imported-tables.js";
import { selectTables } from "./tables.js";

/**
 * Reports the tables that are new since the last import. Without a record of one, a table that the
 * spec lacks may have been left out on purpose.
 */
export async function compareTables(
  { entities, place }: Server,
  catalog: Catalog,
  imported: ImportedTables,
): Promise<Diagnostic[]> {
  if (!imported.options) return [];
  const { only = [], exclude = [] } = imported.options;
  const declared = new Set(entities.map(({ table }) => table.name.toLowerCase()));
  const known = catalog.names.filter(
    (name) => declared.has(name.toLowerCase()) || imported.hasTable(name),
  );
  if (known.length === 0) return [];
  const selection: Selection = {
    only,
    exclude: [...exclude, ...known],
    allowsUnmatched: () => true,
  };
  return (await selectTables(catalog, selection, (it) => it, [])).map(({ name }) => ({
    code: "database-difference",
    location: place.at("entities").key.location,
    message: `the table ${code(name)} is new, and is not in the spec`,
    hint: "`mcpgen import --update` adds it, or leaves it out for good with `--exclude`",
  }));
}
