import { sql } from "kysely";
import { fold, foldedWords } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { type Field, operandOf } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { fieldAt, fieldsAlong, rootOf } from "../values/paths.js";
import { rowDecoder, toColumn, toStoredJson } from "./codec.js";
import type { Dialect, Sql, SqlValue } from "./database.js";
import type { AnyCondition } from "./repository.js";
import { argumentName, columnOf, type Table } from "./table.js";

const signs = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

const made = new WeakMap<Table, Expressions>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`true` : sql.join(conditions, sql` and `);
}

/** SQL for the paths and conditions of one table. Values are always bound, never spliced. */
export class Expressions {
  readonly table: Table;
  readonly dialect: Dialect;
  readonly from: Sql;

  readonly allColumns: Sql;
  /** Turns a row of all columns into a record. */
  readonly decode: (row: SqlValue[]) => Values;

  private constructor(table: Table, dialect: Dialect) {
    this.table = table;
    this.dialect = dialect;
    this.from = sql.id(table.name);
    this.allColumns = this.columns(Object.keys(table.fields));
    this.decode = rowDecoder(table, Object.keys(table.fields));
  }

  /** Each transaction gets a store of its own, so this is made once and shared. */
  static of(table: Table, dialect: Dialect): Expressions {
    const known = made.get(table);
    const expressions = known?.dialect === dialect ? known : new Expressions(table, dialect);
    made.set(table, expressions);
    return expressions;
  }

  field(path: string): Field {
    return fieldAt(this.table.fields, path);
  }

  columns(names: readonly string[]): Sql {
    return sql.join(names.map((name) => sql.id(columnOf(this.table, name))));
  }

  /** The value at a path, as it is stored. */
  stored(path: string): Sql {
    // Qualified, or a column called `value` or `key` would be taken for a subquery's own.
    const column = sql.id(this.table.name, columnOf(this.table, rootOf(path)));
    const names = path.split(".");
    const keys = fieldsAlong(this.table.fields, path).map(
      (field, at) => field.column ?? names[at] ?? "",
    );
    return keys.length === 1 ? column : this.dialect.part(column, keys.slice(1));
  }

  comparable(path: string, stored = this.stored(path)): Sql {
    return this.dialect.comparable(this.field(path), stored, this.#isInsideJson(path));
  }

  /** A value, checked and put into the form that `comparable` gives the stored ones. */
  operand(path: string, given: Json): Sql {
    const declared = this.field(path);
    // A record, and so a cursor, may hold a choice that the spec has dropped since.
    const field: Field = declared.values ? { type: "string" } : operandOf(declared);
    const checker = new Checker("new");
    const value = checker.value(field, given, argumentName(this.table, path)) ?? null;
    checker.settle();
    if (!this.#isInsideJson(path)) return this.comparable(path, sql.val(toColumn(field, value)));
    // The database parses both sides, so that it rounds a fraction in each the same way.
    const json = sql.val(JSON.stringify(toStoredJson(field, value)));
    return this.comparable(path, this.dialect.part(json, []));
  }

  conditions(conditions: readonly AnyCondition[] = []): Sql[] {
    return conditions.flatMap(([path, operator, value]) =>
      value === undefined ? [] : [this.#condition(path, operator, value)],
    );
  }

  words(words: string, paths: readonly string[]): Sql[] {
    const folded = foldedWords(words);
    const texts = paths.map((path) =>
      this.field(path).list ? this.dialect.joinedItems(this.stored(path)) : this.stored(path),
    );
    return folded.length === 0 ? [] : [this.dialect.hasWords(texts, folded)];
  }

  #condition(path: string, operator: AnyCondition[1], value: Json): Sql {
    const { list } = this.field(path);
    const stored = this.stored(path);
    if (operator === "missing") return value ? sql`${stored} is null` : sql`${stored} is not null`;
    if (operator === "ne") return sql`(${this.#condition(path, "eq", value)}) is not true`;

    const test = (item: Sql): Sql => {
      if (operator === "prefix" || (operator === "contains" && !list)) {
        const position = this.dialect.foldedPosition(item, fold(textOf(value)));
        return operator === "prefix" ? sql`${position} = 1` : sql`${position} > 0`;
      }
      const left = this.comparable(path, item);
      if (operator !== "in") {
        const sign = signs[operator === "contains" ? "eq" : operator];
        return sql`${left} ${sql.raw(sign)} ${this.operand(path, value)}`;
      }
      const choices = (Array.isArray(value) ? value : [value]).map((it) => this.operand(path, it));
      return choices.length === 0 ? sql`false` : sql`${left} in (${sql.join(choices)})`;
    };
    return list ? this.dialect.someItem(stored, test) : test(stored);
  }

  #isInsideJson(path: string): boolean {
    return path.includes(".") || this.field(path).list === true;
  }
}
