import { type Call, anonymousCall } from "../access/context.js";
import type { Connection, Database, TransactionOptions } from "../query/database.js";

/**
 * Wraps a connection so that its reads and transactions end with one call. An application's own
 * have no limit.
 */
export function scopedToCall(
  connection: Connection,
  call: Call,
  options: TransactionOptions,
): Database {
  const limitedBy = call === anonymousCall ? undefined : call;
  return {
    dialect: connection.dialect,
    query: (statement) => connection.query(statement, limitedBy),
    script: (text) => connection.script(text),
    rawSql: (request) => connection.rawSql(request),
    transaction: (work, overrides) =>
      connection.transaction(work, { ...options, ...overrides, signal: limitedBy?.signal }),
  };
}
