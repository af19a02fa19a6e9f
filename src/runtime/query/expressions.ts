import { sql } from "kysely";
import { grantsAllowing, seesAllRows, grantsShowingPartly } from "../access/grants.js";
import type { Rule, Rules } from "../access/rules.js";
import { Memo } from "../common/memo.js";
import type { Spelling } from "../sql/print/spelling.js";
import { foldedWords } from "../text/fold.js";
import { type JoinNode, joinTree } from "../values/dependencies.js";
import type { Computation } from "../values/field.js";
import type { RelationStep } from "../values/path-parser.js";
import { columnOf, type Relation, type Table } from "../values/table.js";
import { Children } from "./children.js";
import { onlyIf } from "./columns.js";
import { printerFor } from "./computed.js";
import { Conditions } from "./conditions.js";
import type { Database, Sql } from "./database.js";
import type { Dialect } from "./dialect.js";
import { template } from "./template.js";

const cache = new WeakMap<Rules | Dialect, WeakMap<Table, Expressions>>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 1 ? sql.join(conditions, sql` and `) : (conditions[0] ?? sql`true`);
}

/** The paths that the rules' conditions read. */
export function pathsInRules(rules: readonly Rule[]): string[] {
  return rules.flatMap(({ where }) => where.map(([path]) => path));
}

function flagJoin(alias: Sql, test: Sql): Sql {
  return sql`left join (select 1 as shown) as ${alias} on ${test}`;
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
  #withDeleted: Expressions<Kind> | undefined;
  /** The field that marks the rows which are left out as deleted. */
  #deletedBy = this.table.softDelete;
  readonly #computed = new Memo<Sql>(1000);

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
    const live = Expressions.of(this.table, this.dialect);
    return this.#deletedBy === this.table.softDelete ? live : live.withDeleted;
  }

  /** The same table with its deleted records too. Those of the tables that it leads to stay absent. */
  get withDeleted(): Expressions<Kind> {
    if (this.#deletedBy === undefined) return this;
    this.#withDeleted ??= new Expressions(this.table, this.dialect, this.rules, this.readers);
    this.#withDeleted.#deletedBy = undefined;
    return this.#withDeleted;
  }

  /** Whether the table has rows that `rows` leaves out. */
  get hidesRows(): boolean {
    return this.#deletedBy !== undefined || !seesAllRows(this.readers);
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

  childrenOf(relation: Relation): Children {
    return new Children(this, relation);
  }

  /** The value at a path, in the form in which the query language computes with it. */
  inQuery(path: string, spelling: Spelling): Sql {
    const stored = this.stored(path);
    return spelling.column(this.field(path), stored, {
      isInsideJson: this.parse(path).parts.length > 0,
      columnType: this.wholeColumnAt(path)?.type,
    });
  }

  /**
   * An engine may evaluate an expression before the access rules have dropped a row, and its failure
   * would then tell of that row. So it is computed only for a visible record. The test is a flag
   * and not the rule itself, which SQLite would take for true because the `where` also has it.
   */
  protected computedValue(path: string, computation: Computation): Sql {
    return this.#computed.get(path, () => {
      const { prefix, table } = this.parse(path);
      const tests = [
        ...(this.hidesRows ? [sql`${this.#rowFlag}.shown = 1`] : []),
        ...(prefix === "" ? [] : [sql`${this.raw(prefix + table.key.join())} is not null`]),
      ];
      const value = printerFor(this.dialect).print(this, prefix, computation);
      return template(this.dialect, onlyIf(tests, this.ifVisible(path, value)))();
    });
  }

  /** The value of an expression that is no field. The query must have the joins for its `reads`. */
  evaluated(computation: Computation): Sql {
    return printerFor(this.dialect).print(this, "", computation);
  }

  get #rowFlag(): Sql {
    return sql.id(this.flagAlias(undefined, "any"));
  }

  /** A value that is null unless the caller sees each record that a path refers to on its way. */
  ifVisible(path: string, value: Sql): Sql {
    const tests = this.parse(path).relations.flatMap((step) => this.#visibilityTests(step));
    return onlyIf(tests, value);
  }

  /** The paths that `rows` reads to decide which rows and fields the caller sees. */
  get rulePaths(): string[] {
    const paths = pathsInRules(seesAllRows(this.readers) ? this.#maskingRules() : this.readers);
    return this.#deletedBy === undefined ? paths : [...paths, this.#deletedBy];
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
    const scope = [
      ...(this.#deletedBy === undefined ? [] : this.#isLive(this.table.name)),
      ...(seesAllRows(this.readers) ? [] : [this.matchesAnyRule(this.readers)]),
    ];
    const computes = paths.some((path) => this.parse(path).column.field.computed);
    const joins = [
      ...this.unrestricted.#joins(this.rulePaths),
      ...this.#flagJoins(undefined, this, (rule) => this.matchesAnyRule([rule])),
      ...this.#joins(paths),
      ...(this.hidesRows && computes ? [flagJoin(this.#rowFlag, allOf(scope))] : []),
    ];
    return sql`from ${sql.join([source, ...joins], sql` `)} where ${allOf([...scope, ...conditions])}`;
  }

  /** Tests that the row of this table under an alias is not deleted. */
  #isLive(alias: string): Sql[] {
    const { softDelete } = this.table;
    if (softDelete === undefined) return [];
    const column = sql.id(alias, columnOf(this.table, softDelete));
    // In an unmanaged table, a value that cannot be read still says that the row is deleted.
    const { isEmpty, isUnreadable } = this.unmanaged?.columns.get(softDelete) ?? {};
    return isEmpty && isUnreadable
      ? [sql`(${column} is null or (${isEmpty(column)} and not (${isUnreadable(column)})))`]
      : [sql`${column} is null`];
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
      return flagJoin(alias, test(rule));
    });
  }

  #joins(paths: readonly string[]): Sql[] {
    return joinTree(this.table, paths).flatMap((node) => this.#join(node));
  }

  /** The join for one reference, followed by the joins that start from its table. */
  #join({ step, next }: JoinNode): Sql[] {
    const target = this.forTable(step.target);
    const isReferred = sql`${this.#joinedKey(step)} = ${this.indexable(step.prefix + step.name)}`;
    return [
      sql`left join ${target.from} as ${sql.id(this.aliasOf(step))} on ${allOf([isReferred, ...target.#isLive(this.aliasOf(step)), ...this.#visibilityTests(step)])}`,
      ...this.#flagJoins(step, target, (rule) => this.#joinedMatches(step, [rule])),
      ...next.flatMap((node) => this.#join(node)),
    ];
  }

  #joinedKey({ path, target }: RelationStep): Sql {
    return this.indexable(`${path}.${target.key.join()}`);
  }

  #visibilityTests(step: RelationStep): Sql[] {
    const { readers } = this.forTable(step.target);
    return seesAllRows(readers) ? [] : [this.#joinedMatches(step, readers)];
  }

  /** Tests whether a joined record matches one of its own table's rules. */
  #joinedMatches(step: RelationStep, rules: readonly Rule[]): Sql {
    const target = this.forTable(step.target).unrestricted;
    const isJoined = sql`${target.indexable(target.table.key.join())} = ${this.#joinedKey(step)}`;
    return sql`exists (select 1 ${target.rows(pathsInRules(rules), [target.matchesAnyRule(rules), isJoined])})`;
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
