import { sql } from "kysely";
import { choicesIn } from "../../../database/catalog/expressions.js";
import { textLiteral } from "../../../runtime/schema/layout.js";
import { type Reader, readTexts } from "./reader.js";
import { syntax, unescaped } from "./shape.js";

export interface Check {
  readonly text: string;
  /** Set if the check only lists a column's values. */
  readonly list: ReturnType<typeof choicesIn>;
  /** MariaDB's `json` is a text column with a check. This is the name of that column. */
  readonly jsonColumn: string | undefined;
}

/** Matches a quoted name, or a string with its optional character set, as in `_utf8mb4'a'`. */
const nameOrString = /`[^`]*`|"[^"]*"|(?:\b_\w+)?'((?:[^'\\]|\\.)*)'/gs;

/** The catalog escapes strings with backslashes, whatever the SQL mode is. */
function withStandardStrings(clause: string): string {
  return clause.replace(nameOrString, (all, content: string | undefined) =>
    content === undefined ? all : textLiteral(unescaped(content)),
  );
}

export async function checksOf(reader: Reader, table: string): Promise<Check[]> {
  const { isMariaDb } = reader.server;
  // In MySQL, the name of a check is unique in its database.
  const rows = await readTexts(
    reader,
    isMariaDb
      ? sql`select check_clause from information_schema.check_constraints where constraint_schema = database() and table_name = ${table}`
      : sql`select check_clause from information_schema.check_constraints natural join information_schema.table_constraints
            where table_schema = database() and table_name = ${table} and constraint_type = 'CHECK' and enforced = 'YES'`,
  );
  return rows.map(([clause = ""]) => {
    // MySQL escapes the whole clause a second time, and garbles the characters outside ASCII.
    const text = withStandardStrings(isMariaDb ? clause : unescaped(clause));
    const isGarbled = !isMariaDb && /\P{ASCII}/u.test(clause);
    return {
      text,
      list: isGarbled ? undefined : choicesIn(text, syntax),
      jsonColumn: /^json_valid\(["`](.*)["`]\)$/.exec(clause)?.[1],
    };
  });
}
