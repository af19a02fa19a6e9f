import { sql } from "kysely";
import {
  type Column,
  type ColumnShape,
  omittedColumn,
  omittedIndex,
  type Table,
  type Unreadable,
  unreadableBecause,
} from "../../../database/catalog/catalog.js";
import { code } from "../../../diagnostics/diagnostic.js";
import { type Check, checksOf } from "./checks.js";
import { foreignKeysOf } from "./foreign-keys.js";
import { groupsOf, type Reader, readTexts } from "./reader.js";
import { withSamples } from "./samples.js";
import { defaultOf, shapeOf } from "./shape.js";

interface Relation {
  readonly name: string;
  readonly isView: boolean;
  readonly canRollBack: boolean;
  readonly comment: string | undefined;
}

interface CatalogColumn extends Omit<Column, "shape"> {
  readonly privileges: readonly string[];
}

export async function describeTable(
  reader: Reader,
  { name, isView, canRollBack, comment }: Relation,
): Promise<Table | Unreadable> {
  const all = await columnsOf(reader, name);
  const readable = all.filter(({ privileges }) => privileges.includes("select"));
  if (readable.length === 0)
    return {
      reason: all.length === 0 ? "names something that is gone" : "may not be read by this user",
    };
  const indexes = await uniqueIndexesOf(reader, name);
  const foreignKeys = await foreignKeysOf(reader, name);
  const checks = await checksOf(reader, name);
  const primaryKey = indexes.find((it) => it.name === "PRIMARY")?.columns ?? [];
  const keyColumns = [...primaryKey, ...foreignKeys.flatMap((it) => it.columns)];

  const declared = readable.map(({ privileges: _privileges, ...column }): Column => ({
    ...column,
    shape: declaredShape(column, checks, keyColumns),
  }));
  const columns = await withSamples(reader.read, name, declared, primaryKey).catch(
    unreadableBecause,
  );
  if ("reason" in columns) return columns;
  const isGranted = (privilege: string) => all.every((it) => it.privileges.includes(privilege));
  // The catalog does not say who may delete, so that follows the right to update.
  const writes = {
    create: isGranted("insert") && isGranted("select"),
    update: isGranted("update"),
    delete: isGranted("update"),
  };
  return {
    name,
    isView,
    comment,
    columns,
    primaryKey,
    unique: indexes.filter(({ isPlain }) => isPlain).map((it) => it.columns),
    foreignKeys,
    allowedWrites: (["create", "update", "delete"] as const).filter(
      (it) => !isView && canRollBack && writes[it],
    ),
    checks: checks
      .filter(({ jsonColumn }) => jsonColumn === undefined)
      .filter(({ list }) => !columns.some((it) => it.name === list?.column && it.shape.choices))
      .map(({ text }) => text),
    omissions: [
      ...all.filter((it) => !readable.includes(it)).map((it) => omittedColumn(name, it.name)),
      ...indexes.filter(({ isPlain }) => !isPlain).map(omittedIndex),
      ...(canRollBack
        ? []
        : [`${code(name)} is only read: its storage engine has no transactions`]),
    ],
  };
}

async function columnsOf(reader: Reader, table: string): Promise<CatalogColumn[]> {
  const rows = await readTexts(
    reader,
    sql`
    select column_name, column_type, is_nullable, column_default, extra, column_comment, privileges
    from information_schema.columns
    where table_schema = database() and table_name = ${table} order by ordinal_position`,
  );
  return rows.map(
    ([
      name = "",
      declared = "",
      isNullable,
      defaultText,
      extra = "",
      comment,
      privileges = "",
    ]) => ({
      name,
      declared,
      comment: comment || undefined,
      isNullable: isNullable === "YES",
      defaultValue: defaultOf(defaultText, extra, reader.server.isMariaDb),
      isGenerated: /(?:VIRTUAL|STORED) GENERATED/.test(extra),
      privileges: privileges.split(","),
    }),
  );
}

async function uniqueIndexesOf(
  reader: Reader,
  table: string,
): Promise<{ name: string; columns: string[]; isPlain: boolean }[]> {
  const rows = await readTexts(
    reader,
    sql`
    select index_name, column_name from information_schema.statistics
    where table_schema = database() and table_name = ${table} and non_unique = 0
    order by index_name, seq_in_index`,
  );
  return groupsOf(rows).map((parts) => ({
    name: parts[0]?.[0] ?? "",
    columns: parts.map(([, column = ""]) => column),
    // An expression has no column. A prefix index counts, because unique prefixes mean unique texts.
    isPlain: parts.every(([, column]) => column !== undefined),
  }));
}

function declaredShape(
  { name, declared }: Pick<Column, "name" | "declared">,
  checks: readonly Check[],
  keyColumns: readonly string[],
): ColumnShape {
  if (declared === "binary(16)" && keyColumns.includes(name)) return { type: "uuid" };
  const shape = shapeOf(checks.some(({ jsonColumn }) => jsonColumn === name) ? "json" : declared);
  const choices = checks.find(({ list }) => list?.column === name)?.list?.choices;
  return choices && shape.type === "string" && !shape.lossReason ? { ...shape, choices } : shape;
}
