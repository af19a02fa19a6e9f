import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import { indexesWith, type ColumnTraits } from "../../unmanaged/columns.js";

export async function columnTraitsOf(
  database: Database,
  table: string,
  name: string,
): Promise<ColumnTraits> {
  const collation = await collationOf(database, table, name);
  const [kind] = await database.query(sql`select type from pragma_table_list(${table})`);
  if (kind?.[0] !== "table") return { collation, indexes: undefined };
  const parts = await database.query(sql`
    select list.name, part.name, not list.partial and lower(part.coll) = ${collation ?? "binary"}
    from pragma_index_list(${table}) as list, pragma_index_xinfo(list.name) as part
    where part.key order by list.seq, part.seqno`);
  return { collation, indexes: indexesWith(name, parts) };
}

/**
 * No pragma reports a column's collation, but a union compares by the collation of its first
 * select.
 */
export async function collationOf(
  database: Database,
  table: string,
  name: string,
): Promise<string | undefined> {
  const probe = sql`
    select text = 'A', text = 'a ' from (
      select ${sql.id(table, name)} as text from ${sql.id(table)} where 0 union all select 'a' limit 1
    )`;
  // The database's owner may use a custom collation. That fails only the calls that compare this
  // column.
  const [row] = await database.query(probe).catch(() => []);
  if (Number(row?.[0]) === 1) return "nocase";
  return Number(row?.[1]) === 1 ? "rtrim" : undefined;
}
