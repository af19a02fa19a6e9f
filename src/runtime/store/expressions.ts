import { sql } from "kysely";
import { fold, foldedWords } from "../text/fold.js";
import { Checker } from "../values/check.js";
import { type Field, type Fields, operandOf, type Reference } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { fieldAt, linksIn, stepsAlong } from "../values/paths.js";
import { fromColumn, toColumn, toStoredJson } from "./codec.js";
import type { Database, Dialect, ForeignColumn, ForeignTable, Sql, SqlValue } from "./database.js";
import type { AnyCondition } from "./repository.js";
import { argumentName, columnOf, type Table } from "./table.js";

const signs = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

const made = new WeakMap<Table, Expressions>();

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`true` : sql.join(conditions, sql` and `);
}

/** SQL for the paths and conditions of one table. Values are always bound, never spliced. */
export class Expressions {
  readonly table: Table;
  readonly dialect: Dialect;
  readonly from: Sql;
  /** Present where something else has made the table. */
  readonly foreign: ForeignTable | undefined;

  readonly allColumns: Sql;
  /** Turns a row of all columns into a record. */
  readonly decode: (row: SqlValue[]) => Values;

  readonly #aliases = new Map<string, string>();

  private constructor(table: Table, dialect: Dialect) {
    this.table = table;
    this.dialect = dialect;
    this.from = sql.id(table.name);
    this.foreign = dialect.foreign?.tables.get(table.name);
    const names = Object.keys(table.fields);
    this.allColumns = this.foreign ? this.selection(names) : this.columns(names);
    this.decode = this.decoder(names);
  }

  /** Each transaction gets a store of its own, so this is made once and shared. */
  static of(table: Table, dialect: Dialect): Expressions {
    const known = made.get(table);
    const expressions = known?.dialect === dialect ? known : new Expressions(table, dialect);
    made.set(table, expressions);
    return expressions;
  }

  field(path: string): Field {
    return fieldAt(this.table.fields, path);
  }

  columns(names: readonly string[]): Sql {
    return sql.join(names.map((name) => sql.id(columnOf(this.table, name))));
  }

  /** The path of the column that a path's value is in, or is a part of. */
  columnPath(path: string): string {
    return path
      .split(".")
      .slice(0, linksIn(this.table.fields, path) + 1)
      .join(".");
  }

  /** The table, joined to those that the paths lead into. */
  source(paths: readonly string[]): Sql {
    const links = new Set(
      paths.flatMap((path) =>
        Array.from({ length: linksIn(this.table.fields, path) }, (_, at) =>
          path
            .split(".")
            .slice(0, at + 1)
            .join("."),
        ),
      ),
    );
    const joins = [...links].map((link) => {
      const names = link.split(".");
      const outer = names.slice(0, -1);
      const fields = outer.reduce(
        (level, as) => referenceIn(level, as).ref.table().fields,
        this.table.fields,
      );
      const { name, ref } = referenceIn(fields, names.at(-1) ?? link);
      const target = ref.table();
      const [key, reference] = [
        [...names, ...target.key],
        [...outer, name],
      ].map((path) => this.#indexable(path.join(".")));
      return sql` left join ${sql.id(target.name)} as ${sql.id(this.#aliasOf(names))} on ${key} = ${reference}`;
    });
    return sql.join([this.from, ...joins], sql``);
  }

  /** The columns at these paths, as `decoder` takes them. */
  selection(paths: readonly string[]): Sql {
    return sql.join(
      paths.map((path) => this.foreignAt(path)?.shown(this.raw(path)) ?? this.raw(path)),
    );
  }

  decoder(paths: readonly string[]): (row: SqlValue[]) => Values {
    const columns = paths.map((path) => ({ path, field: this.field(path) }));
    const decode = this.dialect.foreign?.decode ?? fromColumn;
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
  written(name: string, value: Json | undefined): Sql | SqlValue {
    return (
      (value === undefined ? undefined : this.foreignAt(name)?.written(value)) ??
      toColumn(this.field(name), value)
    );
  }

  /** How the column that holds a path is read, if something else has made it. */
  foreignAt(path: string): ForeignColumn | undefined {
    if (!this.foreign) return undefined;
    const [link, step] = [
      { name: "", field: undefined },
      ...stepsAlong(this.table.fields, this.columnPath(path)),
    ].slice(-2);
    return this.dialect.foreign?.tables
      .get(link?.field?.ref?.table().name ?? this.table.name)
      ?.columns.get(step?.name ?? path);
  }

  /** The column that holds a path, as it is. */
  raw(path: string): Sql {
    const links = linksIn(this.table.fields, path);
    const step = stepsAlong(this.table.fields, path)[links];
    // Qualified, or a column called `value` or `key` would be taken for a subquery's own.
    return sql.id(
      this.#aliasOf(path.split(".").slice(0, links)),
      step?.field.column ?? step?.name ?? path,
    );
  }

  /** The value at a path, in the form in which mcpgen stores it. */
  stored(path: string): Sql {
    const keys = stepsAlong(this.table.fields, path)
      .slice(linksIn(this.table.fields, path) + 1)
      .map((step) => step.field.column ?? step.name);
    const column = this.foreignAt(path)?.tidy(this.raw(path)) ?? this.raw(path);
    return keys.length === 0 ? column : this.dialect.part(column, keys);
  }

  comparable(path: string, stored = this.stored(path)): Sql {
    return this.dialect.comparable(this.field(path), stored, this.#isInsideJson(path));
  }

  /** A value, checked and put into the form that `comparable` gives the stored ones. */
  operand(path: string, given: Json): Sql {
    const declared = this.field(path);
    // A record, and so a cursor, may hold a choice that the spec has dropped since.
    const field: Field = declared.values ? { type: "string" } : operandOf(declared);
    const checker = new Checker("new");
    const value = checker.value(field, given, argumentName(this.table, path)) ?? null;
    checker.settle();
    if (!this.#isInsideJson(path))
      return this.comparable(path, this.dialect.parameter(field, toColumn(field, value)));
    // The database parses both sides, so that it rounds a fraction in each the same way.
    const json = sql.val(JSON.stringify(toStoredJson(field, value)));
    return this.comparable(path, this.dialect.part(json, []));
  }

  conditions(conditions: readonly AnyCondition[] = []): Sql[] {
    return conditions.flatMap(([path, operator, value]) =>
      value === undefined ? [] : [this.#condition(path, operator, value)],
    );
  }

  async words(database: Database, words: string, paths: readonly string[]): Promise<Sql[]> {
    const folded = foldedWords(words);
    if (folded.length === 0) return [];
    const texts = paths.map((path) =>
      this.field(path).list ? this.dialect.joinedItems(this.stored(path)) : this.stored(path),
    );
    const isIndexed = paths.every((path) => this.table.searched?.includes(path));
    return [
      ...(isIndexed ? await this.dialect.narrowByWords(database, this, folded) : []),
      this.dialect.hasWords(texts, folded),
    ];
  }

  #condition(path: string, operator: AnyCondition[1], value: Json): Sql {
    const { list } = this.field(path);
    const stored = this.stored(path);
    if (operator === "missing") return value ? sql`${stored} is null` : sql`${stored} is not null`;
    if (operator === "ne") return sql`(${this.#condition(path, "eq", value)}) is not true`;

    const test = (item: Sql): Sql => {
      if (operator === "prefix" || (operator === "contains" && !list)) {
        const position = this.dialect.foldedPosition(item, fold(textOf(value)));
        return operator === "prefix" ? sql`${position} = 1` : sql`${position} > 0`;
      }
      const left = this.comparable(path, item);
      if (operator !== "in") {
        const sign = signs[operator === "contains" ? "eq" : operator];
        return sql`${left} ${sql.raw(sign)} ${this.operand(path, value)}`;
      }
      const choices = (Array.isArray(value) ? value : [value]).map((it) => this.operand(path, it));
      return choices.length === 0 ? sql`false` : sql`${left} in (${sql.join(choices)})`;
    };
    if (list) return this.dialect.someItem(stored, test);
    // The first test finds the rows by an index, and the second leaves out values without a meaning.
    return this.foreignAt(path)?.isDirect &&
      operator !== "prefix" &&
      operator !== "contains" &&
      this.dialect.name === "sqlite"
      ? sql`(${test(this.raw(path))} and ${test(stored)})`
      : test(stored);
  }

  #indexable(path: string): Sql {
    return this.foreignAt(path)?.isDirect ? this.raw(path) : this.stored(path);
  }

  #isInsideJson(path: string): boolean {
    return path !== this.columnPath(path) || this.field(path).list === true;
  }

  /** Numbered, as a database may cut a long name short. */
  #aliasOf(links: readonly string[]): string {
    if (links.length === 0) return this.table.name;
    const alias = this.#aliases.get(links.join()) ?? `_mcpgen_${this.#aliases.size}`;
    this.#aliases.set(links.join(), alias);
    return alias;
  }
}

function referenceIn(fields: Fields, as: string): { name: string; ref: Reference } {
  for (const [name, { ref }] of Object.entries(fields)) if (ref?.as === as) return { name, ref };
  throw new Error(`There is no reference ${as}`);
}
