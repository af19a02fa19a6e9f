import type { Setting } from "../../common/setting.js";
import type { Migration } from "../../schema/migrations.js";
import { SchemaGuard } from "../../schema/schema-guard.js";
import type { Storage } from "../../store/storage.js";
import { migrate } from "./migration/migrate.js";
import { type MysqlOptions, openMysql } from "./open.js";

export function mysqlStorage(
  url: Setting,
  migrations: readonly Migration[],
  settings: MysqlOptions,
): Storage {
  return {
    type: "mysql",
    isDatabase: true,
    restoreTool: "mysql",
    async open(tables, _, options) {
      const opened = await openMysql(url, settings, options, async (connection) => {
        await options.prepareForRules(connection);
        await migrate(connection, migrations, tables, options);
      });
      return new SchemaGuard(opened, migrations);
    },
  };
}
