import type { A_Expr, A_Expr_Kind, Node } from "libpg-query";
import { shorten } from "../../text/wording.js";
import type { Environment } from "../functions/define.js";
import { scalars } from "../functions/index.js";
import { refuse } from "../query-error.js";
import { constant, type Expression, itemAt, logic, type Sign } from "../tree.js";
import { isDateOrTimestamp, type SqlType } from "../types.js";
import { backtickAdvice } from "./advice.js";
import { castTo, unify } from "./coercion.js";
import { inList, bindRow, compare, compareRows, signOf } from "./comparisons.js";
import { bindListInput, itemsOf, partOf } from "./documents.js";
import { applyFunction } from "./scalar-calls.js";
import type { Scope } from "./scope.js";
import { quantified } from "./subqueries.js";
import { builtInName, itemsIn, rowIn } from "./syntax.js";

const negatedIf = (isNegated: boolean, test: Expression) => (isNegated ? logic("not", test) : test);

/** Their texts are the same everywhere, so a pattern can match them. */
const matchedAsText: readonly SqlType[] = ["date", "uuid", "integer", "bigint"];

function applyOperator(name: string, args: Expression[], environment: Environment): Expression {
  const [left, right] = [itemAt(args, 0), args[1]];
  const sign = signOf(name);
  if (sign && right) return compare(sign, left, right, environment);
  if (name.startsWith("!~")) return logic("not", applyOperator(name.slice(1), args, environment));
  if (name === "+" && !right) return left;
  if (name.includes("`")) refuse(backtickAdvice);
  if (name === "==") refuse("Write = in place of ==.");
  if (/^\w/.test(name) || scalars.named(name).length === 0)
    refuse(`There is no operator ${shorten(name)}.`);
  const needsText = (it: Expression) =>
    name === "||" || (name.startsWith("~") && matchedAsText.includes(it.type));
  const converted = args.map((it) => (needsText(it) ? castTo("text", it, environment) : it));
  return applyFunction(name, converted, environment);
}

type Bind = (node: A_Expr, name: string, scope: Scope) => Expression;

const bindOperator: Bind = ({ lexpr, rexpr }, name, scope) => {
  const { binder } = scope;
  const sign = signOf(name);
  if (sign && (rowIn(lexpr) ?? rowIn(rexpr)))
    return compareRows(sign, bindRow(lexpr, scope), bindRow(rexpr, scope), binder.environment);
  if (name === "->" || name === "->>") return partOf(lexpr, rexpr, name === "->>", scope);
  // A chain such as `a + b + c` nests to the left, though it does not look nested.
  const left = lexpr ? [binder.value(lexpr, scope, 0.25)] : [];
  return applyOperator(name, [...left, binder.value(rexpr, scope)], binder.environment);
};

const bindListItem = (node: Node, scope: Scope) =>
  bindListInput(node, scope) ?? scope.binder.value(node, scope);

const bindIn: Bind = ({ lexpr, rexpr }, name, scope) => {
  const { environment } = scope.binder;
  const [left, items] = [bindRow(lexpr, scope), itemsIn(rexpr)];
  const test = rowIn(lexpr)
    ? logic("or", ...items.map((it) => compareRows("=", left, bindRow(it, scope), environment)))
    : inList(
        itemAt(left, 0),
        items.map((it) => bindListItem(it, scope)),
        environment,
      );
  return negatedIf(name === "<>", test);
};

/** `x = any(…)` and `x <> all(…)`, over an array that is written out, a list field or a list input. */
const bindQuantified: Bind = ({ kind, lexpr, rexpr }, name, scope) => {
  const { binder } = scope;
  const isAll = kind === "AEXPR_OP_ALL";
  const left = binder.value(lexpr, scope);
  const isMembership = name === (isAll ? "<>" : "=");
  const input = bindListInput(rexpr, scope);
  if (input && isMembership) return negatedIf(isAll, inList(left, [input], binder.environment));
  if (!rexpr || !("A_ArrayExpr" in rexpr)) {
    const { source, column } = itemsOf(binder.anyValue(rexpr, scope), binder);
    return quantified(name, isAll, [left], { columns: [column], from: source }, binder);
  }
  const items = (rexpr.A_ArrayExpr.elements ?? []).map((it) => binder.value(it, scope));
  if (isMembership && items.length > 0)
    return negatedIf(isAll, inList(left, items, binder.environment));
  const tests = items.map((it) => applyOperator(name, [left, it], binder.environment));
  if (tests.some((it) => it.type !== "boolean")) refuse("any and all need a comparison.");
  return logic(isAll ? "and" : "or", ...tests);
};

const bindBetween: Bind = ({ kind = "", lexpr, rexpr }, _, scope) => {
  const value = bindRow(lexpr, scope);
  const [low = [], high = []] = itemsIn(rexpr).map((it) => bindRow(it, scope));
  const test = (sign: Sign, bound: Expression[]) =>
    compareRows(sign, value, bound, scope.binder.environment);
  const within = logic("and", test(">=", low), test("<=", high));
  return negatedIf(
    kind.includes("NOT"),
    kind.endsWith("SYM")
      ? logic("or", within, logic("and", test(">=", high), test("<=", low)))
      : within,
  );
};

const bindDistinct: Bind = ({ kind, lexpr, rexpr }, _, scope) => {
  const [left, right] = [bindRow(lexpr, scope), bindRow(rexpr, scope)];
  const isSame = compareRows("is not distinct from", left, right, scope.binder.environment);
  return negatedIf(kind === "AEXPR_DISTINCT", isSame);
};

const bindNullIf: Bind = ({ lexpr, rexpr }, _, scope) => {
  const { binder } = scope;
  const given = [lexpr, rexpr].map((it) => binder.value(it, scope));
  const sides = unify(given, "nullif", binder.environment);
  // PostgreSQL compares an integer with a bigint, and a date with a time, without converting it.
  const first = itemAt(given, 0);
  const keepsType = isDateOrTimestamp(first.type) || itemAt(sides, 0).type === "bigint";
  const value = keepsType && first.type !== "text" ? first : itemAt(sides, 0);
  const isEqual = compare("=", itemAt(sides, 0), itemAt(sides, 1), binder.environment);
  return logic("case", isEqual, constant(value.type, null), value);
};

const kinds: Record<A_Expr_Kind, Bind> = {
  AEXPR_OP: bindOperator,
  AEXPR_LIKE: bindOperator,
  AEXPR_ILIKE: bindOperator,
  AEXPR_SIMILAR: () => refuse("Write like or ~ in place of similar to."),
  AEXPR_IN: bindIn,
  AEXPR_OP_ANY: bindQuantified,
  AEXPR_OP_ALL: bindQuantified,
  AEXPR_DISTINCT: bindDistinct,
  AEXPR_NOT_DISTINCT: bindDistinct,
  AEXPR_NULLIF: bindNullIf,
  AEXPR_BETWEEN: bindBetween,
  AEXPR_NOT_BETWEEN: bindBetween,
  AEXPR_BETWEEN_SYM: bindBetween,
  AEXPR_NOT_BETWEEN_SYM: bindBetween,
};

export function bindOperation(node: A_Expr, scope: Scope): Expression {
  return kinds[node.kind ?? "AEXPR_OP"](node, builtInName(node.name), scope);
}
