import { type Call, anonymousCall } from "../access/context.js";
import { claimAt } from "../access/identity.js";
import type {
  CallerSettings,
  Connection,
  Database,
  TransactionOptions,
} from "../query/database.js";

/**
 * Wraps a connection so that its reads and transactions end with one call. An application's own
 * have no limit. `session` has the claim of each setting that they get.
 */
export function scopedToCall(
  connection: Connection,
  call: Call,
  options: TransactionOptions,
  session: CallerSettings | undefined,
): Database {
  const limitedBy = call === anonymousCall ? undefined : call;
  const settings = session && settingsOf(session, call);
  return {
    dialect: connection.dialect,
    dependsOnCaller: session !== undefined,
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
function settingsOf(session: CallerSettings, { caller }: Call): CallerSettings {
  return Object.fromEntries(
    Object.entries(session).map(([name, claim]) => {
      const value = claimAt(caller.claims, claim) ?? "";
      const text = typeof value === "string" ? value : JSON.stringify(value);
      // The database can hold neither a NUL nor half of a surrogate pair.
      return [name, /[\0\p{Surrogate}]/u.test(text) ? "" : text];
    }),
  );
}
