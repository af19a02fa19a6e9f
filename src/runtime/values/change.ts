import type { Values } from "./json.js";
import type { Table } from "./table.js";

/** A write to one record. A create has no `before`, and a delete no `after`. */
export interface Change {
  readonly table: Table;
  readonly before?: Values;
  readonly after?: Values;
}
