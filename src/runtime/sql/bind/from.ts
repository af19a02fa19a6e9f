import type { Alias, JoinExpr, JoinType, Node, RangeFunction, RangeVar } from "libpg-query";
import { shorten } from "../../text/wording.js";
import { located, refuse } from "../query-error.js";
import { findNamed, type Named } from "../schema.js";
import {
  type Column,
  comparison,
  type Expression,
  itemAt,
  type Join,
  type Leaf,
  logic,
  type Source,
} from "../tree.js";
import { contentsOf, leavesOf } from "../walk.js";
import { nameAdvice } from "./advice.js";
import { unify } from "./coercion.js";
import { columnsOf, derive } from "./derived.js";
import { refuseOpaque } from "./documents.js";
import { bindCondition } from "./expressions.js";
import { isRowFunction, rowFunctionOf, withSeries } from "./row-functions.js";
import { findColumn, type Namespace, plainScope, type Scope, type ScopeColumn } from "./scope.js";
import { builtInName, isUserKeyword, itemsIn, locationOf, namesIn, selectIn } from "./syntax.js";

export interface BoundFrom extends Namespace {
  readonly source: Source;
}

/** SQLite joins no more than 64, and a table's rules may add some. */
const maxJoined = 40;

/** `scope` has no tables of its own. */
export function bindFrom(items: readonly Node[], scope: Scope): BoundFrom | undefined {
  let bound: BoundFrom | undefined;
  for (const item of items) {
    const next = bindItem(item, scope, bound, 1);
    bound = bound
      ? { ...mergeNamespaces(bound, next), source: crossJoin(bound.source, next.source) }
      : next;
    if (leavesOf(bound.source).length > maxJoined) refuseSize();
  }
  return bound;
}

function refuseSize(): never {
  return refuse(`One select can join at most ${maxJoined} tables.`);
}

/** Keeps joins in one chain where that means the same, since engines plan a chain best. */
export function crossJoin(left: Source | undefined, right: Source): Source {
  if (!left) return right;
  return right.kind === "join" && (right.type === "inner" || right.type === "left")
    ? { ...right, left: crossJoin(left, right.left) }
    : { kind: "join", type: "inner", left, right };
}

function mergeNamespaces(left: Namespace | undefined, right: Namespace): Namespace {
  const relations = [...(left?.relations ?? []), ...right.relations];
  for (const { name } of right.relations)
    if (name !== "" && left?.relations.some((it) => it.name === name))
      refuse(`Two tables in from are called ${name}. Give each its own alias.`);
  return { relations, columns: [...(left?.columns ?? []), ...right.columns] };
}

/** Only `unnest` can use the tables `before` it. */
function bindItem(
  node: Node | undefined,
  scope: Scope,
  before: Namespace | undefined,
  depth: number,
): BoundFrom {
  if (depth > maxJoined) refuseSize();
  return located(locationOf(node), () => {
    if (node && "RangeVar" in node) return bindTable(node.RangeVar, scope);
    if (node && "JoinExpr" in node) return bindJoin(node.JoinExpr, scope, before, depth);
    if (node && "RangeFunction" in node) return bindFunction(node.RangeFunction, scope, before);
    if (!node || !("RangeSubselect" in node))
      refuse("Only tables and subqueries can stand in from.");
    const { lateral, subquery, alias } = node.RangeSubselect;
    if (lateral)
      refuse("There is no lateral. Use a subquery in the select list, or row_number() over (…).");
    const { select, names } = scope.binder.select(selectIn(subquery), scope);
    const { from, columns } = derive(scope.binder, select);
    return relationOf(from, { name: "", aliases: [] }, withNames(columns, names), alias);
  });
}

function withNames(values: readonly Expression[], names: readonly Named[]): ScopeColumn[] {
  return values.map((value, at) => ({ ...itemAt(names, at), value }));
}

/** Renames the first columns, as in `as t (a, b)`. */
export function renamed<Item extends Named>(
  items: readonly Item[],
  nodes: readonly Node[] | undefined,
): Item[] {
  const names = namesIn(nodes);
  if (names.length > items.length)
    refuse(`There are ${names.length} names for ${items.length} columns.`);
  return items.map((it, at) =>
    at < names.length ? { ...it, name: itemAt(names, at), aliases: [] } : it,
  );
}

function relationOf(
  source: Source,
  own: Named,
  given: readonly ScopeColumn[],
  alias: Alias = {},
): BoundFrom {
  const whole = given.filter((it) => !it.isPart);
  const columns = [...renamed(whole, alias.colnames), ...given.filter((it) => it.isPart)];
  const named = alias.aliasname === undefined ? own : { name: alias.aliasname, aliases: [] };
  return { source, columns, relations: [{ ...named, columns }] };
}

function bindTable({ schemaname, relname = "", alias }: RangeVar, scope: Scope): BoundFrom {
  const { binder } = scope;
  const id = binder.nextId();
  const add = (leaf: Leaf) => (binder.lineage.add(leaf), leaf);
  const [common] = schemaname === undefined ? findNamed(scope.commonTables, relname) : [];
  if (common) {
    const values = columnsOf(
      id,
      common.types.map((type) => ({ type })),
    );
    const leaf = add({ kind: "common", id, table: common.id });
    return relationOf(leaf, { name: relname, aliases: [] }, withNames(values, common.names), alias);
  }
  const name = /^(?:public|main)$/.test(schemaname ?? "public")
    ? relname
    : `${schemaname}.${relname}`;
  const [table, another] = findNamed(binder.schema, name);
  if (!table || another) {
    const known = [...scope.commonTables, ...binder.schema].map((it) => it.name);
    refuse(`There is no table ${shorten(name)}.${nameAdvice(name, known, "tables")}`);
  }
  const columns = table.columns.map(({ name: path, aliases, type, isPart }) => {
    const value: Column = { kind: "column", type, source: id, name: path };
    return { name: path, aliases, value, isPart };
  });
  const own = { name: relname, aliases: [table.name, ...table.aliases] };
  return relationOf(add({ kind: "table", id, table: table.name }), own, columns, alias);
}

function bindFunction(
  { functions = [], ordinality, alias }: RangeFunction,
  outer: Scope,
  before: Namespace | undefined,
): BoundFrom {
  const [node] = itemsIn(functions[0]);
  return located(locationOf(node), () => {
    if (isUserKeyword(node)) return bindTable({ relname: "user", ...(alias && { alias }) }, outer);
    const call = node && "FuncCall" in node ? node.FuncCall : {};
    const name = builtInName(call.funcname);
    if (!isRowFunction(name) || functions.length > 1 || ordinality)
      refuse("The only functions in from are generate_series(start, stop, step) and unnest(list).");
    const { binder } = outer;
    const { relations = [], columns = [] } = (name === "unnest" && before) || {};
    const found = rowFunctionOf(name, call.args ?? [], { ...outer, relations, columns });
    const rows = found.items
      ? { from: found.items, columns: [found.column] }
      : derive(binder, withSeries({ columns: [found.column] }, found, binder));
    const names = [{ name: alias?.aliasname ?? name, aliases: [] }];
    return relationOf(rows.from, { name, aliases: [] }, withNames(rows.columns, names), alias);
  });
}

const joinTypes: Partial<Record<JoinType, Join["type"]>> = {
  JOIN_LEFT: "left",
  JOIN_RIGHT: "right",
  JOIN_FULL: "full",
};

function bindJoin(
  join: JoinExpr,
  scope: Scope,
  before: Namespace | undefined,
  depth: number,
): BoundFrom {
  const type = joinTypes[join.jointype ?? "JOIN_INNER"] ?? "inner";
  const keepsRight = type === "right" || type === "full";
  const left = bindItem(join.larg, scope, keepsRight ? undefined : before, depth + 1);
  const isNested = join.rarg !== undefined && "JoinExpr" in join.rarg;
  const visible = keepsRight || isNested ? undefined : mergeNamespaces(before, left);
  const right = bindItem(join.rarg, scope, visible, depth + 1);
  const both = mergeNamespaces(left, right);
  const names = join.isNatural
    ? left.columns
        .filter((it) => !it.isPart && right.columns.some(({ name }) => name === it.name))
        .map((it) => it.name)
    : namesIn(join.usingClause);
  const shared = names.map((name) => sharedColumn(name, type, [left, right], scope));
  const on = join.quals
    ? bindCondition(join.quals, plainScope({ ...scope, ...both }, "on"), "on")
    : logic("and", ...shared.map((it) => it.test));
  if (type === "full" && !isEquiJoin(on, left.source))
    refuse("A full join needs an = between its two sides.", locationOf(join.quals));
  const merged = shared.flatMap((it) => it.sides);
  const columns = [
    ...shared.map((it) => it.column),
    ...both.columns.filter((it) => !merged.includes(it)),
  ];
  const source: Join = { kind: "join", type, left: left.source, right: right.source, on };
  return join.alias
    ? relationOf(source, { name: "", aliases: [] }, columns, join.alias)
    : { source, relations: both.relations, columns };
}

/** PostgreSQL has no plan for any other full join. */
function isEquiJoin(on: Expression, left: Source): boolean {
  if (on.kind === "and") return on.args.some((it) => isEquiJoin(it, left));
  if (on.kind !== "compare") return on.kind === "constant";
  const ids = leavesOf(left).map((it) => it.id);
  const sides = on.args.map((side) => {
    const columns = contentsOf(side).expressions.filter((it) => it.kind === "column");
    return [...new Set(columns.map((it) => ids.includes(it.source)))].join();
  });
  return on.sign === "=" && sides.sort().join(" ") === "false true";
}

/** A column of `using`, which the two sides share. */
function sharedColumn(
  name: string,
  type: Join["type"],
  namespaces: readonly Namespace[],
  { binder }: Scope,
) {
  const sides = namespaces.map(
    (it) =>
      findColumn(it, name) ??
      refuse(`Both sides of the join need a column ${shorten(name)}. Write on a.x = b.y.`),
  );
  for (const origin of sides.map((it) => binder.lineage.opaqueOriginOf(it.value)))
    if (origin) refuseOpaque(origin);
  const values = unify(
    sides.map((it) => it.value),
    "using",
    binder.environment,
  );
  const [left, right] = [itemAt(values, 0), itemAt(values, 1)];
  const value = type === "full" ? logic("coalesce", left, right) : type === "right" ? right : left;
  return { sides, test: comparison("=", left, right), column: { ...itemAt(sides, 0), value } };
}
