import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import { memos } from "../common/memo.js";
import type { Database, Transaction } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
import { hole, type Template, template } from "../query/template.js";
import { insertStatement } from "../schema/inserts.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";
import { holds, watchGeneratedKey } from "./generated-key.js";
import { matchingKey } from "./lookups.js";
import { withRemark } from "./remarks.js";
import { runWrite, sharedKey, traitsOf } from "./write-outcome.js";

// Each of these writes one checked record. Triggers, rules and policies may skip the write, change
// it or send it elsewhere, so each reads the row again and returns what the database has.

export async function insertRow(
  transaction: Database,
  on: Unrestricted,
  record: Values,
): Promise<Values> {
  const traits = await traitsOf(transaction, on, "insert");
  const generated =
    traits.returns === "yes" ? undefined : await watchGeneratedKey(transaction, on, record);
  const statement = insertStatement(on, [record]);
  const { didWrite, returned } = await runWrite(transaction, on, traits, statement, 1);
  if (!didWrite && traits.returns === "yes") throw skipped(on, "store");
  const told = returned ?? record;
  const written = keyOf(on, told) ? told : { ...(await generated?.()), ...told };
  const key = keyOf(on, written);
  const stored = key && (await storedRow(transaction, on, key));
  if (stored) return stored;
  if (!didWrite) throw skipped(on, "store");
  return on.table.key.length === 0 ? written : withRemark({ ...written }, notVisible(on));
}

export async function updateRow(
  transaction: Database,
  on: Unrestricted,
  key: Values,
  before: Values,
  changed: Values,
): Promise<Values> {
  const assignments = Object.entries(changed).map(
    ([name, value]) => sql`${on.columns([name])} = ${on.written(name, value)}`,
  );
  const statement = sql`update ${on.from} set ${sql.join(assignments)} where ${matchingKey(on, key)}`;
  const traits = await traitsOf(transaction, on, "update");
  const { didWrite, returned } = await runWrite(transaction, on, traits, statement, 0);
  const stored = await storedRow(transaction, on, (returned && keyOf(on, returned)) ?? key);
  if (!stored) {
    const values = Object.entries({ ...before, ...changed }).filter(([, it]) => it !== undefined);
    return withRemark(returned ?? Object.fromEntries(values), notVisible(on));
  }
  if (!isSame(stored, before) || holds(before, changed)) return stored;
  if (!didWrite) throw skipped(on, "change");
  return withRemark(
    stored,
    `The database took the write, but kept the ${nounOf(on.table)}'s values.`,
  );
}

export async function deleteRow(
  transaction: Transaction,
  on: Unrestricted,
  key: Values,
  record: Values,
): Promise<Values> {
  const statement = sql`delete from ${on.from} where ${matchingKey(on, key)}`;
  const traits = await traitsOf(transaction, on, "delete");
  // Nothing else would tell that the key is that of several rows.
  if (traits.returns !== "yes") await storedRow(transaction, on, key);
  const { returned } = await runWrite(transaction, on, traits, statement, -1);
  const stored = await storedRow(transaction, on, key);
  if (!stored) return returned ?? record;
  if (isSame(stored, record) || hasChangedReferrers(transaction, on)) throw skipped(on, "remove");
  return withRemark(
    stored,
    `The database did not remove the ${nounOf(on.table)}, but changed it to this, and it can still be read.`,
  );
}

const readings = memos<Template>();

async function storedRow(
  transaction: Database,
  on: Unrestricted,
  key: Values,
): Promise<Values | undefined> {
  const names = on.visible();
  const select = readings(on, "", () =>
    template(
      on.dialect,
      sql`select ${on.selection(names)} from ${on.from} where ${hole(0)} limit 2`,
    ),
  );
  const [row, another] = await transaction.query(select(matchingKey(on, key)));
  if (another) throw sharedKey(on);
  return row && on.decoder(names)(row);
}

function keyOf({ table: { key } }: Unrestricted, record: Values): Values | undefined {
  return key.length > 0 && key.every((name) => record[name] !== undefined)
    ? Object.fromEntries(key.map((name) => [name, record[name]]))
    : undefined;
}

function isSame(a: Values, b: Values): boolean {
  return holds(a, b) && holds(b, a);
}

/** A record that stays must not lose the records that were removed or unlinked to make way for its delete. */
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

function skipped({ table }: Unrestricted, verb: string): ToolError {
  return new ToolError(
    "forbidden",
    `The database did not ${verb} the ${nounOf(table)}: one of its own triggers, rules or policies prevents that. Nothing was changed.`,
  );
}

function notVisible({ table }: Unrestricted): string {
  return `The database took the write, but has moved, removed or hidden the ${nounOf(table)}, so it cannot be read back. These are the values that were written.`;
}
