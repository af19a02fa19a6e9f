import { DataError } from "../data-error.js";
import type { Environment } from "../functions/define.js";
import { scalars } from "../functions/index.js";
import { comparison, constant, type Expression, itemAt, type Sign, valueOf } from "../tree.js";
import type { SqlType, Value } from "../types.js";
import { compareValues } from "../values/compare.js";
import { moment, readMoment } from "../values/moment.js";
import { zoneNamed } from "../values/zone.js";

const mirrors: Partial<Record<Sign, Sign>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

/** For each cast that keeps the order, the functions that lead back to the nearest value below. */
const inverseCasts: Readonly<Record<string, readonly string[]>> = {
  "date::timestamp": ["timestamp::date"],
  "date::timestamptz": ["timestamptz::date"],
  "timestamp::timestamptz": ["timestamptz::timestamp"],
  "integer::numeric": ["floor(numeric)", "numeric::bigint"],
  "bigint::numeric": ["floor(numeric)", "numeric::bigint"],
};

/**
 * Puts a comparison's constant on the right, and in the type of the column on the left. An index
 * cannot serve `day::timestamp >= x`, which is what `day >= current_date - interval '1 month'` means.
 */
export function narrowed(node: Expression, environment: Environment): Expression {
  if (node.kind !== "compare") return node;
  const [left, right] = [itemAt(node.args, 0), itemAt(node.args, 1)];
  if (left.kind === "constant" && right.kind !== "constant")
    return narrowed(comparison(mirrors[node.sign] ?? node.sign, right, left), environment);
  const value = right.kind === "constant" ? valueOf(right) : null;
  const inverse = left.kind === "call" && inverseCasts[left.id];
  if (!inverse || value === null || isNearClockChange(left.id, value, environment)) return node;
  const inner = itemAt(left.args, 0);
  const below = applyAll(inverse, value, environment);
  const order = orderOf(right.type, applyAll([left.id], below, environment), value);
  if (order === 0) return comparison(node.sign, inner, constant(inner.type, below));
  if (order !== -1 || !mirrors[node.sign]) return node;
  return comparison(node.sign.startsWith("<") ? "<=" : ">", inner, constant(inner.type, below));
}

const orderOf = (type: SqlType, a: Value | null, b: Value) =>
  a === null ? undefined : compareValues(type, a, b);

/** Applies the functions in order. Returns null if a value is outside its type's range. */
function applyAll(
  ids: readonly string[],
  start: Value | null,
  environment: Environment,
): Value | null {
  try {
    return ids.reduce((value, id) => scalars.get(id).evaluate(environment, [value]), start);
  } catch (error) {
    if (error instanceof DataError) return null;
    throw error;
  }
}

/** Near a clock change, local times and instants are not in the same order. */
function isNearClockChange(id: string, value: Value, { timeZone }: Environment): boolean {
  if (id !== "timestamp::timestamptz") return false;
  const [zone, { days }] = [zoneNamed(timeZone), readMoment(String(value))];
  const isNearEnd = /^(?:0001|9999)/.test(String(value));
  return isNearEnd || zone.offsetAt(moment(days - 1)) !== zone.offsetAt(moment(days + 2));
}
