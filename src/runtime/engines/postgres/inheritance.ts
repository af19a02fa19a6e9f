import { identifier, textLiteral } from "../../schema/layout.js";

/** Whether the child table `c` adds no column. Before version 10, that is how a partition was made. */
export const addsNoColumn = `not exists (
  select from pg_attribute where attrelid = c.oid and attnum > 0 and attinhcount = 0 and not attisdropped)`;

/**
 * Returns whether the rows of child tables must be excluded for a key to identify one row, since a
 * table's key does not cover the tables that inherit from it. `table` is a quoted name, and
 * `hasRow` runs a select.
 */
export async function mustLeaveOutChildren(
  hasRow: (select: string) => Promise<boolean>,
  table: string,
  key: readonly string[],
): Promise<boolean> {
  const [id, columns] = [`${textLiteral(table)}::regclass`, key.map(identifier).join()];
  const children = (condition: string) =>
    hasRow(`
      with recursive family (member) as (
        select inhrelid from pg_inherits where inhparent = ${id}
        union select inhrelid from pg_inherits join family on inhparent = member)
      select 1 from family join pg_class c on c.oid = member where not relispartition and ${condition}`);
  if (key.length === 0 || !(await children("true"))) return false;
  // The parent of partitions is empty, or nearly so, which makes this quick.
  if (!(await children(`not ${addsNoColumn}`)))
    return hasRow(`
      select 1 from only ${table} as own join ${table} as other using (${columns})
      where other.tableoid <> own.tableoid`);
  // Children inherit defaults, so a default that generates keys keeps them unique across all the
  // tables.
  const isKeyGenerated = await hasRow(`
    select 1 from pg_attribute join pg_attrdef on adrelid = attrelid and adnum = attnum
    where attrelid = ${id} and attname in (${key.map(textLiteral).join()})
      and pg_get_expr(adbin, adrelid) ~ 'nextval|uuid'`);
  return !isKeyGenerated || hasRow(repeatedKeys(table, key));
}

export function repeatedKeys(table: string, key: readonly string[]): string {
  return `select 1 from ${table} group by ${key.map(identifier).join()} having count(*) > 1`;
}
