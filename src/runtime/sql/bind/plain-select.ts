import type { Node, SelectStmt } from "libpg-query";
import { located, refuse } from "../query-error.js";
import type { Expression, Select } from "../tree.js";
import { isGroupAggregate, isWindowed, somePart } from "../walk.js";
import { keyOf } from "./derived.js";
import { refuseOpaque } from "./documents.js";
import { bindCondition } from "./expressions.js";
import { bindFrom, crossJoin } from "./from.js";
import { distinctRows, firstRows, Grouping } from "./grouping.js";
import { withSeries } from "./row-functions.js";
import {
  type BoundSelect,
  findColumn,
  findRelation,
  plainScope,
  refuseQualifier,
  resolveColumn,
  type RowFunction,
  type Scope,
  type ScopeColumn,
} from "./scope.js";
import { bareNameIn, defaultNameOf, integerIn, locationOf, namesIn, rowIn } from "./syntax.js";
import { bindSortKeys } from "./windows.js";

const maxColumns = 500;

/** Binds a `select` that is no set operation, up to and including its `order by`. */
export function bindPlainSelect(statement: SelectStmt, empty: Scope): BoundSelect {
  const { binder } = empty;
  const { whereClause, havingClause, distinctClause } = statement;
  const {
    source,
    relations = [],
    columns = [],
  } = bindFrom(statement.fromClause ?? [], empty) ?? {};
  const rowFunctions: RowFunction[] = [];
  const windows = (statement.windowClause ?? []).map((it) =>
    "WindowDef" in it ? it.WindowDef : {},
  );
  const listScope = {
    ...empty,
    relations,
    columns,
    clause: "select",
    allowsAggregates: true,
    windows,
    rowFunctions,
  };
  const outputs = (statement.targetList ?? []).flatMap((it) => bindTarget(it, listScope));
  if (outputs.length === 0 || outputs.length > maxColumns)
    refuse(`A select list has from 1 to ${maxColumns} columns.`);

  const scope: Scope = { ...listScope, outputs };
  const where =
    whereClause &&
    bindCondition(
      whereClause,
      plainScope(rowFunctions.length > 0 ? listScope : scope, "where"),
      "where",
    );
  const keys = (statement.groupClause ?? [])
    .flatMap((it) => rowIn(it) ?? [it])
    .map((it) => bindGroupKey(it, scope));
  const havingScope = { ...plainScope(scope, "having"), allowsAggregates: true };
  const having = havingClause && bindCondition(havingClause, havingScope, "having");
  const orderBy = bindSortKeys(statement.sortClause, (it) => bindSortKey(it, scope));
  const distinctOn = (distinctClause ?? [])
    .filter((it) => Object.keys(it).length > 0)
    .map((it) => bindSortKey(it, scope));

  const values = [...outputs.map((it) => it.value), ...distinctOn];
  let [call] = rowFunctions;
  const all = [...values, ...orderBy.map((it) => it.value), ...(call?.args ?? [])];
  const isGrouped =
    keys.length > 0 || having !== undefined || all.some((it) => somePart(it, isGroupAggregate));
  if (call) checkRowFunction(call, all, keys, having, isGrouped);
  const from = call?.items ? crossJoin(source, call.items) : source;
  let select: Select = { columns: values, from, where, orderBy };
  if (isGrouped) {
    const grouping = new Grouping(binder, { from, where }, keys);
    const lift = (it: Expression) => grouping.lift(it);
    if (call && !call.items) call = { ...call, args: call.args.map(lift) };
    select = {
      columns: values.map(lift),
      where: having && lift(having),
      orderBy: orderBy.map((key) => ({ ...key, value: lift(key.value) })),
      from: grouping.close(),
    };
  }
  if (call && !call.items) select = withSeries(select, call, binder);
  if (distinctOn.length > 0) select = firstRows(select, distinctOn.length, binder);
  else if (distinctClause) select = distinctRows(select, binder);
  return { select, names: outputs.map(({ name, aliases }) => ({ name, aliases })) };
}

/** `unnest` adds its rows before the grouping and `generate_series` after it, so each must be used to match. */
function checkRowFunction(
  { column, items }: RowFunction,
  values: readonly Expression[],
  keys: readonly Expression[],
  having: Expression | undefined,
  isGrouped: boolean,
): void {
  const usesIt = (node: Expression) => somePart(node, (it) => keyOf(it) === keyOf(column));
  const isInAggregate = (node: Expression) =>
    somePart(node, (it) => isGroupAggregate(it) && usesIt(it));
  if (
    values.some((it) => somePart(it, isWindowed) || isInAggregate(it)) ||
    (having && usesIt(having)) ||
    (isGrouped && keys.some(usesIt) !== Boolean(items))
  )
    refuse(`Here, put ${items ? "unnest" : "generate_series"} in from.`);
}

function bindTarget(node: Node, scope: Scope): ScopeColumn[] {
  const { name: alias, val, location } = "ResTarget" in node ? node.ResTarget : {};
  return located(location, () => {
    const names = val && "ColumnRef" in val ? namesIn(val.ColumnRef.fields) : [];
    if (names.at(-1) === "*") {
      const qualifier = names.slice(0, -1).join(".");
      const { columns } =
        qualifier === ""
          ? scope
          : (findRelation(scope, qualifier) ?? refuseQualifier(scope, qualifier));
      if (columns.length === 0) refuse("select * needs a table in from.");
      return columns.filter((it) => !it.isPart);
    }
    const value = scope.binder.anyValue(val, scope);
    if (alias !== undefined) return [{ name: alias, aliases: [], value }];
    // An outer select may call a column by any of its names.
    const known = names.length > 0 ? resolveColumn(scope, names) : undefined;
    const aliases = known ? [known.name.toLowerCase(), ...known.aliases] : [];
    return [{ name: defaultNameOf(val) ?? "?column?", aliases, value }];
  });
}

/** Returns the column of the select list that a position or a name stands for. */
function outputFor(node: Node | undefined, { outputs = [] }: Scope): Expression | undefined {
  const position = integerIn(node);
  if (position !== undefined)
    return outputs[position - 1]?.value ?? refuse(`The select list has no column ${position}.`);
  if (node && "A_Const" in node) refuse("Write a column, or its position, without single quotes.");
  const name = bareNameIn(node);
  const found = outputs.filter((it) => it.name === name);
  if (new Set(found.map((it) => keyOf(it.value))).size > 1)
    refuse(`Several selected columns are called ${name}. Give them different aliases.`);
  return found[0]?.value;
}

export function bindSortKey(node: Node | undefined, scope: Scope): Expression {
  return located(locationOf(node), () => {
    const value = outputFor(node, scope) ?? scope.binder.value(node, scope);
    const origin = scope.binder.lineage.opaqueOriginOf(value);
    return origin ? refuseOpaque(origin) : value;
  });
}

function bindGroupKey(node: Node, outer: Scope): Expression {
  return located(locationOf(node), () => {
    if ("GroupingSet" in node)
      refuse("There is no rollup, cube or grouping sets. Join several selects with union all.");
    const scope = { ...plainScope(outer, "group by"), rowFunctions: outer.rowFunctions };
    const name = bareNameIn(node);
    const isColumn = name !== undefined && findColumn(scope, name) !== undefined;
    const value = (!isColumn && outputFor(node, scope)) || scope.binder.anyValue(node, scope);
    if (somePart(value, (it) => isGroupAggregate(it) || isWindowed(it)))
      refuse("An aggregate or a window function cannot stand in group by.");
    return value;
  });
}
