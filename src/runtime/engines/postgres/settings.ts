import pg from "pg";
import { identifier } from "../../schema/layout.js";

/** What a server needs of each of its transactions. */
export interface Settings {
  readonly timeoutMs: number;
  readonly schema?: string | undefined;
  /** No other schema is searched for names. */
  readonly isConfined?: boolean;
  readonly isReadOnly?: boolean;
  /** An unmanaged database's defaults and triggers get the time in its own zone, not in UTC. */
  readonly isUnmanaged?: boolean;
}

/**
 * These make values and literals read the same in any database. The day and month order is left
 * alone.
 */
export const textSettings = {
  datestyle: "ISO",
  extra_float_digits: "1",
  bytea_output: "hex",
  standard_conforming_strings: "on",
};

/** Makes the database check on its client during a statement, and stop if the client was killed. */
export const clientCheck = { client_connection_check_interval: "500" };

const local = (name: string, value: string) => `set_config('${name}', ${value}, true)`;

/**
 * Returns a statement whose settings end with the transaction, since a pooler then reuses the
 * session.
 */
export function setLocally(values: Readonly<Record<string, string>>): string {
  const calls = Object.entries(values).map(([name, it]) => local(name, pg.escapeLiteral(it)));
  return `select ${calls.join(", ")}`;
}

export function preambleOf(
  { timeoutMs, schema, isConfined, isReadOnly, isUnmanaged }: Settings,
  extra: Readonly<Record<string, string>> = {},
): string {
  const fixed = setLocally({
    ...textSettings,
    statement_timeout: String(timeoutMs),
    jit: "off",
    ...(!isUnmanaged && { timezone: "UTC" }),
    ...(isReadOnly && { transaction_read_only: "on" }),
    ...extra,
  });
  if (schema === undefined) return fixed;
  const schemaLiteral = pg.escapeLiteral(identifier(schema));
  // Triggers and defaults find their functions where the application's own sessions do.
  const path = `concat_ws(', ', ${schemaLiteral}, nullif(current_setting('search_path'), ''))`;
  return `${fixed}, ${local("search_path", isConfined ? schemaLiteral : path)}`;
}

/** Stands in a store's statement that computes with times, and so needs `timeSettings`. */
export const zoneMarker = "/* in the time zone of the spec */";

export function timeSettings(timeZone: string): Record<string, string> {
  return { timezone: timeZone, intervalstyle: "postgres" };
}
