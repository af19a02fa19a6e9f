import type { EngineName } from "../engines/index.js";
import type { History } from "../migrate/history.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, multilineString } from "./text.js";

const listName = (engine: EngineName) => `${engine}Migrations`;

/** The server embeds its migrations, so that it needs no migrations folder at run time. */
export function migrationsFile(context: Context, { migrations }: History): SourceFile {
  const file = context.file("migrations.ts");
  const type = `${file.runtimeType("Migration")}[]`;
  for (const [engine, all] of migrations) {
    // The formatter would spread each migration over three more lines.
    const entries = all.map(
      ({ name, sql }) => `  ${literal({ name, sql: multilineString(sql) })},\n`,
    );
    file.add(
      "// prettier-ignore",
      `export const ${listName(engine)}: ${type} = [\n${entries.join("")}];`,
    );
  }
  return file;
}

/** Imports an engine's list of migrations into `file`. */
export function migrationsOf(context: Context, file: SourceFile, engine: EngineName): Code {
  return new Code(file.value(context.path("migrations.js"), listName(engine)));
}
