import type { Scalar } from "../../values/data-node.js";
import { isFilled, type Row } from "../csv.js";
import { type Cells, maxCells, type Range, tooManyCells, type Value } from "./cells.js";
import { tooLarge } from "./error.js";

/** A short archive can repeat one long text in every cell. */
const maxTextLength = 60_000_000;
const separator = " | ";

export interface Cell extends Scalar {
  /** Undefined if the cell is empty. */
  readonly value: Value | undefined;
}

export interface GridRow extends Row {
  readonly number: number;
  readonly cells: Cell[];
  readonly isHidden: boolean;
  /** The merged ranges that start in this row and span several columns. */
  readonly mergedRanges: readonly Range[];
}

/** A sheet without its empty rows and columns. */
export interface Grid {
  /** The sheet as text, for messages. A line's number is its row's. */
  readonly text: string;
  readonly rows: readonly GridRow[];
  /** The sheet's column number for each of a row's cells. */
  readonly columns: readonly number[];
  readonly hiddenColumns: ReadonlySet<number>;
}

export function gridOf({ rows, merged, hiddenRows, hiddenColumns }: Cells): Grid {
  const used = new Set<number>();
  for (const values of rows.values()) for (const { column } of values) used.add(column);
  if (rows.size * used.size > maxCells) throw tooManyCells();
  const columns = [...used].sort((a, b) => a - b);
  const indexes = new Map(columns.map((column, at) => [column, at]));
  const table = new Map<number, (Value | undefined)[]>();
  for (const [number, values] of [...rows].sort(([a], [b]) => a - b)) {
    const all = columns.map((): Value | undefined => undefined);
    for (const value of values) all[indexes.get(value.column) ?? 0] = value;
    table.set(number, all);
  }
  const mergedRanges = new Map<number, Range[]>();
  for (const range of merged)
    if (range.right > range.left && !mergedRanges.get(range.top)?.push(range))
      mergedRanges.set(range.top, [range]);
  fillMerged(table, indexes, merged);
  joinHeaderRows(table, columns, mergedRanges);

  const lines: string[] = [];
  let [offset, line] = [0, 1];
  const laidOut = Array.from(table, ([number, values]): GridRow => {
    const start = (offset += number - line);
    const cells = values.map((value, at): Cell => {
      const text = value?.text ?? "";
      const from = offset + (at > 0 ? separator.length : 0);
      const isNumber = value?.type === "number" || value?.type === "percent";
      return {
        kind: "cell",
        text,
        start: from,
        end: (offset = from + text.length),
        isNumber,
        value,
      };
    });
    if (offset > maxTextLength)
      throw tooLarge(`the sheet has more than ${maxTextLength / 1e6} million characters`);
    const shown = cells.map(({ text }) => text).join(separator);
    lines.push("\n".repeat(number - line), shown.replaceAll("\n", " "));
    line = number;
    const isHidden = hiddenRows.has(number);
    return {
      number,
      cells,
      start,
      end: offset,
      isHidden,
      mergedRanges: mergedRanges.get(number) ?? [],
    };
  });
  const hidden = columns.filter((it) =>
    hiddenColumns.slice(0, 2 ** 14).some(({ left, right }) => left <= it && it <= right),
  );
  return { text: lines.join(""), rows: laidOut, columns, hiddenColumns: new Set(hidden) };
}

/** A cover or a page of instructions has lines of text, and no columns. */
export function hasColumns({ rows }: Grid): boolean {
  return rows.filter(({ cells }) => cells.filter(isFilled).length > 1).length > 1;
}

type Table = Map<number, (Value | undefined)[]>;

/** A value that is merged down over several rows belongs to each of them. */
function fillMerged(table: Table, indexes: ReadonlyMap<number, number>, merged: readonly Range[]) {
  const lastRow = [...table.keys()].at(-1) ?? 0;
  let count = 0;
  for (const { top, left, bottom } of merged) {
    const at = indexes.get(left) ?? -1;
    const value = table.get(top)?.[at];
    for (let number = top + 1; value && number <= Math.min(bottom, lastRow); number++) {
      if (++count > maxCells) throw tooManyCells();
      const values = table.get(number);
      if (values) values[at] = value;
    }
  }
}

/**
 * Makes one header of two rows, if the upper one groups the columns of the lower one with merged
 * cells. A group's name is kept only where it tells columns apart, as in "Q1 Sales".
 */
function joinHeaderRows(
  table: Table,
  columns: readonly number[],
  mergedRanges: ReadonlyMap<number, readonly Range[]>,
): void {
  const [number = 0, upper = []] =
    [...table].find(([, values]) => values.filter(Boolean).length > 1) ?? [];
  const [lower, ranges] = [
    table.get(number + 1),
    mergedRanges.get(number)?.slice(0, columns.length),
  ];
  if (!lower || !ranges) return;
  const groups = columns.map((column) => {
    const range = ranges.find(({ left, right }) => left <= column && column <= right);
    return range && upper[columns.indexOf(range.left)];
  });
  const isOwn = (at: number) => lower[at] !== undefined && lower[at] !== upper[at];
  // A record has values under the header's other cells too, and only one under a merged cell.
  const grouped = groups.filter((_, at) => isOwn(at));
  const isOutsideGroups = (at: number) => isOwn(at) && upper[at] && !groups[at];
  if (columns.some((_, at) => isOutsideGroups(at))) return;
  if (!grouped.some((group, at) => group && group === grouped[at + 1])) return;
  const counts = new Map<string | undefined, number>();
  for (const value of lower) counts.set(value?.text, (counts.get(value?.text) ?? 0) + 1);
  const joined = lower.map((value, at): Value | undefined => {
    const group = groups[at];
    if (!value || !group || counts.get(value.text) === 1) return value ?? upper[at];
    return { ...value, type: "text", text: `${group.text} ${value.text}` };
  });
  table.delete(number);
  table.set(number + 1, joined);
}
