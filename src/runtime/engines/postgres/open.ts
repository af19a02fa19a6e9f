import { basename } from "node:path";
import { messageOf, StartError } from "../../common/errors.js";
import { type Setting, resolveSetting } from "../../common/setting.js";
import type { Connection } from "../../query/database.js";
import { identifier } from "../../schema/layout.js";
import type { StoreOptions } from "../../store/options.js";
import { driverErrorOf } from "../outages.js";
import { PostgresConnection } from "./connection.js";
import { relationIn } from "./relations.js";
import type { Settings } from "./settings.js";

export interface PostgresOptions {
  readonly timeoutMs: number;
  readonly schema?: string;
}

/** Connects and runs `prepare`. With `scratch`, it uses a separate schema that is dropped on close. */
export async function openPostgres(
  url: Setting,
  settings: Settings,
  { scratch, database }: StoreOptions,
  prepare: (connection: PostgresConnection) => Promise<void>,
): Promise<Connection> {
  if (scratch !== undefined && database === undefined)
    throw new StartError("A throwaway PostgreSQL store needs its own URL.");
  const throwaway = scratch === undefined ? undefined : basename(scratch);
  const connection = new PostgresConnection(database ?? resolveSetting(url, "PostgreSQL's URL"), {
    ...settings,
    // A test's SQL must not reach the real tables of another schema.
    ...(throwaway && { schema: throwaway, isConfined: true, isReadOnly: false }),
  });
  const opened = throwaway ? dropSchemaOnClose(connection, identifier(throwaway)) : connection;
  try {
    if (throwaway) await connection.script(`create schema if not exists ${identifier(throwaway)}`);
    const schema = await connection.start();
    connection.dialect = { ...connection.dialect, relation: (table) => relationIn(schema, table) };
    await prepare(connection);
    connection.joinReplicas(String(schema));
    return opened;
  } catch (error) {
    await opened.close().catch(() => undefined);
    // The person who starts the server needs the driver's own message. The URL is left out because
    // it may hold a password.
    const cause = driverErrorOf(error);
    throw new StartError(
      `Cannot open the PostgreSQL database: ${messageOf(cause) || messageOf(error)}`,
      { cause: error },
    );
  }
}

function dropSchemaOnClose(connection: Connection, schema: string): Connection {
  const close = connection.close.bind(connection);
  return Object.assign(connection, {
    close: () => connection.script(`drop schema if exists ${schema} cascade`).finally(close),
  });
}
