import type Sqlite from "better-sqlite3";
import {
  type Column,
  deleteRuleOf,
  type ForeignKey,
  omittedIndex,
  type Table,
} from "../../../database/catalog/catalog.js";
import { choicesIn, parseDefault } from "../../../database/catalog/expressions.js";
import { code } from "../../../diagnostics/diagnostic.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { definitionOf } from "./definition.js";
import { sampleOf } from "./sample.js";
import { shapeOf } from "./shape.js";
import { syntax } from "./syntax.js";
import { prismaEvidenceOf } from "./time-unit.js";

export interface TableRow {
  readonly name: string;
  readonly type: "table" | "view" | "virtual";
  readonly hasRowid: number;
  readonly sql: string;
  /** It is larger for a table that was made later. */
  readonly position: number;
}

interface ColumnRow {
  readonly name: string;
  readonly type: string;
  readonly notnull: number;
  readonly dflt_value: string | null;
  readonly pk: number;
  /** 2 or 3 for a generated column. */
  readonly hidden: number;
}

interface IndexRow {
  readonly name: string;
  readonly origin: string;
  readonly partial: number;
}

interface ReferenceRow {
  readonly id: number;
  readonly table: string;
  readonly from: string;
  readonly to: string | null;
  readonly on_delete: string;
}

const rowid: Column = {
  name: "rowid",
  declared: "INTEGER",
  shape: { type: "integer" },
  isNullable: false,
  defaultValue: { by: "increment" },
  isGenerated: false,
};

/** SQLite ignores the case of ASCII letters alone. */
export function fold(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function describeTable(
  database: Sqlite.Database,
  listed: TableRow,
  hasPrismaMigrations: boolean,
): Table {
  const { name, type, sql } = listed;
  const rows = database
    .prepare<[string], ColumnRow>("select * from pragma_table_xinfo(?) where hidden <> 1")
    .all(name);
  const names = rows.map((it) => it.name);
  const primaryKey = rows
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map((it) => it.name);
  const indexes = uniqueIndexesOf(database, name);
  const unique = indexes.flatMap(({ columns }) => (columns ? [columns] : []));
  const foreignKeys = foreignKeysOf(database, name);
  const definition = definitionOf(type === "table" ? sql : "");
  const lists = definition.checks.map((check) => choicesIn(check, syntax));
  const { values, boundedAt } = sampleOf(database, name, names, listed.hasRowid === 1);
  // The only primary key without an index is an alias of the rowid.
  const isRowidKey = primaryKey.length === 1 && indexes.every(({ origin }) => origin !== "pk");
  const identifying = new Set(
    [primaryKey, ...unique, ...foreignKeys.map((it) => it.columns)].flat(),
  );
  const prismaEvidence = prismaEvidenceOf(sql, hasPrismaMigrations);
  const holdsNull = (column: string) =>
    database
      .prepare(`select 1 from ${identifier(name)} where ${identifier(column)} is null`)
      .get() !== undefined;

  const columns = rows.map((row, at): Column => {
    const isOwn = (column = "\0") => fold(column) === fold(row.name);
    const facts = {
      name: row.name,
      declared: row.type,
      values: values[at] ?? [],
      defaultValue: row.pk > 0 && isRowidKey ? rowid.defaultValue : defaultOf(row),
    };
    const choices = lists.find((it) => isOwn(it?.column))?.choices;
    return {
      ...facts,
      shape: shapeOf({
        ...facts,
        choices,
        isIdentifying: identifying.has(row.name),
        prismaEvidence,
      }),
      comment: definition.comments.find(([column]) => isOwn(column))?.[1],
      isNullable: !row.notnull && (row.pk === 0 || holdsNull(row.name)),
      isGenerated: row.hidden > 1,
    };
  });
  return {
    name,
    isView: type !== "table",
    comment: definition.comment,
    columns,
    primaryKey,
    unique,
    foreignKeys,
    rowid: listed.hasRowid && !names.map(fold).includes("rowid") ? rowid : undefined,
    allowedWrites: type === "table" ? ["create", "update", "delete"] : [],
    checks: definition.checks.filter((_, at) => {
      const column = columns.find((it) => fold(it.name) === fold(lists[at]?.column ?? "\0"));
      return !column?.shape.choices && column?.shape.type !== "boolean";
    }),
    omissions: [
      ...indexes.filter((it) => !it.columns).map(omittedIndex),
      ...(boundedAt === undefined
        ? []
        : [
            `the types of ${code(name)} are judged by its first ${boundedAt.toLocaleString("en")} rows${listed.hasRowid ? " and its newest" : ""}`,
          ]),
    ],
  };
}

function defaultOf({ dflt_value: expression }: ColumnRow): Column["defaultValue"] {
  return /^randomblob ?\(16\)$/i.test(expression ?? "")
    ? { by: "uuid" }
    : parseDefault(expression, syntax);
}

/** A partial index, or one on an expression, is returned without `columns`. */
function uniqueIndexesOf(
  database: Sqlite.Database,
  table: string,
): (IndexRow & { columns: string[] | undefined })[] {
  const parts = database
    .prepare<[string], string | null>("select name from pragma_index_info(?) order by seqno")
    .pluck();
  return database
    .prepare<[string], IndexRow>(
      `select * from pragma_index_list(?) where "unique" order by seq desc`,
    )
    .all(table)
    .map((index) => {
      const columns = parts.all(index.name);
      const isPlain = columns.every((it) => it !== null);
      return { ...index, columns: isPlain && !index.partial ? columns : undefined };
    });
}

function foreignKeysOf(database: Sqlite.Database, table: string): ForeignKey[] {
  const rows = database
    .prepare<[string], ReferenceRow>(
      "select * from pragma_foreign_key_list(?) order by id desc, seq",
    )
    .all(table);
  return [...new Map(rows.map((it) => [it.id, it])).values()].map((row) => {
    const parts = rows.filter(({ id }) => id === row.id);
    return {
      columns: parts.map(({ from }) => from),
      table: row.table,
      targets: parts.flatMap(({ to }) => to ?? []),
      onDelete: deleteRuleOf(row.on_delete),
    };
  });
}
