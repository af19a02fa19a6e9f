import {
  type Column,
  type ForeignKey,
  omittedColumn,
  omittedIndex,
  type Table,
  type Unreadable,
} from "../../../database/catalog/catalog.js";
import { choicesIn, parseDefault } from "../../../database/catalog/expressions.js";
import { code } from "../../../diagnostics/diagnostic.js";
import type { Inheritance } from "./inheritance.js";
import * as queries from "./queries.js";
import { domainChainOf, shapeOf } from "./shape.js";
import { withSizes } from "./sizes.js";
import { syntax } from "./syntax.js";

const deleteRules: Record<string, ForeignKey["onDelete"]> = {
  c: "cascade",
  n: "clear",
  d: "set default",
};

const inheritanceNotes = {
  apart: "is read without the tables that inherit from it, as its key does not cover them",
  repeating: "has the same key in several of the tables that inherit from it",
};

export async function describeTable(
  context: queries.CatalogContext,
  relation: queries.RelationRow,
  inheritance: Inheritance | undefined,
): Promise<Table | Unreadable> {
  const { read, schema } = context;
  const { id, name, kind } = relation;
  if (!relation.isPopulated) return { reason: "is a materialized view that was never refreshed" };
  const rows = await read<queries.ColumnRow>(queries.columns, id);
  if (!rows.some(({ isReadable }) => isReadable))
    return { reason: rows.length === 0 ? "has no columns" : "may not be read by this user" };
  const indexes =
    inheritance === "repeating" ? [] : await read<queries.IndexRow>(queries.uniqueIndexes, id);
  const references = await read<queries.ReferenceRow>(queries.foreignKeys, id);
  const checks = (await read<queries.CheckRow>(queries.checks, id)).map(
    ({ text, isValidated }) => ({
      text,
      list: isValidated ? choicesIn(text, syntax) : undefined,
    }),
  );
  const primaryKey = indexes.find(({ isPrimary }) => isPrimary)?.columns ?? [];

  const declared = rows
    .filter(({ isReadable }) => isReadable)
    .map((row) => {
      const listed = checks.find(({ list }) => list?.column === row.name)?.list?.choices;
      return columnOf(context, relation, row, listed);
    });
  const referring = references.flatMap((it) => it.columns);
  const columns = await withSizes(context, name, declared, primaryKey, referring);
  if ("reason" in columns) return columns;
  const isView = kind !== "r" && kind !== "p";
  const isFullyReadable = columns.length === rows.length;
  return {
    name,
    isView,
    comment: relation.comment ?? undefined,
    columns,
    primaryKey,
    unique: indexes.filter(({ isPlain }) => isPlain).map((it) => it.columns),
    foreignKeys: references.map((it) => ({
      ...it,
      schema: it.schema === schema ? undefined : it.schema,
      onDelete: deleteRules[it.rule] ?? "restrict",
    })),
    allowedWrites: (["create", "update", "delete"] as const).filter(
      (it) => !isView && relation[it] && (isFullyReadable || it !== "create"),
    ),
    hiddenReason: hiddenReasonOf(relation),
    checks: checks
      .filter(({ list }) => !columns.some((it) => it.name === list?.column && it.shape.choices))
      .map(({ text }) => text),
    omissions: [
      ...rows.filter(({ isReadable }) => !isReadable).map((it) => omittedColumn(name, it.name)),
      ...indexes.filter(({ isPlain }) => !isPlain).map(omittedIndex),
      ...(inheritance === "apart" || inheritance === "repeating"
        ? [`${code(name)} ${inheritanceNotes[inheritance]}`]
        : []),
    ],
  };
}

function hiddenReasonOf(relation: queries.RelationRow): string | undefined {
  const { hasRowSecurity, isRestricted, hasReadPolicy, hasAnyPolicy } = relation;
  if (isRestricted)
    return hasReadPolicy
      ? undefined
      : "will seem empty: it has row-level security, and no policy lets this user read it";
  return hasRowSecurity && !hasAnyPolicy
    ? "has row-level security and no policy for reading, so it will seem empty to a user who is bound by that"
    : undefined;
}

function columnOf(
  { types, isInUtc }: queries.CatalogContext,
  { hasInsertTrigger }: queries.RelationRow,
  row: queries.ColumnRow,
  listed: readonly string[] | undefined,
): Column {
  const domainChain = domainChainOf(types, row.type);
  const shape = shapeOf(types, row);
  const isListable = shape.type === "string" && !shape.list && !shape.lossReason;
  // A trigger is the usual way to keep a search index current.
  const isKeptByTrigger = hasInsertTrigger && row.declared === "tsvector";
  const fallback = parseDefault(row.fallback ?? domainChain[0]?.fallback ?? null, syntax);
  // Only the database can tell the time by its own clock.
  const isLocalTime = fallback?.by === "now" && shape.zone === false && !isInUtc;
  return {
    name: row.name,
    declared: row.declared,
    shape: listed && isListable ? { ...shape, choices: listed } : shape,
    comment: row.comment ?? undefined,
    isNullable: ![row, ...domainChain].some(({ isRequired }) => isRequired),
    defaultValue:
      row.identity === "" ? (isLocalTime ? { by: "expression" } : fallback) : { by: "increment" },
    isGenerated: row.isGenerated || row.identity === "a" || isKeptByTrigger,
  };
}
