import { sql } from "kysely";
import type { AnyCondition } from "../values/condition.js";
import { type Relation, uniqueGroups } from "../values/table.js";
import type { Sql } from "./database.js";
import type { Expressions } from "./expressions.js";

// A table is read under its own name, which a parent of the same entity has too. So the children
// always stand in a subquery that knows no parent, and the two are compared outside it. The engines
// merge that subquery, and use the reference's index.

const [linkAlias, childAlias] = [sql.id("_mcpgen_link"), sql.id("_mcpgen_child")];

/** Which parents' children are wanted. It gets the reference, and may be left untested. */
export type ParentTest = (reference: Sql) => Sql;

/** The records that a relation leads to, as the caller sees them. */
export class Children {
  readonly table: Expressions;
  /** The key of a child's parent, among the columns of `rows`. */
  readonly parent: Sql;
  readonly #relation: Relation;
  readonly #link: Expressions | undefined;

  constructor(owner: Expressions, relation: Relation) {
    this.table = owner.forTable(relation.table());
    this.#relation = relation;
    this.#link = relation.link && owner.forTable(relation.link.table());
    this.parent = this.#link ? sql`${linkAlias}.parent` : this.table.indexable(relation.by);
  }

  /** What `rows` reads from. A record that is linked twice to one parent is in it once. */
  source(isWanted?: ParentTest): Sql {
    const { by, link } = this.#relation;
    const isUnique = (group: readonly string[]) =>
      group.every((it) => it === by || it === link?.to);
    if (!link || uniqueGroups(link.table()).some(isUnique)) return this.#source((it) => it);
    const test = isWanted?.(sql`${linkAlias}.parent`) ?? sql`true`;
    return this.#source(
      (pairs) => sql`select distinct parent, child from (${pairs}) as ${linkAlias} where ${test}`,
    );
  }

  rows(paths: readonly string[], conditions: readonly Sql[], source: Sql): Sql {
    const { where = [] } = this.#relation;
    return this.table.rows(
      [...paths, ...where.map(([path]) => path)],
      [...this.table.conditions(where), ...conditions],
      source,
    );
  }

  /** A subquery with the column `parent`, and a column for each of the paths: `c0`, `c1` and so on. */
  subquery(paths: readonly string[], valueOf: (path: string) => Sql, isWanted?: ParentTest): Sql {
    const columns = paths.map((path, at) => sql`${valueOf(path)} as ${sql.id(`c${at}`)}`);
    const rows = this.rows(paths, [], this.source(isWanted));
    return sql`(select ${sql.join([sql`${this.parent} as parent`, ...columns])} ${rows})`;
  }

  /** Tests whether the parent with this key has one child that meets all the conditions. */
  someMatch(key: Sql, conditions: readonly AnyCondition[]): Sql {
    const paths = conditions.map(([path]) => path);
    return this.some(key, paths, this.table.conditions(conditions));
  }

  some(key: Sql, paths: readonly string[], tests: readonly Sql[]): Sql {
    const rows = this.rows(
      paths,
      tests,
      this.#source((it) => it),
    );
    return sql`exists (select 1 from (select ${this.parent} as parent ${rows}) as ${childAlias} where ${key} = ${childAlias}.parent)`;
  }

  #source(wrap: (pairs: Sql) => Sql): Sql {
    const [{ table }, link, { by, link: { to = "" } = {} }] = [this, this.#link, this.#relation];
    if (!link) return table.from;
    const pairs = sql`select ${link.indexable(by)} as parent, ${link.indexable(to)} as child ${link.rows([], [])}`;
    const key = table.indexable(table.table.key.join());
    return sql`(${wrap(pairs)}) as ${linkAlias} join ${table.from} on ${key} = ${linkAlias}.child`;
  }
}
