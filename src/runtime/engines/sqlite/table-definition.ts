import {
  bracketed,
  isKeyword,
  itemsOf,
  textOf,
  type Token,
  tokensOf,
} from "../../schema/sql-tokens.js";
import { type ColumnDefinition, isTableConstraint } from "../../schema/steps.js";

/** The parts of a `create table`, as they were written. */
export interface TableDefinition {
  readonly columns: readonly ColumnDefinition[];
  /** The table's constraints, except its primary key. */
  readonly constraints: readonly string[];
  readonly key: readonly string[];
  /** What follows the brackets, such as `strict`. */
  readonly options: string;
}

export function tableDefinition(sql: string): TableDefinition {
  const { inside, after } = bracketed(tokensOf(sql));
  const items = itemsOf(inside);
  const constraints = items.filter(isTableConstraint);
  const isKey = (tokens: readonly Token[]) =>
    tokens.some((it) => isKeyword(it, "primary") && it.depth === 1);
  return {
    // Tokens are lowercased, so a column's name is taken from the original text.
    columns: items
      .filter((it) => !isTableConstraint(it))
      .map((it) => ({ name: nameOf(sql, it), sql: textOf(sql, it) })),
    constraints: constraints.filter((it) => !isKey(it)).map((it) => textOf(sql, it)),
    key: constraints.filter(isKey).map((it) => textOf(sql, it)),
    options: textOf(sql, after),
  };
}

function nameOf(sql: string, [first]: readonly Token[]): string {
  if (first?.kind === "text") return first.value.slice(1, -1).replaceAll("''", "'");
  return first?.kind === "word" ? textOf(sql, [first]) : (first?.value ?? "");
}

const clauseStarts = [
  "constraint",
  "primary",
  "not",
  "unique",
  "check",
  "default",
  "collate",
  "references",
  "generated",
];

/** A column's constraints, each with its first word. */
export function clausesOf(definition: string): { readonly kind: string; readonly sql: string }[] {
  const clauses: Token[][] = [];
  const tokens = tokensOf(definition);
  for (const [at, token] of tokens.entries()) {
    const continues =
      isKeyword(tokens[at - 1], "set") ||
      (isKeyword(tokens[at + 1], "deferrable") && isKeyword(token, "not"));
    if (at > 0 && token.depth === 0 && isKeyword(token, ...clauseStarts) && !continues)
      clauses.push([]);
    clauses.at(-1)?.push(token);
  }
  return clauses.map((it) => ({ kind: it[0]?.value ?? "", sql: textOf(definition, it) }));
}
