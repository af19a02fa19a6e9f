import type { SubLink } from "libpg-query";
import { refuse } from "../query-error.js";
import {
  comparison,
  constant,
  type Expression,
  itemAt,
  logic,
  type Select,
  type Sign,
} from "../tree.js";
import { unify } from "./coercion.js";
import { bindRow, signOf } from "./comparisons.js";
import { derive } from "./derived.js";
import { refuseOpaque } from "./documents.js";
import type { Binder, Scope } from "./scope.js";
import { builtInName, selectIn } from "./syntax.js";

const truth = constant("boolean", true);

function exists(select: Select): Expression {
  return { kind: "exists", type: "boolean", args: [], select: { ...select, columns: [truth] } };
}

export function scalarSubquery(select: Select): Expression {
  return { kind: "subquery", type: itemAt(select.columns, 0).type, args: [], select };
}

export function bindSubquery(link: SubLink, scope: Scope): Expression {
  const { subLinkType: kind, testexpr, operName, subselect } = link;
  const { binder } = scope;
  if (kind === "ARRAY_SUBLINK") refuse("There are no arrays. Write string_agg(x::text, ', ').");
  const { select } = binder.select(selectIn(subselect), scope, 0);
  if (kind === "EXISTS_SUBLINK") return exists(select);
  for (const origin of select.columns.map((it) => binder.lineage.opaqueOriginOf(it)))
    if (origin) refuseOpaque(origin);
  if (kind !== "EXPR_SUBLINK") {
    const name = builtInName(operName) || "=";
    return quantified(name, kind === "ALL_SUBLINK", bindRow(testexpr, scope), select, binder);
  }
  if (select.columns.length !== 1) refuse("A subquery that is used as a value has one column.");
  return scalarSubquery(select);
}

const opposites: Partial<Record<Sign, Sign>> = {
  "=": "<>",
  "<>": "=",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
};

/** Compares values with `any` or `all` rows of a select. */
export function quantified(
  name: string,
  isAll: boolean,
  values: readonly Expression[],
  select: Select,
  binder: Binder,
): Expression {
  const given = signOf(name);
  const sign =
    (isAll ? given && opposites[given] : given) ??
    refuse(
      `Here, any and all take =, <>, <, <=, > or >=. For other tests, write exists (select …).`,
    );
  if (values.length !== select.columns.length)
    refuse(`The subquery has ${select.columns.length} columns, and must have ${values.length}.`);
  const pairs = values.map((it, at) =>
    unify([it, itemAt(select.columns, at)], "a comparison", binder.environment),
  );
  const args = pairs.map((it) => itemAt(it, 0));
  const typed = { ...select, columns: pairs.map((it) => itemAt(it, 1)) };
  if (sign !== "=" && args.length > 1) refuse("Several values can only be tested with in.");
  const test: Expression =
    sign === "="
      ? { kind: "in select", type: "boolean", args, select: typed }
      : passesAny(sign, itemAt(args, 0), typed, binder);
  return isAll ? logic("not", test) : test;
}

/** Not every engine has `any`. A value passes for some row if it does for the least or the greatest. */
function passesAny(sign: Sign, value: Expression, select: Select, binder: Binder): Expression {
  const { from, columns } = derive(binder, select);
  const passes = (name: string) => {
    const { type } = value;
    const extreme: Expression = { kind: "aggregate", type, id: `${name}(${type})`, args: columns };
    const found = derive(binder, { from, columns: [extreme], groupBy: [] });
    return comparison(sign, value, scalarSubquery(found));
  };
  const extremes = sign === "<>" ? ["min", "max"] : [sign.startsWith("<") ? "max" : "min"];
  const [hasRows, hasNull] = [
    exists({ from, columns }),
    exists({ from, columns, where: logic("is null", ...columns) }),
  ];
  return logic(
    "case",
    logic("or", ...extremes.map(passes)),
    truth,
    logic("or", hasNull, logic("and", logic("is null", value), hasRows)),
    constant("boolean", null),
    constant("boolean", false),
  );
}
