import { sql } from "kysely";
import { StartError } from "../../../common/errors.js";
import type { Database } from "../../../query/database.js";
import { bracketed, isKeyword, textOf, tokensOf } from "../../../schema/sql-tokens.js";
import { quote } from "../../../text/wording.js";
import { columnOf, nounOf, type Table } from "../../../values/table.js";
import { duplicateKey, failedWith } from "../errors.js";
import type { Statement } from "./statements.js";

// Finds the rows that make a rehearsal fail, where MySQL's own error would not name them.

/** Replaces an error that quotes the digest of a repeated text with one that quotes the text. */
export async function explainDuplicate(
  database: Database,
  { sql: text, table }: Statement,
  error: unknown,
): Promise<unknown> {
  const tokens = tokensOf(text);
  const digest = bracketed(tokens.slice(tokens.findIndex((it) => isKeyword(it, "as")))).inside;
  if (!failedWith(error, duplicateKey) || !text.includes("_mcpgen_unique") || table === undefined)
    return error;
  // The column that marks deleted records comes first, before the `then`.
  const values = digest.slice(
    Math.max(
      digest.findIndex((it) => isKeyword(it, "then")),
      0,
    ),
  );
  const columns = values.filter(({ kind }) => kind === "quoted").map(({ value }) => value);
  const key = sql.raw(textOf(text, digest));
  const [row = []] = await database.query(sql`
    select ${sql.join(columns.map((it) => sql`min(${sql.id(it)})`))} from ${sql.id(table)}
    where ${key} is not null group by ${key} having count(*) > 1 limit 1`);
  const named = columns.map((it, at) => `${it} ${quote(String(row[at]))}`);
  return new Error(`several rows of ${table} have ${named.join(" and ")}`);
}

/** Tests a table's references to itself. MySQL cannot read a copy twice, so its keys are copied again. */
export async function refuseDanglingParents(
  database: Database,
  table: Table,
  outcome: string,
): Promise<void> {
  const [from, key] = [sql.id(table.name), sql.id(columnOf(table, table.key.join()))];
  for (const [name, { ref }] of Object.entries(table.fields)) {
    if (ref?.table().name !== table.name) continue;
    const column = sql.id(columnOf(table, name));
    await database.query(
      sql`create temporary table _mcpgen_keys (primary key (id)) select ${key} as id from ${from}`,
    );
    const [row] = await database.query(
      sql`select ${column} from ${from} where ${column} not in (select id from _mcpgen_keys) limit 1`,
    );
    await database.script("drop temporary table _mcpgen_keys");
    if (row)
      throw new StartError(
        `${table.entity}.${name}: no ${nounOf(table)} has ${table.key.join()} ${String(row[0])}. So ${outcome}. Fix that record.`,
      );
  }
}
