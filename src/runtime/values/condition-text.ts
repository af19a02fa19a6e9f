import { series } from "../text/wording.js";
import type { AnyCondition, Operator } from "./condition.js";
import { type Field, isTemporal } from "./field.js";
import type { Json } from "./json.js";
import { parsePath } from "./path-parser.js";
import type { Table } from "./table.js";

const relations: Record<Operator, string> = {
  eq: "is",
  ne: "is not",
  in: "is",
  lt: "is below",
  lte: "is at most",
  gt: "is above",
  gte: "is at least",
  contains: "contains",
  prefix: "starts with",
  missing: "is",
};

const relationsInTime: Partial<Record<Operator, string>> = {
  lt: "is before",
  lte: "is on or before",
  gt: "is after",
  gte: "is on or after",
};

export function relationOf(field: Field, operator: Operator): string {
  return (isTemporal(field) ? relationsInTime[operator] : undefined) ?? relations[operator];
}

/** A value in a sentence: bare where it is one word. */
export function spoken(value: Json): string {
  return typeof value === "string" && /^[\p{L}\d_-]{1,80}$/u.test(value)
    ? value
    : JSON.stringify(value);
}

/** "status is open and age is at least 18", or nothing. Conditions on hidden fields stay secret. */
export function conditionsText(
  { fields }: Table,
  conditions: readonly AnyCondition[] = [],
): string {
  const phrases = conditions.flatMap(([path, operator, value]) => {
    if (value === undefined) return [];
    const { field, steps } = parsePath(fields, path);
    if (steps.some((step) => step.field.hidden)) return [];
    const operand =
      operator === "missing" ? (value ? "empty" : "set") : series([value].flat().map(spoken), "or");
    return [`${path} ${relationOf(field, operator)} ${operand}`];
  });
  return series(phrases, "and");
}
