import { sql } from "kysely";
import type { Rules } from "../access/rules.js";
import { fold, foldedWords } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { type Field, type Fields, operandOf, type Reference } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { linksIn } from "../values/paths.js";
import { toColumn, toStoredJson } from "./codec.js";
import { Columns } from "./columns.js";
import type { Database, Dialect, Sql } from "./database.js";
import type { AnyCondition } from "./repository.js";
import { argumentName, type Table } from "./table.js";

const signs = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

const made = new WeakMap<Table, Expressions>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`true` : sql.join(conditions, sql` and `);
}

/** SQL for the rows and conditions of one table. Values are always bound, never spliced. */
export class Expressions extends Columns {
  /** Without `rules` it is made once and shared, as each transaction gets a store of its own. */
  static of(table: Table, dialect: Dialect, rules?: Rules): Expressions {
    if (rules) return new Expressions(table, dialect, rules);
    const known = made.get(table);
    const expressions = known?.dialect === dialect ? known : new Expressions(table, dialect);
    made.set(table, expressions);
    return expressions;
  }

  get unrestricted(): Expressions {
    return Expressions.of(this.table, this.dialect);
  }

  /** Another table, as the same caller sees it. */
  on(table: Table): Expressions {
    return Expressions.of(table, this.dialect, this.rules);
  }

  /**
   * A query from its `from` to its `where`, joined to the tables that the paths lead into. It is the
   * one way to read, and holds only the caller's rows, of this table and of those.
   */
  rows(paths: readonly string[], conditions: readonly Sql[]): Sql {
    const { where = [] } = this.rule ?? {};
    const { unrestricted } = this;
    const joins = [...unrestricted.#joins(where.map(([path]) => path)), ...this.#joins(paths)];
    return sql`from ${sql.join([this.from, ...joins], sql` `)} where ${allOf([...unrestricted.conditions(where), ...conditions])}`;
  }

  #joins(paths: readonly string[]): Sql[] {
    const links = paths.flatMap((path) =>
      Array.from({ length: linksIn(this.table.fields, path) }, (_, at) =>
        path.split(".", at + 1).join("."),
      ),
    );
    return [...new Set(links)].map((link) => {
      const names = link.split(".");
      const outer = names.slice(0, -1);
      const fields = outer.reduce(
        (level, as) => referenceIn(level, as).ref.table().fields,
        this.table.fields,
      );
      const { name, ref } = referenceIn(fields, names.at(-1) ?? link);
      const target = this.on(ref.table());
      const own = target.table.key.join();
      const [key, reference] = [
        [...names, own],
        [...outer, name],
      ].map((path) => this.indexable(path.join(".")));
      const isSeen = target.rule?.where.length
        ? [sql`exists (select 1 ${target.rows([], [sql`${target.indexable(own)} = ${key}`])})`]
        : [];
      return sql`left join ${target.from} as ${sql.id(this.aliasOf(names))} on ${allOf([sql`${key} = ${reference}`, ...isSeen])}`;
    });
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
    if (!this.#isInsideJson(path))
      return this.comparable(path, this.dialect.parameter(field, toColumn(field, value)));
    // The database parses both sides, so that it rounds a fraction in each the same way.
    const json = sql.val(JSON.stringify(toStoredJson(field, value)));
    return this.comparable(path, this.dialect.part(json, []));
  }

  conditions(conditions: readonly AnyCondition[] = []): Sql[] {
    return conditions.flatMap(([path, operator, value]) =>
      value === undefined ? [] : [this.#condition(path, operator, value)],
    );
  }

  async words(database: Database, words: string, paths: readonly string[]): Promise<Sql[]> {
    const folded = foldedWords(words);
    if (folded.length === 0) return [];
    if (paths.length === 0) return [sql`false`];
    const texts = paths.map((path) =>
      this.field(path).list ? this.dialect.joinedItems(this.stored(path)) : this.stored(path),
    );
    const isIndexed = paths.every((path) => this.table.searched?.includes(path));
    return [
      ...(isIndexed ? await this.dialect.narrowByWords(database, this.unrestricted, folded) : []),
      this.dialect.hasWords(texts, folded),
    ];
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
    if (list) return this.dialect.someItem(stored, test);
    // The first test finds the rows by an index, and the second leaves out values without a meaning.
    return this.foreignAt(path)?.isDirect &&
      operator !== "prefix" &&
      operator !== "contains" &&
      this.dialect.name === "sqlite"
      ? sql`(${test(this.raw(path))} and ${test(stored)})`
      : test(stored);
  }

  #isInsideJson(path: string): boolean {
    return path !== this.columnPath(path) || this.field(path).list === true;
  }
}

function referenceIn(fields: Fields, as: string): { name: string; ref: Reference } {
  for (const [name, { ref }] of Object.entries(fields)) if (ref?.as === as) return { name, ref };
  throw new Error(`There is no reference ${as}`);
}
