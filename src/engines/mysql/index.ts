import type { Engine } from "../../database/engine.js";
import { mysqlMigrations } from "./migration.js";

export const mysql: Engine<"mysql"> = {
  name: "mysql",
  title: "MySQL",
  packages: ["mysql2"],
  nativePackages: [],
  location: { key: "url", schemes: ["mysql", "mariadb"] },
  reservedPrefixes: [],
  prisma: { maxNameLength: 64, stringLength: 191 },
  migrations: mysqlMigrations,

  storageCall: ({ location, migrations, timeoutMs, writes }) =>
    migrations
      ? { callee: "mysqlStorage", arguments: [location, migrations], options: { timeoutMs } }
      : { callee: "unmanagedMysql", arguments: [location], options: { timeoutMs, writes } },

  async openCatalog(url) {
    return (await import("./catalog/catalog.js")).openMysqlCatalog(url);
  },

  async connectReadOnly(url, { timeoutMs }) {
    return (await import("./catalog/catalog.js")).connectReadOnly(url, timeoutMs);
  },
};
