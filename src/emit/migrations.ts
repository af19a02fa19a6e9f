import type { History } from "../migrate/history.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, templateText } from "./text.js";

/** The server carries its migrations, so that it needs no folder beside it. */
export function migrationsFile(context: Context, { migrations }: History): SourceFile {
  const file = context.file("migrations.ts");
  const type = `${file.runtimeType("schema/migrations", "Migration")}[]`;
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

/** A template literal with the text's own lines. */
export function multiline(text: string): Code {
  // No line may start as an import does: that is how a file's imports are found.
  return new Code(
    `\`${text
      .split("\n")
      .map((line) => templateText(line).replace(/^(?=import|export)/, '${""}'))
      .join("\n")}\``,
  );
}
