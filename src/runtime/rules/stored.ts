import { sql } from "kysely";
import { StartError, ToolError } from "../common/errors.js";
import { loadedEvaluator, explainingFaults } from "../query/computed.js";
import type { Database, Sql } from "../query/database.js";
import { Expressions, type Restricted } from "../query/expressions.js";
import { joinList } from "../text/wording.js";
import type { Change } from "../values/change.js";
import type { AnyCondition } from "../values/condition.js";
import type { Reference } from "../values/field.js";
import type { Values } from "../values/json.js";
import { type Check, type NoOverlap, nounOf, overlapText, type Table } from "../values/table.js";
import { affectedOwners, type Dependent } from "./dependents.js";
import type { RuleSettings } from "./local.js";
import { storedOverlaps } from "./overlap.js";
import { checkSentence, isSameForAll, recordName, shownAmong, valuesText } from "./violation.js";

// Tests the rules on records that are stored, though not yet committed. All rows count, whoever asks.

const maxNamed = 10;

/** Returns the keys of the records that break a check. */
async function findViolations(
  database: Database,
  table: Table,
  check: Check,
  narrowing: readonly AnyCondition[],
  limit: number,
): Promise<Values[]> {
  const source = Expressions.of(table, database.dialect);
  const conditions = [...source.conditions(narrowing), sql`not (${source.evaluated(check)})`];
  const paths = [...check.reads, ...narrowing.map(([path]) => path)];
  const key = table.key.length > 0 ? source.selection(table.key) : sql`1`;
  const rows = await database.query(
    sql`select ${key} ${source.rows(paths, conditions)} limit ${sql.lit(limit)}`,
  );
  return rows.map(source.decoder(table.key));
}

/** Refuses changes that leave some record breaking a check which reads other records. */
export async function refuseBrokenChecks(
  transaction: Database,
  dependents: readonly Dependent[],
  changes: readonly Change[],
  {
    restricted,
    skipsOuterChecks,
  }: RuleSettings & { restricted(this: void, table: Table): Restricted },
): Promise<void> {
  for (const dependent of skipsOuterChecks ? [] : dependents) {
    const { owner, check } = dependent;
    const { isLocal } = loadedEvaluator();
    const narrowing = !isLocal(owner, check) && affectedOwners(dependent, changes);
    if (!narrowing) continue;
    const [key] = await findViolations(transaction, owner, check, narrowing, 1);
    if (!key) continue;
    const isNew = changes.some(
      ({ table, before, after }) =>
        table.name === owner.name && !before && owner.key.every((it) => after?.[it] === key[it]),
    );
    throw await checkError(transaction, restricted(owner), check, key, isNew);
  }
}

async function checkError(
  database: Database,
  source: Restricted,
  check: Check,
  key: Values,
  isNew: boolean,
): Promise<ToolError> {
  const { table, readers } = source;
  const shown = readers.length > 0 ? shownAmong(source, check.reads) : [];
  const paths = shown.filter((it) => !source.parse(it).toMany && isSameForAll(source, it));
  const names = [...table.key, ...paths];
  const isThisRecord = source.conditions(table.key.map((name) => [name, "eq", key[name]]));
  const [row] =
    readers.length > 0 && table.key.length > 0
      ? await database.query(
          sql`select ${source.selection(names)} ${source.rows(paths, isThisRecord)}`,
        )
      : [];
  const values = row && valuesText(source.decoder(names)(row), paths);
  const subject = isNew ? `The new ${nounOf(table)}` : `The ${recordName(table, key)}`;
  const named = row && !isNew ? ` ${subject} would break it.` : "";
  const facts = values ? ` ${subject} would have ${values}.` : named;
  return new ToolError("invalid_input", checkSentence(check, shown) + facts, { isExplained: true });
}

/**
 * Throws if any stored record breaks a rule, and names those records. A check that reads the clock
 * was true when its record was written, and need not be any more.
 */
export async function verifyStoredRecords(
  database: Database,
  tables: readonly Table[],
  advice: string,
): Promise<void> {
  const lines: string[] = [];
  for (const table of tables) {
    const source = Expressions.of(table, database.dialect);
    const report = (rule: string, names: readonly string[]) => {
      const listed = names.length > maxNamed ? [...names.slice(0, maxNamed), "more"] : names;
      if (names.length > 0) lines.push(`the rule ${rule} is broken by ${joinList(listed, "and")}`);
    };
    for (const check of table.checks ?? [])
      report(`\`${check.text}\``, await namesBreakingCheck(database, table, check));
    for (const rule of table.noOverlap ?? [])
      report(`of ${overlapText(rule)}`, await namesBreakingOverlap(database, source, rule));
    for (const [name, { ref }] of Object.entries(table.fields)) {
      if (ref?.table().softDelete === undefined) continue;
      const rule = `that ${name} refers to no deleted ${nounOf(ref.table())}`;
      report(rule, await namesReferringToDeleted(database, source, name, ref));
    }
  }
  if (lines.length > 0) throw new StartError(`${lines.join("; ")}. ${advice}`);
}

async function namesBreakingCheck(
  database: Database,
  table: Table,
  check: Check,
): Promise<string[]> {
  if (loadedEvaluator().readsClock(table, check)) return [];
  const found = findViolations(database, table, check, [], maxNamed + 1);
  return (await explainingFaults(database.dialect, found)).map((it) => recordName(table, it));
}

async function namesBreakingOverlap(
  database: Database,
  source: Expressions,
  rule: NoOverlap,
): Promise<string[]> {
  const pairs = await storedOverlaps(database, source, rule, [], maxNamed + 1);
  const isInverted = sql`${source.comparable(rule.from)} > ${source.comparable(rule.to)}`;
  const inverted = await namesWhere(database, source, rule.from, source.rows([], [isInverted]));
  return [
    ...pairs.map((pair) => pair.map((it) => recordName(source.table, it)).join(" with ")),
    ...inverted.map((name) => `${name} (it ends before it starts)`),
  ];
}

function namesReferringToDeleted(
  database: Database,
  source: Expressions,
  field: string,
  ref: Reference,
): Promise<string[]> {
  const path = `${ref.as}.${ref.table().key.join()}`;
  const isDangling = sql`${source.stored(field)} is not null and ${source.stored(path)} is null`;
  return namesWhere(database, source, field, source.rows([path], [isDangling]));
}

/** Names the first records among `rows`. `field` is selected too, because a table may have no key. */
async function namesWhere(
  database: Database,
  source: Expressions,
  field: string,
  rows: Sql,
): Promise<string[]> {
  const { table } = source;
  const found = await database.query(
    sql`select ${source.selection([...table.key, field])} ${rows} limit ${sql.lit(maxNamed + 1)}`,
  );
  return found.map(source.decoder(table.key)).map((it) => recordName(table, it));
}
