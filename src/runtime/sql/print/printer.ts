import { sql } from "kysely";
import { DataError } from "../data-error.js";
import type { Environment } from "../functions/define.js";
import type { Lineage } from "../lineage.js";
import { canFail, canPassBarrier } from "../plan/barrier.js";
import {
  type Column,
  type CommonTable,
  type Expression,
  itemAt,
  logic,
  type Join,
  recordSource,
  type Select,
  type Source,
  type TableSource,
  valueOf,
} from "../tree.js";
import { conjunctsOf, contentsOf, leavesOf } from "../walk.js";
import { ExpressionPrinter } from "./expressions.js";
import { lowerExpression, lowerSelect } from "./lowering.js";
import {
  filterOf,
  innerConditions,
  pushDown,
  type Pushed,
  withImpliedFilters,
} from "./pushdown.js";
import type { Spelling, Sql } from "./spelling.js";
import type { Joined, TableReader } from "./table-reader.js";

export interface PrintOptions {
  readonly spelling: Spelling;
  readonly environment: Environment;
  readonly lineage: Lineage;
  readonly readerOf: (table: string) => TableReader;
  /** Keeps the engine from moving any expression of the query into a table that needs a barrier. */
  readonly hasBarriers: boolean;
}

// Every name is made here, so none comes from the query's text, and none can hide a table.
const sourceName = (id: number) => `_mcpgen_t${id}`;
const commonName = (id: number) => sql.id(`_mcpgen_w${id}`);

/** Not every engine takes an offset without a limit. */
const noLimit = 2n ** 63n - 1n;

/** No engine merges a subquery that has an offset with the query around it. */
const unmerged = sql.raw(`limit ${noLimit} offset 0`);

function keepsRightRows(source: Source | undefined): boolean {
  if (source?.kind !== "join") return false;
  const { type, left, right } = source;
  return type === "right" || type === "full" || keepsRightRows(left) || keepsRightRows(right);
}

/** Writes a full join with left joins. One row stands for the left side, and one for the unmatched right. */
function fullJoin(join: Join, left: Sql, right: Sql, on: Sql): Sql {
  const ids = leavesOf(join).map(({ id }) => id);
  const alias = sql.id(`_mcpgen_f${ids[0]}_${ids.at(-1)}`);
  const [a, b] = [
    join.left.kind === "join" ? sql`(${left})` : left,
    join.right.kind === "join" ? sql`(${right})` : right,
  ];
  const isUnmatched = sql`not exists (select 1 from ${a} where ${on})`;
  const sides = sql`
    (select 0 as side from ${a} limit 1) union all (select 1 from ${b} where ${isUnmatched} limit 1)`;
  return sql`(${sides}) as ${alias} left join ${a} on ${alias}.side = 0
    left join ${b} on case when ${alias}.side = 0 then ${on} else ${isUnmatched} end`;
}

export function countIn(node: Expression | undefined): bigint | undefined {
  if (!node) return undefined;
  if (node.kind !== "constant") throw new DataError("invalidArgument");
  const count = valueOf(node);
  if (typeof count === "bigint" && count < 0n) throw new DataError("invalidArgument");
  return typeof count === "bigint" ? count : undefined;
}

/** Writes a folded query as an engine's SQL. */
export function printQuery(query: Select, options: PrintOptions): Sql {
  const lowered = lowerSelect(query, options.spelling.lacks);
  return new Printer(lowered, options).select(lowered);
}

/** Writes an expression over one record, whose inputs `input` gives. It reads no table itself. */
export function printExpression(
  node: Expression,
  options: Pick<PrintOptions, "spelling" | "environment" | "lineage">,
  input: (name: Column["name"]) => Sql,
): Sql {
  const readerOf = () => {
    throw new Error("An expression over one record has no tables");
  };
  const all = { ...options, readerOf, hasBarriers: false };
  const lowered = lowerExpression(node, options.spelling.lacks);
  return new Printer({ columns: [lowered] }, all, input).expressions.value(lowered);
}

class Printer {
  readonly expressions: ExpressionPrinter;
  readonly #options: PrintOptions;
  /** The paths that are read from each table source. */
  readonly #paths = new Map<number, string[]>();

  constructor(query: Select, options: PrintOptions, input?: (name: Column["name"]) => Sql) {
    this.#options = options;
    for (const node of contentsOf(query).expressions) {
      if (node.kind !== "column" || typeof node.name !== "string") continue;
      const paths = this.#paths.get(node.source) ?? [];
      if (!paths.includes(node.name)) this.#paths.set(node.source, [...paths, node.name]);
    }
    this.expressions = new ExpressionPrinter(options.spelling, {
      environment: options.environment,
      joined: (it) => (input ? undefined : this.#joined(it)),
      isNeverNull: (it) => !input && this.#isNeverNull(it),
      column: (it) => (input && it.source === recordSource ? input(it.name) : this.#column(it)),
      indexed: (it) => (input ? undefined : this.#indexed(it)),
      toBytes: (it) => (input ? undefined : this.#toBytes(it)),
      select: (it, wrap) => this.select(it, wrap),
    });
  }

  select(given: Select, wrap = (_: Expression, printed: Sql) => printed): Sql {
    const { expressions } = this;
    const { hasBarriers, spelling } = this.#options;
    const select = hasBarriers ? withImpliedFilters(given) : given;
    const pushed = pushDown(select, (table, condition) => this.#accepts(table, condition));
    const values = select.columns.map((it) => expressions.value(it));
    const columns = select.columns.map(
      (it, at) => sql`${wrap(it, itemAt(values, at))} as ${sql.id(`c${at}`)}`,
    );
    const groups = (select.groupBy ?? []).map(
      (at) => spelling.key(itemAt(select.columns, at).type, itemAt(values, at)) ?? sql.lit(at + 1),
    );
    // The `coalesce` keeps a key that is a number from being taken for a position.
    for (const key of select.groupKeys ?? []) groups.push(sql`coalesce(${expressions.key(key)})`);
    const order = expressions.sortKeys(select.orderBy, true);
    const [limit, offset] = [countIn(select.limit), countIn(select.offset)];
    const clauses = [
      select.with &&
        sql`with recursive ${sql.join(select.with.map((it) => this.#commonTable(it)))}`,
      sql`select`,
      hasBarriers ? spelling.fixedOrder?.joins : undefined,
      sql.join(columns),
      pushed.from && sql`from ${this.#source(pushed.from, pushed)}`,
      pushed.where && sql`where ${this.#condition(pushed.where, innerConditions(pushed.from))}`,
      groups.length > 0 ? sql`group by ${sql.join(groups)}` : undefined,
      select.having && sql`having ${expressions.value(select.having)}`,
      order && sql`order by ${order}`,
      (limit ?? offset) === undefined ? undefined : sql.raw(`limit ${limit ?? noLimit}`),
      offset ? sql.raw(`offset ${offset}`) : undefined,
    ];
    return sql.join(
      clauses.filter((it) => it !== undefined),
      sql` `,
    );
  }

  /** Under a fixed order, what can fail is tested only on the rows that pass all else, however they are found. */
  #condition(condition: Expression, implied: readonly Expression[]): Sql {
    const { hasBarriers, spelling, environment } = this.#options;
    const print = (parts: readonly Expression[]) =>
      this.expressions.condition(logic("and", ...parts));
    const isSafe = (it: Expression) => !canFail(it, environment);
    const all = conjunctsOf(condition);
    if (!hasBarriers || !spelling.fixedOrder || all.every(isSafe)) return print([condition]);
    const safe = all.filter(isSafe);
    const guards = [...implied.filter(isSafe), ...safe].filter(
      (it) => contentsOf(it).selects.length === 0,
    );
    return sql`${print(safe)} and case when ${spelling.fixedOrder.afterJoins} and ${print(guards)} then ${print(all.filter((it) => !isSafe(it)))} end`;
  }

  /** A part of a union cannot have these clauses itself. */
  #member(select: Select, wrap?: (column: Expression, printed: Sql) => Sql): Sql {
    const printed = this.select(select, wrap);
    const hasClauses = select.with ?? select.orderBy ?? select.limit ?? select.offset;
    return hasClauses ? sql`select * from (${printed}) as ${sql.id(sourceName(0))}` : printed;
  }

  /** SQLite loses a `where` when it merges a union that has a right or full join into the outer query. */
  #unionMember(select: Select): Sql {
    const member = this.#member(select);
    if (!keepsRightRows(select.from)) return member;
    const alias = sql.id(sourceName(0));
    return sql`select * from (${member} ${unmerged}) as ${alias}`;
  }

  #commonTable({ id, select, step, isDistinct }: CommonTable): Sql {
    if (!step) return sql`${commonName(id)} as (${this.select(select)})`;
    const { spelling } = this.#options;
    const parts = [select, step].map((it) =>
      this.#member(it, (column, printed) => spelling.recursiveColumn(column.type, printed)),
    );
    const [start, next] = [itemAt(parts, 0), itemAt(parts, 1)];
    if (!isDistinct) return sql`${commonName(id)} as (${start} union all ${next})`;
    // To drop repeated rows, an engine keeps all that it has seen.
    const alias = sql.id(sourceName(0));
    const charge = spelling.charge?.([alias]);
    const charged = charge ? sql`select * from (${next}) as ${alias} where ${charge}` : next;
    return sql`${commonName(id)} as (${start} union ${charged})`;
  }

  #source(source: Source, pushed: Pushed): Sql {
    const { expressions } = this;
    if (source.kind === "join") {
      const [left, right] = [this.#source(source.left, pushed), this.#source(source.right, pushed)];
      const on = source.on ? this.#condition(source.on, []) : sql`true`;
      if (source.type === "full" && this.#options.spelling.lacks?.has("full join"))
        return fullJoin(source, left, right, on);
      return sql`${left} ${sql.raw(source.type)} join ${source.right.kind === "join" ? sql`(${right})` : right} on ${on}`;
    }
    const alias = sql.id(sourceName(source.id));
    switch (source.kind) {
      case "table":
        return sql`(${this.#table(source, pushed.conditions.get(source.id) ?? [])}) as ${alias}`;
      case "common":
        return sql`${commonName(source.table)} as ${alias}`;
      case "items":
        return this.#options.spelling.items(expressions.value(source.list), alias);
      case "values": {
        if (this.#options.spelling.lacks?.has("values source")) {
          const named = (it: Expression, at: number) =>
            sql`${expressions.value(it)} as ${sql.id(`column${at + 1}`)}`;
          const selects = source.rows.map((row) => sql`select ${sql.join(row.map(named))}`);
          return sql`(${sql.join(selects, sql` union all `)}) as ${alias}`;
        }
        const rows = source.rows.map(
          (row) => sql`(${sql.join(row.map((it) => expressions.value(it)))})`,
        );
        return sql`(values ${sql.join(rows)}) as ${alias}`;
      }
      case "selects": {
        const members = source.selects.map((it) =>
          source.selects.length > 1 ? this.#unionMember(it) : this.select(it),
        );
        return sql`(${sql.join(members, sql` union all `)}) as ${alias}`;
      }
    }
  }

  #hasBarrier({ table }: TableSource): boolean {
    return this.#options.hasBarriers && this.#options.readerOf(table).needsBarrier;
  }

  #accepts(source: TableSource, condition: Expression): boolean {
    const reader = this.#options.readerOf(source.table);
    const filter = filterOf(condition, source.id);
    if (filter && reader.prefers(filter)) return true;
    return (
      this.#hasBarrier(source) &&
      canPassBarrier(condition, source.id, this.#options.environment) &&
      contentsOf(condition).expressions.every(
        (it) => it.kind !== "column" || reader.isTotal(String(it.name)),
      )
    );
  }

  #table(source: TableSource, conditions: readonly Expression[]): Sql {
    const reader = this.#options.readerOf(source.table);
    const columns = (this.#paths.get(source.id) ?? []).flatMap((path, at) => {
      const forms = {
        c: reader.value(path),
        i: reader.indexed(path),
        j: reader.joined(path)?.value,
      };
      return Object.entries(forms).flatMap(([letter, form]) =>
        form ? [sql`${form} as ${sql.id(`${letter}${at}`)}`] : [],
      );
    });
    const inside = new ExpressionPrinter(this.#options.spelling, {
      environment: this.#options.environment,
      column: ({ name }) => sql`(${reader.value(String(name))})`,
      indexed: ({ name }) => reader.indexed(String(name)),
      toBytes: ({ name }) => reader.toBytes(String(name)),
      select: (it) => this.select(it),
    });
    const filters = conditions
      .map((it) => filterOf(it, source.id))
      .map((it) => (it && reader.prefers(it) ? it : undefined));
    const tests = [
      ...reader.conditions(filters.filter((it) => it !== undefined)),
      ...conditions.filter((_, at) => !filters[at]).map((it) => inside.condition(it)),
    ];
    const rows = reader.rows(tests, this.#paths.get(source.id) ?? []);
    const select = sql`select ${columns.length > 0 ? sql.join(columns) : sql`1`} ${rows}`;
    if (!this.#hasBarrier(source)) return select;
    const order = (reader.key.length > 0 ? reader.key : (this.#paths.get(source.id) ?? [])).map(
      (it) => reader.indexed(it) ?? reader.value(it),
    );
    return sql`${select} ${order.length > 0 ? sql`order by ${sql.join(order)}` : sql``} ${unmerged}`;
  }

  #column(column: Column): Sql {
    const { lineage, spelling } = this.#options;
    const { source, name } = column;
    const named = (it: string) => sql.id(sourceName(source), it);
    if (typeof name === "string") return named(`c${this.#paths.get(source)?.indexOf(name)}`);
    const kind = lineage.leaf(source)?.kind;
    const item = kind === "items" && lineage.originOf(column);
    if (item) return spelling.column(item.field, named("value"), { isInsideJson: true });
    return named(kind === "values" ? `column${name + 1}` : `c${name}`);
  }

  /** Returns undefined for a source that is not a table. */
  #readerAt(source: number): TableReader | undefined {
    const leaf = this.#options.lineage.leaf(source);
    return leaf?.kind === "table" ? this.#options.readerOf(leaf.table) : undefined;
  }

  #toBytes({ source, name }: Column): ((value: Sql) => Sql) | undefined {
    return this.#readerAt(source)?.toBytes(String(name));
  }

  #joined({ source, name }: Column): Joined | undefined {
    const joined = this.#readerAt(source)?.joined(String(name));
    const at = this.#paths.get(source)?.indexOf(String(name));
    return joined && { ...joined, value: sql.id(sourceName(source), `j${at}`) };
  }

  #isNeverNull(column: Column): boolean {
    const reader = this.#readerAt(column.source);
    return (
      reader !== undefined &&
      !this.#options.lineage.isOuterJoined(column) &&
      reader.isNeverNull(String(column.name))
    );
  }

  #indexed({ source, name }: Column): Sql | undefined {
    if (!this.#readerAt(source)?.indexed(String(name))) return undefined;
    return sql.id(sourceName(source), `i${this.#paths.get(source)?.indexOf(String(name))}`);
  }
}
