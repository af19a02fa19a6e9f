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

/** The spare table of a rebuild. A column of the old table that it lacks is another program's, and is kept. */
export const rebuiltTable = "_mcpgen_rebuilt";

/** What is to be dropped is first renamed so. SQLite follows the name into all that uses it. */
export const droppedPrefix = "_mcpgen_dropped_";

export function droppedName(name: string): string {
  return droppedPrefix + name;
}

export function jsonPath(keys: readonly string[]): string {
  return textLiteral(["$", ...keys.map((key) => JSON.stringify(key))].join("."));
}

const types: Record<StoredType, "text" | "integer" | "real" | "blob"> = {
  text: "text",
  uuid: "text",
  integer: "integer",
  bigint: "integer",
  number: "real",
  decimal: "text",
  boolean: "integer",
  date: "text",
  datetime: "text",
  "local datetime": "text",
  bytes: "blob",
  json: "text",
  object: "text",
};

export function sqliteType({ list, type }: Column): string {
  return list ? "text" : types[type];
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

/** The same expression that a query has, or the index would not be used. */
function term(layout: Layout, path: string): string {
  const [root, ...parts] = columnsAlong(layout, path);
  const column = identifier(root?.name ?? path);
  if (parts.length === 0) return column;
  const part = `json_extract(${column}, ${jsonPath(parts.map(({ name }) => name))})`;
  return parts.at(-1)?.type === "bigint" ? `cast(${part} as integer)` : part;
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
    // Decimals are compared by a function of the server's, and other programs could not keep up an index on it.
    const usable = layout.indexes.map((paths) => {
      const decimal = paths.findIndex(
        (path) => columnsAlong(layout, path).at(-1)?.type === "decimal",
      );
      return decimal === -1 ? paths : paths.slice(0, decimal);
    });
    const indexes = [...new Map(usable.map((paths) => [paths.join(), paths])).values()].filter(
      (paths) => paths.length > 0,
    );
    return indexesOf({ ...layout, indexes }, (path) => term(layout, path));
  },
};
