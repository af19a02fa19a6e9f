import { tokensOf, unquote } from "../../../database/catalog/expressions.js";
import { syntax } from "./syntax.js";

export interface Definition {
  readonly checks: readonly string[];
  /** Each `--` comment that ends a column's line, with that column. */
  readonly comments: readonly (readonly [column: string, comment: string])[];
  /** The comment that ends the line of the opening parenthesis. */
  readonly comment: string | undefined;
}

/** Parses the checks and comments, which SQLite keeps only in the text of `create table`. */
export function definitionOf(sql: string): Definition {
  const checks: string[] = [];
  const comments: [string, string][] = [];
  let [depth, previous, previousEnd] = [0, "", 0];
  let column: string | undefined;
  let comment: string | undefined;
  let check: { start: number; depth: number } | undefined;
  for (const { 0: text, index } of tokensOf(sql, syntax)) {
    if (/^(?:--|\/\*)/.test(text)) {
      const words = text.slice(2).trim();
      const endsLine = text.startsWith("--") && !sql.slice(previousEnd, index).includes("\n");
      if (!endsLine || depth !== 1 || words === "") continue;
      if (column === undefined) comment = words;
      else comments.push([column, words]);
      continue;
    }
    if (depth === 1 && (column === undefined || previous === ",")) column = unquote(text);
    if (text === "(" && /^check$/i.test(previous)) check = { start: index + 1, depth };
    depth += Number(text === "(") - Number(text === ")");
    if (check?.depth === depth) {
      checks.push(sql.slice(check.start, index));
      check = undefined;
    }
    [previous, previousEnd] = [text, index + text.length];
  }
  return { checks, comments, comment };
}
