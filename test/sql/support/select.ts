import { anonymousCall } from "../../../src/runtime/access/context.js";
import { createRulesResolver } from "../../../src/runtime/access/rules.js";
import { Expressions } from "../../../src/runtime/query/expressions.js";
import { runSelect, schemaFor } from "../../../src/runtime/select/run.js";
import { bindQuery } from "../../../src/runtime/sql/bind/index.js";
import { loadParser } from "../../../src/runtime/sql/parser.js";

/** Returns a function that runs a query on an open store, without a tool in between. */
export function selectOn(
  { raw: { connection, tables: all } },
  { caller, timeZone = "UTC", maxRows = 1000 } = {},
) {
  const tables = Object.fromEntries(all.map((it) => [it.name, it]));
  const rules = caller && createRulesResolver(all)(caller);
  const reader = {
    database: connection,
    restricted: (table) => Expressions.of(table, connection.dialect, rules),
    call: anonymousCall,
  };
  return async (text, inputs) => {
    const schema = await schemaFor(reader, tables);
    const bound = bindQuery(await loadParser(), text, { schema, timeZone, inputs: inputs?.fields });
    // A report's query is stored as JSON.
    const query = JSON.parse(JSON.stringify(bound));
    return runSelect(reader, { tables, query, timeZone, maxRows, inputs });
  };
}
