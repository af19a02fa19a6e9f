import { sql } from "kysely";
import type { Sql } from "../query/database.js";
import type { UnmanagedColumn } from "../query/unmanaged-column.js";
import { type Field, isStoredAsText } from "../values/field.js";

/** Any text is a value of such a field, as far as comparing goes. */
export function isTextual(field: Field): boolean {
  return !field.list && isStoredAsText(field);
}

/** For a column in which `normalize` makes null of blank text and of what it cannot read. */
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
