import type { EmbeddedEngine } from "../../database/engine.js";
import { copyToScratch } from "./copy.js";
import { sqliteMigrations } from "./migration.js";
import { openStatementChecker } from "./statement-checker.js";

const loadConnection = () => import("../../runtime/engines/sqlite/connection.js");

export const sqlite: EmbeddedEngine<"sqlite"> = {
  name: "sqlite",
  title: "SQLite",
  packages: ["better-sqlite3"],
  nativePackages: ["better-sqlite3"],
  location: { key: "path", signature: /^SQLite format 3/, copyToScratch },
  reservedPrefixes: ["sqlite_"],
  migrations: sqliteMigrations,
  openStatementChecker,

  storageCall: ({ location, migrations, writes }) =>
    migrations
      ? { callee: "sqliteStorage", arguments: [location, migrations] }
      : { callee: "unmanagedSqlite", arguments: [location], options: { writes } },

  async openCatalog(file) {
    const { openSqlite } = await import("./catalog/catalog.js");
    return openSqlite(file);
  },

  async connectReadOnly(file) {
    const { SqliteConnection } = await loadConnection();
    return new SqliteConnection(file, { readonly: true });
  },

  async openInMemory() {
    const { SqliteConnection } = await loadConnection();
    const connection = new SqliteConnection(undefined);
    await connection.script("pragma foreign_keys = off");
    return connection;
  },
};
