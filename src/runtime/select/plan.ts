import { grantsAllowing } from "../access/grants.js";
import { ToolError } from "../common/errors.js";
import type { RawSqlResult } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import { template } from "../query/template.js";
import { VisibleTable } from "../query/visible-table.js";
import { inputValues } from "../sql/inputs.js";
import { Lineage } from "../sql/lineage.js";
import { type OutputColumn, outputOf, pathsReadBy } from "../sql/output.js";
import { needsBarrier } from "../sql/plan/barrier.js";
import { foldSelect } from "../sql/plan/fold.js";
import { isSimple } from "../sql/plan/simple.js";
import { withStableOrder } from "../sql/plan/stable-order.js";
import { countIn, printQuery } from "../sql/print/printer.js";
import type { Spelling, Sql } from "../sql/print/spelling.js";
import type { NamedTables } from "../sql/schema.js";
import { type BoundQuery, constant, type Select } from "../sql/tree.js";
import { contentsOf } from "../sql/walk.js";
import type { Reader } from "../store/selections.js";
import type { Fields } from "../values/field.js";
import type { Values } from "../values/json.js";
import { now, paddedInstant } from "../values/time.js";
import { readWithShortcuts } from "./shortcuts.js";
import type { TableRead } from "./unreadable.js";

export interface SelectRequest {
  readonly tables: NamedTables;
  readonly query: BoundQuery;
  /** An IANA name. */
  readonly timeZone: string;
  readonly maxRows: number;
  /** The fields of a query that has inputs, and their checked values. */
  readonly inputs?: { readonly fields: Fields; readonly values: Values } | undefined;
}

/** Returns an object that is the same for all callers with the same rules on one database. */
export function callerOf(reader: Reader, tables: NamedTables): object {
  const [table] = Object.values(tables);
  return table ? reader.restricted(table) : reader.database.dialect;
}

const plans = new WeakMap<object, WeakMap<BoundQuery, Plan>>();

/** Planning takes longer than a query by a key does, so a plan without inputs or the time is kept. */
export function planOf(reader: Reader, request: SelectRequest, spelling: Spelling): Plan {
  const { tables, query } = request;
  const caller = callerOf(reader, tables);
  const own = plans.get(caller) ?? new WeakMap<BoundQuery, Plan>();
  const known = own.get(query);
  if (known) return known;
  const plan = new Plan(reader, request, spelling);
  const { expressions } = contentsOf(query.select);
  if (!expressions.some(({ kind }) => kind === "now" || kind === "input"))
    plans.set(caller, own.set(query, plan));
  return plan;
}

type Read = (reader: Reader) => Promise<RawSqlResult>;

/** A query with its inputs, as it runs under one set of rules. */
class Plan {
  readonly folded: Select;
  readonly columns: readonly OutputColumn[];
  readonly reads: readonly (TableRead & { readonly table: VisibleTable })[];
  readonly #request: SelectRequest;
  readonly #spelling: Spelling;
  readonly #limited: Select;
  readonly #tableOf: (name: string) => VisibleTable;
  #readLimited: Read | undefined;

  constructor({ restricted }: Reader, request: SelectRequest, spelling: Spelling) {
    const { tables, query, timeZone, maxRows, inputs } = request;
    const sourceOf = (name: string) => {
      const table = Object.hasOwn(tables, name) ? tables[name] : undefined;
      if (!table) throw new Error(`A query reads ${name}, which it was not given`);
      return restricted(table);
    };
    [this.#request, this.#spelling] = [request, spelling];
    this.#tableOf = (name) => visibleTable(sourceOf(name), spelling);
    this.folded = foldSelect(query.select, {
      timeZone,
      now: paddedInstant(now()),
      inputs: inputs ? inputValues(inputs.fields, inputs.values) : {},
    });
    this.#limited = limited(this.folded, maxRows + 1);
    this.columns = outputOf(query, tables);
    this.reads = [...pathsReadBy(query)].map(([name, paths]) => {
      const source = sourceOf(name);
      if (grantsAllowing(source.grants, "read").length === 0)
        throw new ToolError("forbidden", "This reads records that your role may not see.");
      return { name, source, paths, table: this.#tableOf(name) };
    });
  }

  read(reader: Reader): Promise<RawSqlResult> {
    const { database } = reader;
    const query = this.#limited;
    const read = (select: Select) =>
      (select === query ? (this.#readLimited ??= this.#prepare(select)) : this.#prepare(select))(
        reader,
      );
    if (!database.dialect.unmanaged) return read(query);
    const lineage = new Lineage(this.#request.tables, query);
    return readWithShortcuts(query, { database, lineage, tableOf: this.#tableOf, read });
  }

  #prepare(given: Select): Read {
    const { tables, timeZone, maxRows } = this.#request;
    const [spelling, readerOf, environment] = [this.#spelling, this.#tableOf, { timeZone }];
    const lineage = new Lineage(tables, given);
    const { select, isComplete } = this.reads.some((it) => it.table.hidesAnything)
      ? withStableOrder(given, lineage, (name) => readerOf(name).key)
      : { select: given, isComplete: true };
    const printed = (hasBarriers: boolean): Read => {
      const options = { spelling, environment, lineage, readerOf, hasBarriers };
      const compiled = { timeZone, isSimple: !hasBarriers && isSimple(select) };
      let statement: Sql | undefined;
      return ({ database, call: { signal } }) => {
        statement ??= template(database.dialect, printQuery(select, options))();
        return database.rawSql({
          statement,
          writes: false,
          maxRows: maxRows + 1,
          signal,
          compiled,
        });
      };
    };
    if (!this.reads.some((it) => it.table.needsBarrier)) return printed(false);
    const guarded = printed(true);
    const readsSafely = this.reads.every(({ table, paths }) =>
      paths.every((it) => table.isTotal(it)),
    );
    if (!isComplete || !readsSafely || needsBarrier(select, environment)) return guarded;
    const plain = printed(false);
    // Which of two errors comes first depends on the order of the rows, and a barrier fixes that.
    return (reader) =>
      plain(reader).catch((error: unknown) =>
        spelling.faultIn(error) ? guarded(reader) : Promise.reject(error),
      );
  }
}

function limited(select: Select, maxRows: number): Select {
  const given = countIn(select.limit);
  const count = given !== undefined && given < maxRows ? given : BigInt(maxRows);
  return { ...select, limit: constant("bigint", count) };
}

const visibleTables = new WeakMap<Restricted, VisibleTable>();

function visibleTable(source: Restricted, spelling: Spelling): VisibleTable {
  const table = visibleTables.get(source) ?? new VisibleTable(source, spelling);
  visibleTables.set(source, table);
  return table;
}
