import { runnableSteps } from "../../../schema/apply.js";
import type { Migration } from "../../../schema/migrations.js";
import { isKeyword, itemsOf, type Token, tokensOf } from "../../../schema/sql-tokens.js";
import type { Step } from "../../../schema/steps.js";
import { exactCollation, type Server } from "../server.js";

/** One statement of a pending migration, and what it does to its table. */
export interface Statement {
  readonly migration: Migration;
  readonly step: Step;
  /** As this server takes it. */
  readonly sql: string;
  /** Every name and keyword in it. */
  readonly words: readonly string[];
  /** The table that it creates or changes, if that is known. */
  readonly table: string | undefined;
  /** It changes only rows, and so can be rolled back. */
  readonly isWrite: boolean;
  readonly isForeignKey: boolean;
  readonly dropsKey: boolean;
  /** The columns whose indexes go with them. */
  readonly dropped: readonly string[];
  /** The column names that no longer exist afterwards, because of a drop or a rename. */
  readonly removedNames: readonly string[];
}

/** A token has its word in lower case, but the case of a table's name matters. */
const nameOf = (sql: string, token: Token | undefined) =>
  token?.kind === "word" ? sql.slice(token.start, token.end) : token?.value;

export function forServer(script: string, { collation }: Server): string {
  return tokensOf(script)
    .filter((it) => isKeyword(it, exactCollation))
    .reduceRight(
      (text, { start, end }) => text.slice(0, start) + collation + text.slice(end),
      script,
    );
}

export function statementsOf(pending: readonly Migration[], server: Server): Statement[] {
  return pending.flatMap((migration) =>
    runnableSteps(migration).map((step): Statement => {
      const tokens = tokensOf(step.sql);
      const isAlter = isKeyword(tokens[0], "alter") && isKeyword(tokens[1], "table");
      const changes = isAlter ? itemsOf(tokens.slice(3)) : [];
      const has = (first: string, second: string) =>
        tokens.some((it, at) => isKeyword(it, first) && isKeyword(tokens[at + 1], second));
      return {
        migration,
        step,
        sql: forServer(step.sql, server),
        words: tokens.flatMap((it) =>
          it.kind === "word" || it.kind === "quoted" ? (nameOf(step.sql, it) ?? []) : [],
        ),
        table: nameOf(step.sql, tableToken(step, tokens, isAlter)),
        isWrite: step.kind === "insert" || step.kind === "write",
        isForeignKey: isAlter && changes.length === 1 && has("foreign", "key"),
        dropsKey: has("drop", "primary"),
        ...columnEffects(changes),
      };
    }),
  );
}

function tableToken(step: Step, tokens: readonly Token[], isAlter: boolean): Token | undefined {
  const isIndex = tokens.slice(1, 3).some((it) => isKeyword(it, "index"));
  const at = isAlter
    ? 2
    : isIndex && step.kind.endsWith(" object")
      ? tokens.findIndex((it) => isKeyword(it, "on")) + 1
      : tokens.findIndex((it, place) => place > 0 && "table" in step && it.value === step.table);
  // A table of another database is none of the migration's.
  return at > 0 && !isKeyword(tokens[at - 1], ".") && !isKeyword(tokens[at + 1], ".")
    ? tokens[at]
    : undefined;
}

function columnEffects(changes: readonly Token[][]): Pick<Statement, "dropped" | "removedNames"> {
  const [dropped, renamed, added]: [string[], string[], string[]] = [[], [], []];
  for (const [verb, ...rest] of changes) {
    const [first, second] = rest.filter((it) => !isKeyword(it, "column", "if", "exists", "to"));
    if (!first || isKeyword(first, "index", "key", "primary", "foreign", "constraint", "check"))
      continue;
    if (isKeyword(verb, "drop")) dropped.push(first.value);
    if (!isKeyword(verb, "rename", "change") || !second) continue;
    renamed.push(first.value);
    added.push(second.value);
  }
  return { dropped, removedNames: [...dropped, ...renamed].filter((it) => !added.includes(it)) };
}
