import { sql } from "kysely";
import type { Sql } from "../../query/database.js";

/** A view reads its tables as its owner, unless it has `security_invoker`. */
export function bypassedPolicies(tables: readonly string[]): Sql {
  return sql`
    with recursive reached (name, id, reader) as (
      select name, to_regclass(quote_ident(name))::oid, current_user::text collate "default"
      from unnest(array[${sql.join(tables)}]::text[]) as name
      union
      select name, refobjid,
        case when exists (
          select from pg_options_to_table(reloptions)
          where option_name = 'security_invoker' and option_value ~* '^(t|on|y|1)'
        ) then current_user::text else pg_get_userbyid(relowner)::text end collate "default"
      from reached
        join pg_class on pg_class.oid = id
        join pg_rewrite on ev_class = id and rulename = '_RETURN'
        join pg_depend on classid = 'pg_rewrite'::regclass and objid = pg_rewrite.oid
          and refclassid = 'pg_class'::regclass and refobjid <> id
    )
    select distinct name
    from reached join pg_class on pg_class.oid = id join pg_roles on rolname = reader::name
    where relrowsecurity
      and (rolsuper or rolbypassrls or not relforcerowsecurity and pg_has_role(rolname, relowner, 'usage'))
    order by name`;
}

export function activePolicies(tables: readonly string[]): Sql {
  return sql`
    select name from unnest(array[${sql.join(tables)}]::text[]) as name
    where row_security_active(to_regclass(quote_ident(name))::oid)`;
}
