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

/** Where the values of a table's paths are. With `rules`, those that the caller may not see are nowhere. */
export class Columns {
  readonly table: Table;
  readonly dialect: Dialect;
  readonly from: Sql;
  /** Present where something else has made the table. */
  readonly unmanaged: UnmanagedTable | undefined;
  /** The caller's rules on this table, one for each role. */
  readonly grants: readonly Rule[];
  /** Those whose rows and fields are seen. */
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

  /** Those of the paths that the caller may see, in some rows at least. Default: the table's own fields. */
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

  /** The path of the column that a path's value is in, or is a part of. */
  columnPath(path: string): string {
    return this.parse(path).columnPath;
  }

  /** The columns at these paths, as `decoder` takes them. */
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

  /** A value for a field's own column. */
  encode(name: string, value: Json | undefined): Sql | SqlValue {
    return (
      (value === undefined ? undefined : this.unmanagedAt(name)?.encode(value)) ??
      toColumn(this.field(name), value)
    );
  }

  /** How the column that holds a path is read, if something else has made it. */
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

  /** The column that holds a path, as it is. It is null in the rows where none of the caller's roles shows it. */
  raw(path: string): Sql {
    // Every read of a value comes through here, so no query can filter, sort or sum by a hidden one.
    if (this.visible([path]).length === 0)
      throw new ToolError("forbidden", "This reads a field that your role may not see.");
    const { relations, column: step } = this.parse(path);
    // Qualified, or a column called `value` or `key` would be taken for a subquery's own.
    const column = sql.id(this.aliasOf(relations.at(-1)), step.field.column ?? step.name);
    const flags = this.#maskAliases(path).map((alias) => sql`${sql.id(alias, "shown")} = 1`);
    return flags.length > 0
      ? sql`(case when ${sql.join(flags, sql` or `)} then ${column} end)`
      : column;
  }

  /** The flags of the roles that show a path's column, unless it is shown in all rows that are seen. */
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

  /** The alias of a join that has a row where one of the readers sees the record that the relation leads to. */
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

  /** Numbered, as a database may cut a long name short. A caller's joins differ from those of the rules. */
  #alias(join: string): string {
    const alias =
      this.#aliases.get(join) ?? `_mcpgen_${this.rules ? "seen_" : ""}${this.#aliases.size}`;
    this.#aliases.set(join, alias);
    return alias;
  }
}
