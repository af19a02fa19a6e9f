import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import type { SqlValue } from "../query/database.js";
import { tooMuchMemory } from "../query/limits.js";
import { DataError } from "../sql/data-error.js";
import type { OutputColumn } from "../sql/output.js";
import type { Spelling } from "../sql/print/spelling.js";
import { type NamedTables, type Schema, schemaOf } from "../sql/schema.js";
import type { Reader } from "../store/selections.js";
import type { Json } from "../values/json.js";
import { isEmpty, nearMissHint } from "./near-misses.js";
import { callerOf, planOf, type SelectRequest } from "./plan.js";
import { unreadableHint } from "./unreadable.js";
import { resultValue } from "./values.js";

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

const schemas = memoPerOwner<Schema>();

/** Returns the tables and columns that this caller's query can name. */
export async function schemaFor(reader: Reader, tables: NamedTables): Promise<Schema> {
  const spelling = await spellingFor(reader);
  return schemas(callerOf(reader, tables), Object.keys(tables).join(), () =>
    schemaOf(tables, {
      grantsOn: (table) => reader.restricted(table).grants,
      isBigint(table, path) {
        const type = reader.restricted(table).wholeColumnAt(path)?.type;
        return type !== undefined && spelling.isBigint(type);
      },
    }),
  );
}

/** Runs a bound query on the caller's rows and fields. */
export async function runSelect(reader: Reader, request: SelectRequest): Promise<Selected> {
  const { tables, timeZone, maxRows } = request;
  const spelling = await spellingFor(reader);
  try {
    const plan = planOf(reader, request, spelling);
    const started = performance.now();
    const { rows, isCut = false } = await plan.read(reader);
    const durationMs = performance.now() - started;
    const { columns, folded, reads } = plan;
    const isUnmanaged = reader.database.dialect.unmanaged !== undefined;
    const cellOf = ({ type }: OutputColumn, value: SqlValue) =>
      value === null ? value : (spelling.result?.(type, value) ?? value);
    const shown = rows
      .slice(0, maxRows)
      .map((row) =>
        columns.map((it, at) =>
          resultValue(it, cellOf(it, row[at] ?? null), { timeZone, isUnmanaged }),
        ),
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
