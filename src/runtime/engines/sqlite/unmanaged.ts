import { existsSync } from "node:fs";
import { messageOf, StartError } from "../../common/errors.js";
import type { Setting } from "../../common/setting.js";
import { createTables } from "../../schema/inserts.js";
import type { Storage } from "../../store/storage.js";
import { unmanagedTables } from "../../unmanaged/columns.js";
import { catalog } from "./catalog.js";
import { SqliteConnection } from "./connection.js";
import { sqliteDdl } from "./ddl.js";
import { databaseFile } from "./location.js";

/** A file that something else owns. Without `writes` it is opened so that it cannot change. */
export function unmanagedSqlite(path: Setting, { writes }: { writes: boolean }): Storage {
  return {
    type: "sqlite",
    isDatabase: true,
    async open(tables, root, options) {
      const { scratch, data = true } = options;
      const file = databaseFile(path, root, options);
      const isNew = !existsSync(file);
      if (isNew && scratch === undefined) throw new StartError(`There is no database at ${file}.`);
      let connection: SqliteConnection | undefined;
      try {
        connection = new SqliteConnection(file, { readonly: !writes && scratch === undefined });
        if (isNew) await connection.transaction((it) => createTables(it, sqliteDdl, tables, data));
        // In WAL mode, the driver's default would acknowledge a write before it is on disk.
        await connection.script("pragma foreign_keys = on; pragma synchronous = full");
        connection.dialect = {
          ...connection.dialect,
          unmanaged: await unmanagedTables(connection, tables, catalog),
        };
        return connection;
      } catch (error) {
        await connection?.close();
        throw new StartError(`Cannot open ${file}: ${messageOf(error)}`, { cause: error });
      }
    },
  };
}
