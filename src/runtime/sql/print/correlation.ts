import { type Column, constant, type Expression, itemAt, logic, type Select } from "../tree.js";
import {
  conjunctsOf,
  contentsOf,
  isGroupAggregate,
  isWindowed,
  leavesOf,
  mapClauses,
  mapParts,
  type Mapper,
  onlySelectOf,
  partsOf,
  somePart,
} from "../walk.js";

const columnsIn = (node: Expression | Select): Column[] =>
  contentsOf(node).expressions.filter((it) => it.kind === "column");

/** Returns the columns that a node reads from sources outside itself. */
function outerColumns(node: Expression | Select): Column[] {
  const own = contentsOf(node).selects.flatMap((it) => leavesOf(it.from).map(({ id }) => id));
  return columnsIn(node).filter((it) => !own.includes(it.source));
}

const hasWindow = (select: Select) =>
  partsOf(select).expressions.some((it) => somePart(it, isWindowed));

const isLimited = ({ limit, offset }: Select) => (limit ?? offset) !== undefined;

const isGrouped = ({ groupBy, groupKeys }: Select) => (groupBy ?? groupKeys) !== undefined;

function both(...conditions: (Expression | undefined)[]): Expression | undefined {
  const all = conditions.flatMap(conjunctsOf);
  return all.length > 0 ? logic("and", ...all) : undefined;
}

/**
 * Merges a select with the subquery that it reads, if that subquery uses a row of an outer query.
 * One that cannot be merged stays, and the engine then refuses it.
 */
export function withoutCorrelatedSource(select: Select): Select {
  const inner = onlySelectOf(select.from);
  if (!inner || select.from?.kind !== "selects" || outerColumns(inner).length === 0) return select;
  const { id } = select.from;
  const mapper: Mapper = {
    expression: (it) =>
      it.kind === "column" && it.source === id
        ? itemAt(inner.columns, Number(it.name))
        : mapParts(it, mapper),
    select: (it) => mapClauses(it, mapper),
  };
  const outer = mapClauses({ ...select, from: undefined }, mapper);
  const tables = [...(outer.with ?? []), ...(inner.with ?? [])];
  const shared = { with: tables.length > 0 ? tables : undefined, from: inner.from };
  if (!isGrouped(inner) && !isLimited(inner) && !hasWindow(inner)) {
    const orderBy = outer.orderBy ?? (isGrouped(outer) ? undefined : inner.orderBy);
    const merged = { ...outer, ...shared, orderBy, where: both(inner.where, outer.where) };
    return withOwnAggregates(merged) ?? select;
  }
  const changesRows = outer.where !== undefined || outer.orderBy?.length || isLimited(outer);
  if (isGrouped(outer) || hasWindow(select)) return select;
  if ((changesRows && isLimited(inner)) || (outer.where && hasWindow(inner))) return select;
  const keys = inner.groupKeys ?? inner.groupBy?.map((at) => itemAt(inner.columns, at));
  const merged: Select = {
    ...shared,
    columns: outer.columns,
    where: inner.where,
    groupKeys: keys,
    having: both(inner.having, outer.where),
    orderBy: outer.orderBy?.length ? outer.orderBy : inner.orderBy,
    limit: outer.limit ?? inner.limit,
    offset: outer.offset ?? inner.offset,
  };
  // Without an aggregate left in it, a select would no longer have exactly one row.
  const aggregates = partsOf(merged).expressions.some((it) => somePart(it, isGroupAggregate));
  return keys?.length === 0 && !aggregates ? select : merged;
}

/** In SQL, an aggregate of outer columns alone belongs to the outer query. So each gets a column of its own. */
function withOwnAggregates(select: Select): Select | undefined {
  const sources = leavesOf(select.from).map(({ id }) => id);
  const isOwn = ({ source }: Column) => sources.includes(source);
  const own = columnsIn(select).find(isOwn);
  const isStray = (node: Expression) =>
    isGroupAggregate(node) && outerColumns(node).length > 0 && !columnsIn(node).some(isOwn);
  if (!select.columns.some(isStray)) return select;
  if (!own) return undefined;
  const always = logic("or", logic("is null", own), logic("not", logic("is null", own)));
  const columns = select.columns.map((it) => {
    if (it.kind !== "aggregate" || !isStray(it)) return it;
    const [first, ...rest] = [itemAt(it.args, 0), ...it.args.slice(1)];
    return { ...it, args: [logic("case", always, first, constant(first.type, null)), ...rest] };
  });
  return { ...select, columns };
}
