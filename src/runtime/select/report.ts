import { ToolError } from "../common/errors.js";
import { dataErrors } from "../sql/data-error.js";
import { hasAll, type NamedTables, type Reads, schemaForRoles } from "../sql/schema.js";
import type { BoundQuery } from "../sql/tree.js";
import { maxRowsRead, type Rows } from "../store/raw-sql.js";
import type { Reader, Selection } from "../store/selections.js";
import type { Fields } from "../values/field.js";
import type { Values } from "../values/json.js";

export interface ReportDefinition {
  readonly tables: NamedTables;
  /** A caller must be able to see all of these. */
  readonly reads: Reads;
  readonly input: Fields;
  /** An IANA name. */
  readonly timeZone: string;
  /** The bound query, as JSON. */
  readonly compiled: string;
}

/** A query that `generate` has bound, so that the server needs no parser for it. */
export class BoundReport implements Selection<Rows> {
  readonly #definition: ReportDefinition;
  #query: BoundQuery | undefined;

  constructor(definition: ReportDefinition) {
    this.#definition = definition;
  }

  variantFor(roles: readonly string[]): object | undefined {
    const { tables, reads } = this.#definition;
    return hasAll(schemaForRoles(tables, roles), reads) ? {} : undefined;
  }

  async run(reader: Reader, values: Values): Promise<Rows> {
    const { tables, input, timeZone, compiled } = this.#definition;
    const query: BoundQuery = this.#query ?? JSON.parse(compiled);
    this.#query = query;
    // The compiler is large, so a server starts without it.
    const { runSelect } = await import("./run.js");
    const inputs = { fields: input, values };
    const request = { tables, query, timeZone, maxRows: maxRowsRead, inputs };
    const { columns, rows, hasMore, hint } = await runSelect(reader, request);
    const records = rows.map((row) => {
      const record: Values = {};
      for (const [at, { name, field }] of columns.entries()) {
        const value = row[at] ?? null;
        // The output says that it is a number, and as a number it would be rounded.
        if (field.type === "integer" && typeof value === "string")
          throw new ToolError("invalid_input", dataErrors.outOfRange);
        if (value !== null) record[name] = value;
      }
      return record;
    });
    return { rows: records, hasMore, changed: 0, hint };
  }
}
