import type { Call } from "../access/context.js";
import type { Database } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import type { Values } from "../values/json.js";
import type { Table } from "../values/table.js";

/** What a query over entities reads through: the caller's rows and fields of any table. */
export interface Reader {
  readonly database: Database;
  readonly restricted: (table: Table) => Restricted;
  readonly call: Pick<Call, "signal">;
}

/** A query over entities. It only reads, and the access rules apply. */
export interface Selection<Result> {
  run(reader: Reader, input: Values): Promise<Result>;
}

/** Runs the queries of `explore` and `report` tools. */
export interface EntitySelections {
  select<Result>(this: void, selection: Selection<Result>, input: Values): Promise<Result>;
}

export function createSelections(reader: Reader): EntitySelections {
  return { select: (selection, input) => selection.run(reader, input) };
}
