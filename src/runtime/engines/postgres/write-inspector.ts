import { sql } from "kysely";
import type { WriteInspector } from "../../query/write-inspector.js";
import { identifier } from "../../schema/layout.js";
import { failedWith } from "./errors.js";
import { reusableMarker } from "./prepared.js";

/** The event numbers of `pg_rewrite`. */
const events = { update: "2", insert: "3", delete: "4" };

/** Whether the table `c` has a policy that lets the current user read some of its rows. */
export const hasReadPolicy = `exists (
  select from pg_policy, unnest(polroles) as role
  where polrelid = c.oid and polpermissive and polcmd in ('r', '*') and polqual is not null
    and case when role = 0 then true else pg_has_role(role, 'usage') end)`;

export const postgresWriteInspector: WriteInspector = {
  async traits(database, table, kind) {
    // A trigger that routes a row to a child table tells its statement that nothing was written.
    const [[returnsNothing, mayReturnNothing] = []] =
      await database.query(sql`${sql.raw(reusableMarker)}
      select
        exists (select from pg_rewrite where ev_class = c.oid and is_instead and ev_type::text = ${events[kind]})
          or ${kind} = 'insert' and row_security_active(c.oid) and not ${sql.raw(hasReadPolicy)},
        relkind in ('v', 'f') or ${kind} = 'insert' and (row_security_active(c.oid) or relkind = 'r' and relhassubclass)
      from pg_class c where oid = to_regclass(${identifier(table)})`);
    return { returns: returnsNothing ? "no" : mayReturnNothing ? "maybe" : "yes", replaces: false };
  },
  refusesReturning: (error) => failedWith(error, "0A000", "42501"),
  isConflict: (error) => failedWith(error, "23505", "23P01"),
  rowsWritten: sql`
    select sum(pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid))
    from pg_class where relkind = 'r'`,
  async lastNumber(database, table, column) {
    const name = identifier(table);
    const sequence = sql`coalesce(pg_get_serial_sequence(${name}, ${column})::regclass, (
      select s.oid::regclass from pg_attribute a
      join pg_attrdef d on adrelid = attrelid and adnum = attnum
      join pg_depend on classid = 'pg_attrdef'::regclass and objid = d.oid
      join pg_class s on s.oid = refobjid and relkind = 'S'
      where attrelid = to_regclass(${name}) and attname = ${column} limit 1))`;
    try {
      const [row] = await database.transaction((it) => it.query(sql`select currval(${sequence})`));
      return row?.[0] ?? null;
    } catch (error) {
      // The sequence has not been used yet, or the user may not read it.
      if (failedWith(error, "55000", "42501")) return null;
      throw error;
    }
  },
};
