import type { Catalog, Column } from "../../database/catalog/catalog.js";
import type { Engine } from "../../database/engine.js";
import { code, type Diagnostic, sortDiagnostics, suggest } from "../../diagnostics/diagnostic.js";
import type { Entity, Server } from "../../model/model.js";
import type { Tool } from "../../model/tools/tool.js";
import { columnOf } from "../../runtime/values/table.js";
import { Problems } from "../../spec/problems.js";
import { ImportedTables } from "../update/imported-tables.js";
import type { ImportRecord } from "../update/record.js";
import { compareConstraints } from "./compare-constraints.js";
import { compareField, compareUndeclared } from "./compare-fields.js";
import { compareTables } from "./compare-tables.js";
import type { Comparison } from "./comparison.js";
import { withCatalog } from "./open.js";

/** Reports how an unmanaged spec differs from the database at `source`, a file or a URL. */
export function compareWithDatabase(
  server: Server,
  engine: Engine,
  source: string,
  record?: ImportRecord,
): Promise<Diagnostic[]> {
  const imported = new ImportedTables(record);
  return withCatalog(engine, source, { name: server.storage.schema }, async (catalog) => {
    const diagnostics: Diagnostic[] = [];
    for (const entity of server.entities) {
      const problems = new Problems();
      const tools = server.tools.filter((tool) => tool.entity === entity);
      await compareEntity(entity, tools, catalog, imported, problems);
      diagnostics.push(...problems.diagnostics);
    }
    diagnostics.push(...(await compareTables(server, catalog, imported)));
    return sortDiagnostics(diagnostics);
  });
}

async function compareEntity(
  entity: Entity,
  tools: readonly Tool[],
  catalog: Catalog,
  imported: ImportedTables,
  problems: Problems,
): Promise<void> {
  const { name, fields } = entity.table;
  const table = await catalog.describe(name);
  if ("reason" in table) {
    const hint = catalog.names.some((it) => catalog.fold(it) === catalog.fold(name))
      ? undefined
      : (suggest(name, catalog.names) ?? "remove the entity");
    const place = entity.place.at("table");
    return problems.report(
      "database-drift",
      place,
      `the table ${code(name)} ${table.reason}`,
      hint,
    );
  }
  if (table.hiddenReason !== undefined)
    problems.report(
      "database-difference",
      entity.place.at("table"),
      `the table ${code(name)} ${table.hiddenReason}`,
    );
  const stored = [...(table.rowid ? [table.rowid] : []), ...table.columns];
  const byName = new Map(stored.map((it) => [catalog.fold(it.name), it]));
  const columns = new Map<string, Column>();
  for (const fieldName of Object.keys(fields)) {
    const column = byName.get(catalog.fold(columnOf(entity.table, fieldName)));
    if (column) columns.set(fieldName, column);
  }
  const wasImported = (column: Column) => imported.hasColumn(name, column.name);
  const comparison: Comparison = { entity, tools, catalog, table, columns, wasImported, problems };
  for (const [fieldName, field] of Object.entries(fields))
    await compareField(comparison, fieldName, field);
  compareUndeclared(comparison);
  await compareConstraints(comparison);
}
