import { sql } from "kysely";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import { isDotted, valueAt } from "../values/paths.js";
import { decodeCursor, encodeCursor, positionOf, valueAtPosition } from "./cursor.js";
import type { Sql, SqlValue } from "./database.js";
import type { SortTerm } from "./dialect.js";
import type { Expressions } from "./expressions.js";

/** The sort order of a search. */
export interface Ordering {
  readonly steps: readonly SortStep[];
  /** The paths that `cursorAfter` reads from a record. */
  readonly paths: readonly string[];
  /**
   * Extra expressions that `cursorAfter` reads on an unmanaged table: one for each step, and then
   * the raw sort value if it differs.
   */
  readonly cursorColumns: readonly Sql[];
  readonly order: Sql;
  /** `search` identifies the conditions, so that a cursor cannot be used with other conditions. */
  pageAt(search: string, cursor: string | undefined): PageStart;
}

/** Where a page starts, and how to continue after it. */
export interface PageStart {
  /** The position of the previous row, with a value for each step or cursor column. */
  readonly position: readonly Json[] | undefined;
  /** The number of rows to skip in a table without a key. */
  readonly offset: number;
  cursorAfter(count: number, record: Values, cursorColumns: SqlValue[]): string;
}

interface SortKey {
  readonly path: string;
  readonly descending: boolean;
}

export interface SortStep extends SortKey, SortTerm {
  /** True if the step sorts a key by its stored value, without normalizing it. */
  readonly isRaw?: boolean;
  readonly operand: (position: Json) => Sql;
}

export function orderingFor(source: Expressions, sort?: string): Ordering {
  const { key } = source.table;
  const sorted =
    sort === undefined ? [] : [{ path: sort.replace(/^-/, ""), descending: sort.startsWith("-") }];
  const tiebreakers = key.filter((path) => path !== sorted[0]?.path);
  const sortKeys = [...sorted, ...tiebreakers.map((path) => ({ path, descending: false }))];
  const steps = sortKeys.flatMap((sortKey, at) =>
    source.unmanaged
      ? unmanagedSteps(source, sortKey, at < sorted.length)
      : [managedStep(source, sortKey)],
  );
  const terms = steps.map((step) => source.dialect.sortTerm(step));
  const cursorScope = (search: string) => JSON.stringify([source.table.name, search, sortKeys]);
  if (key.length === 0) {
    return {
      steps,
      paths: [],
      cursorColumns: [],
      order: sql.join([
        ...terms,
        source.unmanaged?.order ?? source.dialect.insertionOrder(sql.id(source.table.name)),
      ]),
      pageAt(search, cursor) {
        const [skipped] = cursor ? decodeCursor(cursorScope(search), cursor, 1) : [];
        const offset = typeof skipped === "number" && Number.isSafeInteger(skipped) ? skipped : 0;
        return {
          position: undefined,
          offset,
          cursorAfter: (count) => encodeCursor(cursorScope(search), [offset + count]),
        };
      },
    };
  }
  const paths = source.unmanaged ? [] : steps.map(({ path }) => path);
  // The available indexes may differ between servers, but their cursors must not.
  const stored = sorted.flatMap(({ path }) =>
    source.wholeColumnAt(path)?.isDirect === false && mayHaveRanges(source.field(path))
      ? [sql`case when not (${source.isEmpty(path)}) then ${source.raw(path)} end`]
      : [],
  );
  const cursorColumns = source.unmanaged ? [...steps.map(({ column }) => column), ...stored] : [];
  return {
    steps,
    paths,
    cursorColumns,
    order: sql.join(terms),
    pageAt: (search, cursor) => ({
      position: cursor
        ? decodeCursor(cursorScope(search), cursor, paths.length + cursorColumns.length)
        : undefined,
      offset: 0,
      cursorAfter: (_, record, values) =>
        encodeCursor(cursorScope(search), [
          ...paths.map((path) => valueAt(record, path) ?? null),
          ...values.map(positionOf),
        ]),
    }),
  };
}

const mayHaveRanges = (field: Field) =>
  isTemporal(field) || isNumeric(field) || field.type === "boolean";

function managedStep(source: Expressions, { path, descending }: SortKey): SortStep {
  return {
    path,
    descending,
    column: source.comparable(path),
    nulls: source.field(path).optional ? "last" : undefined,
    operand: (value) => source.operand(path, value),
  };
}

/** Two keys may normalize to the same value or to none, so the stored key breaks ties. */
function unmanagedSteps(source: Expressions, sortKey: SortKey, isRequested: boolean): SortStep[] {
  const { path, descending } = sortKey;
  const {
    isDirect = false,
    isNullable = true,
    isEmpty,
    isOneOf,
  } = source.wholeColumnAt(path) ?? {};
  const isNeverNull = !isEmpty && isDirect && !isNullable && !isDotted(path);
  const normalizedStep: SortStep = {
    ...sortKey,
    column: isOneOf ? source.direct(path) : source.comparable(path),
    nulls: isNeverNull ? undefined : "last",
    operand: (position) => sql.val(valueAtPosition(position)),
  };
  if (!source.table.key.includes(path)) return [normalizedStep];
  // Nulls stay where the database puts them by default, so that the key's index gives the order.
  const nulls = source.dialect.nullsSortFirst === descending ? "last" : "first";
  const rawStep: SortStep = {
    ...normalizedStep,
    column: source.wholeColumnAt(path)?.collated?.(source.raw(path)) ?? source.raw(path),
    isRaw: true,
    nulls: isNullable ? nulls : undefined,
  };
  return isRequested && !isDirect ? [normalizedStep, rawStep] : [rawStep];
}

/** The records that sort after a position, whether or not the record at it still exists. */
export function afterPosition(
  [step, ...laterSteps]: readonly SortStep[],
  [value = null, ...laterValues]: readonly Json[],
): Sql {
  if (!step) return sql`false`;
  const { column, descending, nulls } = step;
  const laterInTie = afterPosition(laterSteps, laterValues);
  if (value === null)
    return nulls === "first"
      ? sql`(${column} is not null or ${laterInTie})`
      : sql`(${column} is null and ${laterInTie})`;
  const sign = sql.raw(descending ? "<" : ">");
  const operand = step.operand(value);
  // The leading range is what lets an index skip to the position.
  const beyond = sql`${column} ${sign}= ${operand} and (${column} ${sign} ${operand} or ${laterInTie})`;
  return nulls === "last" ? sql`(${beyond} or ${column} is null)` : sql`(${beyond})`;
}
