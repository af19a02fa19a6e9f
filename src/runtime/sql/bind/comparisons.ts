import type { Node } from "libpg-query";
import type { Environment } from "../functions/define.js";
import { refuse } from "../query-error.js";
import { comparison, type Expression, itemAt, logic, type Sign, signs } from "../tree.js";
import { unify } from "./coercion.js";
import type { Scope } from "./scope.js";
import { rowIn } from "./syntax.js";

export function signOf(name: string): Sign | undefined {
  return signs.find((it) => it === name);
}

export function compare(
  sign: Sign,
  left: Expression,
  right: Expression,
  environment: Environment,
): Expression {
  const sides = unify([left, right], "a comparison", environment);
  return comparison(sign, itemAt(sides, 0), itemAt(sides, 1));
}

/** Binds one side of a comparison: a value, or the values of `(a, b)`. */
export function bindRow(node: Node | undefined, scope: Scope): Expression[] {
  return (rowIn(node) ?? [node]).map((it) => scope.binder.value(it, scope));
}

export function compareRows(
  sign: Sign,
  left: readonly Expression[],
  right: readonly Expression[],
  environment: Environment,
): Expression {
  if (left.length !== right.length || left.length === 0)
    refuse("Both sides of a comparison need the same number of values.");
  const at = (place: number, by: Sign) =>
    compare(by, itemAt(left, place), itemAt(right, place), environment);
  if (!/^[<>]=?$/.test(sign))
    return logic(sign === "<>" ? "or" : "and", ...left.map((_, place) => at(place, sign)));
  if (left.length > 10) refuse("Rows that are compared by order may have at most 10 values.");
  // The first pair that is not equal decides.
  const strict = sign.startsWith("<") ? "<" : ">";
  const from = (place: number): Expression =>
    place === left.length - 1
      ? at(place, sign)
      : logic("case", at(place, "="), from(place + 1), at(place, strict));
  return from(0);
}

/** Tests whether a value is among others. An input that is a list stands for its items. */
export function inList(
  value: Expression,
  list: readonly Expression[],
  environment: Environment,
): Expression {
  return logic("in", ...unify([value, ...list], "a comparison", environment));
}
