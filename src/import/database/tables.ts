import type { Catalog, Column, Table } from "../../database/catalog/catalog.js";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { maxFields, reservedTablePattern } from "../../model/limits.js";
import { joinList } from "../../runtime/text/wording.js";
import type { ImportRequest } from "../draft.js";
import { applySelection } from "../selection.js";

/** Internal tables of migration tools and extensions. */
const bookkeeping =
  /^(?:schema_migrations|ar_internal_metadata|django_migrations|_prisma_migrations|__drizzle_migrations|_sqlx_migrations|__diesel_schema_migrations|alembic_version|flyway_schema_history|databasechangelog(?:lock)?|(?:knex_migrations|kysely_migration)(?:_lock)?|sequelizemeta|goose_db_version|__efmigrationshistory|android_metadata|spatial_ref_sys|geo(?:metry|graphy)_columns|pg_stat_statements(?:_info)?)$/i;

/** Returns the selected tables that can be entities, with the columns that can be fields. */
export async function selectTables(
  catalog: Catalog,
  selection: ImportRequest["selection"],
  aliasOf: (table: string) => string,
  omissions: string[],
): Promise<Table[]> {
  const names = catalog.names.filter((name) => !/^_mcpgen/i.test(name));
  if (names.length === 0) throw new CannotRunError(`${catalog.label} has no tables`);
  const chosen = applySelection(names, selection, "table", (name) => [name, aliasOf(name)]);
  const skipped = selection.only.length > 0 ? [] : chosen.filter((it) => bookkeeping.test(it));
  if (skipped.length > 0)
    omissions.push(
      `${joinList(skipped.map(code), "and")} ${skipped.length === 1 ? "is" : "are"} left out as internal to a tool or an extension, unless named by \`--only\``,
    );
  const tables = new Map<string, Table>();
  for (const name of chosen.filter((it) => !skipped.includes(it))) {
    const reason = reservedTablePattern.test(name)
      ? "has a reserved name"
      : nameProblem(name, tables);
    const table = reason === undefined ? await catalog.describe(name) : { reason };
    if ("reason" in table) {
      omissions.push(`${code(name)} is left out: it ${table.reason}`);
      continue;
    }
    omissions.push(...table.omissions);
    if (table.hiddenReason !== undefined) omissions.push(`${code(name)} ${table.hiddenReason}`);
    const columns = declarableColumns(table, omissions);
    if (columns.length > 0) tables.set(name.toLowerCase(), withColumns(table, columns));
  }
  return [...tables.values()];
}

/** `taken` is keyed by lowercase name, because names in a spec must differ in more than case. */
export function nameProblem(
  name: string,
  taken: ReadonlyMap<string, { readonly name: string }>,
): string | undefined {
  const duplicate = taken.get(name.toLowerCase());
  if (duplicate) return `differs from ${code(duplicate.name)} only in case`;
  return name === "" ? "has no name" : undefined;
}

function declarableColumns(table: Table, omissions: string[]): Column[] {
  const kept = new Map<string, Column>();
  for (const column of table.columns) {
    const problem =
      kept.size < maxFields
        ? nameProblem(column.name, kept)
        : `exceeds the limit of ${maxFields} fields`;
    if (problem === undefined) kept.set(column.name.toLowerCase(), column);
    else omissions.push(`${code(`${table.name}.${column.name}`)} is left out: it ${problem}`);
  }
  return [...kept.values()];
}

function withColumns(table: Table, columns: readonly Column[]): Table {
  const canCreate = table.columns.every((it) => !needsValue(it) || columns.includes(it));
  return {
    ...table,
    columns,
    allowedWrites: table.allowedWrites.filter((it) => canCreate || it !== "create"),
  };
}

export function needsValue({ isNullable, defaultValue, isGenerated }: Column): boolean {
  return !isNullable && !defaultValue && !isGenerated;
}
