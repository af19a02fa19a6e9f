import { aggregates } from "../functions/index.js";
import type { Lineage } from "../lineage.js";
import { sqlTypeOf } from "../schema.js";
import {
  type Aggregate,
  ascending,
  type Column,
  type Expression,
  type Leaf,
  type Select,
  type SortKey,
  type Window,
} from "../tree.js";
import {
  contentsOf,
  hasAtMostOneRow,
  leavesOf,
  type Mapper,
  mapClauses,
  mapParts,
} from "../walk.js";

// Without a full order, rows come in the order of whatever index the engine chose, which may be one
// on a hidden field, and its choice depends on hidden rows. So a caller who cannot see everything
// gets every tie broken by what it can see.

export interface StableQuery {
  readonly select: Select;
  /** False if a window depends on the order among ties, and breaking them would change its frames. */
  readonly isComplete: boolean;
}

const ignoresFrame = ["row_number", "ntile", "lag", "lead"];
const picksFromFrame = ["first_value", "last_value", "nth_value"];

/** Sums of floats round differently in another order. */
function dependsOnOrder({ id }: Aggregate): boolean {
  const entry = aggregates.find(id);
  if (!entry || entry.isGroupOnly) return false;
  return entry.isOrderSensitive === true || (entry.returns === "float" && !entry.isTotal);
}

function hasFrameByPosition({ frame }: Window): boolean {
  if (!frame || frame.exclude === "group" || frame.exclude === "ties") return false;
  return (
    frame.unit === "rows" || [frame.start, frame.end].every((it) => it.startsWith("unbounded"))
  );
}

/** `keyOf` gives the key of a table, or nothing if the caller does not always see it. */
export function withStableOrder(
  query: Select,
  lineage: Lineage,
  keyOf: (table: string) => readonly string[],
): StableQuery {
  const used = contentsOf(query).expressions.filter((it) => it.kind === "column");
  let isComplete = true;

  function identify(leaf: Leaf): Column[] {
    const fields = leaf.kind === "table" ? lineage.tables[leaf.table]?.fields : undefined;
    const key = (leaf.kind === "table" ? keyOf(leaf.table) : []).flatMap((name): Column[] => {
      const field = fields?.[name];
      return field ? [{ kind: "column", type: sqlTypeOf(field), source: leaf.id, name }] : [];
    });
    const read = new Map(used.filter((it) => it.source === leaf.id).map((it) => [it.name, it]));
    return key.length > 0 ? key : [...read.values()];
  }

  /** People expect a subquery's order to last, though SQL does not promise it. */
  function inheritedOrder(leaf: Leaf): SortKey[] {
    const [inner, another] =
      leaf.kind === "selects" ? leaf.selects : [lineage.commonTableOf(leaf)?.select];
    const columns = another ? [] : (inner?.columns ?? []).map((it) => JSON.stringify(it));
    const keys = (inner?.orderBy ?? []).map((key) => {
      const name = columns.indexOf(JSON.stringify(key.value));
      return {
        ...key,
        value: { kind: "column", type: key.value.type, source: leaf.id, name } as const,
      };
    });
    const missing = keys.findIndex((it) => it.value.name < 0);
    return missing < 0 ? keys : keys.slice(0, missing);
  }

  function stableSelect(select: Select, isOutermost: boolean): Select {
    const leaves = leavesOf(select.from);
    const ties = () => [
      ...leaves.flatMap(inheritedOrder),
      ...leaves.flatMap(identify).map(ascending),
    ];
    const mapper: Mapper = {
      select: (it) => stableSelect(it, false),
      expression: (it) => stableCall(mapParts(it, mapper), ties),
    };
    const stable = mapClauses(select, mapper);
    const showsOrder = isOutermost || (select.limit ?? select.offset) !== undefined;
    if (!showsOrder || hasAtMostOneRow({ ...select, limit: undefined })) return stable;
    return { ...stable, orderBy: [...(stable.orderBy ?? []), ...ties()] };
  }

  function stableCall(node: Expression, ties: () => SortKey[]): Expression {
    if (node.kind !== "window" && (node.kind !== "aggregate" || !dependsOnOrder(node))) return node;
    if (node.kind === "aggregate" && !node.over)
      return node.isDistinct ? node : { ...node, orderBy: [...(node.orderBy ?? []), ...ties()] };
    const name = node.kind === "window" ? node.name : "";
    if (!node.over || (name !== "" && ![...ignoresFrame, ...picksFromFrame].includes(name)))
      return node;
    // Without an order, the default frame is the whole partition.
    const isWhole = !node.over.frame && node.over.orderBy.length === 0;
    const frame = isWhole
      ? ({ unit: "rows", start: "unbounded preceding", end: "unbounded following" } as const)
      : node.over.frame;
    const over = { ...node.over, frame };
    if (ignoresFrame.includes(name))
      return {
        ...node,
        over: { partitionBy: over.partitionBy, orderBy: [...over.orderBy, ...ties()] },
      };
    if (hasFrameByPosition(over) || (name === "first_value" && !frame))
      return { ...node, over: { ...over, orderBy: [...over.orderBy, ...ties()] } };
    isComplete = false;
    return node;
  }

  return { select: stableSelect(query, true), isComplete };
}
