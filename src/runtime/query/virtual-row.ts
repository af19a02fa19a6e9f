import { sql } from "kysely";
import { ownFieldsOf } from "../values/dependencies.js";
import type { Values } from "../values/json.js";
import { unreadableInput, withoutUnreadable } from "../values/unreadable.js";
import type { Sql } from "./database.js";
import { type Expressions, pathsInRules } from "./expressions.js";

/**
 * Builds the `from` and `where` of a query on one record that need not be stored. Read its paths
 * through `table.withDeleted`, which is also what `conditionsOf` gets. It refuses an unreadable
 * value in one of the paths, so a rule that takes those for empty must leave them out.
 */
export function virtualRow(
  table: Expressions,
  paths: readonly string[],
  values: Values,
  conditionsOf: (source: Expressions) => readonly Sql[] = () => [],
): Sql {
  const source = table.withDeleted;
  const { unrestricted, readers } = source;
  const readable = withoutUnreadable(source.table, values);
  if (ownFieldsOf(source.table, paths).some((name) => readable[name] !== values[name]))
    throw unreadableInput(source.table);
  const names = ownFieldsOf(source.table, [...paths, ...pathsInRules(readers)]);
  const row = sql.join(names.map((name) => unrestricted.encode(name, readable[name])));
  // The empty select gives each value the type and the collation of its column.
  const derived =
    names.length === 0
      ? sql`(select 1)`
      : sql`(select ${unrestricted.columns(names)} from ${unrestricted.from} where false union all select ${row})`;
  return source.rows(paths, conditionsOf(source), sql`${derived} as ${sql.id(source.table.name)}`);
}
