import { sql } from "kysely";
import { StartError } from "../common/errors.js";
import type { Database, Sql, SqlValue } from "../query/database.js";
import type { UnmanagedColumn } from "../query/unmanaged-column.js";
import type { UnmanagedTables, UnmanagedTable } from "../query/unmanaged-table.js";
import { identifier } from "../schema/layout.js";
import { nearest } from "../text/nearest.js";
import { type Field, isTemporal } from "../values/field.js";
import { columnOf, type Table } from "../values/table.js";
import { coerce, decodeUnmanaged } from "./coerce.js";
import { timeFormatShownBy } from "./stored-format.js";

/** A column as the database describes it. */
export interface DescribedColumn {
  readonly name: string;
  readonly type: string;
  readonly isNullable: boolean;
}

/** How a column compares its values, and where it stands in the table's indexes. */
export interface ColumnTraits {
  /** Undefined for the default collation. */
  readonly collation: string | undefined;
  readonly indexes: UnmanagedColumn["indexes"];
}

/**
 * `parts` has a row for each column of each index, in order: the index, the column, and whether the
 * index has all of that column's values in the column's own order.
 */
export function indexesWith(name: SqlValue, parts: readonly SqlValue[][]): ColumnTraits["indexes"] {
  const indexes = parts.flatMap(([index, column, isPlain], at) => {
    if (column !== name || Number(isPlain) !== 1) return [];
    return [parts.slice(0, at).flatMap(([it, before]) => (it === index ? [String(before)] : []))];
  });
  return indexes.length > 0 || parts.every(([, column]) => column !== name) ? indexes : undefined;
}

interface TableDescription<Column> {
  readonly columns: Column[];
  readonly order: Sql;
  /** The table's name in SQL, if it differs from the bare name. */
  readonly quoted?: string;
}

/** A table's plain name and its quoted name in SQL. */
export interface TableName {
  readonly table: string;
  readonly quoted: string;
}

/** The other facts that decide how a column is read. */
interface ColumnContext<Column> extends TableName {
  readonly database: Database;
  /** The key that the field refers to. It decides which values are the same. */
  readonly key: (TableName & { readonly column: Column }) | undefined;
  /** Only a table with a key is written to. */
  readonly hasKey: boolean;
  /**
   * Returns some of the first readable values, for types with many formats. This may be slow on a
   * view.
   */
  samples(): Promise<string[]>;
}

/** Its `indexes` name columns, not fields. */
type Adapter = Omit<UnmanagedColumn, "isNullable">;

/** The engine-specific part of reading unmanaged tables. */
export interface Catalog<Column extends DescribedColumn> {
  /** Returns no columns if the table does not exist. */
  describe(database: Database, table: string): Promise<TableDescription<Column>>;
  isSameName(a: string, b: string): boolean;
  /** Returns undefined if the column cannot hold the field. */
  adapt(field: Field, column: Column, context: ColumnContext<Column>): Promise<Adapter | undefined>;
}

/**
 * Works out how each field is read from its column. Throws an error that names every missing table
 * and column.
 */
export async function unmanagedTables<Column extends DescribedColumn>(
  database: Database,
  tables: readonly Table[],
  catalog: Catalog<Column>,
): Promise<UnmanagedTables> {
  const described = new Map<string, TableDescription<Column>>();
  for (const { name } of tables) described.set(name, await catalog.describe(database, name));
  const columnFor = (table: Table, name: string) =>
    described
      .get(table.name)
      ?.columns.find((it) => catalog.isSameName(it.name, columnOf(table, name)));
  const namesOf = ({ name }: Table): TableName => ({
    table: name,
    quoted: described.get(name)?.quoted ?? identifier(name),
  });
  const keyOf = (target: Table | undefined) => {
    const column = target && columnFor(target, target.key[0] ?? "");
    return column && { ...namesOf(target), column };
  };

  // A program writes all its times in one way, so the columns with values speak for the empty ones.
  const times: string[] = [];
  for (const table of tables.filter(({ key }) => key.length > 0))
    for (const [name, field] of Object.entries(table.fields)) {
      const column = field.timeFormat && columnFor(table, name);
      if (column) times.push(...(await samplesOf(database, namesOf(table), column.name, field)));
    }
  const timeFormat = timeFormatShownBy(times);

  const problems: string[] = [];
  const found = new Map<string, UnmanagedTable>();
  for (const table of tables) {
    const { columns = [], order = sql`` } = described.get(table.name) ?? {};
    if (columns.length === 0) problems.push(`there is no table ${table.name}`);
    const fieldFor = (column: string) =>
      Object.keys(table.fields).find((name) => columnFor(table, name)?.name === column) ?? "";
    const adapted = new Map<string, UnmanagedColumn>();
    for (const [name, field] of columns.length > 0 ? Object.entries(table.fields) : []) {
      const column = columnFor(table, name);
      const adapter =
        column &&
        (await catalog.adapt(
          field.timeFormat && timeFormat ? { ...field, timeFormat } : field,
          column,
          {
            database,
            ...namesOf(table),
            hasKey: table.key.length > 0,
            key: keyOf(field.ref?.table()),
            samples: () => samplesOf(database, namesOf(table), column.name, field),
          },
        ));
      if (adapter) {
        const indexes = adapter.indexes?.map((before) => before.map(fieldFor));
        adapted.set(name, { isNullable: column.isNullable, ...adapter, indexes });
      } else problems.push(describeMismatch(table, name, column, columns));
    }
    found.set(table.name, { columns: adapted, order });
  }
  if (problems.length > 0)
    throw new StartError(
      `it does not match the spec: ${problems.join("; ")}. \`mcpgen check --database\` shows where.`,
    );
  return { tables: found, decode: decodeUnmanaged };
}

function describeMismatch(
  table: Table,
  name: string,
  column: DescribedColumn | undefined,
  columns: readonly DescribedColumn[],
): string {
  const columnName = columnOf(table, name);
  if (column)
    return `${table.name}.${columnName} is of the type ${column.type}, which cannot hold the field ${name}`;
  const [guess] = nearest(
    columnName,
    columns.map((it) => it.name),
  );
  return `${table.name} has no column ${columnName}${guess === undefined ? "" : ` (it has ${guess})`}`;
}

async function samplesOf(
  database: Database,
  { table, quoted }: TableName,
  column: string,
  field: Field,
): Promise<string[]> {
  if (field.list || !(isTemporal(field) || field.type === "boolean")) return [];
  const rows = await database.query(sql`
    select stored_value from (
      select ${database.dialect.asText(sql.id(table, column))} as stored_value from ${sql.raw(quoted)} limit 1000
    ) as sample where stored_value <> '' limit 100`);
  return rows.map(([it]) => String(it)).filter((it) => coerce(field, it) !== undefined);
}
