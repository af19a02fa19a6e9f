import type { A_Const, BooleanTest, CaseExpr, Node, NullTest, ParamRef } from "libpg-query";
import { normalizeDecimal } from "../../values/decimal.js";
import { refuse } from "../query-error.js";
import { isOpaque, sqlTypeOf } from "../schema.js";
import { constant, type Expression, itemAt, logic } from "../tree.js";
import type { SqlType } from "../types.js";
import { isGroupAggregate, isWindowed, somePart } from "../walk.js";
import { bindCall } from "./calls.js";
import { bindCast } from "./casts.js";
import { castTo, expectType, unify } from "./coercion.js";
import { compare } from "./comparisons.js";
import { bindListInput, namedPartOf } from "./documents.js";
import { bindOperation } from "./operators.js";
import { applyFunction, now } from "./scalar-calls.js";
import { resolveColumn, type Scope } from "./scope.js";
import { bindSubquery } from "./subqueries.js";
import { isUserKeyword, locationOf, namesIn, rowIn } from "./syntax.js";

export function bindCondition(node: Node | undefined, scope: Scope, place: string): Expression {
  const { binder } = scope;
  return expectType("boolean", binder.value(node, scope), place, binder.environment);
}

const currentTimes: Readonly<Record<string, SqlType>> = {
  SVFOP_CURRENT_DATE: "date",
  SVFOP_CURRENT_TIMESTAMP: "timestamptz",
  SVFOP_LOCALTIMESTAMP: "timestamp",
  SVFOP_CURRENT_TIME: "time",
  SVFOP_LOCALTIME: "time",
};

const unsupported: Readonly<Record<string, string>> = {
  A_ArrayExpr: "An array can only stand in any(array[…]). Write x in (1, 2).",
  RowExpr: "Values in brackets, as in (a, b), can only be compared.",
  CollateClause: "There is no collate. For any letter case, write lower(x) or ilike.",
  GroupingFunc: "There is no grouping. Join several selects with union all.",
  NamedArgExpr: "Give the arguments in order, without their names.",
};

export function bindExpression(node: Node, scope: Scope): Expression {
  const { binder } = scope;
  const { environment } = binder;
  const values = (nodes: readonly Node[] = []) => nodes.map((it) => binder.value(it, scope));
  if ("ColumnRef" in node) return bindColumn(namesIn(node.ColumnRef.fields), node, scope);
  if ("A_Const" in node) return bindLiteral(node.A_Const);
  if ("A_Expr" in node) return bindOperation(node.A_Expr, scope);
  if ("FuncCall" in node) return bindCall(node.FuncCall, scope);
  if ("TypeCast" in node) return bindCast(node.TypeCast, scope);
  if ("SubLink" in node) return bindSubquery(node.SubLink, scope);
  if ("CaseExpr" in node) return bindCase(node.CaseExpr, scope);
  if ("NullTest" in node) return bindNullTest(node.NullTest, scope);
  if ("BooleanTest" in node) return bindBooleanTest(node.BooleanTest, scope);
  if ("ParamRef" in node) return bindInput(node.ParamRef, scope);
  if ("BoolExpr" in node) {
    const { boolop, args = [] } = node.BoolExpr;
    const kind = boolop === "NOT_EXPR" ? "not" : boolop === "OR_EXPR" ? "or" : "and";
    return logic(kind, ...args.map((it) => bindCondition(it, scope, kind)));
  }
  if ("CoalesceExpr" in node) {
    const args = unify(values(node.CoalesceExpr.args), "coalesce", environment);
    return args.length === 1 ? itemAt(args, 0) : logic("coalesce", ...args);
  }
  if ("MinMaxExpr" in node) {
    const name = node.MinMaxExpr.op === "IS_LEAST" ? "least" : "greatest";
    const args = unify(values(node.MinMaxExpr.args), name, environment);
    if (args.length > 100) refuse(`${name} takes at most 100 arguments.`);
    return args.reduce((a, b) => applyFunction(name, [a, b], environment));
  }
  if ("A_Indirection" in node) {
    const names = namesIn(node.A_Indirection.indirection);
    if (names.includes("*")) refuse("There are no subscripts. For a list, write unnest(list).");
    const object = binder.anyValue(node.A_Indirection.arg, scope);
    return names.reduce((outer, name) => namedPartOf(outer, name, binder), object);
  }
  if (isUserKeyword(node)) return bindColumn(["user"], node, scope);
  const type = "SQLValueFunction" in node && currentTimes[node.SQLValueFunction.op ?? ""];
  if (type) return castTo(type, now, environment);
  return refuse(
    unsupported[Object.keys(node).join()] ?? "This kind of expression is not supported.",
  );
}

function bindColumn(names: readonly string[], node: Node, scope: Scope): Expression {
  if (names.at(-1) === "*") refuse("A * can only stand in a select list, or in count(*).");
  const { value } = resolveColumn(scope, names);
  const isMisplaced = (it: Expression) =>
    (isWindowed(it) && !scope.windows) || (isGroupAggregate(it) && !scope.allowsAggregates);
  if (somePart(value, isMisplaced))
    refuse(`${names.join(".")} is computed after ${scope.clause}. Use it in an outer select.`);
  const mention = { ...value };
  scope.binder.mentions.set(mention, { name: names.join("."), position: locationOf(node) });
  return mention;
}

function bindLiteral({ isnull, ival, fval, sval, boolval }: A_Const): Expression {
  if (isnull || sval)
    return { ...constant("text", sval ? (sval.sval ?? "") : null), isUntyped: true };
  if (ival) return constant("integer", BigInt(ival.ival ?? 0));
  if (boolval) return constant("boolean", boolval.boolval ?? false);
  const written = fval?.fval?.replaceAll("_", "") ?? refuse("There are no bit strings.");
  const numeral = normalizeDecimal(written) ?? refuse("This number is too long, or not decimal.");
  const isWhole = /^-?\d+$/.test(written) && BigInt.asIntN(64, BigInt(numeral)) === BigInt(numeral);
  return constant(isWhole ? "bigint" : "numeric", numeral);
}

function bindInput({ location = 0 }: ParamRef, { binder }: Scope): Expression {
  const { name, field } =
    binder.inputs.get(location) ?? refuse("There are no numbered parameters. Write the value.");
  if (field.list) refuse(`The input ${name} is a list. Write x in (:${name}).`);
  if (isOpaque(field)) refuse(`A query cannot use an input of the type ${field.type}.`);
  return { kind: "input", type: sqlTypeOf(field), name };
}

function bindCase({ arg, args = [], defresult }: CaseExpr, outer: Scope): Expression {
  const { binder } = outer;
  const scope = { ...outer, rowFunctions: undefined };
  const subject = arg && binder.value(arg, scope);
  const branches = args.map((it) => ("CaseWhen" in it ? it.CaseWhen : {}));
  const tests = branches.map(({ expr }) =>
    subject
      ? compare("=", subject, binder.value(expr, scope), binder.environment)
      : bindCondition(expr, scope, "when"),
  );
  const given = [...branches.map((it) => it.result), defresult].map((it) =>
    it ? binder.value(it, scope) : bindLiteral({ isnull: true }),
  );
  const results = unify(given, "case", binder.environment);
  return logic("case", ...results.flatMap((it, at) => [...tests.slice(at, at + 1), it]));
}

function bindNullTest({ arg, nulltesttype }: NullTest, scope: Scope): Expression {
  const tests = (rowIn(arg) ?? [arg]).map((it) =>
    logic("is null", bindListInput(it, scope) ?? scope.binder.anyValue(it, scope)),
  );
  const isNegated = nulltesttype === "IS_NOT_NULL";
  return logic("and", ...tests.map((it) => (isNegated ? logic("not", it) : it)));
}

function bindBooleanTest({ arg, booltesttype = "IS_TRUE" }: BooleanTest, scope: Scope): Expression {
  const value = bindCondition(arg, scope, "this test");
  const wanted = booltesttype.endsWith("FALSE") ? logic("not", value) : value;
  const test = booltesttype.endsWith("UNKNOWN")
    ? logic("is null", value)
    : logic("coalesce", wanted, constant("boolean", false));
  return booltesttype.startsWith("IS_NOT") ? logic("not", test) : test;
}
