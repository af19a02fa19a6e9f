import { basename } from "node:path";
import { messageOf, StartError, ToolError } from "../errors.js";
import { identifier } from "../schema/layout.js";
import type { Connection } from "../store/database.js";
import type { StoreOptions } from "../store/options.js";
import { type Setting, valueOfSetting } from "../store/setting.js";
import { PostgresConnection } from "./connection.js";

export interface PostgresOptions {
  readonly timeoutMs: number;
  readonly schema?: string;
}

/** Connects and prepares. With `scratch`, all is in a schema of its own, which goes at the close. */
export async function openPostgres(
  url: Setting,
  { timeoutMs, schema, isReadOnly }: PostgresOptions & { readonly isReadOnly?: boolean },
  { scratch, database }: StoreOptions,
  prepare: (connection: PostgresConnection) => Promise<void>,
): Promise<Connection> {
  if (scratch !== undefined && database === undefined)
    throw new StartError("A throwaway PostgreSQL store needs its own URL.");
  const throwaway = scratch === undefined ? undefined : identifier(basename(scratch));
  const path = throwaway ?? (schema && identifier(schema));
  const connection = new PostgresConnection(database ?? valueOfSetting(url, "PostgreSQL's URL"), [
    `set statement_timeout = ${timeoutMs}`,
    "set jit = off",
    ...(path ? [`set search_path = ${path}`] : []),
    ...(isReadOnly && !throwaway ? ["set default_transaction_read_only = on"] : []),
  ]);
  const opened = throwaway ? droppingAtClose(connection, throwaway) : connection;
  try {
    if (throwaway) await connection.script(`create schema if not exists ${throwaway}`);
    await prepare(connection);
    await connection.joinReplicas();
    return opened;
  } catch (error) {
    await opened.close().catch(() => undefined);
    // The person who starts the server needs the driver's own words. The URL is left out: it may hold a password.
    const cause = error instanceof ToolError ? (error.cause ?? error) : error;
    throw new StartError(
      `Cannot open the PostgreSQL database: ${messageOf(cause) || messageOf(error)}`,
      { cause: error },
    );
  }
}

function droppingAtClose(connection: Connection, schema: string): Connection {
  const close = connection.close.bind(connection);
  return Object.assign(connection, {
    close: () => connection.script(`drop schema if exists ${schema} cascade`).finally(close),
  });
}
