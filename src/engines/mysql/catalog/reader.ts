import type { Server } from "../../../runtime/engines/mysql/server.js";
import type { Sql, SqlValue } from "../../../runtime/query/database.js";

export interface Reader {
  readonly read: (statement: Sql) => Promise<SqlValue[][]>;
  readonly server: Server;
}

export type TextRow = (string | undefined)[];

function textOf(value: SqlValue): string | undefined {
  if (value === null) return undefined;
  return value instanceof Uint8Array ? Buffer.from(value).toString() : String(value);
}

/** Reads every value as text, because the catalog has some of its texts in binary columns. */
export async function readTexts({ read }: Reader, statement: Sql): Promise<TextRow[]> {
  return (await read(statement)).map((row) => row.map(textOf));
}

/** Groups rows by their first value. */
export function groupsOf(rows: readonly TextRow[]): TextRow[][] {
  const names = [...new Set(rows.map(([name]) => name))];
  return names.map((name) => rows.filter(([it]) => it === name));
}
