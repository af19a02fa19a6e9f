import { sql } from "kysely";
import type { Rules } from "../access/rules.js";
import { foldedWords } from "../text/fold.js";
import type { Fields, Reference } from "../values/field.js";
import { linksIn } from "../values/paths.js";
import { Conditions } from "./conditions.js";
import type { Database, Sql } from "./database.js";
import type { Dialect } from "./dialect.js";
import type { Table } from "./table.js";

const made = new WeakMap<Rules | Dialect, WeakMap<Table, Expressions>>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 1 ? sql.join(conditions, sql` and `) : (conditions[0] ?? sql`true`);
}

/** SQL for the rows of one table, as a caller may see them. */
export class Expressions extends Conditions {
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

function referenceIn(fields: Fields, as: string): { name: string; ref: Reference } {
  for (const [name, { ref }] of Object.entries(fields)) if (ref?.as === as) return { name, ref };
  throw new Error(`There is no reference ${as}`);
}
