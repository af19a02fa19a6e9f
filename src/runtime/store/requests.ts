import { createHash } from "node:crypto";
import { sql } from "kysely";
import type { Identity } from "../access/identity.js";
import { messageOf, StartError, ToolError } from "../common/errors.js";
import type { Database } from "../query/database.js";
import { tableNames } from "../schema/migrations.js";
import { isValues, type Json } from "../values/json.js";

// A call with a `request_id` leaves its result here, in the transaction of its write.

const requestTable = "_mcpgen_requests";
/** The version of a row's `result`. */
const requestFormat = 1;
const keptMs = 24 * 3_600_000;
/** Each call clears a few expired rows, so that a backlog slows none down. */
const clearedPerCall = 20;

export interface Request {
  readonly id: string;
  readonly caller: Identity;
  /** The tool's name and its other arguments. */
  readonly call: Json;
}

/** Runs `work` unless the request has been answered. Returns its result, or the first one. */
export type RunOnce = (
  request: Request,
  work: () => Promise<Json>,
) => Promise<{ result: Json; isRepeat: boolean }>;

export async function createRequestTable(database: Database): Promise<void> {
  if ((await tableNames(database)).has(requestTable)) return;
  const created = database.transaction(async (transaction) => {
    await lock(transaction, requestTable);
    const { dialect } = transaction;
    const columns = `id varchar(43) primary key, call_digest varchar(43) not null,
      made_at bigint not null, format integer not null, result ${dialect.longText} not null`;
    await transaction.script(dialect.createOwnTable(requestTable, columns, "made_at"));
  });
  await created.catch((cause: unknown) => {
    throw new StartError(
      `Cannot create the table ${requestTable}: ${messageOf(cause)} Run the server's \`migrate\` command as a user who may.`,
      { cause },
    );
  });
}

async function lock(transaction: Database, name: string): Promise<void> {
  const statement = transaction.dialect.lockNamed?.(name);
  if (statement) await transaction.query(statement);
}

/** The order of an object's properties makes no difference. */
function digestOf(value: unknown): string {
  const text = JSON.stringify(value, (_, it: Json) =>
    isValues(it) ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1))) : it,
  );
  return createHash("sha256").update(text).digest("base64url");
}

export function runOnceIn(transaction: Database): RunOnce {
  const table = sql.id(requestTable);
  return async ({ id: given, caller, call }, work) => {
    const id = digestOf([caller.id ?? [caller.roles, caller.claims], given]);
    await lock(transaction, `request ${id}`);
    const time = BigInt(Date.now());
    const expiry = time - BigInt(keptMs);
    const [row] = await transaction.query(
      sql`select call_digest, made_at, format, result from ${table} where id = ${id}`,
    );
    if (row && BigInt(String(row[1])) > expiry)
      return { result: firstResult(row, digestOf(call)), isRepeat: true };
    const result = await work();
    if (row) await transaction.query(sql`delete from ${table} where id = ${id}`);
    await transaction.query(
      sql`insert into ${table} values (${id}, ${digestOf(call)}, ${time}, ${BigInt(requestFormat)}, ${JSON.stringify(result)})`,
    );
    await transaction.query(sql`
      delete from ${table} where id in (select id from (
        select id from ${table} where made_at <= ${expiry} order by made_at limit ${sql.lit(clearedPerCall)}
        ${transaction.dialect.skipLocked ?? sql``}) as expired)`);
    return { result, isRepeat: false };
  };
}

function firstResult([digest, , format, result]: readonly unknown[], expected: string): Json {
  const refuse = (message: string) => new ToolError("conflict", message, { isExplained: true });
  if (digest !== expected)
    throw refuse(
      "This request_id was used for a call with other arguments. Nothing was changed. Give a new request its own id.",
    );
  if (Number(format) > requestFormat)
    throw refuse("This request has been carried out by a newer server. Do not repeat it.");
  return JSON.parse(String(result));
}
