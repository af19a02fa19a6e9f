import { createRequire } from "node:module";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import type { StatementChecker, ToolStatement } from "../../database/engine.js";
import { code } from "../../diagnostics/diagnostic.js";
import { messageOf } from "../../runtime/common/errors.js";
import { sqliteDdl } from "../../runtime/engines/sqlite/ddl.js";
import { createSchema, type Layout, storedType } from "../../runtime/schema/layout.js";
import { columnMismatch, splitAtParameters } from "../../runtime/sql/parameters.js";
import { nearest } from "../../runtime/text/nearest.js";
import type { StoredType } from "../../runtime/values/field-types.js";
import { comparesDecimalsAsText, markedSchema } from "./decimal-check.js";

const decimalProblem = {
  message: "the statement compares, sorts or groups decimals, which SQLite would take as text",
  hint: "make it a `report`, where decimals are exact numbers, or write `cast(x as real)`",
};

export function openStatementChecker(
  tables: readonly Layout[],
  root: string,
): StatementChecker | undefined {
  let database: Sqlite.Database, marked: Sqlite.Database;
  try {
    const Driver: typeof Sqlite = createRequire(join(root, "package.json"))("better-sqlite3");
    [database, marked] = [new Driver(":memory:"), new Driver(":memory:")];
  } catch {
    return undefined;
  }
  database.exec(createSchema(sqliteDdl, tables).join(";\n"));
  marked.exec(markedSchema(tables));
  const names = tables.flatMap(({ name, columns }) => [
    name,
    ...Object.values(columns).map((it) => it.name),
  ]);
  return {
    check(statement) {
      const sql = splitAtParameters(statement.sql)
        .map((part, at) => (at % 2 === 1 ? "?" : part))
        .join("");
      try {
        const message = mismatchOf(statement, database.prepare(sql));
        if (message !== undefined) return { message };
      } catch (error) {
        const [, unknown = ""] = /no such \w+: (?:\w+\.)?(.*)/.exec(messageOf(error)) ?? [];
        const [guess] = nearest(unknown, names);
        return {
          message: `SQLite refuses the statement: ${messageOf(error)}`,
          hint: guess && `did you mean ${code(guess)}?`,
        };
      }
      return comparesDecimalsAsText(marked, statement) ? decimalProblem : undefined;
    },
    close: () => [database, marked].forEach((it) => it.close()),
  };
}

/** The kinds of column that cannot hold a value of each type. */
const unsuitableColumns: Record<StoredType, string[]> = {
  text: [],
  uuid: [],
  integer: ["text", "real", "blob"],
  bigint: [],
  number: ["blob"],
  decimal: [],
  boolean: ["text", "real", "blob"],
  date: ["integer", "real", "blob"],
  datetime: ["integer", "real", "blob"],
  "local datetime": ["integer", "real", "blob"],
  bytes: ["integer", "real", "text"],
  json: [],
  object: [],
};

function mismatchOf(
  { writes, output }: ToolStatement,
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
  const wrong = columns.find(({ name, type }) => {
    const field = output[name];
    if (!field || field.list) return false;
    return unsuitableColumns[storedType(field)].includes(type?.toLowerCase() ?? "");
  });
  return (
    wrong &&
    `${code(wrong.name)} is a column of ${wrong.type?.toLowerCase()}, and \`output\` says ${output[wrong.name]?.type}`
  );
}
