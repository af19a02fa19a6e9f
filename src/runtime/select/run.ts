import { grantsAllowing } from "../access/grants.js";
import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import type { RawSqlResult } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import { tooMuchMemory } from "../query/limits.js";
import { VisibleTable } from "../query/visible-table.js";
import { DataError } from "../sql/data-error.js";
import { Lineage } from "../sql/lineage.js";
import { type OutputColumn, outputOf, pathsReadBy } from "../sql/output.js";
import { needsBarrier } from "../sql/plan/barrier.js";
import { type Bindings, foldSelect } from "../sql/plan/fold.js";
import { isSimple } from "../sql/plan/simple.js";
import { withStableOrder } from "../sql/plan/stable-order.js";
import { countIn, printQuery } from "../sql/print/printer.js";
import type { Spelling } from "../sql/print/spelling.js";
import { type NamedTables, type Schema, schemaOf } from "../sql/schema.js";
import { type BoundQuery, constant, itemAt, type Select } from "../sql/tree.js";
import type { Reader } from "../store/selections.js";
import { type Fields } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import { now, paddedInstant } from "../values/time.js";
import { isEmpty, nearMissHint } from "./near-misses.js";
import { readWithShortcuts } from "./shortcuts.js";
import { type TableRead, unreadableHint } from "./unreadable.js";
import { inputValues, resultValue } from "./values.js";

export interface SelectRequest {
  readonly tables: NamedTables;
  readonly query: BoundQuery;
  /** An IANA name. */
  readonly timeZone: string;
  readonly maxRows: number;
  /** The fields of a query that has inputs, and their checked values. */
  readonly inputs?: { readonly fields: Fields; readonly values: Values } | undefined;
}

export interface Selected {
  readonly columns: readonly OutputColumn[];
  /** An empty value is null. */
  readonly rows: Json[][];
  readonly hasMore: boolean;
  /** Names the stored values near a text that matched nothing, and any unreadable ones. */
  readonly hint: string | undefined;
}

const spellings = new WeakMap<object, Promise<Spelling>>();

function spellingFor({ database: { dialect } }: Reader): Promise<Spelling> {
  const spelling = spellings.get(dialect) ?? dialect.loadSpelling(dialect.unmanaged !== undefined);
  spellings.set(dialect, spelling);
  return spelling;
}

/** The owner is any one of the caller's tables, as each set of rules has its own. */
const schemas = memoPerOwner<Schema>();

/** Returns the tables and columns that this caller's query can name. */
export async function schemaFor(reader: Reader, tables: NamedTables): Promise<Schema> {
  const [names, spelling] = [Object.keys(tables), await spellingFor(reader)];
  const owner = sourceOf(reader, tables, itemAt(names, 0));
  return schemas(owner, names.join(), () =>
    schemaOf(tables, {
      grantsOn: (table) => reader.restricted(table).grants,
      isBigint(table, path) {
        const type = reader.restricted(table).wholeColumnAt(path)?.type;
        return type !== undefined && spelling.isBigint(type);
      },
    }),
  );
}

function sourceOf(reader: Reader, tables: NamedTables, name: string): Restricted {
  const table = Object.hasOwn(tables, name) ? tables[name] : undefined;
  if (!table) throw new Error(`A query reads ${name}, which it was not given`);
  return reader.restricted(table);
}

/** Runs a bound query on the caller's rows and fields. */
export async function runSelect(reader: Reader, request: SelectRequest): Promise<Selected> {
  const { tables, query, timeZone, maxRows, inputs } = request;
  const spelling = await spellingFor(reader);
  try {
    const bindings: Bindings = {
      timeZone,
      now: paddedInstant(now()),
      inputs: inputs ? inputValues(inputs.fields, inputs.values) : {},
    };
    const folded = foldSelect(query.select, bindings);
    const reads = readsOf(reader, request);
    const started = performance.now();
    const { rows, isCut = false } = await readRows(
      reader,
      request,
      reads,
      limited(folded, maxRows + 1),
      spelling,
    );
    const durationMs = performance.now() - started;
    const columns = outputOf(query, tables);
    const isUnmanaged = reader.database.dialect.unmanaged !== undefined;
    const shown = rows
      .slice(0, maxRows)
      .map((row) =>
        columns.map((it, at) => resultValue(it, row[at] ?? null, { timeZone, isUnmanaged })),
      );
    const hints = [
      isEmpty(shown) && (await nearMissHint(reader, tables, folded)),
      isUnmanaged && (await unreadableHint(reader.database, reads, durationMs)),
    ];
    const hint = hints.filter(Boolean).join(" ") || undefined;
    return { columns, rows: shown, hasMore: isCut || rows.length > maxRows, hint };
  } catch (error) {
    const fault = error instanceof DataError ? error.kind : spelling.faultIn(error);
    if (fault === undefined) throw error;
    if (fault === "memory") throw tooMuchMemory(error);
    // A cause is logged, and a fault in a caller's own query is no news for the operator.
    if (fault !== "unsupported") throw new ToolError("invalid_input", new DataError(fault).message);
    throw new ToolError(
      "invalid_input",
      "The database cannot run a query of this shape or size. Write it more simply.",
      { cause: error },
    );
  }
}

function limited(select: Select, maxRows: number): Select {
  const given = countIn(select.limit);
  const count = given !== undefined && given < maxRows ? given : BigInt(maxRows);
  return { ...select, limit: constant("bigint", count) };
}

function readsOf(reader: Reader, { tables, query }: SelectRequest): TableRead[] {
  return [...pathsReadBy(query)].map(([name, paths]) => {
    const source = sourceOf(reader, tables, name);
    if (grantsAllowing(source.grants, "read").length === 0)
      throw new ToolError("forbidden", "This reads records that your role may not see.");
    return { name, source, paths };
  });
}

async function readRows(
  reader: Reader,
  { tables, timeZone, maxRows }: SelectRequest,
  reads: readonly TableRead[],
  folded: Select,
  spelling: Spelling,
): Promise<RawSqlResult> {
  const { database, call } = reader;
  const read = reads.map((it) => ({ ...it, table: visibleTable(it.source, spelling) }));
  const readerOf = (name: string) => visibleTable(sourceOf(reader, tables, name), spelling);
  const environment = { timeZone };

  function readSelect(given: Select): Promise<RawSqlResult> {
    const lineage = new Lineage(tables, given);
    const { select, isComplete } = read.some((it) => it.table.hidesAnything)
      ? withStableOrder(given, lineage, (name) => readerOf(name).key)
      : { select: given, isComplete: true };
    const run = (hasBarriers: boolean) =>
      database.rawSql({
        statement: printQuery(select, { spelling, environment, lineage, readerOf, hasBarriers }),
        writes: false,
        maxRows: maxRows + 1,
        signal: call.signal,
        compiled: { timeZone, isSimple: !hasBarriers && isSimple(select) },
      });
    if (!read.some((it) => it.table.needsBarrier)) return run(false);
    const readsSafely = read.every(({ table, paths }) => paths.every((it) => table.isTotal(it)));
    if (!isComplete || !readsSafely || needsBarrier(select, environment)) return run(true);
    // Which of two errors comes first depends on the order of the rows, and a barrier fixes that.
    return run(false).catch((error: unknown) =>
      spelling.faultIn(error) ? run(true) : Promise.reject(error),
    );
  }

  if (!database.dialect.unmanaged) return readSelect(folded);
  const lineage = new Lineage(tables, folded);
  return readWithShortcuts(folded, { database, lineage, tableOf: readerOf, read: readSelect });
}

const visibleTables = new WeakMap<Restricted, VisibleTable>();

function visibleTable(source: Restricted, spelling: Spelling): VisibleTable {
  const table = visibleTables.get(source) ?? new VisibleTable(source, spelling);
  visibleTables.set(source, table);
  return table;
}
