import { createHash } from "node:crypto";
import { isStoredAsDocument, type StoredType, typeTraits } from "../values/field-types.js";
import { type Field, type Fields, mapFields, type OnDelete } from "../values/field.js";
import { splitPath } from "../values/paths.js";
import type { Table } from "../values/table.js";

/** Everything that decides how a value is stored. Limits and choices are not part of it. */
export interface Column {
  readonly name: string;
  readonly type: StoredType;
  readonly list?: true | undefined;
  readonly optional?: true | undefined;
  readonly increment?: true | undefined;
  readonly references?: { readonly table: string; readonly onDelete: OnDelete } | undefined;
  readonly parts?: Columns | undefined;
}

/** Columns by field name. */
export type Columns = { readonly [field: string]: Column };

export interface Layout {
  readonly name: string;
  readonly key: readonly string[];
  readonly columns: Columns;
  readonly unique: readonly (readonly string[])[];
  /** Lists of paths. */
  readonly indexes: readonly (readonly string[])[];
  /** A record with a value in this field holds no unique value but its key. */
  readonly softDelete?: string | undefined;
}

export function layoutOf(table: Table): Layout {
  const { name, key, fields, unique = [], indexes = [], softDelete } = table;
  const columns = columnsOf(fields);
  return { name, key, columns, unique, indexes, ...(softDelete !== undefined && { softDelete }) };
}

export function storedType({ type, zone }: Field): StoredType {
  return zone === false ? "local datetime" : typeTraits[type].stored;
}

function columnsOf(fields: Fields): Columns {
  return mapFields(fields, (field, name): Column => ({
    name: field.column ?? name,
    type: storedType(field),
    ...(field.list && { list: true }),
    ...(field.optional && { optional: true }),
    ...(field.auto === "increment" && { increment: true }),
    ...(field.ref && {
      references: { table: field.ref.table().name, onDelete: field.ref.onDelete },
    }),
    ...(field.fields && { parts: columnsOf(field.fields) }),
  }));
}

/** The columns that a path passes through, outermost first. */
export function columnsAlong({ columns }: Layout, path: string): Column[] {
  let level = columns;
  return splitPath(path).map((name) => {
    const column = level[name];
    if (!column) throw new Error(`There is no column for ${path}`);
    level = column.parts ?? {};
    return column;
  });
}

export function isJsonColumn({ list, type }: Column): boolean {
  return list === true || isStoredAsDocument(type);
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function textLiteral(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function columnList(layout: Layout, names: readonly string[]): string {
  return names.map((name) => identifier(layout.columns[name]?.name ?? name)).join(", ");
}

export const onDeleteClauses: Readonly<Record<OnDelete, string>> = {
  restrict: "",
  cascade: " on delete cascade",
  clear: " on delete set null",
};

export function referenceClause({ table, onDelete }: NonNullable<Column["references"]>): string {
  // The check is deferred to the commit, so that records which refer to each other can load in any
  // order.
  return `references ${identifier(table)}${onDeleteClauses[onDelete]} deferrable initially deferred`;
}

/** Returns a name that is short enough for any database, and changes whenever the definition does. */
export function derivedName(words: readonly string[], definition: unknown): string {
  const digest = createHash("sha256").update(JSON.stringify(definition)).digest("hex").slice(0, 8);
  return `${words.join("_").replace(/\W/g, "").slice(0, 48)}_${digest}`;
}

/** Whether a name ends in a digest, as those from `derivedName` do. */
export function isDerivedName(name: string): boolean {
  return /_[\da-f]{8}$/.test(name);
}

/** An index or a constraint, which is made and dropped apart from its table. */
export interface Attachment {
  readonly create: string;
  readonly drop: string;
  /** The table that a foreign key points to. */
  readonly target?: string;
  readonly isKey?: boolean;
}

/** Generates one engine's DDL for a layout. */
export interface Ddl {
  createTable(layout: Layout): string;
  attachments(layout: Layout): Attachment[];
}

/** Foreign keys come last, as they need the keys that they point to. */
export function createStatements(attachments: readonly Attachment[]): string[] {
  return [
    ...attachments.filter((it) => it.target === undefined),
    ...attachments.filter((it) => it.target !== undefined),
  ].map((it) => it.create);
}

export function createSchema(ddl: Ddl, layouts: readonly Layout[]): string[] {
  return [
    ...layouts.map((layout) => ddl.createTable(layout)),
    ...createStatements(layouts.flatMap((layout) => ddl.attachments(layout))),
  ];
}

export function indexesOf(layout: Layout, term: (path: string) => string): Attachment[] {
  const index = (kind: string, paths: readonly string[], where = ""): Attachment => {
    const terms = paths.map(term).join(", ");
    const name = identifier(
      derivedName([layout.name, ...paths], [kind, layout.name, terms + where]),
    );
    return {
      create: `create ${kind} ${name} on ${identifier(layout.name)} (${terms})${where}`,
      drop: `drop index ${name}`,
    };
  };
  const live = layout.softDelete === undefined ? "" : ` where ${term(layout.softDelete)} is null`;
  return [
    ...layout.unique.map((paths) => index("unique index", paths, live)),
    ...layout.indexes.map((paths) => index("index", paths)),
  ];
}
