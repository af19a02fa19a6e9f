import { basename } from "node:path";
import type { ConnectionOptions } from "mysql2";
import { messageOf, StartError } from "../../common/errors.js";
import { resolveSetting, type Setting } from "../../common/setting.js";
import type { Connection } from "../../query/database.js";
import type { StoreOptions } from "../../store/options.js";
import { driverErrorOf } from "../outages.js";
import { Client } from "./client.js";
import { MysqlConnection } from "./connection.js";
import type { Settings } from "./settings.js";
import { connectionOptions } from "./url.js";

export interface MysqlOptions {
  readonly timeoutMs: number;
}

/** Connects and runs `prepare`. With `scratch`, it uses a separate database that is dropped on close. */
export async function openMysql(
  url: Setting,
  settings: Settings,
  { scratch, database }: StoreOptions,
  prepare: (connection: MysqlConnection) => Promise<void>,
): Promise<Connection> {
  if (scratch !== undefined && database === undefined)
    throw new StartError("A throwaway MySQL store needs its own URL.");
  const text = database ?? resolveSetting(url, "MySQL's URL");
  let connection: MysqlConnection | undefined;
  try {
    const options = connectionOptions(text);
    connection = await (scratch === undefined
      ? MysqlConnection.open(options, settings)
      : openThrowaway(options, settings, basename(scratch)));
    await prepare(connection);
    return connection;
  } catch (error) {
    await connection?.close().catch(() => undefined);
    // The person who starts the server needs the driver's own message. The URL is left out because
    // it may hold a password.
    throw new StartError(`Cannot open the MySQL database: ${reasonOf(error)}`, { cause: error });
  }
}

export function reasonOf(error: unknown): string {
  const cause = driverErrorOf(error);
  const first: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
  const code = first instanceof Error && "code" in first ? String(first.code) : "";
  return messageOf(first) || code || messageOf(error);
}

async function openThrowaway(
  options: readonly ConnectionOptions[],
  settings: Settings,
  database: string,
): Promise<MysqlConnection> {
  const run = async (verb: string) => {
    const client = await Client.connect(options);
    await client.run([`${verb} \`${database.replaceAll("`", "``")}\``]).finally(() => client.end());
  };
  await run("create database if not exists");
  const connection = await MysqlConnection.open(
    options.map((it) => ({ ...it, database })),
    { ...settings, isReadOnly: false },
  );
  const close = connection.close.bind(connection);
  return Object.assign(connection, {
    close: () => close().then(() => run("drop database if exists")),
  });
}
