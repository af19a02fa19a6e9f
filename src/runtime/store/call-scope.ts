import { type Call, anonymousCall } from "../access/context.js";
import { claimAt } from "../access/identity.js";
import type {
  CallerSettings,
  Connection,
  Database,
  TransactionOptions,
} from "../query/database.js";
import { isStorable } from "../values/scalars.js";

/** By the name of a database setting, the caller's claim that it gets in each transaction. */
export type SessionClaims = Readonly<Record<string, string>>;

/**
 * Wraps a connection so that its reads and transactions end with one call. An application's own
 * have no limit.
 */
export function scopedToCall(
  connection: Connection,
  call: Call,
  options: TransactionOptions,
  session: SessionClaims | undefined,
): Database {
  const limitedBy = call === anonymousCall ? undefined : call;
  const settings = session && settingsOf(session, call);
  return {
    dialect: connection.dialect,
    dependsOnCaller: session !== undefined,
    version: () => connection.version?.(),
    query: (statement) => connection.query(statement, limitedBy, settings),
    script: (text) => connection.script(text),
    rawSql: (request) => connection.rawSql({ ...request, settings }),
    transaction: (work, overrides) =>
      connection.transaction(work, {
        ...options,
        ...overrides,
        settings,
        signal: limitedBy?.signal,
      }),
  };
}

/** A missing claim is set too, as an empty text, so that nothing is inherited from the session. */
function settingsOf(session: SessionClaims, { caller }: Call): CallerSettings {
  return Object.fromEntries(
    Object.entries(session).map(([name, claim]) => {
      const value = claimAt(caller.claims, claim) ?? "";
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return [name, isStorable(text) ? text : ""];
    }),
  );
}
