import {
  type Column,
  columnList,
  columnsAlong,
  type Ddl,
  identifier,
  indexesOf,
  type Layout,
  referenceClause,
  textLiteral,
} from "../../schema/layout.js";
import type { StoredType } from "../../values/field-types.js";

/**
 * The new table of a rebuild. Any column of the old table that it lacks belongs to another program,
 * and is kept.
 */
export const rebuiltTable = "_mcpgen_rebuilt";

/**
 * An object gets this prefix before it is dropped. SQLite carries the rename into everything that
 * uses the object.
 */
export const droppedPrefix = "_mcpgen_dropped_";

export function droppedName(name: string): string {
  return droppedPrefix + name;
}

export function jsonPath(keys: readonly string[]): string {
  return textLiteral(["$", ...keys.map((key) => JSON.stringify(key))].join("."));
}

interface SqliteType {
  readonly column: "text" | "integer" | "real" | "blob";
  /**
   * What a value needs in order to compare as its type does:
   * - `nothing`: it compares as it is stored.
   * - `cast in JSON`: inside JSON it is a string of digits.
   * - `decimal key`: a function of the server's, which no index can hold.
   */
  readonly needs: "nothing" | "cast in JSON" | "decimal key";
}

export const sqliteTypes: Readonly<Record<StoredType, SqliteType>> = {
  text: { column: "text", needs: "nothing" },
  uuid: { column: "text", needs: "nothing" },
  integer: { column: "integer", needs: "nothing" },
  bigint: { column: "integer", needs: "cast in JSON" },
  number: { column: "real", needs: "nothing" },
  decimal: { column: "text", needs: "decimal key" },
  boolean: { column: "integer", needs: "nothing" },
  date: { column: "text", needs: "nothing" },
  datetime: { column: "text", needs: "nothing" },
  "local datetime": { column: "text", needs: "nothing" },
  bytes: { column: "blob", needs: "nothing" },
  json: { column: "text", needs: "nothing" },
  object: { column: "text", needs: "nothing" },
};

export function sqliteType({ list, type }: Column): string {
  return list ? "text" : sqliteTypes[type].column;
}

function comparisonNeedsAt(layout: Layout, path: string): SqliteType["needs"] | undefined {
  const column = columnsAlong(layout, path).at(-1);
  return column && sqliteTypes[column.type].needs;
}

export function sqliteColumn(column: Column): string {
  // Without AUTOINCREMENT a deleted record's id would be given to the next one.
  const rule = column.increment ? "primary key autoincrement" : !column.optional && "not null";
  return [
    identifier(column.name),
    sqliteType(column),
    rule,
    column.references && referenceClause(column.references),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Returns the same expression that a query uses. Otherwise the index would not be used. */
function term(layout: Layout, path: string): string {
  const [root, ...parts] = columnsAlong(layout, path);
  const column = identifier(root?.name ?? path);
  if (parts.length === 0) return column;
  const part = `json_extract(${column}, ${jsonPath(parts.map(({ name }) => name))})`;
  return comparisonNeedsAt(layout, path) === "cast in JSON" ? `cast(${part} as integer)` : part;
}

export const sqliteDdl: Ddl = {
  createTable(layout) {
    const columns = Object.values(layout.columns);
    const needsKey = layout.key.length > 0 && !columns.some(({ increment }) => increment);
    const lines = [
      ...columns.map(sqliteColumn),
      ...(needsKey ? [`primary key (${columnList(layout, layout.key)})`] : []),
    ];
    return `create table ${identifier(layout.name)} (\n  ${lines.join(",\n  ")}\n)`;
  },
  attachments(layout) {
    // Decimals are compared by one of the server's functions, so other programs could not maintain
    // an index on them.
    const usable = layout.indexes.map((paths) => {
      const decimal = paths.findIndex((path) => comparisonNeedsAt(layout, path) === "decimal key");
      return decimal === -1 ? paths : paths.slice(0, decimal);
    });
    const indexes = [...new Map(usable.map((paths) => [paths.join(), paths])).values()].filter(
      (paths) => paths.length > 0,
    );
    return indexesOf({ ...layout, indexes }, (path) => term(layout, path));
  },
};
