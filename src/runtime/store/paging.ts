import { sql } from "kysely";
import type { Json, Values } from "../values/json.js";
import { valueAt } from "../values/paths.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import type { Sql } from "./database.js";
import type { Expressions } from "./expressions.js";

/** Where a page starts, in what order it runs, and how to go on from it. */
export interface Paging {
  /** The paths that `cursorAfter` reads from a record. */
  readonly paths: readonly string[];
  readonly conditions: readonly Sql[];
  readonly order: Sql;
  readonly offset: number;
  cursorAfter(record: Values, count: number): string;
}

interface Step {
  readonly path: string;
  readonly descending: boolean;
}

/** `search` identifies the conditions, so that a cursor cannot be used with others. */
export function paging(on: Expressions, search: string, sort?: string, cursor?: string): Paging {
  const { key } = on.table;
  const sorted =
    sort === undefined ? [] : [{ path: sort.replace(/^-/, ""), descending: sort.startsWith("-") }];
  const tiebreakers = key.filter((path) => path !== sorted[0]?.path);
  const steps = [...sorted, ...tiebreakers.map((path) => ({ path, descending: false }))];
  const terms = steps.map((step) => orderTerm(on, step));
  const identity = JSON.stringify([on.table.name, search, steps]);

  if (key.length === 0) {
    const [skipped] = cursor ? decodeCursor(identity, cursor, 1) : [];
    const offset = typeof skipped === "number" && Number.isSafeInteger(skipped) ? skipped : 0;
    return {
      paths: [],
      conditions: [],
      order: sql.join([...terms, on.dialect.insertionOrder(on.from)]),
      offset,
      cursorAfter: (_, count) => encodeCursor(identity, [offset + count]),
    };
  }
  const paths = steps.map(({ path }) => path);
  return {
    paths,
    conditions: cursor ? [after(on, steps, decodeCursor(identity, cursor, steps.length))] : [],
    order: sql.join(terms),
    offset: 0,
    cursorAfter: (record) =>
      encodeCursor(
        identity,
        paths.map((path) => valueAt(record, path) ?? null),
      ),
  };
}

function orderTerm(on: Expressions, { path, descending }: Step): Sql {
  const direction = (descending ? "desc" : "asc") + (on.field(path).optional ? " nulls last" : "");
  return sql`${on.comparable(path)} ${sql.raw(direction)}`;
}

/** The records that sort after a position, whether or not the record at it still exists. */
function after(
  on: Expressions,
  [step, ...laterSteps]: Step[],
  [value = null, ...laterValues]: Json[],
): Sql {
  if (!step) return sql`false`;
  const column = on.comparable(step.path);
  const laterInTie = after(on, laterSteps, laterValues);
  if (value === null) return sql`(${column} is null and ${laterInTie})`;

  const sign = sql.raw(step.descending ? "<" : ">");
  const operand = on.operand(step.path, value);
  // The leading range is what lets an index skip to the position.
  const beyond = sql`${column} ${sign}= ${operand} and (${column} ${sign} ${operand} or ${laterInTie})`;
  return on.field(step.path).optional ? sql`(${beyond} or ${column} is null)` : sql`(${beyond})`;
}
