import { sql } from "kysely";
import { ToolError } from "../common/errors.js";
import type { Database, Sql } from "../query/database.js";
import type { Unrestricted } from "../query/expressions.js";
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

const managedTraits = new WeakMap<Unrestricted, Partial<Record<WriteKind, WriteTraits>>>();

/** The owner of an unmanaged table may add a rule or a policy at any time, so it is asked each time. */
export async function traitsOf(
  transaction: Database,
  on: Unrestricted,
  kind: WriteKind,
): Promise<WriteTraits> {
  const known = managedTraits.get(on) ?? {};
  const traits = known[kind] ?? (await inspect(transaction, on, kind));
  if (!on.unmanaged) managedTraits.set(on, { ...known, [kind]: traits });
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
  on: Unrestricted,
  { returns, replaces }: WriteTraits,
  statement: Sql,
  addedRows: number,
): Promise<Outcome> {
  const count = () => numberFrom(transaction, sql`select count(*) from ${on.from}`);
  const before = replaces ? await count() : undefined;
  const outcome = await execute(transaction, on, returns, statement);
  if (before !== undefined && outcome.didWrite && (await count()) < before + addedRows)
    throw new ToolError(
      "conflict",
      `The database would remove another ${nounOf(on.table)} that has a unique value of this one. Nothing was changed.`,
    );
  return outcome;
}

export function sharedKey({ table }: Unrestricted): ToolError {
  return new ToolError(
    "conflict",
    `Several ${nounOf(table)} records have this key, so it is not known which is meant. Nothing was changed.`,
  );
}

function execute(
  transaction: Database,
  on: Unrestricted,
  returns: WriteTraits["returns"],
  statement: Sql,
): Promise<Outcome> {
  const { returning, writeInspector } = on.dialect;
  if (!returning || returns === "no") return withoutReturning(transaction, on, statement);
  const withRow = returning(statement, on.selection(on.visible()));
  if (returns === "yes") return withReturning(transaction, on, withRow);
  return transaction
    .transaction((trial) => withReturning(trial, on, withRow))
    .catch((error: unknown) =>
      writeInspector.refusesReturning(error)
        ? withoutReturning(transaction, on, statement)
        : Promise.reject(error),
    );
}

async function withReturning(
  transaction: Database,
  on: Unrestricted,
  statement: Sql,
): Promise<Outcome> {
  const names = on.visible();
  const [row, another] = await transaction.query(statement);
  if (another) throw sharedKey(on);
  return { didWrite: row !== undefined, returned: row && on.decoder(names)(row) };
}

async function withoutReturning(
  transaction: Database,
  { dialect }: Unrestricted,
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
