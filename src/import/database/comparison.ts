import type { Catalog, Column, Table } from "../../database/catalog/catalog.js";
import { code } from "../../diagnostics/diagnostic.js";
import type { Entity } from "../../model/model.js";
import type { Tool } from "../../model/tools/tool.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";

/** An entity and the table that it is compared with. */
export interface Comparison {
  readonly entity: Entity;
  readonly tools: readonly Tool[];
  readonly catalog: Catalog;
  readonly table: Table;
  /** The columns that exist, by field name. */
  readonly columns: ReadonlyMap<string, Column>;
  /** Whether the last import had the column, so that the user has removed it if the spec lacks it. */
  readonly wasImported: (column: Column) => boolean;
  readonly problems: Problems;
}

/** Reports an error if calls would fail or mislead, and otherwise a warning. */
export function report(
  { problems }: Comparison,
  breaksCalls: boolean,
  place: Place,
  message: string,
  hint: string,
): undefined {
  return problems.report(
    breaksCalls ? "database-drift" : "database-difference",
    place,
    message,
    hint,
  );
}

export function labelOf({ table }: Comparison, ...columns: readonly Column[]): string {
  return code(`${table.name}.${columns.map(({ name }) => name).join(", ")}`);
}
