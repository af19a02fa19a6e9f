import type { Engine } from "../../database/engine.js";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { messageOf } from "../../runtime/common/errors.js";
import { postgresMigrations } from "./migration.js";

export const postgres: Engine<"postgres"> = {
  name: "postgres",
  title: "PostgreSQL",
  packages: ["pg"],
  nativePackages: [],
  location: { key: "url", schemes: ["postgres", "postgresql"] },
  defaultSchema: "public",
  hasPolicies: true,
  reservedPrefixes: [],
  prisma: { maxNameLength: 63 },
  migrations: postgresMigrations,

  storageCall({ location, migrations, timeoutMs, schema, writes }) {
    const options = { timeoutMs, ...(schema !== undefined && { schema }) };
    return migrations
      ? { callee: "postgresStorage", arguments: [location, migrations], options }
      : { callee: "unmanagedPostgres", arguments: [location], options: { ...options, writes } };
  },

  async openCatalog(url, schema) {
    const { openPostgres } = await import("./catalog/catalog.js");
    return openPostgres(url, schema);
  },

  async connectReadOnly(url, options) {
    const { PostgresConnection } = await import("../../runtime/engines/postgres/connection.js");
    const connection = new PostgresConnection(url, {
      ...options,
      isReadOnly: true,
      isUnmanaged: true,
    });
    await connection.start().catch(async (error: unknown) => {
      await connection.close();
      throw new CannotRunError(`the database cannot be opened: ${messageOf(error)}`);
    });
    return connection;
  },
};
