import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import type { Expressions } from "../query/expressions.js";
import type { WriteKind, WriteTraits } from "../query/write-inspector.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";

/** What one statement did. */
export interface Outcome {
  /** Whether it wrote a row, in this table or in another. */
  readonly didWrite: boolean;
  /** The row as the statement wrote it, before any later trigger. Only some tables tell. */
  readonly returned?: Values | undefined;
}

const managedTraits = new WeakMap<Expressions, Partial<Record<WriteKind, WriteTraits>>>();

/** The owner of an unmanaged table may add a rule or a policy at any time, so it is asked each time. */
export async function traitsOf(
  transaction: Database,
  on: Expressions,
  kind: WriteKind,
): Promise<WriteTraits> {
  const known = managedTraits.get(on) ?? {};
  const traits =
    known[kind] ?? (await on.dialect.writeInspector.traits(transaction, on.table.name, kind));
  if (!on.unmanaged) managedTraits.set(on, { ...known, [kind]: traits });
  return traits;
}

/** Runs a statement that is meant to write one row, and refuses one that harms others. */
export async function runWrite(
  transaction: Database,
  on: Expressions,
  { returns, replaces }: WriteTraits,
  statement: Sql,
  addedRows: number,
): Promise<Outcome> {
  const count = () => numberFrom(transaction, sql`select count(*) from ${on.from}`);
  const before = replaces ? await count() : undefined;
  const outcome = await (returns === "yes"
    ? withReturning(transaction, on, statement)
    : returns === "no"
      ? withoutReturning(transaction, on, statement)
      : transaction
          .transaction((trial) => withReturning(trial, on, statement))
          .catch((error: unknown) =>
            on.dialect.writeInspector.refusesReturning(error)
              ? withoutReturning(transaction, on, statement)
              : Promise.reject(error),
          ));
  if (before !== undefined && outcome.didWrite && (await count()) < before + addedRows)
    throw new ToolError(
      "conflict",
      `The database would remove another ${nounOf(on.table)} that has a unique value of this one. Nothing was changed.`,
    );
  return outcome;
}

export function sharedKey({ table }: Expressions): ToolError {
  return new ToolError(
    "conflict",
    `Several ${nounOf(table)} records have this key, so it is not known which is meant. Nothing was changed.`,
  );
}

async function withReturning(
  transaction: Database,
  on: Expressions,
  statement: Sql,
): Promise<Outcome> {
  const names = on.visible();
  const [row, another] = await transaction.query(
    sql`${statement} returning ${on.selection(names)}`,
  );
  if (another) throw sharedKey(on);
  return { didWrite: row !== undefined, returned: row && on.decoder(names)(row) };
}

async function withoutReturning(
  transaction: Database,
  { dialect }: Expressions,
  statement: Sql,
): Promise<Outcome> {
  const { rowsWritten } = dialect.writeInspector;
  const before = await numberFrom(transaction, rowsWritten);
  await transaction.query(statement);
  return { didWrite: (await numberFrom(transaction, rowsWritten)) > before };
}

async function numberFrom(database: Database, select: Sql): Promise<number> {
  return Number((await database.query(select))[0]?.[0]);
}
