import {
  bracketed,
  isKeyword,
  itemsOf,
  statementsOf,
  textOf,
  type Token,
  tokensOf,
} from "./sql-tokens.js";

export interface ColumnDefinition {
  readonly name: string;
  /** The full definition, as it was written. */
  readonly sql: string;
}

type Action =
  | {
      readonly kind: "create table";
      readonly table: string;
      readonly columns: readonly ColumnDefinition[];
    }
  | { readonly kind: "drop table"; readonly table: string }
  | { readonly kind: "rename table"; readonly table: string; readonly to: string }
  | { readonly kind: "add column"; readonly table: string; readonly column: ColumnDefinition }
  | { readonly kind: "drop column"; readonly table: string; readonly name: string }
  | {
      readonly kind: "rename column";
      readonly table: string;
      readonly name: string;
      readonly to: string;
    }
  | {
      readonly kind: "alter column";
      readonly table: string;
      readonly name: string;
      readonly change: string;
    }
  | {
      readonly kind: "add constraint" | "drop constraint";
      readonly table: string;
      readonly name: string;
    }
  /** An index, a trigger or a view. */
  | { readonly kind: "create object" | "drop object"; readonly name: string }
  | { readonly kind: "insert" | "write"; readonly table: string }
  /** It changes neither tables nor records. */
  | { readonly kind: "harmless" }
  /** `begin` or `commit`. */
  | { readonly kind: "transaction" }
  | { readonly kind: "unknown" };

/** One statement of a migration, and what it does as far as that can be told from its text. */
export type Step = Action & { readonly sql: string };

export function stepsOf(script: string): Step[] {
  return statementsOf(script).map((sql) => ({ ...actionOf(sql), sql }));
}

export function isTableConstraint([first, second]: readonly Token[]): boolean {
  // `exclude` is not reserved, so it may also name a column.
  if (isKeyword(first, "exclude")) return isKeyword(second, "using", "(");
  return isKeyword(first, "constraint", "primary", "unique", "check", "foreign");
}

/** Reads the tokens of a statement from left to right. */
class Cursor {
  readonly #tokens: readonly Token[];
  #at = 0;

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  get rest(): Token[] {
    return this.#tokens.slice(this.#at);
  }

  /** Moves past the first of these phrases that comes next. */
  take(...phrases: readonly string[]): boolean {
    const words = phrases
      .map((it) => it.split(" "))
      .find((all) => all.every((word, at) => isKeyword(this.#tokens[this.#at + at], word)));
    this.#at += words?.length ?? 0;
    return words !== undefined;
  }

  /** The next name, without its schema. */
  name(): string {
    this.take("if not exists", "if exists");
    const name = this.#tokens[this.#at++]?.value ?? "";
    return this.take(".") ? this.name() : name;
  }
}

function actionOf(sql: string): Action {
  const next = new Cursor(tokensOf(sql));
  if (next.take("begin", "start transaction", "commit", "end")) return { kind: "transaction" };
  if (
    next.take(
      "analyze",
      "comment",
      "grant",
      "create extension",
      "create function",
      "create sequence",
      "create statistics",
      "create type",
      "set",
    )
  )
    return { kind: "harmless" };
  if (next.take("insert into")) return { kind: "insert", table: next.name() };
  if (next.take("update", "delete from")) return { kind: "write", table: next.name() };
  if (
    next.take(
      "create index",
      "create unique index",
      "create trigger",
      "create view",
      "create or replace view",
    )
  )
    return { kind: "create object", name: next.name() };
  if (next.take("drop index", "drop trigger", "drop view"))
    return { kind: "drop object", name: next.name() };
  if (next.take("create table")) {
    const table = next.name();
    if (!isKeyword(next.rest[0], "(")) return { kind: "unknown" };
    const columns = itemsOf(bracketed(next.rest).inside).filter((it) => !isTableConstraint(it));
    return { kind: "create table", table, columns: columns.map((it) => definitionOf(sql, it)) };
  }
  // A step cannot describe several changes in one statement.
  if (itemsOf(next.rest).length > 1) return { kind: "unknown" };
  if (next.take("drop table")) return { kind: "drop table", table: next.name() };
  return next.take("alter table only", "alter table")
    ? alterationOf(sql, next.name(), next)
    : { kind: "unknown" };
}

function definitionOf(sql: string, tokens: readonly Token[]): ColumnDefinition {
  return { name: tokens[0]?.value ?? "", sql: textOf(sql, tokens) };
}

function alterationOf(sql: string, table: string, next: Cursor): Action {
  if (next.take("rename to")) return { kind: "rename table", table, to: next.name() };
  if (next.take("add constraint")) return { kind: "add constraint", table, name: next.name() };
  if (next.take("drop constraint")) return { kind: "drop constraint", table, name: next.name() };
  if (next.take("rename constraint")) return { kind: "unknown" };
  if (next.take("rename column", "rename")) {
    const name = next.name();
    next.take("to");
    return { kind: "rename column", table, name, to: next.name() };
  }
  if (next.take("drop column", "drop")) return { kind: "drop column", table, name: next.name() };
  if (next.take("alter column", "alter"))
    return { kind: "alter column", table, name: next.name(), change: textOf(sql, next.rest) };
  if (!next.take("add column if not exists", "add column", "add") || isTableConstraint(next.rest))
    return { kind: "unknown" };
  return { kind: "add column", table, column: definitionOf(sql, next.rest) };
}
