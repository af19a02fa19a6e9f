import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import type { Expressions } from "../query/expressions.js";
import { virtualRow } from "../query/virtual-row.js";
import { joinList } from "../text/wording.js";
import type { Change } from "../values/change.js";
import { compare } from "../values/compare.js";
import type { AnyCondition } from "../values/condition.js";
import type { Values } from "../values/json.js";
import { fieldsOfOverlap, isDeleted, type NoOverlap, nounOf } from "../values/table.js";
import { withoutUnreadable } from "../values/unreadable.js";
import { type Proposal, touches } from "./local.js";
import { recordName, shownAmong, valuesText } from "./violation.js";

// A record takes up the span from its `from` until just before its `to`, which may be missing for
// an open end. One that lacks its `from` or a value of `per`, or whose span is empty, takes up none.

function takesUpSpan(source: Expressions, { per, from, to, where }: NoOverlap): Sql[] {
  return [
    ...[...per, from].map((name) => sql`not (${source.isEmpty(name)})`),
    sql`coalesce(${source.comparable(from)} < ${source.comparable(to)}, true)`,
    ...source.conditions(where),
  ];
}

export interface OverlapOptions {
  /** The table as the caller sees it, for the message. */
  readonly caller: Expressions;
  /** A condition that excludes the record itself. */
  readonly others?: Sql | undefined;
  /** What the call has written so far, which the error undoes. */
  readonly changes?: readonly Change[];
}

/** Refuses a record whose span is taken by one of the rows of `source`. */
export async function refuseOverlaps(
  database: Database,
  source: Expressions,
  proposal: Proposal,
  { caller, others, changes = [] }: OverlapOptions,
): Promise<void> {
  const { table } = source;
  for (const rule of table.noOverlap ?? []) {
    if (!touches(table, proposal, fieldsOfOverlap(rule))) continue;
    const record = withoutUnreadable(table, proposal.after);
    const overlappingIn = (rows: Expressions) =>
      findOverlapping(database, rows, rule, record, others);
    if (!(await overlappingIn(source)) || !(await isCovered(database, source, rule, record)))
      continue;
    const visible = caller.readers.length > 0 ? await overlappingIn(caller) : undefined;
    const isUndone = changes.some(
      (it) => it.table === table && table.key.every((name) => it.after?.[name] === visible?.[name]),
    );
    throw overlapError(caller, rule, visible, proposal, visible !== undefined && isUndone);
  }
}

async function findOverlapping(
  database: Database,
  source: Expressions,
  rule: NoOverlap,
  record: Values,
  others: Sql | undefined,
): Promise<Values | undefined> {
  const { per, from, to } = rule;
  const [names, start, end] = [fieldsOfOverlap(rule), record[from], record[to]];
  if (start === undefined || per.some((name) => record[name] === undefined)) return undefined;
  if (end !== undefined && compare(source.field(from), start, end) >= 0) return undefined;
  if (source.visible(names).length < names.length) return undefined;
  const endsLater = source.conditions([[to, "gt", start]]);
  const conditions = [
    ...source.conditions([
      ...per.map((name): AnyCondition => [name, "eq", record[name]]),
      [from, "lt", end],
    ]),
    ...(source.field(to).optional
      ? [sql`(${sql.join(endsLater, sql` and `)} or ${source.isEmpty(to)})`]
      : endsLater),
    ...takesUpSpan(source, rule),
    ...(others ? [others] : []),
  ];
  const shown = [...source.table.key, from, to];
  const [row] = await database.query(
    sql`select ${source.selection(shown)} ${source.rows([], conditions)} limit 1`,
  );
  return row && source.decoder(shown)(row);
}

/** Whether a record that need not be stored meets the rule's `where`. */
async function isCovered(
  database: Database,
  { unrestricted }: Expressions,
  { where = [] }: NoOverlap,
  record: Values,
): Promise<boolean> {
  if (where.length === 0) return true;
  const paths = where.map(([path]) => path);
  const rows = virtualRow(unrestricted, paths, record, (it) => it.conditions(where));
  return (await database.query(sql`select 1 ${rows}`)).length > 0;
}

function overlapError(
  caller: Expressions,
  { per, from, to }: NoOverlap,
  overlapping: Values | undefined,
  { withheld, before }: Proposal,
  isUndone: boolean,
): ToolError {
  const { table } = caller;
  const shown = (names: readonly string[]) => shownAmong(caller, names, withheld);
  const same = joinList(shown(per), "and");
  const span = overlapping && valuesText(overlapping, shown([from, to]));
  const other =
    overlapping && !isUndone
      ? recordName(table, overlapping)
      : `another ${nounOf(table)}${isUndone ? " of this call" : ""}`;
  // A restore has no arguments to choose.
  const choices =
    before && isDeleted(table, before) ? "" : joinList(shown([...per, from, to]), "or");
  const sentences = [
    `This overlaps ${other}${same && ` with the same ${same}`}${span ? `, which has ${span}` : ""}.`,
    choices && `Choose another ${choices}.`,
  ];
  return new ToolError("conflict", sentences.filter(Boolean).join(" "), { isExplained: true });
}

/**
 * Returns stored records that overlap the one before them. If any two overlap, then so do two that
 * are next to each other in the order of their starts.
 */
export async function storedOverlaps(
  database: Database,
  source: Expressions,
  rule: NoOverlap,
  narrowing: readonly AnyCondition[],
  limit: number,
): Promise<[Values, Values][]> {
  const key = source.table.key.length > 0 ? source.table.key : [...rule.per, rule.from];
  const [start, end] = [source.comparable(rule.from), source.comparable(rule.to)];
  const groups = sql.join(rule.per.map((name) => source.comparable(name)));
  const previous = (value: Sql) =>
    sql`lag(${value}) over (${rule.per.length > 0 ? sql`partition by ${groups}` : sql``} order by ${start})`;
  const own = key.map((name) => source.selection([name]));
  const columns = [...own.map(previous), ...own].map((it, at) => sql`${it} as ${sql.id(`c${at}`)}`);
  const rows = await database.query(sql`
    select * from (
      select ${sql.join(columns)},
        ${previous(start)} is not null and coalesce(${previous(end)} > ${start}, true) as is_overlap
      ${source.rows([], [...takesUpSpan(source, rule), ...source.conditions(narrowing)])}
    ) as spans where is_overlap limit ${sql.lit(limit)}`);
  const decode = source.decoder(key);
  return rows.map((row) => [decode(row), decode(row.slice(key.length))]);
}
