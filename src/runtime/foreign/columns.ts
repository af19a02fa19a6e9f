import { sql } from "kysely";
import { StartError } from "../errors.js";
import type { Database, Sql } from "../store/database.js";
import { columnOf, type Table } from "../store/table.js";
import type { ForeignColumn } from "../store/unmanaged-column.js";
import type { Foreign, ForeignTable } from "../store/unmanaged-table.js";
import { nearest } from "../text/nearest.js";
import { type Field, isTemporal } from "../values/field.js";
import { shownValue } from "./meaning.js";

/** A column as the database describes it. */
export interface Described {
  readonly name: string;
  readonly type: string;
  readonly isNullable: boolean;
}

/** What differs between databases in reading tables that something else has made. */
export interface Catalog<Column extends Described> {
  /** No columns where there is no such table. */
  describe(database: Database, table: string): Promise<{ columns: Column[]; order: Sql }>;
  isSameName(a: string, b: string): boolean;
  /** `sample` is one of the stored values. Nothing where the column cannot hold the field. */
  adapt(
    field: Field,
    column: Column,
    sample: string | undefined,
  ): Omit<ForeignColumn, "isNullable"> | undefined;
}

/** How each field is read from its column. It names every table and column that is missing. */
export async function foreignTables<Column extends Described>(
  database: Database,
  tables: readonly Table[],
  catalog: Catalog<Column>,
): Promise<Foreign> {
  const faults: string[] = [];
  const found = new Map<string, ForeignTable>();
  for (const table of tables) {
    const { columns, order } = await catalog.describe(database, table.name);
    if (columns.length === 0) faults.push(`there is no table ${table.name}`);
    const adapted = new Map<string, ForeignColumn>();
    for (const [name, field] of columns.length > 0 ? Object.entries(table.fields) : []) {
      const wanted = columnOf(table, name);
      const column = columns.find((it) => catalog.isSameName(it.name, wanted));
      const adapter =
        column && catalog.adapt(field, column, await sampleOf(database, table, name, field));
      const [guess] = column
        ? []
        : nearest(
            wanted,
            columns.map((it) => it.name),
          );
      if (adapter) adapted.set(name, { ...adapter, isNullable: column.isNullable });
      else if (column)
        faults.push(
          `${table.name}.${wanted} is of the type ${column.type}, which cannot hold the field ${name}`,
        );
      else
        faults.push(
          `${table.name} has no column ${wanted}${guess === undefined ? "" : ` (it has ${guess})`}`,
        );
    }
    found.set(table.name, { columns: adapted, order });
  }
  if (faults.length > 0)
    throw new StartError(
      `it does not match the spec: ${faults.join("; ")}. \`mcpgen check --database\` shows where.`,
    );
  return { tables: found, decode: shownValue };
}

/** Only a table with a key is written to, and a view may be slow to give even one row. */
async function sampleOf(
  database: Database,
  table: Table,
  name: string,
  field: Field,
): Promise<string | undefined> {
  if (table.key.length === 0 || field.list || !(isTemporal(field) || field.type === "boolean"))
    return undefined;
  const [row] = await database.query(sql`
    select stored from (
      select cast(${sql.id(table.name, columnOf(table, name))} as text) as stored from ${sql.id(table.name)} limit 1000
    ) as sample where stored <> '' limit 1`);
  return row && String(row[0]);
}
