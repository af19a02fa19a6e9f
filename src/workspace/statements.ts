import { createRequire } from "node:module";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { code } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import type { SqlTool } from "../model/tools/tool.js";
import { messageOf } from "../runtime/common/errors.js";
import { sqliteDdl } from "../runtime/engines/sqlite/ddl.js";
import { columnMismatch, splitAtParameters } from "../runtime/query/sql-parameters.js";
import { createSchema, layoutOf } from "../runtime/schema/layout.js";
import { nearest } from "../runtime/text/nearest.js";
import type { Problems } from "../spec/problems.js";

/** Prepares each SQL tool against the spec's tables, with the project's own SQLite. */
export function checkSqlTools(
  { tools, entities, storage }: Server,
  root: string,
  problems: Problems,
): void {
  const own = tools.filter((tool) => tool.kind === "sql");
  if (own.length === 0 || !storage.isManaged || storage.types.every((type) => type === "postgres"))
    return;
  let database: Sqlite.Database;
  try {
    const Driver: typeof Sqlite = createRequire(join(root, "package.json"))("better-sqlite3");
    database = new Driver(":memory:");
  } catch {
    return problems.add({
      code: "missing-package",
      message: "SQL tools are not checked until better-sqlite3 is installed",
    });
  }
  const layouts = entities.map(({ table }) => layoutOf(table));
  database.exec(createSchema(sqliteDdl, layouts).join(";\n"));
  const names = layouts.flatMap(({ name, columns }) => [
    name,
    ...Object.values(columns).map((it) => it.name),
  ]);
  for (const tool of own) {
    const place = tool.place.at("sql", "sqlite");
    try {
      const fault = faultOf(
        tool,
        database.prepare(
          splitAtParameters(tool.texts.sqlite ?? "")
            .map((part, at) => (at % 2 === 1 ? "?" : part))
            .join(""),
        ),
      );
      if (fault !== undefined) problems.report("invalid-sql", place, fault);
    } catch (error) {
      const [guess] = nearest(
        /no such \w+: (?:\w+\.)?(.*)/.exec(messageOf(error))?.[1] ?? "",
        names,
      );
      problems.report(
        "invalid-sql",
        place,
        `SQLite refuses the statement: ${messageOf(error)}`,
        guess && `did you mean ${code(guess)}?`,
      );
    }
  }
  database.close();
}

/** The kinds of column that cannot hold a value of each type. */
const misfits: Record<string, string[]> = {
  integer: ["text", "real", "blob"],
  number: ["blob"],
  boolean: ["text", "real", "blob"],
  date: ["integer", "real", "blob"],
  datetime: ["integer", "real", "blob"],
  bytes: ["integer", "real", "text"],
};

function faultOf(
  { writes, output = {} }: SqlTool,
  statement: Sqlite.Statement,
): string | undefined {
  if (!statement.readonly && !writes)
    return "the statement writes, and the tool does not say `writes: true`";
  if (statement.readonly && !statement.reader)
    return "the statement neither reads nor writes records";
  const columns = statement.reader ? statement.columns() : [];
  const mismatch = columnMismatch(
    columns.map(({ name }) => name),
    Object.keys(output),
  );
  if (mismatch !== undefined) return `the statement does not fit the tool: ${mismatch}`;
  const wrong = columns.find(
    ({ name, type }) =>
      !output[name]?.list && misfits[output[name]?.type ?? ""]?.includes(type?.toLowerCase() ?? ""),
  );
  return (
    wrong &&
    `${code(wrong.name)} is a column of ${wrong.type?.toLowerCase()}, and \`output\` says ${output[wrong.name]?.type}`
  );
}
