import { sql } from "kysely";
import { grantsAllowing, seesAllRows, grantsShowingPartly } from "../access/grants.js";
import type { Rule, Rules } from "../access/rules.js";
import { foldedWords } from "../text/fold.js";
import { type RelationNode, type RelationStep, relationTree } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import { Conditions } from "./conditions.js";
import type { Database, Sql } from "./database.js";
import type { Dialect } from "./dialect.js";

const cache = new WeakMap<Rules | Dialect, WeakMap<Table, Expressions>>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 1 ? sql.join(conditions, sql` and `) : (conditions[0] ?? sql`true`);
}

/** The paths that the rules' conditions read. */
export function pathsInRules(rules: readonly Rule[]): string[] {
  return rules.flatMap(({ where }) => where.map(([path]) => path));
}

type Access = "restricted" | "unrestricted";

/** A table under the caller's access rules, if there are any. What a caller gets is read through it. */
export type Restricted = Expressions<"restricted">;

/** A table with all its rows and fields. Hooks, constraints and the writes themselves use it. */
export type Unrestricted = Expressions<"unrestricted">;

/** SQL for the rows of one table, as a caller may see them. */
export class Expressions<Kind extends Access = Access> extends Conditions {
  /** Never set. It makes the two kinds distinct types, as swapping them would bypass the access rules. */
  declare readonly access?: Kind;
  #withCreators: Expressions<Kind> | undefined;

  /**
   * Instances are shared by all callers with the same rules, so that compiled statements are
   * reused.
   */
  static of(table: Table, dialect: Dialect): Unrestricted;
  static of(table: Table, dialect: Dialect, rules: Rules | undefined): Restricted;
  static of(table: Table, dialect: Dialect, rules?: Rules): Expressions {
    const tables = cache.get(rules ?? dialect) ?? new WeakMap<Table, Expressions>();
    const cached = tables.get(table);
    if (cached?.dialect === dialect) return cached;
    const expressions = new Expressions(table, dialect, rules);
    cache.set(rules ?? dialect, tables.set(table, expressions));
    return expressions;
  }

  get unrestricted(): Unrestricted {
    return Expressions.of(this.table, this.dialect);
  }

  /** The same table for reading back a new record, which a role may see without permission to read. */
  get includingCreated(): Expressions<Kind> {
    const { table, dialect, rules, grants, readers } = this;
    const all = [...new Set([...readers, ...grantsAllowing(grants, "create")])];
    if (all.length === readers.length) return this;
    return (this.#withCreators ??= new Expressions(table, dialect, rules, all));
  }

  /** Another table, as the same caller sees it. */
  forTable(table: Table): Expressions {
    return Expressions.of(table, this.dialect, this.rules);
  }

  /**
   * Tests whether a row matches one of the rules. The query must have the unrestricted joins for
   * `pathsInRules(rules)`.
   */
  matchesAnyRule(rules: readonly Rule[]): Sql {
    const each = rules.map(({ where }) => sql`(${allOf(this.unrestricted.conditions(where))})`);
    return each.length > 0 ? sql`(${sql.join(each, sql` or `)})` : sql`false`;
  }

  /**
   * Builds a query's `from` and `where`, joined to the tables that the paths lead into. Every read
   * uses it, and it includes only the caller's rows of each table. `source` replaces the table,
   * under the same name.
   */
  rows(paths: readonly string[], conditions: readonly Sql[], source = this.from): Sql {
    const rowRules = seesAllRows(this.readers) ? undefined : this.readers;
    const joins = [
      ...this.unrestricted.#joins(pathsInRules(rowRules ?? this.#maskingRules())),
      ...this.#flagJoins(undefined, this, (rule) => this.matchesAnyRule([rule])),
      ...this.#joins(paths),
    ];
    const scope = rowRules ? [this.matchesAnyRule(rowRules)] : [];
    return sql`from ${sql.join([source, ...joins], sql` `)} where ${allOf([...scope, ...conditions])}`;
  }

  /** Returns the read rules that decide, row by row, whether some field is shown. */
  #maskingRules(): Rule[] {
    const hidden = this.readers.flatMap(({ hide }) => hide);
    return [...new Set(hidden.flatMap((name) => grantsShowingPartly(this.readers, name)))];
  }

  /** The flags are joins, as PostgreSQL cannot group by an expression that has a parameter. */
  #flagJoins(
    relation: RelationStep | undefined,
    target: Expressions,
    test: (rule: Rule) => Sql,
  ): Sql[] {
    return target.#maskingRules().map((rule) => {
      const alias = sql.id(this.flagAlias(relation, target.readers.indexOf(rule)));
      return sql`left join (select 1 as shown) as ${alias} on ${test(rule)}`;
    });
  }

  #joins(paths: readonly string[]): Sql[] {
    return relationTree(this.table.fields, paths).flatMap((node) => this.#join(node));
  }

  /** The join for one relation, followed by the joins that start from its table. */
  #join({ step, next }: RelationNode): Sql[] {
    const target = this.forTable(step.ref.table());
    const keyName = target.table.key.join();
    const key = this.indexable(`${step.path}.${keyName}`);
    const reference = this.indexable(step.columnPath);
    const unrestricted = target.unrestricted;
    const targetMatches = (rules: readonly Rule[]) =>
      sql`exists (select 1 ${unrestricted.rows(pathsInRules(rules), [unrestricted.matchesAnyRule(rules), sql`${unrestricted.indexable(keyName)} = ${key}`])})`;
    const visibilityTests = seesAllRows(target.readers) ? [] : [targetMatches(target.readers)];
    return [
      sql`left join ${target.from} as ${sql.id(this.aliasOf(step))} on ${allOf([sql`${key} = ${reference}`, ...visibilityTests])}`,
      ...this.#flagJoins(step, target, (rule) => targetMatches([rule])),
      ...next.flatMap((node) => this.#join(node)),
    ];
  }

  async wordConditions(
    database: Database,
    words: string,
    paths: readonly string[],
  ): Promise<Sql[]> {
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
}
