import type { Expression, Leaf, Select, SortKey, Source, Window } from "./tree.js";

/** Says what becomes of the parts of a node. Neither function is applied to the parts' own parts. */
export interface Mapper {
  readonly expression: (expression: Expression) => Expression;
  readonly select: (select: Select) => Select;
}

const mapKeys = (keys: readonly SortKey[], { expression }: Mapper) =>
  keys.map((key) => ({ ...key, value: expression(key.value) }));

const mapWindow = (window: Window, mapper: Mapper): Window => ({
  ...window,
  partitionBy: window.partitionBy.map((it) => mapper.expression(it)),
  orderBy: mapKeys(window.orderBy, mapper),
});

export function mapParts(node: Expression, mapper: Mapper): Expression {
  if (!("args" in node)) return node;
  const args = node.args.map((it) => mapper.expression(it));
  if ("select" in node) return { ...node, args, select: mapper.select(node.select) };
  if (node.kind === "window") return { ...node, args, over: mapWindow(node.over, mapper) };
  if (node.kind !== "aggregate") return { ...node, args };
  return {
    ...node,
    args,
    filter: node.filter && mapper.expression(node.filter),
    orderBy: node.orderBy && mapKeys(node.orderBy, mapper),
    over: node.over && mapWindow(node.over, mapper),
  };
}

function mapSource(source: Source, mapper: Mapper): Source {
  const { expression, select } = mapper;
  if (source.kind === "selects") return { ...source, selects: source.selects.map(select) };
  if (source.kind === "items") return { ...source, list: expression(source.list) };
  if (source.kind === "values")
    return { ...source, rows: source.rows.map((row) => row.map((it) => expression(it))) };
  if (source.kind !== "join") return source;
  const [left, right] = [mapSource(source.left, mapper), mapSource(source.right, mapper)];
  return { ...source, left, right, on: source.on && expression(source.on) };
}

export function mapClauses(select: Select, mapper: Mapper): Select {
  const { expression } = mapper;
  return {
    with: select.with?.map((table) => ({
      ...table,
      select: mapper.select(table.select),
      step: table.step && mapper.select(table.step),
    })),
    columns: select.columns.map((it) => expression(it)),
    from: select.from && mapSource(select.from, mapper),
    where: select.where && expression(select.where),
    groupBy: select.groupBy,
    groupKeys: select.groupKeys?.map((it) => expression(it)),
    having: select.having && expression(select.having),
    orderBy: select.orderBy && mapKeys(select.orderBy, mapper),
    limit: select.limit && expression(select.limit),
    offset: select.offset && expression(select.offset),
  };
}

export interface Parts {
  readonly expressions: Expression[];
  readonly selects: Select[];
}

/** Returns the direct parts of an expression, or the clauses of a select. */
export function partsOf(node: Expression | Select): Parts {
  const parts: Parts = { expressions: [], selects: [] };
  const collector: Mapper = {
    expression: (it) => (parts.expressions.push(it), it),
    select: (it) => (parts.selects.push(it), it),
  };
  if ("kind" in node) mapParts(node, collector);
  else mapClauses(node, collector);
  return parts;
}

/** Returns every expression and select in a node, itself included. */
export function contentsOf(root: Expression | Select): Parts {
  const all: Parts = { expressions: [], selects: [] };
  (function visit(node: Expression | Select) {
    if ("kind" in node) all.expressions.push(node);
    else all.selects.push(node);
    const { expressions, selects } = partsOf(node);
    for (const part of [...expressions, ...selects]) visit(part);
  })(root);
  return all;
}

/** Tests an expression and its parts, but not what is inside its subqueries. */
export function somePart(node: Expression, test: (part: Expression) => boolean): boolean {
  return test(node) || partsOf(node).expressions.some((it) => somePart(it, test));
}

/** Replaces parts from the top down. `change` returns undefined to go on into a part. */
export function rewrite(
  root: Expression,
  change: (part: Expression, isInSubquery: boolean) => Expression | undefined,
): Expression {
  const mapperFor = (isInSubquery: boolean): Mapper => {
    const mapper: Mapper = {
      expression: (it) => change(it, isInSubquery) ?? mapParts(it, mapper),
      select: (it) => mapClauses(it, inner),
    };
    return mapper;
  };
  const inner = mapperFor(true);
  return mapperFor(false).expression(root);
}

export function leavesOf(source: Source | undefined): Leaf[] {
  if (!source) return [];
  return source.kind === "join" ? [...leavesOf(source.left), ...leavesOf(source.right)] : [source];
}

/** Returns the sources whose rows no outer join replaces with nulls. */
export function preservedLeavesOf(source: Source | undefined): Leaf[] {
  if (source?.kind !== "join") return leavesOf(source);
  const { type, left, right } = source;
  return [
    ...(type === "inner" || type === "left" ? preservedLeavesOf(left) : []),
    ...(type === "inner" || type === "right" ? preservedLeavesOf(right) : []),
  ];
}

export function conjunctsOf(condition: Expression | undefined): Expression[] {
  if (!condition) return [];
  return condition.kind === "and" ? condition.args.flatMap(conjunctsOf) : [condition];
}

/** Returns the select that a source stands for, if it is a single subquery. */
export function onlySelectOf(source: Source | undefined): Select | undefined {
  return source?.kind === "selects" && source.selects.length === 1 ? source.selects[0] : undefined;
}

export function hasAtMostOneRow({ from, groupBy, groupKeys, limit }: Select): boolean {
  if (!from || (groupBy ?? groupKeys)?.length === 0) return true;
  if (limit?.kind === "constant" && (limit.value === "0" || limit.value === "1")) return true;
  const inner = onlySelectOf(from);
  return inner !== undefined && hasAtMostOneRow(inner);
}

export function isWindowed(node: Expression): boolean {
  return "over" in node && node.over !== undefined;
}

export function isGroupAggregate(node: Expression): boolean {
  return node.kind === "aggregate" && !node.over;
}
