import pg from "pg";
import { parserOf } from "../../../src/runtime/engines/postgres/wire-values.js";
import { decimalKey } from "../../../src/runtime/values/decimal.js";
import { normalizeDatetime } from "../../../src/runtime/values/time.js";

const { BOOL, INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8, TIMESTAMPTZ } = pg.types.builtins;

/** Writes a value so that equal ones of its type are the same. A decimal is rounded only to `digits`. */
function canonical(type, value, digits) {
  if (value === null) return null;
  if (type === BOOL) return Boolean(value);
  if (type === TIMESTAMPTZ) return normalizeDatetime(value, true) ?? value;
  if (type === FLOAT4 || type === FLOAT8)
    return Number(Number(value).toPrecision(type === FLOAT4 ? 6 : 13)) + 0;
  if (type === NUMERIC && digits) return Number(Number(value).toPrecision(digits)) + 0;
  return [INT2, INT4, INT8, NUMERIC].includes(type)
    ? `${Number(value)} ${decimalKey(String(value))}`
    : value;
}

/** Runs a statement in PostgreSQL itself. `alike` puts other rows in the same form as `rows`. */
export async function runDirectly(client, text, digits) {
  const { rows, fields } = await client.query({
    text,
    rowMode: "array",
    types: { getTypeParser: parserOf },
  });
  const alike = (given) =>
    given.map((row) => row.map((it, at) => canonical(fields[at]?.dataTypeID, it, digits)));
  return { names: fields.map((it) => it.name), rows: alike(rows), alike };
}

export const unordered = (rows) =>
  rows.map((it) => JSON.stringify(it)).sort((a, b) => (a < b ? -1 : 1));
