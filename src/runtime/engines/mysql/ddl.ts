import {
  type Attachment,
  type Column,
  columnList,
  columnsAlong,
  type Ddl,
  derivedName,
  identifier,
  type Layout,
  onDeleteClauses,
} from "../../schema/layout.js";
import type { StoredType } from "../../values/field-types.js";
import { exactCollation } from "./server.js";
import { decimalType, jsonPath } from "./values.js";

// MySQL's own type for JSON would reorder keys and round long numbers, and MariaDB's is a text anyway.
const types: Record<StoredType, string> = {
  text: "longtext",
  uuid: "char(36)",
  integer: "bigint",
  bigint: "bigint",
  number: "double",
  decimal: decimalType,
  boolean: "boolean",
  date: "date",
  datetime: "datetime(6)",
  "local datetime": "datetime(6)",
  bytes: "longblob",
  json: "longtext",
  object: "longtext",
};

export function mysqlType({ list, type }: Pick<Column, "list" | "type">): string {
  return list ? "longtext" : types[type];
}

const maxIndexBytes = 3072;
const bytesPerCharacter = 4;
const maxKeyLength = 255;
/** An index finds a longer text by its start. */
const maxPrefixLength = 100;

/** How many characters of each text among these columns fit into one index. */
function roomForTexts(columns: readonly (Column | undefined)[]): number {
  const texts = columns.filter((it) => it?.type === "text").length;
  const others = columns.reduce((sum, it) => sum + otherBytes(it), 0);
  return Math.floor((maxIndexBytes - others) / bytesPerCharacter / Math.max(texts, 1));
}

function otherBytes(column: Column | undefined): number {
  if (column?.type === "text") return 0;
  return column?.type === "uuid" ? 36 * bytesPerCharacter : column?.type === "decimal" ? 26 : 8;
}

/** The most characters of a text that is a key or a reference, which an index must hold whole. */
function keyLength({ key, columns }: Layout, name: string): number | undefined {
  const column = columns[name];
  if (column?.type !== "text" || column.list) return undefined;
  if (key.includes(name)) return Math.min(maxKeyLength, roomForTexts(key.map((it) => columns[it])));
  return column.references ? maxKeyLength : undefined;
}

export function typeIn(layout: Layout, name: string): string {
  const [column = { type: "text" }, length] = [layout.columns[name], keyLength(layout, name)];
  return length === undefined ? mysqlType(column) : `varchar(${length})`;
}

/** Returns the terms of an index. It ends before a path inside JSON, which it cannot hold. */
function indexTerms(layout: Layout, paths: readonly string[]): string[] {
  const inJson = paths.findIndex((it) => columnsAlong(layout, it).length > 1);
  const names = inJson < 0 ? paths : paths.slice(0, inJson);
  const room = roomForTexts(names.map((it) => layout.columns[it]));
  return names.map((name) => {
    const [column, length] = [columnList(layout, [name]), keyLength(layout, name)];
    if (!/^long|^varchar/.test(typeIn(layout, name)) || (length ?? Infinity) <= room) return column;
    return `${column}(${Math.min(room, maxPrefixLength)})`;
  });
}

function index(
  layout: Layout,
  kind: string,
  words: readonly string[],
  terms: readonly string[],
): Attachment {
  const table = identifier(layout.name);
  const name = identifier(derivedName([layout.name, ...words], [kind, layout.name, terms]));
  return {
    create: `create ${kind} ${name} on ${table} (${terms.join(", ")})`,
    drop: `drop index ${name} on ${table}`,
  };
}

/**
 * An index holds only the start of a long text, and cannot leave out deleted records. There an
 * invisible column holds a digest of the values, and that is unique.
 */
function uniqueDigest(layout: Layout, paths: readonly string[]): Attachment {
  const values = paths.map((path) => {
    const [root, ...parts] = columnsAlong(layout, path).map(({ name }) => name);
    const column = identifier(root ?? path);
    return parts.length > 0
      ? `nullif(json_unquote(json_extract(${column}, ${jsonPath(parts)})), 'null')`
      : column;
  });
  const joined =
    values.length > 1
      ? `concat(${values.map((it) => `sha2(${it}, 256)`).join(", ")})`
      : values.join();
  const digest = `unhex(sha2(${joined}, 256))`;
  const value =
    layout.softDelete === undefined
      ? digest
      : `case when ${columnList(layout, [layout.softDelete])} is null then ${digest} end`;
  const name = identifier(derivedName(["_mcpgen_unique", ...paths], [layout.name, value]));
  const alter = `alter table ${identifier(layout.name)}`;
  return {
    create: `${alter} add column ${name} binary(32) as (${value}) virtual invisible unique`,
    drop: `${alter} drop column ${name}`,
  };
}

function indexesIn(layout: Layout): Attachment[] {
  const isWhole = (paths: readonly string[]) =>
    indexTerms(layout, paths).join(", ") === columnList(layout, paths);
  const isPlain = (paths: readonly string[]) => layout.softDelete === undefined && isWhole(paths);
  const [plain, digested] = [
    layout.unique.filter(isPlain),
    layout.unique.filter((it) => !isPlain(it)),
  ];
  const listed = [...digested, ...layout.indexes];
  // Otherwise MySQL would make an index for a foreign key by itself, and drop it again by itself.
  const unindexed = Object.keys(layout.columns).filter(
    (name) =>
      layout.columns[name]?.references &&
      layout.key[0] !== name &&
      ![...plain, ...listed].some((it) => indexTerms(layout, it)[0] === columnList(layout, [name])),
  );
  const others = [...listed, ...unindexed.map((it) => [it])]
    .map((paths) => ({ paths, terms: indexTerms(layout, paths) }))
    .filter(
      ({ terms }, at, all) =>
        terms.length > 0 && all.findIndex((it) => it.terms.join() === terms.join()) === at,
    );
  return [
    ...plain.map((paths) => index(layout, "unique index", paths, indexTerms(layout, paths))),
    ...digested.map((paths) => uniqueDigest(layout, paths)),
    ...others.map(({ paths, terms }) => index(layout, "index", paths, terms)),
  ];
}

function foreignKeys(layout: Layout, all: readonly Layout[]): Attachment[] {
  return Object.entries(layout.columns).flatMap(([name, { references, type }]) => {
    if (!references) return [];
    const target = all.find((it) => it.name === references.table);
    const key = target ? columnList(target, target.key) : "";
    const definition = `foreign key (${columnList(layout, [name])}) references ${identifier(references.table)} (${key})${onDeleteClauses[references.onDelete]}`;
    const constraint = identifier(
      derivedName([layout.name, name], [layout.name, definition, type]),
    );
    const alter = `alter table ${identifier(layout.name)}`;
    return {
      create: `${alter} add constraint ${constraint} ${definition}`,
      drop: `${alter} drop foreign key ${constraint}`,
      target: references.table,
    };
  });
}

export function columnDefinition(layout: Layout, name: string, withAutoIncrement = true): string {
  const { optional, increment } = layout.columns[name] ?? {};
  return `${columnList(layout, [name])} ${typeIn(layout, name)}${optional ? "" : " not null"}${increment && withAutoIncrement ? " auto_increment" : ""}`;
}

/** A foreign key names the columns that it points to, so it needs all the layouts. */
export function mysqlDdl(all: readonly Layout[]): Ddl {
  return {
    // MySQL refuses an auto-increment column unless the same statement puts it in a key.
    createTable(layout) {
      const lines = [
        ...Object.keys(layout.columns).map((name) => columnDefinition(layout, name)),
        ...(layout.key.length > 0 ? [`primary key (${keyColumns(layout)})`] : []),
      ];
      return `create table ${identifier(layout.name)} (\n  ${lines.join(",\n  ")}\n) engine InnoDB row_format dynamic collate ${exactCollation}`;
    },
    attachments: (layout) => [...indexesIn(layout), ...foreignKeys(layout, all)],
  };
}

/** MySQL wants the auto-increment column first in the key, where an unmanaged table need not have it. */
function keyColumns(layout: Layout): string {
  const increments = (name: string) => Number(layout.columns[name]?.increment ?? false);
  return columnList(
    layout,
    [...layout.key].sort((a, b) => increments(b) - increments(a)),
  );
}
