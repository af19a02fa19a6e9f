import type { FuncCall, Node } from "libpg-query";
import { aggregates } from "../functions/index.js";
import { refuse } from "../query-error.js";
import { type Aggregate, constant, type Expression, itemAt } from "../tree.js";
import { contentsOf, isGroupAggregate, isWindowed, somePart } from "../walk.js";
import { castTo, expectType, refuseArguments, resolveOverload } from "./coercion.js";
import { countOf, derive, keyOf } from "./derived.js";
import { itemsOf } from "./documents.js";
import { bindRowFunction, isRowFunction } from "./row-functions.js";
import { callFunction } from "./scalar-calls.js";
import { plainScope, type Scope } from "./scope.js";
import { scalarSubquery } from "./subqueries.js";
import { builtInName, rowIn } from "./syntax.js";
import { bindSortKeys, bindWindow, windowCall, windowFunctions } from "./windows.js";

const maxArguments = 100;

export function bindCall(call: FuncCall, scope: Scope): Expression {
  const { binder } = scope;
  const name = builtInName(call.funcname).toLowerCase();
  const { args = [], over } = call;
  if (args.length > maxArguments || call.func_variadic)
    refuse(`A function takes at most ${maxArguments} arguments, each written out.`);
  if (over && !scope.windows)
    refuse(`A window function cannot stand in ${scope.clause}. Compute it in a subquery.`);
  if (name === "count" || (!name.startsWith("_") && aggregates.named(name).length > 0))
    return bindAggregate(name, call, scope);

  const windowFunction = windowFunctions.get(name);
  if (windowFunction) {
    if (!over || hasAggregateClauses(call)) refuse(`Write ${name}(…) over (order by …).`);
    const inner = { ...scope, clause: name, windows: undefined, rowFunctions: undefined };
    const values = args.map((it) => binder.value(it, inner));
    return windowCall(name, windowFunction, values, bindWindow(over, scope), binder.environment);
  }
  const result = bindPlainCall(name, args, scope);
  if (over || hasAggregateClauses(call)) refuse(`${name} is not an aggregate.`);
  return result;
}

function hasAggregateClauses(call: FuncCall): boolean {
  return Boolean(call.agg_star ?? call.agg_distinct ?? call.agg_filter ?? call.agg_order);
}

const listLengths = ["cardinality", "array_length", "json_array_length", "jsonb_array_length"];
const intervalParts = ["years", "months", "weeks", "days", "hours", "mins", "secs"];

function bindPlainCall(name: string, args: readonly Node[], scope: Scope): Expression {
  const { binder } = scope;
  if (isRowFunction(name)) return bindRowFunction(name, args, scope);
  if (listLengths.includes(name)) {
    const { source } = itemsOf(binder.anyValue(args[0], scope), binder);
    const count = scalarSubquery(
      derive(binder, { from: source, columns: [countOf()], groupBy: [] }),
    );
    return castTo("integer", count, binder.environment);
  }
  const values =
    name === "make_interval"
      ? bindNamedArguments(intervalParts, args, scope)
      : args.map((it) => binder.value(it, scope));
  return callFunction(name, values, binder.environment);
}

/** An argument that is not given is zero. */
function bindNamedArguments(names: readonly string[], args: readonly Node[], scope: Scope) {
  const values: Expression[] = names.map(() => constant("integer", 0n));
  args.forEach((node, position) => {
    const { name, arg = node } = "NamedArgExpr" in node ? node.NamedArgExpr : {};
    const at = name === undefined ? position : names.indexOf(name);
    if (at < 0) refuse(`The arguments are ${names.join(", ")}.`);
    values[at] = scope.binder.value(arg, scope);
  });
  return values;
}

function bindAggregate(name: string, call: FuncCall, outer: Scope): Expression {
  const { binder } = outer;
  const { environment } = binder;
  const { args = [], over, agg_filter: filter, agg_distinct: isDistinct } = call;
  if (!over && !outer.allowsAggregates) {
    const advice = outer.resolve
      ? "Give the children a computed field"
      : "Use having, or a subquery";
    refuse(`An aggregate cannot stand in ${outer.clause}. ${advice}.`);
  }
  if (over && (isDistinct || call.agg_order))
    refuse("With over, an aggregate takes no distinct and no order by of its own.");
  if (args.some(rowIn))
    refuse("To count pairs, write count(*) from (select distinct a, b …) as t.");
  const scope = { ...plainScope(outer, "an aggregate"), allowsAggregates: over !== undefined };
  const bind = (it: Node | undefined) => binder.value(it, scope);
  const node: Aggregate = {
    ...(name === "count" ? bindCount(call, scope) : resolveAggregate(name, call, bind, scope)),
    isDistinct,
    filter: filter && expectType("boolean", bind(filter), "filter", environment),
    over: over && bindWindow(over, outer),
  };
  // A name may stand for a column of the select list, which can be anything.
  const isNested = (it: Expression) =>
    it !== node && (isWindowed(it) || (!over && isGroupAggregate(it)));
  if (somePart(node, isNested)) refuse("An aggregate cannot stand in another. Use a subquery.");
  if (!over && readsOnlyOuterColumns(node, outer))
    refuse("An aggregate in a subquery must use a column of that subquery's tables.");
  return node;
}

function bindCount({ args = [], agg_star, agg_within_group }: FuncCall, scope: Scope): Aggregate {
  if (args.length !== (agg_star ? 0 : 1) || agg_within_group) refuse("Write count(*) or count(x).");
  const values = args.map((it) => scope.binder.anyValue(it, scope));
  return { kind: "aggregate", type: "bigint", id: "count", args: values };
}

function resolveAggregate(
  name: string,
  call: FuncCall,
  bind: (node: Node | undefined) => Expression,
  { binder: { environment } }: Scope,
): Aggregate {
  const keys = bindSortKeys(call.agg_order, bind);
  let given = (call.args ?? []).map(bind);
  let entries = aggregates.named(name);
  const { isOrderedSet = false, isGroupOnly } = itemAt(entries, 0);
  if (isOrderedSet !== Boolean(call.agg_within_group) || (isOrderedSet && keys.length !== 1))
    refuse(
      `Write ${name}(…)${isOrderedSet ? " within group (order by x)" : " without within group"}.`,
    );
  if (isGroupOnly && (call.over || call.agg_distinct))
    refuse(`${name} takes neither over nor distinct.`);
  if (isOrderedSet) {
    if (given.some((it) => somePart(it, (part) => part.kind === "column" || "select" in part)))
      refuse(`The argument of ${name} cannot depend on a row.`);
    const { value, isDescending } = itemAt(keys, 0);
    given = [value, ...given];
    if (isDescending) entries = aggregates.named(`_${name}_desc`);
  }
  if (name === "string_agg") given = given.map((it) => castTo("text", it, environment));
  const { entry, args } =
    resolveOverload(entries, given, environment) ?? refuseArguments(name, entries, given);
  const node: Aggregate = { kind: "aggregate", type: entry.returns, id: entry.id, args };
  if (!entry.isOrderSensitive || keys.length === 0) return node;
  if (!call.agg_distinct) return { ...node, orderBy: keys };
  const [key, first] = [itemAt(keys, 0), itemAt(args, 0)];
  if (keys.length > 1 || keyOf(key.value) !== keyOf(first))
    refuse("With distinct, an aggregate can only be ordered by its own argument, as text.");
  // Distinct values come in ascending order anyway.
  return key.isDescending ? { ...node, orderBy: keys } : node;
}

/** SQL would make such an aggregate a part of the outer query. */
function readsOnlyOuterColumns(node: Expression, scope: Scope): boolean {
  const sourcesIn = (values: readonly Expression[]) =>
    values
      .flatMap((it) => contentsOf(it).expressions)
      .flatMap((it) => (it.kind === "column" ? [it.source] : []));
  const sourcesOf = (level: Scope | undefined) =>
    sourcesIn((level?.relations ?? []).flatMap((it) => it.columns.map(({ value }) => value)));
  if (!scope.outer?.outer && scope.outer?.relations.length === 0) return false;
  const read = sourcesIn([node]);
  const isRead = (level: Scope | undefined) => sourcesOf(level).some((it) => read.includes(it));
  if (isRead(scope)) return false;
  for (let level = scope.outer; level; level = level.outer) if (isRead(level)) return true;
  return false;
}
