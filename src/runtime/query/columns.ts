import { sql } from "kysely";
import {
  grantsAllowing,
  showsLinkedFields,
  showsField,
  grantsShowingPartly,
} from "../access/grants.js";
import { allowAll, type Rule, type Rules } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import { Memo } from "../common/memo.js";
import type { Field } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import { type ParsedPath, parsePath, type RelationStep } from "../values/path-parser.js";
import { columnOf, fieldIn, type Table } from "../values/table.js";
import { fromColumn, toColumn } from "./codec.js";
import type { Sql, SqlValue } from "./database.js";
import type { Dialect } from "./dialect.js";
import type { UnmanagedColumn } from "./unmanaged-column.js";
import type { UnmanagedTable } from "./unmanaged-table.js";

/**
 * Maps a table's paths to SQL expressions. With `rules`, the paths that the caller may not see
 * cannot be read.
 */
export class Columns {
  readonly table: Table;
  readonly dialect: Dialect;
  readonly from: Sql;
  /** Present if the table is unmanaged. */
  readonly unmanaged: UnmanagedTable | undefined;
  /** The caller's rules on this table, one for each role. */
  readonly grants: readonly Rule[];
  /** The rules that decide which rows and fields the caller sees. */
  readonly readers: readonly Rule[];
  protected readonly rules: Rules | undefined;
  readonly #fields = new Memo<Field>(1000);
  readonly #aliases = new Map<string, string>();

  constructor(table: Table, dialect: Dialect, rules?: Rules, readers?: readonly Rule[]) {
    this.table = table;
    this.dialect = dialect;
    this.from = dialect.relation?.(table.name).from ?? sql.id(table.name);
    this.unmanaged = dialect.unmanaged?.tables.get(table.name);
    this.rules = rules;
    this.grants = rules?.(table) ?? [allowAll];
    this.readers = readers ?? grantsAllowing(this.grants, "read");
  }

  parse(path: string): ParsedPath {
    return parsePath(this.table.fields, path);
  }

  field(path: string): Field {
    return this.#fields.get(path, () => {
      const field = fieldIn(this.table, path);
      return this.#maskAliases(path).length > 0 ? { ...field, optional: true } : field;
    });
  }

  /**
   * Returns the paths that the caller may see in at least some rows. The default is the table's own
   * fields.
   */
  visible(paths: readonly string[] = Object.keys(this.table.fields)): readonly string[] {
    const { rules, table, readers } = this;
    if (!rules) return paths;
    return paths.filter(
      (path) =>
        showsField(readers, this.parse(path).first.name) && showsLinkedFields(table, path, rules),
    );
  }

  columns(names: readonly string[]): Sql {
    return sql.join(names.map((name) => sql.id(columnOf(this.table, name))));
  }

  /** Returns the path of the column that holds a path's value. */
  columnPath(path: string): string {
    return this.parse(path).columnPath;
  }

  /** Returns the select list for these paths, in the form that `decoder` expects. */
  selection(paths: readonly string[]): Sql {
    return sql.join(
      paths.map((path) => this.unmanagedAt(path)?.selected(this.raw(path)) ?? this.raw(path)),
    );
  }

  decoder(paths: readonly string[]): (row: SqlValue[]) => Values {
    const columns = paths.map((path) => ({ path, field: this.field(path) }));
    const decode = this.dialect.unmanaged?.decode ?? fromColumn;
    return (row) => {
      const record: Values = {};
      columns.forEach(({ path, field }, index) => {
        const stored = row[index] ?? null;
        const value = stored === null ? undefined : decode(field, stored);
        if (value !== undefined) record[path] = value;
      });
      return record;
    };
  }

  /** Encodes a value for writing to a field's column. */
  encode(name: string, value: Json | undefined): Sql | SqlValue {
    return (
      (value === undefined ? undefined : this.unmanagedAt(name)?.encode(value)) ??
      toColumn(this.field(name), value)
    );
  }

  /** Returns the adapter of the column that holds a path, if the column is unmanaged. */
  unmanagedAt(path: string): UnmanagedColumn | undefined {
    if (!this.unmanaged) return undefined;
    const { relations, column: step } = this.parse(path);
    const column = this.dialect.unmanaged?.tables
      .get(relations.at(-1)?.ref.table().name ?? this.table.name)
      ?.columns.get(step.name);
    if (!column || this.#maskAliases(path).length === 0) return column;
    // No index serves a column that is masked.
    return { ...column, isNullable: true, indexes: [], ranges: undefined };
  }

  /**
   * Returns the unconverted column that holds a path. It is null in rows where none of the caller's
   * roles shows it.
   */
  raw(path: string): Sql {
    // Every read of a value comes through here, so no query can filter, sort or sum by a hidden one.
    if (this.visible([path]).length === 0)
      throw new ToolError("forbidden", "This reads a field that your role may not see.");
    const { relations, column: step } = this.parse(path);
    // The name is qualified, or a column called `value` or `key` would resolve to a subquery's own.
    const column = sql.id(this.aliasOf(relations.at(-1)), step.field.column ?? step.name);
    const flags = this.#maskAliases(path).map((alias) => sql`${sql.id(alias, "shown")} = 1`);
    return flags.length > 0
      ? sql`(case when ${sql.join(flags, sql` or `)} then ${column} end)`
      : column;
  }

  /**
   * Returns the flag aliases of the roles that show a path's column, or none if all visible rows
   * show it.
   */
  #maskAliases(path: string): string[] {
    if (!this.rules) return [];
    const { relations, column } = this.parse(path);
    const relation = relations.at(-1);
    const target = relation?.ref.table();
    const readers = target ? grantsAllowing(this.rules(target), "read") : this.readers;
    return grantsShowingPartly(readers, column.name).map((rule) =>
      this.flagAlias(relation, readers.indexOf(rule)),
    );
  }

  /** Returns the alias of a join that has a row if the given reader sees the related record. */
  protected flagAlias(relation: RelationStep | undefined, reader: number): string {
    return this.#alias(`${relation?.path ?? ""}#${reader}`);
  }

  /** The name of a joined table in the query or, without a relation, of the table itself. */
  protected aliasOf(relation: RelationStep | undefined): string {
    return relation ? this.#alias(relation.path) : this.table.name;
  }

  /** The value at a path, in the form in which mcpgen stores it. */
  stored(path: string): Sql {
    const keys = this.parse(path).parts.map((step) => step.field.column ?? step.name);
    const column = this.unmanagedAt(path)?.normalize(this.raw(path)) ?? this.raw(path);
    return keys.length === 0 ? column : this.dialect.jsonPart(column, keys);
  }

  /** The form of a key or a reference that an index on its column can serve. */
  protected indexable(path: string): Sql {
    return this.unmanagedAt(path)?.isDirect ? this.raw(path) : this.stored(path);
  }

  /**
   * Aliases are numbered, as a database may truncate a long name. A caller's joins are kept apart
   * from those of the rules.
   */
  #alias(join: string): string {
    const alias =
      this.#aliases.get(join) ?? `_mcpgen_${this.rules ? "seen_" : ""}${this.#aliases.size}`;
    this.#aliases.set(join, alias);
    return alias;
  }
}
