import { sql } from "kysely";
import { log } from "../../common/log.js";
import type { Database } from "../../query/database.js";
import type { TableReference } from "../../query/table-reference.js";
import { identifier } from "../../schema/layout.js";
import { columnOf, type Table } from "../../values/table.js";
import { mustLeaveOutChildren } from "./inheritance.js";
import { hasReadPolicy } from "./write-inspector.js";

/**
 * Qualifies the name, so that it cannot resolve to a temporary table or one later in the search
 * path.
 */
export function relationIn(schema: string | undefined, table: string): TableReference {
  const name = schema === undefined ? sql.id(table) : sql.id(schema, table);
  return { from: name, into: name, canLock: true };
}

export function quotedName(schema: string | undefined, table: string): string {
  return [...(schema === undefined ? [] : [schema]), table].map(identifier).join(".");
}

/** Returns how statements name an unmanaged table. Without `schema`, the search path finds it. */
export async function unmanagedRelation(
  database: Database,
  schema: string | undefined,
  table: Table,
): Promise<TableReference> {
  const [[tableSchema, isTable, mayUpdate, hasChildren, isHiddenByPolicy] = []] =
    await database.query(sql`
    select nspname, relkind in ('r', 'p'), has_any_column_privilege(c.oid, 'update'),
      relkind = 'r' and relhassubclass, row_security_active(c.oid) and not ${sql.raw(hasReadPolicy)}
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where c.oid = to_regclass(${quotedName(schema, table.name)})`);
  const { into } = relationIn(String(tableSchema), table.name);
  if (isHiddenByPolicy)
    log.warn(
      `The table ${table.name} will seem empty: it has row-level security, and no policy lets this database user read it`,
    );
  const excludesChildren =
    Boolean(hasChildren) &&
    (await mustLeaveOutChildren(
      async (select) => (await database.query(sql.raw(`${select} limit 1`))).length > 0,
      quotedName(String(tableSchema), table.name),
      table.key.map((name) => columnOf(table, name)),
    ));
  if (excludesChildren)
    log.info(
      `The table ${table.name} is served without the tables that inherit from it, as its key does not cover them`,
    );
  const canLock =
    Boolean(mayUpdate) &&
    table.key.length > 0 &&
    (Boolean(isTable) ||
      (await database.query(sql`explain select from ${into} for update`).then(
        () => true,
        () => false,
      )));
  return { from: excludesChildren ? sql`only ${into}` : into, into, canLock };
}
