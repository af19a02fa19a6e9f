import { sql } from "kysely";
import { grantsAllowing, showsPath, grantsShowingPartly } from "../access/grants.js";
import { allowAll, type Rule, type Rules } from "../access/rules.js";
import { ToolError } from "../common/errors.js";
import { Memo } from "../common/memo.js";
import type { Computation, Field } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import {
  type ParsedPath,
  parsePath,
  type RelationStep,
  type ToMany,
} from "../values/path-parser.js";
import { isInside } from "../values/paths.js";
import { columnOf, fieldIn, type Table } from "../values/table.js";
import { fromColumn, fromComputed, toColumn } from "./codec.js";
import { positionOf } from "./cursor.js";
import type { Sql, SqlValue } from "./database.js";
import type { Dialect } from "./dialect.js";
import type { UnmanagedColumn } from "./unmanaged-column.js";
import type { UnmanagedTable, UnmanagedTables } from "./unmanaged-table.js";

/** A value that is null unless a row passes all the tests. */
export function onlyIf(tests: readonly Sql[], value: Sql): Sql {
  return tests.length > 0
    ? sql`(case when ${sql.join(tests, sql` and `)} then ${value} end)`
    : value;
}

/**
 * Maps a table's paths to SQL expressions. With `rules`, the paths that the caller may not see
 * cannot be read.
 */
export abstract class Columns {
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
    return parsePath(this.table, path);
  }

  field(path: string): Field {
    return this.#fields.get(path, () => {
      const field = fieldIn(this.table, path);
      return this.maskTests(path).length > 0 ? { ...field, optional: true } : field;
    });
  }

  /** The names of the stored and the computed fields. */
  get wholeRecord(): string[] {
    return Object.keys({ ...this.table.fields, ...this.table.computed });
  }

  /**
   * Returns the paths that the caller may see in at least some rows. The default is the table's
   * stored fields.
   */
  visible(paths: readonly string[] = Object.keys(this.table.fields)): readonly string[] {
    const { rules, table, readers } = this;
    if (!rules) return paths;
    return paths.filter((path) => showsPath(table, path, readers, rules));
  }

  columns(names: readonly string[]): Sql {
    return sql.join(names.map((name) => sql.id(columnOf(this.table, name))));
  }

  /** Returns the path of the column that holds a path's value, or of the relation that leads to it. */
  columnPath(path: string): string {
    const { toMany, columnPath } = this.parse(path);
    return toMany?.path ?? columnPath;
  }

  /**
   * Returns the select list for these paths, in the form that `decoder` expects. For a relation, it
   * has the key that the children refer to.
   */
  selection(paths: readonly string[]): Sql {
    return sql.join(
      paths.map((path) => {
        const { toMany } = this.parse(path);
        if (toMany) return this.parentKey(toMany);
        return this.unmanagedAt(path)?.selected(this.raw(path)) ?? this.raw(path);
      }),
    );
  }

  decoder(paths: readonly string[]): (row: SqlValue[]) => Values {
    const columns = paths.map((path) => {
      const field = this.field(path);
      const decode: UnmanagedTables["decode"] = this.parse(path).toMany
        ? (_, key) => positionOf(key)
        : field.computed
          ? fromComputed
          : (this.dialect.unmanaged?.decode ?? fromColumn);
      return { path, field, decode };
    });
    return (row) => {
      const record: Values = {};
      columns.forEach(({ path, field, decode }, index) => {
        const stored = row[index] ?? null;
        const value = stored === null ? undefined : decode(field, stored);
        if (value !== undefined) record[path] = value;
      });
      return record;
    };
  }

  /** Encodes a value for writing to a field's column. */
  encode(name: string, value: Json | undefined): Sql | SqlValue {
    const field = this.field(name);
    if (value === undefined) return null;
    return (
      this.unmanagedAt(name)?.encode(value) ??
      this.dialect.written?.(field, sql.val(toColumn(field, value))) ??
      toColumn(field, value)
    );
  }

  /** Returns the adapter of the column that holds a path, if the column is unmanaged. */
  unmanagedAt(path: string): UnmanagedColumn | undefined {
    if (!this.unmanaged) return undefined;
    const { table, column: step, toMany } = this.parse(path);
    if (toMany) return undefined;
    const column = this.dialect.unmanaged?.tables.get(table.name)?.columns.get(step.name);
    if (!column || this.maskTests(path).length === 0) return column;
    // No index serves a column that is masked.
    return { ...column, isNullable: true, indexes: [], ranges: undefined };
  }

  /**
   * Returns the unconverted column that holds a path. It is null in rows where none of the caller's
   * roles shows it.
   */
  raw(path: string): Sql {
    // Every read of a value comes through here, so no query can filter, sort or sum by a hidden one.
    this.requireVisible(path);
    const { relations, column: step, toMany, bucket } = this.parse(path);
    if (toMany ?? bucket)
      throw new ToolError("invalid_input", `${path} is not a single value of a record.`);
    const { computed, column = step.name } = step.field;
    // The name is qualified, or a column called `value` or `key` would resolve to a subquery's own.
    const value = computed
      ? this.computedValue(path, computed)
      : sql.id(this.aliasOf(relations.at(-1)), column);
    return onlyIf(this.maskTests(path), value);
  }

  protected abstract computedValue(path: string, computation: Computation): Sql;

  protected requireVisible(path: string): void {
    if (this.visible([path]).length === 0)
      throw new ToolError("forbidden", "This reads a field that your role may not see.");
  }

  /**
   * Returns the tests that a row must pass to show a path, or none if all visible rows show it. A
   * computed field is shown where its inputs are, and a relation where the roles do not hide it.
   */
  protected maskTests(path: string): Sql[] {
    if (!this.rules) return [];
    const parsed = this.parse(path);
    const { toMany, prefix, column } = parsed;
    const crossed = parsed.relations.filter((it) => !toMany || isInside(toMany.path, it.path));
    const relation = crossed.at(-1);
    const readers = relation ? grantsAllowing(this.rules(relation.target), "read") : this.readers;
    const flags = grantsShowingPartly(readers, (toMany ?? column).name).map(
      (rule) => sql`${sql.id(this.flagAlias(relation, readers.indexOf(rule)), "shown")} = 1`,
    );
    const inputs = (!toMany && column.field.computed?.reads) || [];
    return [
      ...(flags.length > 0 ? [sql`(${sql.join(flags, sql` or `)})`] : []),
      ...inputs.flatMap((input) => this.maskTests(prefix + input)),
    ];
  }

  /** The key that a relation's children refer to. It is null where the caller is not shown them. */
  parentKey({ path, keyPath }: ToMany): Sql {
    this.requireVisible(path);
    return onlyIf(this.maskTests(path), this.indexable(keyPath));
  }

  /** Returns the alias of a join that has a row if the given reader sees the related record. */
  protected flagAlias(relation: RelationStep | undefined, reader: number | "any"): string {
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
  indexable(path: string): Sql {
    const { isDirect, joined } = this.unmanagedAt(path) ?? {};
    return isDirect ? (joined?.value(this.raw(path)) ?? this.raw(path)) : this.stored(path);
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
