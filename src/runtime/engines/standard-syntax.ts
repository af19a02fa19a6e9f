import { sql } from "kysely";
import type { Syntax } from "../query/dialect.js";

/** A dialect starts from this, and overrides the syntax that differs in its engine. */
export const standardSyntax: Syntax = {
  sortTerm: ({ column, descending, nulls }) =>
    sql`${column} ${sql.raw((descending ? "desc" : "asc") + (nulls ? ` nulls ${nulls}` : ""))}`,
  asText: (value) => sql`cast(${value} as text)`,
  asBigint: (value) => sql`cast(${value} as bigint)`,
  // Without the cast, SQLite plans a statement again for each value of its limit.
  rowLimit: (bound) => sql`cast(${bound} as bigint)`,
  defaultRow: sql`default values`,
  returning: (statement, columns) => sql`${statement} returning ${columns}`,
  analyze: (table) => sql`analyze ${sql.id(table)}`,
  longText: "text",
  createOwnTable: (name, columns, indexed) =>
    `create table if not exists ${name} (${columns})` +
    (indexed ? `; create index if not exists ${name}_${indexed} on ${name} (${indexed})` : ""),
};
