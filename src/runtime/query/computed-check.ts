import { StartError, ToolError } from "../common/errors.js";
import type { Table } from "../values/table.js";
import type { Database } from "./database.js";
import { Expressions } from "./expressions.js";

/** A function that the engine lacks should stop the start, and not every read of its table. */
export function checkComputedFields({ dialect }: Database, table: Table): void {
  for (const name of Object.keys(table.computed ?? {})) {
    try {
      Expressions.of(table, dialect).raw(name);
    } catch (cause) {
      if (!(cause instanceof ToolError)) throw cause;
      throw new StartError(`${table.entity}.${name} cannot be computed. ${cause.message}`, {
        cause,
      });
    }
  }
}
