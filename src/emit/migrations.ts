import type { History } from "../migrate/history.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { literal, multiline } from "./text.js";

/** The server carries its migrations, so that it needs no folder beside it. */
export function migrationsFile(context: Context, { migrations }: History): SourceFile {
  const file = context.file("migrations.ts");
  const type = `${file.runtimeType("Migration")}[]`;
  for (const [dialect, all] of migrations) {
    const entries = all.map(({ name, sql }) => ({ name, sql: multiline(sql) }));
    file.addConstant({
      name: `${dialect}Migrations`,
      type,
      value: literal(entries, 1),
      isExported: true,
    });
  }
  return file;
}
