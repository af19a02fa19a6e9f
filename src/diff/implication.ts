import { isDeepStrictEqual } from "node:util";
import { isValues, type Json } from "../runtime/values/json.js";
import type { Condition } from "./rules-text.js";

/**
 * Whether every record that meets `after` must also meet `before`. Returns false if that cannot be
 * proved.
 */
export function impliesAll(after: readonly Condition[], before: readonly Condition[]): boolean {
  return before.every((old) => after.some((next) => next.path === old.path && implies(next, old)));
}

function implies(next: Condition, old: Condition): boolean {
  if (isDeepStrictEqual(next, old)) return true;
  if (isValues(next.value) || isValues(old.value)) return false;
  const choices = choicesOf(next);
  if (choices) return choices.every((it) => meets(it, old));
  const [side, oldSide] = [next, old].map(({ operator }) => /^([lg])te?$/.exec(operator)?.[1]);
  if (side === undefined || side !== oldSide) return false;
  return meets(next.value, next.operator.endsWith("e") ? old : { ...old, operator: `${side}te` });
}

function choicesOf({ operator, value }: Condition): (Json | undefined)[] | undefined {
  if (operator === "eq") return [value];
  return operator === "in" && Array.isArray(value) ? value : undefined;
}

/** `ne` is not handled, because a list that holds one value may hold the other too. */
function meets(value: Json | undefined, condition: Condition): boolean {
  const choices = choicesOf(condition);
  if (choices) return choices.includes(value);
  const gap = (magnitudeOf(value) ?? NaN) - (magnitudeOf(condition.value) ?? NaN);
  return { gt: gap > 0, gte: gap >= 0, lt: gap < 0, lte: gap <= 0 }[condition.operator] ?? false;
}

/**
 * Only numbers and dates are ordered. The surface does not say whether any other string is a
 * decimal or a name, and those sort differently.
 */
function magnitudeOf(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && /^\d{4}-\d\d-\d\d(?:T[\d:]+Z)?$/.test(value)
    ? Date.parse(value)
    : undefined;
}
