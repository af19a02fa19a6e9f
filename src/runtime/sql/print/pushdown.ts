import {
  type Expression,
  itemAt,
  logic,
  type Select,
  type Source,
  type TableSource,
  valueOf,
} from "../tree.js";
import { conjunctsOf, preservedLeavesOf } from "../walk.js";
import type { Filter } from "./table-reader.js";

/** A select, without the conditions that its tables test by themselves. */
export interface Pushed {
  readonly from: Source | undefined;
  readonly where: Expression | undefined;
  /** By the id of the source. */
  readonly conditions: ReadonlyMap<number, readonly Expression[]>;
}

export function filterOf(node: Expression, source: number): Filter | undefined {
  if (node.kind !== "compare" && node.kind !== "in") return undefined;
  const [column, ...others] = [itemAt(node.args, 0), ...node.args.slice(1)];
  const values = others.flatMap((it) => (it.kind === "constant" ? (valueOf(it) ?? []) : []));
  if (column.kind !== "column" || column.source !== source || values.length < others.length)
    return undefined;
  return { path: String(column.name), sign: node.kind === "compare" ? node.sign : "=", values };
}

/** Moves conditions to the tables that `accept` them, wherever that leaves the result the same. */
export function pushDown(
  { from, where }: Select,
  accepts: (table: TableSource, condition: Expression) => boolean,
): Pushed {
  const conditions = new Map<number, Expression[]>();

  function remainderOf(condition: Expression | undefined, filtered: Source | undefined) {
    const tables = preservedLeavesOf(filtered).filter((it) => it.kind === "table");
    const kept = conjunctsOf(condition).filter((conjunct) => {
      const table = tables.find((it) => accepts(it, conjunct));
      if (table) conditions.set(table.id, [...(conditions.get(table.id) ?? []), conjunct]);
      return !table;
    });
    return kept.length > 0 ? logic("and", ...kept) : undefined;
  }

  function visit(source: Source): Source {
    if (source.kind !== "join") return source;
    const { type, left, right } = source;
    const filtered = { inner: source, left: right, right: left, full: undefined }[type];
    return {
      ...source,
      left: visit(left),
      right: visit(right),
      on: remainderOf(source.on, filtered),
    };
  }

  return { from: from && visit(from), where: remainderOf(where, from), conditions };
}

/** The conditions of joins that every row of a source meets. */
export function innerConditions(source: Source | undefined): Expression[] {
  if (source?.kind !== "join" || source.type === "right" || source.type === "full") return [];
  return [
    ...innerConditions(source.left),
    ...(source.type === "inner" ? conjunctsOf(source.on) : []),
  ];
}

/** From `a.x = b.y and a.x = 1` follows `b.y = 1`, which an engine cannot find across a barrier. */
export function withImpliedFilters(select: Select): Select {
  const known = [...conjunctsOf(select.where), ...innerConditions(select.from)];
  // Texts may be equal in one column's collation and not in the other's.
  const equalities = known.flatMap((it) =>
    it.kind === "compare" && it.sign === "=" && itemAt(it.args, 0).type !== "text" ? [it] : [],
  );
  const isSame = (a: Expression, b: Expression) =>
    a.kind === "column" && b.kind === "column" && a.source === b.source && a.name === b.name;
  const links = equalities.filter((it) => it.args.every((side) => side.kind === "column"));
  const filters = equalities.filter((it) => itemAt(it.args, 1).kind === "constant");
  const implied = filters.flatMap((filter) =>
    links.flatMap(({ args }) => {
      const at = args.findIndex((it) => isSame(it, itemAt(filter.args, 0)));
      return at < 0 ? [] : [{ ...filter, args: [itemAt(args, 1 - at), itemAt(filter.args, 1)] }];
    }),
  );
  const maxImplied = 20;
  const where = logic("and", ...conjunctsOf(select.where), ...implied.slice(0, maxImplied));
  return implied.length > 0 ? { ...select, where } : select;
}
