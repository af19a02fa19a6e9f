import { sqlTypes, type SqlType, type Value } from "../types.js";
import { compareValues } from "../values/compare.js";
import { folding } from "../values/folding.js";
import { aggregate, type AggregateFunction, nullAware, type ScalarFunction } from "./define.js";

export const extremeFunctions: ScalarFunction[] = sqlTypes.flatMap((type) =>
  Object.entries({ least: -1, greatest: 1 }).map(([name, side]) =>
    nullAware(
      name,
      [type, type],
      type,
      (a, b) => (a === null || (b !== null && compareValues(type, b, a) === side) ? b : a),
      { isTotal: true, sql: `${name}($1, $2)` },
    ),
  ),
);

/** PostgreSQL orders booleans and uuids, but has no `min` or `max` of them. */
function spellingOf(name: string, type: SqlType) {
  if (type === "boolean")
    return { sql: `pg_catalog.${name === "min" ? "bool_and" : "bool_or"}($1)` };
  return type === "uuid"
    ? { sql: `pg_catalog.${name}($1::text collate "C")`, finish: "$1::uuid" }
    : {};
}

export const extremeAggregates: AggregateFunction[] = sqlTypes.flatMap((type) =>
  Object.entries({ min: -1, max: 1 }).map(([name, side]) => {
    // Of two that are equal, such as 1.0 and 1.00, PostgreSQL keeps the later.
    const merge = (a: Value, b: Value) => (compareValues(type, a, b) === side ? a : b);
    return aggregate(
      name,
      [type],
      type,
      folding({ of: (value: Value) => value, merge, result: (value) => value }),
      { isTotal: true, ...spellingOf(name, type) },
    );
  }),
);
