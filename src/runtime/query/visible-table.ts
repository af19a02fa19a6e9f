import { sql } from "kysely";
import { alwaysShowsField } from "../access/grants.js";
import type { Spelling } from "../sql/print/spelling.js";
import type { Filter, Joined, TableReader } from "../sql/print/table-reader.js";
import { hasHiddenField, isOpaque } from "../sql/schema.js";
import type { Sign } from "../sql/tree.js";
import type { AnyCondition, Operator } from "../values/condition.js";
import { isText, operandOf } from "../values/field.js";
import type { Json } from "../values/json.js";
import { parseScalar } from "../values/scalars.js";
import type { Database, Sql } from "./database.js";
import type { Restricted } from "./expressions.js";

const operators: Partial<Record<Sign, Operator>> = {
  "=": "in",
  "<": "lt",
  "<=": "lte",
  ">": "gt",
  ">=": "gte",
};

/** Gives a query a table's rows and values through the same code as every other read. */
export class VisibleTable implements TableReader {
  readonly key: readonly string[];
  readonly hidesAnything: boolean;
  readonly needsBarrier: boolean;
  readonly #source: Restricted;
  readonly #spelling: Spelling;

  constructor(source: Restricted, spelling: Spelling) {
    this.#source = source;
    this.#spelling = spelling;
    const { table, readers, hidesRows } = source;
    const hidden = Object.entries(table.fields).flatMap(([name, field]) =>
      hasHiddenField({ ...table, fields: { field } }) || !alwaysShowsField(readers, name)
        ? [name]
        : [],
    );
    this.key = table.key.some((it) => hidden.includes(it)) ? [] : table.key;
    this.hidesAnything = hidesRows || hidden.length > 0;
    this.needsBarrier = hidesRows || hidden.some((it) => this.#mayBeIndexed(it));
  }

  /** An expression can fail, and so can a cast of a value inside another program's JSON. */
  isTotal(path: string): boolean {
    const source = this.#source;
    const field = source.field(path);
    if (field.computed) return false;
    return (
      !source.unmanaged || isText(field) || (source.parse(path).parts.length === 0 && !field.list)
    );
  }

  isNeverNull(path: string): boolean {
    const source = this.#source;
    const { optional, computed } = source.field(path);
    if (computed || source.parse(path).steps.length > 1) return false;
    const column = source.wholeColumnAt(path);
    return source.unmanaged ? column?.isDirect === true && !column.isNullable : !optional;
  }

  value(path: string): Sql {
    return this.#source.inQuery(path, this.#spelling);
  }

  indexed(path: string): Sql | undefined {
    const source = this.#source;
    const column = source.wholeColumnAt(path);
    if (column?.toBytes) return source.direct(path);
    const isWhole = source.parse(path).parts.length === 0;
    if (!source.unmanaged && isWhole && this.#spelling.changesColumn?.(source.field(path)))
      return source.raw(path);
    const isConverted = column?.isDirect && column.isEmpty && !isOpaque(source.field(path));
    return isConverted && column.indexes?.length !== 0 ? source.direct(path) : undefined;
  }

  joined(path: string): Joined | undefined {
    const joined = this.#source.wholeColumnAt(path)?.joined;
    return joined && { ...joined, value: joined.value(this.#source.raw(path)) };
  }

  toBytes(path: string): ((value: Sql) => Sql) | undefined {
    return this.#source.wholeColumnAt(path)?.toBytes;
  }

  prefers(filter: Filter): boolean {
    const { ranges, isOneOf } = this.#source.wholeColumnAt(filter.path) ?? {};
    return (ranges ?? isOneOf) !== undefined && this.#conditionOf(filter) !== undefined;
  }

  conditions(filters: readonly Filter[]): Sql[] {
    return [...new Set(filters.map(({ path }) => path))].flatMap((path) => {
      const conditions = this.#conditionsOn(path, filters);
      const few = this.#source.amongFew(path, conditions);
      return few ?? this.#source.conditions(conditions).map((it) => sql`(${it})`);
    });
  }

  /** Whether its index has the values in about their order, but an engine cannot sort by it. */
  isNearlySorted(path: string): boolean {
    return this.#source.wholeColumnAt(path)?.ranges !== undefined;
  }

  hasIndex(path: string): boolean {
    return this.#source.wholeColumnAt(path)?.indexes?.some((it) => it.length === 0) ?? false;
  }

  async hasNulls(database: Database, path: string): Promise<boolean> {
    const source = this.#source;
    if (!source.wholeColumnAt(path)?.isNullable) return false;
    const rows = this.rows([sql`${source.raw(path)} is null`]);
    return (await database.query(sql`select 1 ${rows} limit 1`)).length > 0;
  }

  /** For a nearly sorted path: a value that about this many visible rows come before, if there is one. */
  async valueAfter(
    database: Database,
    { path, isDescending, filters }: { path: string; isDescending: boolean; filters: Filter[] },
    count: number,
  ): Promise<Json | undefined> {
    const source = this.#source;
    const [raw, ranges] = [source.raw(path), source.wholeColumnAt(path)?.ranges];
    if (!ranges) return undefined;
    const withoutStrays = { strays: new Map([[path, []]]) };
    const tests = source.conditions(this.#conditionsOn(path, filters), withoutStrays);
    const rows = this.rows([...tests, ranges.extent(raw), ranges.regular(raw)]);
    const [[stored = null] = []] = await database.query(
      sql`select ${raw} ${rows} order by ${raw} ${sql.raw(isDescending ? "desc" : "asc")} limit 1 offset ${count}`,
    );
    return stored === null ? undefined : ranges.coerce(stored);
  }

  rows(conditions: readonly Sql[], paths: readonly string[] = []): Sql {
    return this.#source.rows(paths, conditions);
  }

  #conditionsOn(path: string, filters: readonly Filter[]): AnyCondition[] {
    return filters
      .map((it) => (it.path === path ? this.#conditionOf(it) : undefined))
      .filter((it) => it !== undefined);
  }

  /** Returns undefined for a value that the field could not hold. */
  #conditionOf({ path, sign, values }: Filter): AnyCondition | undefined {
    const field = operandOf(this.#source.field(path));
    const operator = operators[sign];
    const parsed = values.flatMap((it): Json[] => {
      const value = parseScalar(field, typeof it === "bigint" ? String(it) : it);
      return value === undefined ? [] : [value];
    });
    if (!operator || parsed.length < values.length) return undefined;
    // Tools read some texts in another form than they are given in.
    const isExact =
      operator === "in" &&
      this.#source.wholeColumnAt(path)?.isOneOf &&
      parsed.every((it, at) => it === values[at]);
    if ((isText(field) || field.values) && !isExact) return undefined;
    return [path, operator, operator === "in" ? parsed : parsed[0]];
  }

  #mayBeIndexed(name: string): boolean {
    const source = this.#source.unrestricted;
    if (source.unmanaged) return source.unmanagedAt(name)?.indexes?.length !== 0;
    const { key, unique = [], indexes = [], fields } = source.table;
    const paths = [key, ...unique, ...indexes].flat();
    return (
      fields[name]?.ref !== undefined || paths.some((it) => source.parse(it).first.name === name)
    );
  }
}
