import type { RawSqlResult } from "../../query/database.js";
import type { Query } from "./batch.js";

// A spec's SQL can change the session in ways that outlast its transaction. A plain `discard all`
// would also take what the pool's other users have put there, so only the changes are undone.

const settings = `select name, current_setting(name) as value from pg_settings where source = 'session'`;
const temporary = `from pg_class where relnamespace = pg_my_temp_schema() and relkind = 'r'`;

/** Selects the session's own settings and its temporary tables. It must run before any `set local`. */
export const snapshotQuery: Query = {
  sql: `select
    (select coalesce(jsonb_object_agg(name, value), '{}') from (${settings}) as own)
      || jsonb_build_object('role', current_setting('role')),
    case when pg_my_temp_schema() = 0 then '{}' else array(select oid ${temporary}) end`,
};

/** Even a rollback does not release a session-level advisory lock. */
export function unlockStatements({ sql }: Query): string[] {
  return /advisory_lock/i.test(sql) ? ["select pg_advisory_unlock_all()"] : [];
}

/** Returns the custom (dotted) settings that a statement may set. The database has no list of them. */
export function customSettingsIn({ sql, parameters = [] }: Query): string[] {
  if (!/set_config/i.test(sql)) return [];
  const texts = [sql, ...parameters].filter((it) => typeof it === "string");
  return texts.flatMap((text) => text.match(/(?<![\w.])[a-z_]\w*(?:\.[a-z_]\w*)+/gi) ?? []);
}

export function customSettingsQuery(names: readonly string[]): Query {
  return {
    sql: "select jsonb_object_agg(name, coalesce(current_setting(name, true), '')) from unnest($1::text[]) as name",
    parameters: [names],
  };
}

/**
 * Runs after the commit, in the same round trip. `custom` has the results of `customSettingsQuery`,
 * in order.
 */
export function restoreSettingsQuery(
  snapshot: RawSqlResult,
  custom: readonly RawSqlResult[],
): Query {
  const before = [snapshot, ...custom].map(({ rows }) => rows[0]?.[0]).reverse();
  const original = before.map((_, at) => `$${at + 1}::jsonb`).join(" || ");
  return {
    // A null resets a setting.
    sql: `select set_config(name, wanted.value, false)
      from jsonb_each_text(${original}) as wanted (name, value) full join (${settings}) as own using (name)
      where wanted.value is distinct from coalesce(current_setting(name, true), '') and name !~ '^transaction_'`,
    parameters: before,
  };
}

export function mayCreateTemporaryTable({ sql }: Query): boolean {
  return /\b(?:pg_temp|temp|temporary)\b/i.test(sql);
}

export function dropTemporaryTablesSql(snapshot: RawSqlResult): string {
  return `do $$ declare made regclass; begin
    for made in select oid ${temporary} and oid <> all ('${String(snapshot.rows[0]?.[1])}') loop
      execute format('drop table %s cascade', made);
    end loop;
  end $$`;
}
