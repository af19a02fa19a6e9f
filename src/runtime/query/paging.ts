import { sql } from "kysely";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { isDotted, valueAt } from "../values/paths.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import type { Sql, SqlValue } from "./database.js";
import type { SortTerm } from "./dialect.js";
import type { Expressions } from "./expressions.js";

/** In what order a search runs. */
export interface Ordering {
  readonly steps: readonly Step[];
  /** What `cursorAfter` reads from a row: paths of its record, and further expressions. */
  readonly paths: readonly string[];
  /** On an unmanaged table, one for each step, and then the sorted value as it is stored if that differs. */
  readonly marks: readonly Sql[];
  readonly order: Sql;
  /** `search` identifies the conditions, so that a cursor cannot be used with others. */
  pageAt(search: string, cursor: string | undefined): Paging;
}

/** Where a page starts, and how to go on from it. */
export interface Paging {
  /** Of the last row before it: a value for each step, or for each mark. */
  readonly position: readonly Json[] | undefined;
  /** For a table without a key. */
  readonly offset: number;
  cursorAfter(count: number, record: Values, marks: SqlValue[]): string;
}

interface Sorting {
  readonly path: string;
  readonly descending: boolean;
}

export interface Step extends Sorting, SortTerm {
  /** It sorts a key as it is stored, whatever that means. */
  readonly isRaw?: boolean;
  readonly operand: (position: Json) => Sql;
}

export function ordering(on: Expressions, sort?: string): Ordering {
  const { key } = on.table;
  const sorted =
    sort === undefined ? [] : [{ path: sort.replace(/^-/, ""), descending: sort.startsWith("-") }];
  const tiebreakers = key.filter((path) => path !== sorted[0]?.path);
  const sortings = [...sorted, ...tiebreakers.map((path) => ({ path, descending: false }))];
  const steps = sortings.flatMap((sorting, at) =>
    on.unmanaged ? unmanagedSteps(on, sorting, at < sorted.length) : [ownStep(on, sorting)],
  );
  const terms = steps.map((step) => on.dialect.sortTerm(step));
  const identityOf = (search: string) => JSON.stringify([on.table.name, search, sortings]);
  if (key.length === 0) {
    return {
      steps,
      paths: [],
      marks: [],
      order: sql.join([
        ...terms,
        on.unmanaged?.order ?? on.dialect.insertionOrder(sql.id(on.table.name)),
      ]),
      pageAt(search, cursor) {
        const [skipped] = cursor ? decodeCursor(identityOf(search), cursor, 1) : [];
        const offset = typeof skipped === "number" && Number.isSafeInteger(skipped) ? skipped : 0;
        return {
          position: undefined,
          offset,
          cursorAfter: (count) => encodeCursor(identityOf(search), [offset + count]),
        };
      },
    };
  }
  const paths = on.unmanaged ? [] : steps.map(({ path }) => path);
  // Whether an index serves may differ from one server to the next, and their cursors must not.
  const stored = sorted.flatMap(({ path }) =>
    on.own(path)?.isDirect === false && mayHaveRanges(on.field(path))
      ? [sql`case when not (${on.isEmpty(path)}) then ${on.raw(path)} end`]
      : [],
  );
  const marks = on.unmanaged ? [...steps.map(({ column }) => column), ...stored] : [];
  return {
    steps,
    paths,
    marks,
    order: sql.join(terms),
    pageAt: (search, cursor) => ({
      position: cursor
        ? decodeCursor(identityOf(search), cursor, paths.length + marks.length)
        : undefined,
      offset: 0,
      cursorAfter: (_, record, values) =>
        encodeCursor(identityOf(search), [
          ...paths.map((path) => valueAt(record, path) ?? null),
          ...values.map(positionOf),
        ]),
    }),
  };
}

const mayHaveRanges = (field: Field) =>
  isTemporal(field) || isNumeric(field) || field.type === "boolean";

function ownStep(on: Expressions, { path, descending }: Sorting): Step {
  return {
    path,
    descending,
    column: on.comparable(path),
    nulls: on.field(path).optional ? "last" : undefined,
    operand: (value) => on.operand(path, value),
  };
}

/** Two keys may mean the same, or nothing, so ties are broken by the key as it is stored. */
function unmanagedSteps(on: Expressions, sorting: Sorting, isChosen: boolean): Step[] {
  const { path, descending } = sorting;
  const { isDirect = false, isNullable = true, isEmpty } = on.own(path) ?? {};
  const isNeverNull = !isEmpty && isDirect && !isNullable && !isDotted(path);
  const byMeaning: Step = {
    ...sorting,
    column: on.comparable(path),
    nulls: isNeverNull ? undefined : "last",
    operand: (position) => sql.val(valueAtPosition(position)),
  };
  if (!on.table.key.includes(path)) return [byMeaning];
  // Where the database puts them by itself, so that the key's index gives the order.
  const nulls = on.dialect.nullsSortFirst === descending ? "last" : "first";
  const asStored: Step = {
    ...byMeaning,
    column: on.own(path)?.collated?.(on.raw(path)) ?? on.raw(path),
    isRaw: true,
    nulls: isNullable ? nulls : undefined,
  };
  return isChosen && !isDirect ? [byMeaning, asStored] : [asStored];
}

/** A value that JSON has no type for goes in a list, after the name of its own. */
function positionOf(mark: SqlValue): Json {
  if (mark instanceof Uint8Array) return ["bytes", Buffer.from(mark).toString("base64")];
  if (typeof mark === "number" && !Number.isFinite(mark)) return ["number", String(mark)];
  if (typeof mark !== "bigint") return mark;
  return Number.isSafeInteger(Number(mark)) ? Number(mark) : ["bigint", String(mark)];
}

export function valueAtPosition(position: Json): NonNullable<SqlValue> {
  if (!Array.isArray(position)) return typeof position === "number" ? position : textOf(position);
  const text = textOf(position[1] ?? "");
  if (position[0] === "bytes") return Buffer.from(text, "base64");
  return /^-?\d{1,19}$/.test(text) ? BigInt.asIntN(64, BigInt(text)) : Number(text);
}

/** The records that sort after a position, whether or not the record at it still exists. */
export function after(
  [step, ...laterSteps]: readonly Step[],
  [value = null, ...laterValues]: readonly Json[],
): Sql {
  if (!step) return sql`false`;
  const { column, descending, nulls } = step;
  const laterInTie = after(laterSteps, laterValues);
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
