import { sql } from "kysely";
import type { Rules } from "../access/rules.js";
import { Memo } from "../memo.js";
import { fold, foldedWords } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { type Field, type Fields, operandOf, type Reference } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { linksIn } from "../values/paths.js";
import { toColumn, toStoredJson } from "./codec.js";
import { Columns } from "./columns.js";
import type { Database, Dialect, Sql, SqlValue } from "./database.js";
import type { AnyCondition } from "./repository.js";
import { argumentName, type Table } from "./table.js";
import { hole, type Template, template } from "./template.js";

const signs = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

const made = new WeakMap<Rules | Dialect, WeakMap<Table, Expressions>>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 1 ? sql.join(conditions, sql` and `) : (conditions[0] ?? sql`true`);
}

/** SQL for the rows and conditions of one table. Values are always bound, never spliced. */
export class Expressions extends Columns {
  readonly #operands = new Memo<Field>();
  readonly #comparisons = new Memo<Template>();

  /** It is made once for all that have the same rules, so that what it has compiled is kept. */
  static of(table: Table, dialect: Dialect, rules?: Rules): Expressions {
    const tables = made.get(rules ?? dialect) ?? new WeakMap<Table, Expressions>();
    const known = tables.get(table);
    if (known?.dialect === dialect) return known;
    const expressions = new Expressions(table, dialect, rules);
    made.set(rules ?? dialect, tables.set(table, expressions));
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
    return this.#operandFrom(path, sql.val(this.#bound(path, given)));
  }

  conditions(conditions: readonly AnyCondition[] = []): Sql[] {
    const given: Sql[] = [];
    for (const [path, operator, value] of conditions)
      if (value !== undefined) given.push(this.#condition(path, operator, value));
    return given;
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
    if (operator === "missing")
      return sql`${this.stored(path)} is ${sql.raw(value ? "null" : "not null")}`;
    if (operator === "ne") return sql`(${this.#condition(path, "eq", value)}) is not true`;
    if (operator === "prefix" || (operator === "contains" && !this.field(path).list)) {
      const test = (item: Sql) =>
        sql`${this.dialect.foldedPosition(item, fold(textOf(value)))} ${sql.raw(operator === "prefix" ? "= 1" : "> 0")}`;
      const stored = this.stored(path);
      return this.field(path).list ? this.dialect.someItem(stored, test) : test(stored);
    }
    if (operator === "in") {
      const choices = (Array.isArray(value) ? value : [value]).map((it) => this.operand(path, it));
      return this.#compared(path, (left) =>
        choices.length === 0 ? sql`false` : sql`${left} in (${sql.join(choices)})`,
      );
    }
    const sign = signs[operator === "contains" ? "eq" : operator];
    const comparison = this.#comparisons.get(sign + path, () =>
      template(
        this.#compared(
          path,
          (left) => sql`${left} ${sql.raw(sign)} ${this.#operandFrom(path, hole(0))}`,
        ),
      ),
    );
    return comparison(this.#bound(path, value));
  }

  /** Whether the value at a path, or one of its items, passes a test of its comparable form. */
  #compared(path: string, test: (left: Sql) => Sql): Sql {
    const passes = (item: Sql) => test(this.comparable(path, item));
    const stored = this.stored(path);
    if (this.field(path).list) return this.dialect.someItem(stored, passes);
    // The first test finds the rows by an index, and the second leaves out values without a meaning.
    const [foreign, raw] = [this.foreignAt(path), this.raw(path)];
    return foreign?.isDirect && foreign.tidy(raw) !== raw && this.dialect.name === "sqlite"
      ? sql`(${passes(raw)} and ${passes(stored)})`
      : passes(stored);
  }

  #operandField(path: string): Field {
    return this.#operands.get(path, () => {
      const declared = this.field(path);
      // A record, and so a cursor, may hold a choice that the spec has dropped since.
      return declared.values ? { type: "string" } : operandOf(declared);
    });
  }

  #bound(path: string, given: Json): SqlValue {
    const field = this.#operandField(path);
    const checker = new Checker("new");
    const value = checker.value(field, given, argumentName(this.table, path)) ?? null;
    checker.settle();
    // The database parses both sides, so that it rounds a fraction in each the same way.
    return this.#isInsideJson(path)
      ? JSON.stringify(toStoredJson(field, value))
      : toColumn(field, value);
  }

  #operandFrom(path: string, bound: Sql): Sql {
    return this.comparable(
      path,
      this.#isInsideJson(path)
        ? this.dialect.part(bound, [])
        : this.dialect.parameter(this.#operandField(path), bound),
    );
  }

  #isInsideJson(path: string): boolean {
    return path !== this.columnPath(path) || this.field(path).list === true;
  }
}

function referenceIn(fields: Fields, as: string): { name: string; ref: Reference } {
  for (const [name, { ref }] of Object.entries(fields)) if (ref?.as === as) return { name, ref };
  throw new Error(`There is no reference ${as}`);
}
