import { sql } from "kysely";
import { Memo } from "../memo.js";
import { fold } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { type Field, operandOf } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { toColumn, toStoredJson } from "./codec.js";
import { Columns } from "./columns.js";
import type { Sql, SqlValue } from "./database.js";
import type { AnyCondition } from "./repository.js";
import { argumentName } from "./table.js";
import { hole, type Template, template } from "./template.js";

const signs = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

/** SQL that compares the values of one table. Values are always bound, never spliced. */
export class Conditions extends Columns {
  readonly #operands = new Memo<Field>();
  readonly #comparisons = new Memo<Template>();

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
