import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { Memo } from "../common/memo.js";
import { fold } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { compare } from "../values/compare.js";
import type { AnyCondition } from "../values/condition.js";
import { type Field, operandOf } from "../values/field.js";
import { type Json, textOf } from "../values/json.js";
import { groupByRelation } from "../values/path-parser.js";
import { isInside } from "../values/paths.js";
import { argumentName, type Relation } from "../values/table.js";
import type { Children } from "./children.js";
import { toColumn, toStoredJson } from "./codec.js";
import { Columns } from "./columns.js";
import type { Sql, SqlValue } from "./database.js";
import { hole, type Template, template } from "./template.js";
import type { Bounds, UnmanagedColumn, IndexRanges } from "./unmanaged-column.js";

const sqlOperators = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

const isRange = (operator: string): operator is "lt" | "lte" | "gt" | "gte" =>
  /^[lg]te?$/.test(operator);

export const isComparison = (operator: string): boolean =>
  operator === "eq" || operator === "in" || isRange(operator);

/** Options for conditions on unmanaged columns. */
export interface ConditionOptions {
  /** Paths whose unreadable values also pass, as far as the index scan encounters them. */
  readonly lenient?: readonly string[];
  /** Paths that an index serves. Leniency must not stop the index from being used. */
  readonly indexed?: readonly string[];
  /** For each path, the stray values within its bounds, if there are few. */
  readonly strays?: ReadonlyMap<string, readonly SqlValue[]>;
  /** Paths with a bound on one side only, and few rows beyond it. */
  readonly narrow?: readonly string[];
}

/** SQL that compares the values of one table. Values are always bound, never spliced. */
export abstract class Conditions extends Columns {
  readonly #operands = new Memo<Field>();
  readonly #comparisons = new Memo<Template>();
  readonly #columnTests = new Memo<Sql>();

  comparable(path: string, stored = this.stored(path)): Sql {
    return this.dialect.comparable(this.field(path), stored, this.#isInsideJson(path));
  }

  /** Validates a value and converts it to the form that `comparable` gives stored values. */
  operand(path: string, given: Json): Sql {
    return this.#operandFrom(path, sql.val(this.#toParameter(path, given)));
  }

  conditions(conditions: readonly AnyCondition[] = [], options: ConditionOptions = {}): Sql[] {
    const given = this.unmanaged ? this.#indexConditions(conditions, options) : [];
    for (const [path, operator, value] of conditions) {
      if (value === undefined || this.parse(path).toMany) continue;
      const test = this.#condition(path, operator, value);
      given.push(
        ...(this.unmanaged ? this.#unmanagedConditions(path, operator, test, options) : [test]),
      );
    }
    return [...given, ...this.#childConditions(conditions, options)];
  }

  /** Returns a function that gives the conditions for `eq` on a field, without working out their form each time. */
  equality(name: string): (value: Json) => Sql[] {
    const { ranges, isOneOf } = this.wholeColumnAt(name) ?? {};
    if (ranges ?? isOneOf) return (value) => this.conditions([[name, "eq", value]]);
    const comparison = this.#comparison(name, sqlOperators.eq);
    return (value) => [comparison(this.#toParameter(name, value))];
  }

  abstract childrenOf(relation: Relation): Children;

  /** All conditions through one relation test the same child. */
  #childConditions(conditions: readonly AnyCondition[], { lenient }: ConditionOptions): Sql[] {
    if (!conditions.some(([path, , value]) => value !== undefined && this.parse(path).toMany))
      return [];
    const given = conditions.filter(([, , value]) => value !== undefined);
    const paths = given.map(([path]) => path);
    return groupByRelation(this.table, paths).flatMap(({ toMany }) => {
      const key = this.parentKey(toMany);
      const children = this.childrenOf(toMany.relation);
      const presence = given.flatMap(([path, operator, isMissing]) => {
        if (path !== toMany.path) return [];
        if (operator !== "missing")
          throw new ToolError("invalid_input", `${path} is a relation, so only missing applies.`);
        return [sql`${isMissing ? sql`not ` : sql``}${children.someMatch(key, [])}`];
      });
      const inside = given.filter(([path]) => isInside(path, toMany.path));
      if (inside.length === 0) return presence;
      const test = children.someMatch(
        key,
        inside.map(([path, ...rest]) => [this.parse(path).toMany?.rest ?? path, ...rest]),
      );
      const unreadable = inside.flatMap(([path]) =>
        lenient?.includes(path) ? (this.isUnreadable(path) ?? []) : [],
      );
      return [...presence, sql`(${sql.join([test, ...unreadable], sql` or `)})`];
    });
  }

  /** Returns the unmanaged column at a path, unless the path is inside JSON. */
  wholeColumnAt(path: string): UnmanagedColumn | undefined {
    return this.unmanaged && !this.#isInsideJson(path) ? this.unmanagedAt(path) : undefined;
  }

  /** The value at a path in the form that an index on it holds, if there can be such an index. */
  direct(path: string): Sql {
    const column = this.wholeColumnAt(path);
    if (!column?.isDirect) return this.comparable(path);
    return column.collated?.(this.raw(path)) ?? this.raw(path);
  }

  isEmpty(path: string): Sql {
    return this.#columnTest(
      `empty ${path}`,
      () =>
        this.wholeColumnAt(path)?.isEmpty?.(this.raw(path)) ?? sql`${this.stored(path)} is null`,
    );
  }

  /** On an unmanaged column these tests are long, and building one takes longer than running it. */
  #columnTest(name: string, build: () => Sql): Sql {
    return this.#columnTests.get(name, () => template(this.dialect, build())());
  }

  /**
   * Tests whether a path reads an unreadable value: in its column, in a child, or among a computed
   * field's inputs. Returns undefined if it cannot.
   */
  isUnreadable(path: string): Sql | undefined {
    if (!this.unmanaged) return undefined;
    const { toMany, prefix, column } = this.parse(path);
    if (toMany) {
      const { relation, rest } = toMany;
      const children = this.childrenOf(relation);
      const test = rest === undefined ? undefined : children.table.isUnreadable(rest);
      return test && children.some(this.parentKey(toMany), [rest ?? ""], [test]);
    }
    const inputs = column.field.computed?.reads.flatMap(
      (it) => this.isUnreadable(prefix + it) ?? [],
    );
    if (inputs?.length) return sql`(${sql.join(inputs, sql` or `)})`;
    const test = this.unmanagedAt(path)?.isUnreadable;
    return test && this.#columnTest(`unreadable ${path}`, () => test(this.raw(path)));
  }

  /** The narrowest bounds that the conditions set for a path. */
  boundsFor(path: string, conditions: readonly AnyCondition[]): Bounds {
    const field = this.#operandField(path);
    const sorted = (values: Json[]) => values.sort((a, b) => compare(field, a, b));
    const [lows, highs]: [Json[], Json[]] = [[], []];
    for (const [at, operator, value] of conditions) {
      if (at !== path || value === undefined || !isComparison(operator)) continue;
      const given = operator === "in" && Array.isArray(value) ? value : [value];
      const values = sorted(given.map((it) => this.#validate(path, it)));
      if (!operator.startsWith("lt")) lows.push(...values.slice(0, 1));
      if (!operator.startsWith("gt")) highs.push(...values.slice(-1));
    }
    return { low: sorted(lows).at(-1), high: sorted(highs)[0] };
  }

  /** The comparisons of one path as a single test, where its index can find the few values that pass. */
  amongFew(path: string, comparisons: readonly AnyCondition[]): Sql | undefined {
    const column = this.wholeColumnAt(path);
    return column?.ranges?.amongFew?.(
      this.raw(path),
      this.boundsFor(path, comparisons),
      (value) => {
        const normalized = this.comparable(path, column.normalize(value));
        const tests = comparisons.map(([, operator, given = null]) => {
          const operands = [given].flat().map((it) => this.operand(path, it));
          return sql`${normalized} ${sql.raw(isRange(operator) ? sqlOperators[operator] : "in")} (${sql.join(operands)})`;
        });
        return sql.join(tests, sql` and `);
      },
    );
  }

  /** Selects the stray values that fall within the bounds once they are normalized. */
  straysInBounds(path: string, ranges: IndexRanges, bounds: Bounds): Sql {
    return ranges.strays(bounds, (value) => {
      const normalized = this.comparable(path, this.wholeColumnAt(path)?.normalize(value));
      const { low, high } = bounds;
      const tests = [
        sql`${normalized} is not null`,
        ...(low === undefined ? [] : [sql`${normalized} >= ${this.operand(path, low)}`]),
        ...(high === undefined ? [] : [sql`${normalized} <= ${this.operand(path, high)}`]),
      ];
      return sql.join(tests, sql` and `);
    });
  }

  /**
   * For a direct column, one test finds the rows through an index, and a second excludes unreadable
   * values.
   */
  #unmanagedConditions(
    path: string,
    operator: string,
    test: Sql,
    { lenient, indexed }: ConditionOptions,
  ): Sql[] {
    const unreadable = lenient?.includes(path) && this.isUnreadable(path);
    const loosened = (strict: Sql) => (unreadable ? sql`(${strict} or ${unreadable})` : strict);
    const { isDirect, isEmpty } = this.wholeColumnAt(path) ?? {};
    // Only an empty value compares as null, so the others are not read a second time.
    if (unreadable && isDirect === false && isComparison(operator))
      return [sql`coalesce(${test}, ${unreadable})`];
    const guards =
      isDirect && isEmpty && isRange(operator) ? [sql`not (${this.isEmpty(path)})`] : [];
    return isDirect && indexed?.includes(path) && isComparison(operator)
      ? [test, ...guards.map(loosened)]
      : [loosened(sql.join([test, ...guards], sql` and `))];
  }

  /** Returns extra conditions that an index can serve and that the given conditions imply. */
  #indexConditions(
    conditions: readonly AnyCondition[],
    { strays, narrow }: ConditionOptions,
  ): Sql[] {
    if (!conditions.some(([path]) => this.wholeColumnAt(path)?.ranges)) return [];
    return [...new Set(conditions.map(([path]) => path))].flatMap((path) => {
      const ranges = this.wholeColumnAt(path)?.ranges;
      if (!ranges) return [];
      const [raw, bounds] = [this.raw(path), this.boundsFor(path, conditions)];
      const window = ranges.window(raw, bounds);
      // SQLite estimates a one-sided range at a quarter of the table, and would prefer a full scan.
      if (narrow?.includes(path)) window.push(ranges.extent(raw));
      const knownStrays = strays?.get(path);
      if (window.length === 0 || knownStrays?.length === 0) return window;
      const isStray = knownStrays
        ? sql`${raw} in (${sql.join(knownStrays)})`
        : ranges.isAmong(raw, this.straysInBounds(path, ranges, bounds));
      return [sql`(${sql.join(window, sql` and `)} or ${isStray})`];
    });
  }

  #condition(path: string, operator: AnyCondition[1], value: Json): Sql {
    if (operator === "missing")
      return value ? this.isEmpty(path) : sql`not (${this.isEmpty(path)})`;
    if (operator === "ne") return sql`(${this.#condition(path, "eq", value)}) is not true`;
    if (operator === "prefix" || (operator === "contains" && !this.field(path).list)) {
      const test = (item: Sql) =>
        this.dialect.hasFolded(item, fold(textOf(value)), operator === "prefix");
      const stored = this.stored(path);
      return this.field(path).list ? this.dialect.someItem(stored, test) : test(stored);
    }
    const { isOneOf } = this.wholeColumnAt(path) ?? {};
    if (isOneOf && (operator === "eq" || operator === "in")) {
      const values = [value].flat().map((it) => this.#toParameter(path, it));
      return values.length === 0 ? sql`false` : isOneOf(this.raw(path), values);
    }
    if (operator === "in") {
      const choices = (Array.isArray(value) ? value : [value]).map((it) => this.operand(path, it));
      return this.#testValueOrItems(path, (left) =>
        choices.length === 0 ? sql`false` : sql`${left} in (${sql.join(choices)})`,
      );
    }
    const sign = sqlOperators[operator === "contains" ? "eq" : operator];
    return this.#comparison(path, sign)(this.#toParameter(path, value));
  }

  #comparison(path: string, sign: string): Template {
    return this.#comparisons.get(sign + path, () =>
      template(
        this.dialect,
        this.#testValueOrItems(
          path,
          (left) => sql`${left} ${sql.raw(sign)} ${this.#operandFrom(path, hole(0))}`,
        ),
      ),
    );
  }

  /** Whether the value at a path, or one of its items, passes a test of its comparable form. */
  #testValueOrItems(path: string, test: (left: Sql) => Sql): Sql {
    return this.field(path).list
      ? this.dialect.someItem(this.stored(path), (item) => test(this.comparable(path, item)))
      : test(this.direct(path));
  }

  #operandField(path: string): Field {
    return this.#operands.get(path, () => {
      const declared = this.field(path);
      // A record, and so a cursor, may hold a choice that the spec has dropped since.
      return declared.values ? { type: "string" } : operandOf(declared);
    });
  }

  #validate(path: string, given: Json): Json {
    const checker = new Checker("new");
    const value = checker.value(this.#operandField(path), given, argumentName(this.table, path));
    checker.throwIfInvalid();
    return value ?? null;
  }

  #toParameter(path: string, given: Json): SqlValue {
    const [field, value] = [this.#operandField(path), this.#validate(path, given)];
    // The database parses both sides, so that it rounds a fraction in each the same way.
    return this.#isInsideJson(path)
      ? JSON.stringify(toStoredJson(field, value))
      : toColumn(field, value);
  }

  #operandFrom(path: string, bound: Sql): Sql {
    const operand = this.wholeColumnAt(path)?.operand;
    if (operand) return operand(bound);
    return this.comparable(
      path,
      this.#isInsideJson(path)
        ? this.dialect.jsonPart(bound, [])
        : this.dialect.parameter(this.#operandField(path), bound),
    );
  }

  #isInsideJson(path: string): boolean {
    return this.parse(path).parts.length > 0 || this.field(path).list === true;
  }
}
