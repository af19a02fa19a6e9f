import type { Database } from "../query/database.js";
import type { Restricted, Unrestricted } from "../query/expressions.js";
import { search } from "../query/search.js";
import { readRecord } from "./lookups.js";

// A repository reads both for the caller and for itself. Each of these takes only one kind of
// table, so that the compiler refuses a read for the caller that would skip the access rules.

type WithSource<Source, Read> = Read extends (
  database: Database,
  source: never,
  ...rest: infer Rest
) => infer Result
  ? (database: Database, source: Source, ...rest: Rest) => Result
  : never;

export const readRestricted: WithSource<Restricted, typeof readRecord> = readRecord;
export const readUnrestricted: WithSource<Unrestricted, typeof readRecord> = readRecord;
export const searchRestricted: WithSource<Restricted, typeof search> = search;
export const searchUnrestricted: WithSource<Unrestricted, typeof search> = search;
