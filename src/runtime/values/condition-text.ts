import { joinList } from "../text/wording.js";
import type { AnyCondition, Operator } from "./condition.js";
import { type Field, isTemporal } from "./field.js";
import type { Json } from "./json.js";
import { parsePath } from "./path-parser.js";
import type { Table } from "./table.js";

const operatorPhrases: Record<Operator, string> = {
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

const temporalPhrases: Partial<Record<Operator, string>> = {
  lt: "is before",
  lte: "is on or before",
  gt: "is after",
  gte: "is on or after",
};

export function operatorPhrase(field: Field, operator: Operator): string {
  return (isTemporal(field) ? temporalPhrases[operator] : undefined) ?? operatorPhrases[operator];
}

/** Formats a value for a sentence. A single word gets no quotes. */
export function valuePhrase(value: Json): string {
  return typeof value === "string" && /^[\p{L}\d_-]{1,80}$/u.test(value)
    ? value
    : JSON.stringify(value);
}

/**
 * Returns text such as "status is open and age is at least 18", or "" if there is no condition.
 * Conditions on hidden fields are omitted.
 */
export function conditionsText(table: Table, conditions: readonly AnyCondition[] = []): string {
  const phrases = conditions.flatMap(([path, operator, value]) => {
    if (value === undefined) return [];
    const { field, steps, toMany } = parsePath(table, path);
    if (steps.some((step) => step.field.hidden)) return [];
    const operand =
      operator === "missing"
        ? value
          ? "empty"
          : toMany && toMany.rest === undefined
            ? "not empty"
            : "set"
        : joinList([value].flat().map(valuePhrase), "or");
    return [
      `${toMany?.rest === undefined ? "" : "some "}${path} ${operatorPhrase(field, operator)} ${operand}`,
    ];
  });
  return joinList(phrases, "and");
}
