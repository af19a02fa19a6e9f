import { sql } from "kysely";
import { allowing, seesAllRows, showingPartly } from "../access/grants.js";
import type { Rule, Rules } from "../access/rules.js";
import { foldedWords } from "../text/fold.js";
import { type RelationNode, type RelationStep, relationTree } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import { Conditions } from "./conditions.js";
import type { Database, Sql } from "./database.js";
import type { Dialect } from "./dialect.js";

const made = new WeakMap<Rules | Dialect, WeakMap<Table, Expressions>>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 1 ? sql.join(conditions, sql` and `) : (conditions[0] ?? sql`true`);
}

/** The paths that the rules' conditions read. */
export function pathsIn(rules: readonly Rule[]): string[] {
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
  #created: Expressions<Kind> | undefined;

  /** It is made once for all that have the same rules, so that what it has compiled is kept. */
  static of(table: Table, dialect: Dialect): Unrestricted;
  static of(table: Table, dialect: Dialect, rules: Rules | undefined): Restricted;
  static of(table: Table, dialect: Dialect, rules?: Rules): Expressions {
    const tables = made.get(rules ?? dialect) ?? new WeakMap<Table, Expressions>();
    const known = tables.get(table);
    if (known?.dialect === dialect) return known;
    const expressions = new Expressions(table, dialect, rules);
    made.set(rules ?? dialect, tables.set(table, expressions));
    return expressions;
  }

  get unrestricted(): Unrestricted {
    return Expressions.of(this.table, this.dialect);
  }

  /** The same, for reading back a new record, which a role may see without the right to read. */
  get created(): Expressions<Kind> {
    const { table, dialect, rules, grants, readers } = this;
    const all = [...new Set([...readers, ...allowing(grants, "create")])];
    if (all.length === readers.length) return this;
    return (this.#created ??= new Expressions(table, dialect, rules, all));
  }

  /** Another table, as the same caller sees it. */
  on(table: Table): Expressions {
    return Expressions.of(table, this.dialect, this.rules);
  }

  /** Whether a row is inside one of the rules. The query must have the unrestricted joins for `pathsIn` them. */
  inside(rules: readonly Rule[]): Sql {
    const each = rules.map(({ where }) => sql`(${allOf(this.unrestricted.conditions(where))})`);
    return each.length > 0 ? sql`(${sql.join(each, sql` or `)})` : sql`false`;
  }

  /**
   * A query from its `from` to its `where`, joined to the tables that the paths lead into. It is the
   * one way to read, and holds only the caller's rows, of this table and of those. `source` stands in
   * for the table, under its name.
   */
  rows(paths: readonly string[], conditions: readonly Sql[], source = this.from): Sql {
    const narrowing = seesAllRows(this.readers) ? undefined : this.readers;
    const joins = [
      ...this.unrestricted.#joins(pathsIn(narrowing ?? this.#flagged())),
      ...this.#flags(undefined, this, (rule) => this.inside([rule])),
      ...this.#joins(paths),
    ];
    const scope = narrowing ? [this.inside(narrowing)] : [];
    return sql`from ${sql.join([source, ...joins], sql` `)} where ${allOf([...scope, ...conditions])}`;
  }

  /** The readers on whose rows it depends whether some field is shown. */
  #flagged(): Rule[] {
    const hidden = this.readers.flatMap(({ hide }) => hide);
    return [...new Set(hidden.flatMap((name) => showingPartly(this.readers, name)))];
  }

  /** They are joins, as PostgreSQL cannot group by an expression that has a parameter. */
  #flags(
    relation: RelationStep | undefined,
    target: Expressions,
    test: (rule: Rule) => Sql,
  ): Sql[] {
    return target.#flagged().map((rule) => {
      const alias = sql.id(this.flagOf(relation, target.readers.indexOf(rule)));
      return sql`left join (select 1 as shown) as ${alias} on ${test(rule)}`;
    });
  }

  #joins(paths: readonly string[]): Sql[] {
    return relationTree(this.table.fields, paths).flatMap((node) => this.#join(node));
  }

  /** The join for one relation, followed by the joins that start from its table. */
  #join({ step, next }: RelationNode): Sql[] {
    const target = this.on(step.ref.table());
    const own = target.table.key.join();
    const key = this.indexable(`${step.path}.${own}`);
    const reference = this.indexable(step.columnPath);
    const whole = target.unrestricted;
    const isInside = (rules: readonly Rule[]) =>
      sql`exists (select 1 ${whole.rows(pathsIn(rules), [whole.inside(rules), sql`${whole.indexable(own)} = ${key}`])})`;
    const isSeen = seesAllRows(target.readers) ? [] : [isInside(target.readers)];
    return [
      sql`left join ${target.from} as ${sql.id(this.aliasOf(step))} on ${allOf([sql`${key} = ${reference}`, ...isSeen])}`,
      ...this.#flags(step, target, (rule) => isInside([rule])),
      ...next.flatMap((node) => this.#join(node)),
    ];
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
}
