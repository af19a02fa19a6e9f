import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
import type { WriteKind, WriteTraits } from "../query/write-inspector.js";
import type { Values } from "../values/json.js";
import { nounOf } from "../values/table.js";

/** What one statement did. */
export interface WriteOutcome {
  /** Whether it wrote a row, in this table or in another. */
  readonly didWrite: boolean;
  /** The row as the statement wrote it, before any later trigger. Only some tables return it. */
  readonly returned?: Values | undefined;
}

const managedTraits = new WeakMap<Unrestricted, Partial<Record<WriteKind, WriteTraits>>>();

/**
 * The owner of an unmanaged table may add a rule or a policy at any time, so its traits are not
 * cached.
 */
export async function writeTraitsOf(
  transaction: Database,
  target: Unrestricted,
  kind: WriteKind,
): Promise<WriteTraits> {
  const cached = managedTraits.get(target) ?? {};
  const traits = cached[kind] ?? (await inspect(transaction, target, kind));
  if (!target.unmanaged) managedTraits.set(target, { ...cached, [kind]: traits });
  return traits;
}

async function inspect(
  transaction: Database,
  { dialect, table }: Unrestricted,
  kind: WriteKind,
): Promise<WriteTraits> {
  const traits = await dialect.writeInspector.traits(transaction, table.name, kind);
  return dialect.returning ? traits : { ...traits, returns: "no" };
}

/** Runs a statement that is meant to write one row, and refuses one that harms others. */
export async function runWrite(
  transaction: Database,
  target: Unrestricted,
  { returns, replaces }: WriteTraits,
  statement: Sql,
  addedRows: number,
): Promise<WriteOutcome> {
  const count = () => numberFrom(transaction, sql`select count(*) from ${target.from}`);
  const before = replaces ? await count() : undefined;
  const outcome = await execute(transaction, target, returns, statement);
  if (before !== undefined && outcome.didWrite && (await count()) < before + addedRows)
    throw new ToolError(
      "conflict",
      `The database would remove another ${nounOf(target.table)} that has a unique value of this one. Nothing was changed.`,
    );
  return outcome;
}

export function sharedKeyError({ table }: Unrestricted): ToolError {
  return new ToolError(
    "conflict",
    `Several ${nounOf(table)} records have this key, so it is not known which is meant. Nothing was changed.`,
  );
}

function execute(
  transaction: Database,
  target: Unrestricted,
  returns: WriteTraits["returns"],
  statement: Sql,
): Promise<WriteOutcome> {
  const { returning, writeInspector } = target.dialect;
  if (!returning || returns === "no") return withoutReturning(transaction, target, statement);
  const withRow = returning(statement, target.selection(target.visible()));
  if (returns === "yes") return withReturning(transaction, target, withRow);
  return transaction
    .transaction((trial) => withReturning(trial, target, withRow))
    .catch((error: unknown) =>
      writeInspector.refusesReturning(error)
        ? withoutReturning(transaction, target, statement)
        : Promise.reject(error),
    );
}

async function withReturning(
  transaction: Database,
  target: Unrestricted,
  statement: Sql,
): Promise<WriteOutcome> {
  const names = target.visible();
  const [row, another] = await transaction.query(statement);
  if (another) throw sharedKeyError(target);
  return { didWrite: row !== undefined, returned: row && target.decoder(names)(row) };
}

async function withoutReturning(
  transaction: Database,
  { dialect }: Unrestricted,
  statement: Sql,
): Promise<WriteOutcome> {
  const { rowsWritten } = dialect.writeInspector;
  const before = await numberFrom(transaction, rowsWritten);
  await transaction.query(statement);
  return { didWrite: (await numberFrom(transaction, rowsWritten)) > before };
}

async function numberFrom(database: Database, select: Sql): Promise<number> {
  return Number((await database.query(select))[0]?.[0]);
}
