import { sql } from "kysely";
import type { Sql } from "../query/database.js";
import type { UnmanagedColumn } from "../query/unmanaged-column.js";
import { type Field, isStoredAsText } from "../values/field.js";

/** Whether any text counts as a valid value of the field in comparisons. */
export function isTextual(field: Field): boolean {
  return !field.list && isStoredAsText(field);
}

/** Builds the tests for a column whose `normalize` returns null for blank and unreadable values. */
export function emptinessTests(
  field: Field,
  normalize: UnmanagedColumn["normalize"],
  asText: (column: Sql) => Sql,
): Pick<UnmanagedColumn, "isEmpty" | "isUnreadable"> {
  const isEmpty = (column: Sql) => sql`${normalize(column)} is null`;
  const blanks = field.list ? sql`'', 'null'` : sql`''`;
  return {
    isEmpty,
    isUnreadable: isTextual(field)
      ? undefined
      : (column) =>
          sql`(${column} is not null and ${isEmpty(column)} and trim(${asText(column)}, ${sql.lit(" \t\r\n")}) not in (${blanks}))`,
  };
}
