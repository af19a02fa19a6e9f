import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import type { DeclaredSchema } from "../../schema/declared.js";
import { bracketed, isKeyword, itemsOf, textOf, tokensOf } from "../../schema/sql-tokens.js";
import type { Step } from "../../schema/steps.js";
import { type TableDefinition, tableDefinition } from "./table-definition.js";

export interface Rebuild {
  readonly table: string;
  readonly newTable: string;
  /** The steps from the new table's `create table` up to, but not including, the `drop table`. */
  readonly steps: readonly Step[];
  /** The schema that the migrations have created so far. */
  readonly declared: DeclaredSchema;
  /** The indexes and triggers that a later statement makes again. */
  readonly recreated: ReadonlySet<string>;
}

export const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export async function definitionOf(database: Database, table: string): Promise<TableDefinition> {
  const [row] = await database.query(
    sql`select sql from sqlite_schema where type = 'table' and name = ${table} collate nocase`,
  );
  if (!row) throw new Error(`no such table: ${table}`);
  return tableDefinition(String(row[0]));
}

/** Parses the statement that fills the new table, with the value for each of its columns. */
export function copyOf({ steps, newTable }: Rebuild) {
  const [creation] = steps;
  const step = steps.find((it) => it.kind === "insert" && it.table === newTable);
  const tokens = tokensOf(step?.sql ?? "");
  const [select, from] = ["select", "from"].map((word) =>
    tokens.findIndex((it) => isKeyword(it, word) && it.depth === 0),
  );
  const target = bracketed(tokens.slice(0, select)).inside;
  const next = tableDefinition(creation?.sql ?? "");
  const names =
    target.length > 0
      ? itemsOf(target).map(([it]) => it?.value ?? "")
      : next.columns.map(({ name }) => name);
  const values = itemsOf(tokens.slice((select ?? 0) + 1, from));
  if (!step || select === -1 || from === -1 || values.length !== names.length) return { next };
  const columns = names.map((name, at) => ({ name, value: textOf(step.sql, values[at] ?? []) }));
  return { next, copy: { step, columns, source: textOf(step.sql, tokens.slice(from)) } };
}

/** Tells a generated column definition from a handwritten one, as far as its text allows. */
export const generatedColumn =
  /^"(?:[^"]|"")+" (?:text|integer|real|blob)(?: not null| primary key autoincrement)?(?: references .* deferrable initially deferred(?: default .*)?)?$/;
