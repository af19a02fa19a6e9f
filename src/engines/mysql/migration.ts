import type { MigrationPlanner } from "../../database/engine.js";
import { except, unchangedAttachments } from "../../database/migration/attachments.js";
import {
  type ColumnChange,
  hasNewKey,
  isRetyped,
  keepsValues,
  type KeptTable,
  keptTables,
  type SchemaChange,
} from "../../database/migration/changes.js";
import {
  columnsToDrop,
  dropAndRenameColumns,
  planInPlace,
} from "../../database/migration/statements.js";
import {
  backfillValue,
  convertedValue,
  hasConstantBackfill,
  isUntouched,
  needsBackfill,
} from "../../database/migration/values.js";
import { columnDefinition, mysqlDdl, mysqlType, typeIn } from "../../runtime/engines/mysql/ddl.js";
import { maxWholeDigits } from "../../runtime/engines/mysql/values.js";
import {
  type Attachment,
  columnList,
  derivedName,
  identifier,
} from "../../runtime/schema/layout.js";
import { valueSql } from "./values.js";

// Each statement commits by itself, and a server may be killed between any two. So every statement
// leaves all stored values recoverable.

export const mysqlMigrations: MigrationPlanner = {
  ddl: mysqlDdl([]),
  columnType: mysqlType,
  plan,
  hasDefault,
};

/** Whether a column gets other values, or another type. A text is shorter in a key than outside it. */
function isRewritten({ old, next }: KeptTable, pair: ColumnChange): boolean {
  return (
    pair.oldName !== undefined &&
    (!isUntouched(pair) || typeIn(old, pair.oldName) !== typeIn(next, pair.name))
  );
}

function isRekeyed(table: KeptTable): boolean {
  const { next, pairs } = table;
  return hasNewKey(table) || pairs.some((it) => next.key.includes(it.name) && !isUntouched(it));
}

/** Whether foreign keys to the table can stay. Each pins the name and type of the key that it points to. */
function hasStableKey(table: KeptTable): boolean {
  const { old, next, pairs } = table;
  const isStable = (pair: ColumnChange) =>
    !isRewritten(table, pair) &&
    pair.old?.name === pair.next.name &&
    pair.old.increment === pair.next.increment;
  return (
    old.name === next.name &&
    !isRekeyed(table) &&
    pairs.filter(({ name }) => next.key.includes(name)).every(isStable)
  );
}

function plan(change: SchemaChange): string[] {
  const [kept, gone] = [keptTables(change), Object.values(change.dropped)];
  const before = mysqlDdl([...kept.map(({ old }) => old), ...gone]);
  const after = mysqlDdl(change.tables.map(({ next }) => next));
  const stableTargets = kept.filter(hasStableKey).map(({ old }) => old.name);
  const unchanged = kept.flatMap((table) => {
    const changed = table.pairs.flatMap((it) =>
      it.old && (isRewritten(table, it) || it.old.optional !== it.next.optional)
        ? [it.old.name]
        : [],
    );
    const same = unchangedAttachments(
      { ...after, attachments: (it) => (it === table.old ? before : after).attachments(it) },
      table,
      changed,
    );
    const dropped = except(before.attachments(table.old), same).filter(
      (it) => it.target === undefined,
    );
    // A foreign key also pins the index that it uses.
    const keepsIndex = (key: Attachment) =>
      !isRekeyed(table) && dropped.every((it) => firstColumn(it) !== firstColumn(key));
    return same.filter(
      (it) => it.target === undefined || (keepsIndex(it) && stableTargets.includes(it.target)),
    );
  });
  return planInPlace(change, { before, after, unchanged, alterations });
}

const firstColumn = ({ create }: Attachment) => / \(("(?:[^"]|"")+")/.exec(create)?.[1];

/** Any change to a column's values drops its default. */
function hasDefault(pair: ColumnChange): boolean {
  const { old, next, invalidChoices } = pair;
  if (!old) return hasConstantBackfill(pair);
  return (
    old.hasDefault === true &&
    isUntouched(pair) &&
    invalidChoices === undefined &&
    old.optional === next.optional
  );
}

function alterations(table: KeptTable): string[] {
  const { old, next, pairs } = table;
  const alter = `alter table ${identifier(next.name)}`;
  const rekeys = isRekeyed(table);
  const oldIncrements = old.key.filter((name) => old.columns[name]?.increment);
  const increment = pairs.find((it) => it.next.increment);
  // An auto-increment column must be in a key at all times, so both are added in one statement.
  const keyClauses = [
    increment &&
      (rekeys || !increment.old?.increment) &&
      `${keepsValues(increment) ? "modify" : "add"} column ${columnDefinition(next, increment.name)}`,
    rekeys && `add primary key (${columnList(next, next.key)})`,
  ].filter(Boolean);
  // A table cannot lose its last column.
  const needsPlaceholder = columnsToDrop(table).length === Object.keys(old.columns).length;
  return [
    ...(rekeys || !increment
      ? oldIncrements.map((name) => `${alter} modify column ${columnDefinition(old, name, false)}`)
      : []),
    ...(rekeys ? [`${alter} drop primary key`] : []),
    ...(needsPlaceholder ? [`${alter} add column _mcpgen_placeholder integer`] : []),
    ...dropAndRenameColumns(table),
    ...pairs.flatMap((pair) => columnChanges(table, pair)),
    ...(keyClauses.length > 0 ? [`${alter} ${keyClauses.join(", ")}`] : []),
    ...(needsPlaceholder ? [`${alter} drop column _mcpgen_placeholder`] : []),
  ];
}

/** MySQL takes an instant only without its offset. */
function backfill(pair: ColumnChange): string | undefined {
  const value = backfillValue(pair, valueSql);
  return pair.next.type === "datetime" && !pair.next.list ? value?.replace("Z'", "'") : value;
}

/** As an expression, a default is allowed on a long text too. Hexadecimal keeps its quotes and backslashes. */
function defaultClause(pair: ColumnChange): string {
  const value = backfill(pair) ?? "null";
  if (!/^'.*['\\].*'$/s.test(value)) return ` default (${value})`;
  const text = value.slice(1, -1).replaceAll("''", "'");
  return ` default (convert(x'${Buffer.from(text).toString("hex")}' using utf8mb4))`;
}

/** Fails unless a decimal holds each of a column's doubles. MySQL would round the others. */
function fitsDecimal(alter: string, name: string): string[] {
  const column = identifier(name);
  const check = identifier(derivedName([name, "must_fit_a_decimal"], alter));
  const decimal = `cast(${column} as ${mysqlType({ type: "decimal" })})`;
  const fits = `abs(${column}) < 1e${maxWholeDigits} and cast(${decimal} as double) = ${column}`;
  return [`${alter} add constraint ${check} check (${fits})`, `${alter} drop constraint ${check}`];
}

function columnChanges(change: KeptTable, pair: ColumnChange): string[] {
  const { next, name } = pair;
  const [table, column] = [identifier(change.next.name), identifier(next.name)];
  const [alter, type] = [`alter table ${table}`, typeIn(change.next, name)];
  const old = keepsValues(pair) ? pair.old : undefined;
  if (!old && next.increment) return [];
  const definition = columnDefinition(change.next, name, false);
  // A default lets an older server, which does not know the column, keep creating records.
  if (!pair.old && hasConstantBackfill(pair))
    return [`${alter} add column ${definition}${defaultClause(pair)}`];

  const value = convertedValue(pair, valueSql, `${table}.${column}`);
  const fallback = needsBackfill(pair) ? backfill(pair) : undefined;
  const oldType = pair.oldName === undefined ? type : typeIn(change.old, pair.oldName);
  const converts = old && isRetyped(pair) && (oldType !== type || value !== `${table}.${column}`);
  const updates = old && !converts && value !== `${table}.${column}`;
  const loosens = updates && !old.optional && (next.optional ?? needsBackfill(pair));
  const isOptionalNow = !old || converts || loosens || old.optional === true;
  const losesDefault = old?.hasDefault && !hasDefault(pair);
  const isRedefined =
    isOptionalNow !== (next.optional ?? false) ||
    (old && !converts && !loosens && (oldType !== type || losesDefault));
  const statements = [
    !old && `${alter} add column ${column} ${type}`,
    ...(converts && old.type === "number" && next.type === "decimal" && !next.list
      ? fitsDecimal(alter, next.name)
      : []),
    // Until the old column goes, the database keeps the new one equal to it, whoever writes.
    converts &&
      `${alter} add column _mcpgen_next ${type} as (${convertedValue(pair, valueSql, column)}) stored`,
    converts && `${alter} drop column ${column}, change column _mcpgen_next ${column} ${type}`,
    loosens && `${alter} modify column ${column} ${type}`,
    updates && `update ${table} set ${column} = ${value} where ${column} is not null`,
    fallback !== undefined && `update ${table} set ${column} = ${fallback} where ${column} is null`,
    isRedefined &&
      `${alter} modify column ${definition}${hasDefault(pair) && hasConstantBackfill(pair) ? defaultClause(pair) : ""}`,
  ];
  return statements.filter((statement) => typeof statement === "string");
}
