import type { Database, RawSqlResult } from "../query/database.js";
import type { VisibleTable } from "../query/visible-table.js";
import { inputValue } from "../sql/inputs.js";
import type { Lineage } from "../sql/lineage.js";
import { countIn } from "../sql/print/printer.js";
import { filterOf } from "../sql/print/pushdown.js";
import {
  type Column,
  comparison,
  constant,
  type Expression,
  logic,
  type Select,
  type Source,
} from "../sql/tree.js";
import {
  conjunctsOf,
  contentsOf,
  isWindowed,
  type Mapper,
  mapClauses,
  mapParts,
  partsOf,
  preservedLeavesOf,
  somePart,
} from "../sql/walk.js";
import { resultValue } from "./values.js";

// The index of an unmanaged column holds its values as they are stored, and a query compares them
// once they are converted. So an engine would scan the table for its latest rows or greatest value.

export interface ShortcutContext {
  readonly database: Database;
  readonly lineage: Lineage;
  readonly tableOf: (name: string) => VisibleTable;
  readonly read: (select: Select) => Promise<RawSqlResult>;
}

/** Each try looks at this many times the rows that it needs. */
const reaches = [1, 64, 4096];

/** Returns the rows of a folded query that has a limit. */
export async function readWithShortcuts(
  query: Select,
  context: ShortcutContext,
): Promise<RawSqlResult> {
  return readFirstRows(await withKnownExtremes(query, context), context);
}

/** Returns a column of a table whose rows no join replaces with nulls. */
function tableColumn(
  node: Expression | undefined,
  from: Source | undefined,
  context: ShortcutContext,
) {
  if (node?.kind !== "column") return undefined;
  const leaf = preservedLeavesOf(from).find(({ id }) => id === node.source);
  const origin = context.lineage.originOf(node);
  if (leaf?.kind !== "table" || !origin) return undefined;
  return { column: node, table: context.tableOf(leaf.table), origin, path: origin.path };
}

/** If the rows up to some value of the first sort key fill the limit, no later row matters. */
async function readFirstRows(select: Select, context: ShortcutContext): Promise<RawSqlResult> {
  const { database, read } = context;
  const [key, ...later] = select.orderBy ?? [];
  const sorted = tableColumn(key?.value, select.from, context);
  if (!key || !sorted?.table.isNearlySorted(sorted.path)) return read(select);
  if (partsOf(select).expressions.some((it) => somePart(it, isWindowed))) return read(select);
  const { column, table, origin, path } = sorted;
  const conjuncts = conjunctsOf(select.where);
  if (conjuncts.some((it) => seeksIndex(it, context))) return read(select);
  const hasNoNulls = conjuncts.some((it) => excludesNulls(it, column));
  if (key.hasNullsFirst && !hasNoNulls && (await table.hasNulls(database, path)))
    return read(select);

  // Only a scan would find every unreadable value, so those come last, as in a search.
  const ordered = { ...select, orderBy: [{ ...key, hasNullsFirst: false }, ...later] };
  const filters = conjuncts.flatMap((it) => filterOf(it, column.source) ?? []);
  const [limit = 0, offset = 0] = [select.limit, select.offset].map((it) =>
    Number(countIn(it) ?? 0),
  );
  for (const reach of reaches) {
    const count = Math.min((limit + offset) * reach, 2 ** 31 - 1);
    const edge = await table.valueAfter(database, { ...key, path, filters }, count);
    if (edge === undefined) break;
    const bound = constant(column.type, inputValue(origin.field, edge));
    const isNear = comparison(key.isDescending ? ">=" : "<=", column, bound);
    const result = await read({ ...ordered, where: logic("and", ...conjuncts, isNear) });
    if (result.rows.length >= limit || result.isCut) return result;
  }
  return read(ordered);
}

/** An index finds the rows of such a condition sooner than any shortcut would. */
function seeksIndex(condition: Expression, { lineage, tableOf }: ShortcutContext): boolean {
  const [column] = partsOf(condition).expressions;
  const leaf = column?.kind === "column" ? lineage.leaf(column.source) : undefined;
  const filter = leaf && filterOf(condition, leaf.id);
  return (
    leaf?.kind === "table" && filter?.sign === "=" && tableOf(leaf.table).hasIndex(filter.path)
  );
}

function excludesNulls(condition: Expression, { source, name }: Column): boolean {
  const [first] = partsOf(condition).expressions;
  const [tested] = condition.kind === "not" && first?.kind === "is null" ? first.args : [];
  if (tested?.kind === "column") return tested.source === source && tested.name === name;
  const filter = filterOf(condition, source);
  return filter?.path === name && filter.sign !== "is not distinct from";
}

/** Replaces each select that has only `min` and `max` of a whole table by its values. */
async function withKnownExtremes(query: Select, context: ShortcutContext): Promise<Select> {
  const known = new Map<Select, Select>();
  for (const select of contentsOf(query).selects) {
    const { from, where, groupBy, columns } = select;
    if (from?.kind !== "table" || where || groupBy?.length !== 0) continue;
    const extremes = columns.flatMap((it) => extremeOf(it, from, context) ?? []);
    if (extremes.length < columns.length) continue;
    const values: Expression[] = [];
    for (const extreme of extremes) values.push(await extreme());
    known.set(select, { columns: values });
  }
  const mapper: Mapper = {
    expression: (it) => mapParts(it, mapper),
    select: (it) => known.get(it) ?? mapClauses(it, mapper),
  };
  return known.size > 0 ? mapper.select(query) : query;
}

function extremeOf(node: Expression, from: Source, context: ShortcutContext) {
  if (node.kind !== "aggregate" || node.filter || !/^(?:min|max)\(/.test(node.id)) return undefined;
  const found = tableColumn(node.args[0], from, context);
  if (!found?.table.hasIndex(found.path)) return undefined;
  const { column, table, origin, path } = found;
  if (!table.isNearlySorted(path) && !table.indexed(path)) return undefined;
  const isDescending = node.id.startsWith("max");
  const first: Select = {
    columns: [column],
    from,
    where: logic("not", logic("is null", column)),
    orderBy: [{ value: column, isDescending, hasNullsFirst: isDescending }],
    limit: constant("bigint", 1n),
  };
  return async (): Promise<Expression> => {
    const [[stored = null] = []] = (await readFirstRows(first, context)).rows;
    const output = { name: path, type: column.type, field: origin.field, origin };
    const value = resultValue(output, stored, { timeZone: "UTC", isUnmanaged: true });
    return constant(node.type, value === null ? null : inputValue(origin.field, value));
  };
}
