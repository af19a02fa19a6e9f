import { sql } from "kysely";
import { isStoredAsJson, toColumn } from "../store/codec.js";
import type { Sql } from "../store/database.js";
import { columnOf, type Table } from "../store/table.js";
import type { Field, Fields } from "../values/field.js";

/** All that decides what a table's stored values mean, by stored name. Limits are not part of it. */
export type Layout = { key: string[]; columns: Parts };

export type Parts = { [column: string]: { type: string; required: boolean; parts?: Parts } };

export function layoutOf(table: Table): Layout {
  return { key: table.key.map((name) => columnOf(table, name)), columns: partsOf(table.fields) };
}

function partsOf(fields: Fields): Parts {
  return Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [
      field.column ?? name,
      {
        type: typeOf(field),
        required: !field.optional,
        ...(field.fields && { parts: partsOf(field.fields) }),
      },
    ]),
  );
}

function typeOf(field: Field): string {
  const textual = ["string", "text", "email", "url", "enum"].includes(field.type);
  const words = [
    field.list && "list of",
    field.zone === false && "local",
    field.auto === "increment" && "auto-increment",
    textual ? "text" : field.type,
  ];
  return words.filter(Boolean).join(" ");
}

function sqlType(field: Field): string {
  if (isStoredAsJson(field)) return "text";
  if (["integer", "bigint", "boolean"].includes(field.type)) return "integer";
  if (field.type === "number") return "real";
  return field.type === "bytes" ? "blob" : "text";
}

function columnDefinition(name: string, field: Field): Sql {
  // Without AUTOINCREMENT a deleted record's id would be given to the next one.
  const rule =
    field.auto === "increment" ? " primary key autoincrement" : field.optional ? "" : " not null";
  return sql`${sql.id(field.column ?? name)} ${sql.raw(sqlType(field) + rule)}`;
}

function columnList(table: Table, names: readonly string[]): Sql {
  return sql.join(names.map((name) => sql.id(columnOf(table, name))));
}

export function createTable(table: Table): Sql {
  const fields = Object.entries(table.fields);
  const definitions = fields.map(([name, field]) => columnDefinition(name, field));
  if (table.key.length > 0 && !fields.some(([, { auto }]) => auto === "increment")) {
    definitions.push(sql`primary key (${columnList(table, table.key)})`);
  }
  return sql`create table ${sql.id(table.name)} (${sql.join(definitions)})`;
}

/** Existing records get the field's default. */
export function addColumn(table: Table, name: string, field: Field): Sql {
  const statement = sql`alter table ${sql.id(table.name)} add column ${columnDefinition(name, field)}`;
  if (field.default === undefined) return statement;
  // A definition cannot take bound values.
  const value = toColumn(field, field.default);
  const literal =
    value instanceof Uint8Array
      ? sql.raw(`x'${Buffer.from(value).toString("hex")}'`)
      : sql.lit(value);
  return sql`${statement} default ${literal}`;
}

/** The table's indexes by name. A name spells out its index, so a changed one gets a new name. */
export function indexesOf(table: Table): Map<string, Sql> {
  const index = (kind: "index" | "unique index", names: readonly string[]): [string, Sql] => {
    const name = `_mcpgen ${kind} ${JSON.stringify([table.name, ...names.map((it) => columnOf(table, it))])}`;
    return [
      name,
      sql`create ${sql.raw(kind)} ${sql.id(name)} on ${sql.id(table.name)} (${columnList(table, names)})`,
    ];
  };
  return new Map([
    ...(table.unique ?? []).map((names) => index("unique index", names)),
    ...(table.indexes ?? []).map((names) => index("index", names)),
  ]);
}
