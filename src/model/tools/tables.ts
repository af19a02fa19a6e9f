import type { NamedTables } from "../../runtime/sql/schema.js";
import type { Entity } from "../model.js";

/** Returns the tables of entities by the names that a query calls them. */
export function tablesOf(entities: readonly Entity[]): NamedTables {
  return Object.fromEntries(entities.map(({ plural, table }) => [plural, table]));
}
