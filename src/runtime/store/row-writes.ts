import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memoPerOwner } from "../common/memo.js";
import type { Database, Transaction } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
import { hole, type Template, template } from "../query/template.js";
import { insertStatement } from "../schema/inserts.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import { hasValues, watchGeneratedKey } from "./generated-key.js";
import { matchingKey } from "./lookups.js";
import { withWriteNote } from "./notes.js";
import { runWrite, sharedKeyError, writeTraitsOf } from "./write-outcome.js";

// Each of these writes one checked record. Triggers, rules and policies may skip the write, change
// it or send it elsewhere, so each reads the row again and returns what the database has.

export async function insertRow(
  transaction: Database,
  target: Unrestricted,
  record: Values,
): Promise<Values> {
  const traits = await writeTraitsOf(transaction, target, "insert");
  const generated =
    traits.returns === "yes" ? undefined : await watchGeneratedKey(transaction, target, record);
  const statement = insertStatement(target, [record]);
  const { didWrite, returned } = await runWrite(transaction, target, traits, statement, 1);
  if (!didWrite && traits.returns === "yes") throw skippedWriteError(target, "store");
  const reported = returned ?? record;
  const written = keyOf(target, reported) ? reported : { ...(await generated?.()), ...reported };
  const key = keyOf(target, written);
  const stored = key && (await storedRow(transaction, target, key));
  if (stored) return stored;
  if (!didWrite) throw skippedWriteError(target, "store");
  return target.table.key.length === 0
    ? written
    : withWriteNote({ ...written }, notVisibleNote(target));
}

export async function updateRow(
  transaction: Database,
  target: Unrestricted,
  key: Values,
  before: Values,
  changed: Values,
): Promise<Values> {
  const assignments = Object.entries(changed).map(
    ([name, value]) => sql`${target.columns([name])} = ${target.encode(name, value)}`,
  );
  const statement = sql`update ${target.from} set ${sql.join(assignments)} where ${matchingKey(target, key)}`;
  const traits = await writeTraitsOf(transaction, target, "update");
  const { didWrite, returned } = await runWrite(transaction, target, traits, statement, 0);
  const stored = await storedRow(transaction, target, (returned && keyOf(target, returned)) ?? key);
  if (!stored) {
    const values = Object.entries({ ...before, ...changed }).filter(([, it]) => it !== undefined);
    return withWriteNote(returned ?? Object.fromEntries(values), notVisibleNote(target));
  }
  if (!isSame(stored, before) || hasValues(before, changed)) return stored;
  if (!didWrite) throw skippedWriteError(target, "change");
  return withWriteNote(
    stored,
    `The database took the write, but kept the ${nounOf(target.table)}'s values.`,
  );
}

export async function deleteRow(
  transaction: Transaction,
  target: Unrestricted,
  key: Values,
  record: Values,
): Promise<Values> {
  const statement = sql`delete from ${target.from} where ${matchingKey(target, key)}`;
  const traits = await writeTraitsOf(transaction, target, "delete");
  // Without `returning`, only this read detects a key that several rows share.
  if (traits.returns !== "yes") await storedRow(transaction, target, key);
  const { returned } = await runWrite(transaction, target, traits, statement, -1);
  const stored = await storedRow(transaction, target, key);
  if (!stored) return returned ?? record;
  if (isSame(stored, record) || hasChangedReferrers(transaction, target))
    throw skippedWriteError(target, "remove");
  return withWriteNote(
    stored,
    `The database did not remove the ${nounOf(target.table)}, but changed it to this, and it can still be read.`,
  );
}

const selects = memoPerOwner<Template>();

async function storedRow(
  transaction: Database,
  target: Unrestricted,
  key: Values,
): Promise<Values | undefined> {
  const names = target.visible();
  const select = selects(target, "", () =>
    template(
      target.dialect,
      sql`select ${target.selection(names)} from ${target.from} where ${hole(0)} limit 2`,
    ),
  );
  const [row, another] = await transaction.query(select(matchingKey(target, key)));
  if (another) throw sharedKeyError(target);
  return row && target.decoder(names)(row);
}

function keyOf({ table: { key } }: Unrestricted, record: Values): Values | undefined {
  return key.length > 0 && key.every((name) => record[name] !== undefined)
    ? Object.fromEntries(key.map((name) => [name, record[name]]))
    : undefined;
}

function isSame(a: Values, b: Values): boolean {
  return hasValues(a, b) && hasValues(b, a);
}

/**
 * If the record was not deleted, the cascades and cleared references of its delete must not be
 * kept.
 */
function hasChangedReferrers({ changes }: Transaction, { table }: Unrestricted): boolean {
  return changes.some((change) =>
    Object.entries(change.table.fields).some(
      ([name, { ref }]) =>
        ref?.table().name === table.name &&
        change.before?.[name] !== undefined &&
        change.after?.[name] === undefined,
    ),
  );
}

export function skippedWriteError({ table }: Unrestricted, verb: string): ToolError {
  return new ToolError(
    "forbidden",
    `The database did not ${verb} the ${nounOf(table)}: one of its own triggers, rules or policies prevents that. Nothing was changed.`,
  );
}

function notVisibleNote({ table }: Unrestricted): string {
  return `The database took the write, but has moved, removed or hidden the ${nounOf(table)}, so it cannot be read back. These are the values that were written.`;
}
