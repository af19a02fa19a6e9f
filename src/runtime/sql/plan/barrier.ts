import type { Environment } from "../functions/define.js";
import { scalars } from "../functions/index.js";
import type { Expression, Select } from "../tree.js";
import {
  contentsOf,
  hasAtMostOneRow,
  isGroupAggregate,
  isWindowed,
  onlySelectOf,
  partsOf,
} from "../walk.js";

// An engine may evaluate a caller's expression on a row before the access rules have dropped it. If
// the expression fails or is slow for some values, that tells the caller about the row. Such a query
// reads its tables behind a barrier, which costs it the use of indexes for joins.

/** Whether this node, apart from its parts, gives a value quickly whatever it gets. */
function isTotal(node: Expression, environment: Environment): boolean {
  if (node.kind === "subquery") return hasAtMostOneRow(node.select);
  if (node.kind !== "call") return true;
  const entry = scalars.get(node.id);
  const literals = node.args.map((it) => (it.kind === "constant" ? String(it.value) : undefined));
  return entry.isTotal ?? entry.isTotalFor?.(environment, ...literals) ?? false;
}

/**
 * Only two places are certain to come after every filter: the arguments of an aggregate, and the
 * outermost select list, unless a column of it is also a sort key of ungrouped rows.
 */
export function needsBarrier(query: Select, environment: Environment): boolean {
  const isGrouped = onlySelectOf(query.from)?.groupBy !== undefined;
  const isSafe = (node: Expression, isFiltered: boolean): boolean => {
    if (!isFiltered && !isTotal(node, environment)) return false;
    const { expressions, selects } = partsOf(node);
    // A window's keys are sorted by, which a planner may do early.
    const arePartsFiltered =
      isGroupAggregate(node) || (isFiltered && (isGrouped || !isWindowed(node)));
    return (
      expressions.every((it) => isSafe(it, arePartsFiltered)) &&
      selects.every((it) => isSafeSelect(it, []))
    );
  };
  const isSafeSelect = (select: Select, filtered: readonly Expression[]): boolean => {
    const { expressions, selects } = partsOf(select);
    return (
      expressions.every((it) => isSafe(it, filtered.includes(it))) &&
      selects.every((it) => isSafeSelect(it, []))
    );
  };
  const sortKeys = isGrouped ? (query.orderBy ?? []).map((it) => it.value) : [];
  return !isSafeSelect(query, [...query.columns, ...sortKeys]);
}

export function canFail(node: Expression, environment: Environment): boolean {
  return contentsOf(node).expressions.some((it) => !isTotal(it, environment));
}

/** Whether an expression can be evaluated inside the barrier of this source. */
export function canPassBarrier(
  node: Expression,
  source: number,
  environment: Environment,
): boolean {
  const { expressions, selects } = contentsOf(node);
  return (
    selects.length === 0 &&
    expressions.every(
      (it) => isTotal(it, environment) && (it.kind !== "column" || it.source === source),
    )
  );
}
